package source

import (
	"context"
	"maps"
	"regexp"
	"slices"

	"github.com/replenish/replenish/internal/source/jq"
	"github.com/replenish/replenish/internal/table/layout"
	"github.com/replenish/replenish/schemas"
)

// onward is where a listing goes after a page. Its cursor is nil at the end.
type onward struct {
	cursor any
	extra  extra
}

// extra marks a page that next did not ask for. A next that ends at a short page would take a
// server's cap on rows for the end, so the page after it is read as well.
type extra string

const (
	// adjoining is a page that starts where the rows before it stopped.
	adjoining extra = "adjoining"
	// distant is one at a fixed stride, so rows in it mean that some have been skipped.
	distant extra = "distant"
)

// paging says where to go on from, and whether the result may be cut short.
func (m *mapper) paging(ctx context.Context, reply *Reply, in jq.Input, records int) (next onward, truncated bool, err error) {
	cut, err := m.truncated.one(ctx, in)
	if err != nil {
		return next, false, err
	}
	truncated, cursor := said(cut), member(in.Value, "next_cursor")
	switch {
	case m.next != nil:
		cursor, err = m.next.one(ctx, in)
	case m.single():
		return next, truncated, nil
	case m.rows != nil: // One page is read, but the server may have said that there are more.
		truncated, cursor = truncated || said(cursor), nil
	}
	if said(cursor) {
		return onward{cursor: cursor}, truncated, err
	}
	if err != nil || reply.Mapping.Version == 0 {
		return next, truncated, err
	}
	next = m.beyond(ctx, in, records)
	return next, truncated || next.cursor == nil && m.truncated == nil && saysMore(in.Value), nil
}

// beyond finds the page that next would have asked for, had the last one been full.
func (m *mapper) beyond(ctx context.Context, in jq.Input, records int) onward {
	rows, with := rowsIn(in.Value)
	if m.nextIfFull == nil || len(rows) == 0 {
		return onward{}
	}
	cursorAfter := func(value any, count int) any {
		page := in
		page.Value, page.Variables = value, append(slices.Clip(in.Variables), count)
		if cursor, err := m.nextIfFull.one(ctx, page); err == nil && said(cursor) {
			return cursor
		}
		return nil
	}
	for _, count := range []int{len(rows), records} {
		cursor := cursorAfter(in.Value, count)
		if cursor == nil || count == 0 {
			continue
		}
		// A cursor that moves back with the last row leaves no gap after it.
		shorter := with(rows[:len(rows)-1])
		for _, count := range []int{count - 1, count} { // next may count the rows, or be told their number
			if earlier := cursorAfter(shorter, count); earlier != nil && string(marshal(earlier)) != string(marshal(cursor)) {
				return onward{cursor, adjoining}
			}
		}
		return onward{cursor, distant}
	}
	return onward{}
}

// rowsIn finds a result's longest array, also inside a list of one, and a way to put others in its place.
func rowsIn(value any) (rows []any, with func([]any) any) {
	with = func(others []any) any { return others }
	switch value := value.(type) {
	case []any:
		if rows = value; len(value) == 1 {
			if inner, innerWith := rowsIn(value[0]); len(inner) > 1 {
				return inner, func(others []any) any { return []any{innerWith(others)} }
			}
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if inner, innerWith := rowsIn(value[key]); len(inner) > len(rows) {
				rows, with = inner, func(others []any) any {
					object := maps.Clone(value)
					object[key] = innerWith(others)
					return object
				}
			}
		}
	}
	return rows, with
}

// saysMore reports whether a result says, outside its rows, that it has left some out.
func saysMore(value any) bool {
	switch value := value.(type) {
	case []any:
		return len(value) == 1 && member(value[0], "rows") != nil && saysMore(value[0]) // one statement's results
	case map[string]any:
		for key, inner := range value {
			if inner == true && slices.Contains(moreFlags, layout.Fold(key)) || saysMore(inner) {
				return true
			}
		}
	}
	return false
}

var moreFlags = []string{"truncated", "istruncated", "hasmore", "hasnext", "hasnextpage"}

// noRows is how some servers put an empty result into words.
var noRows = regexp.MustCompile(`(?i)\b(0|no) (rows|results|records)\b`)

// showsTheEnd reports whether the reply to an extra page only confirms that the listing was over.
// Past their last row, servers send nothing, the last page again or, for a numbered page that does
// not exist, an error. An error about an adjoining page could hide rows, so it stands.
func (p place) showsTheEnd(page sheet, next onward, fault schemas.Fault) bool {
	switch {
	case p.Extra == "":
		return false
	case fault.Reason == schemas.SourceToolError:
		return p.Extra == distant
	case fault.Found():
		return page.blank
	case len(page.rows) == 0:
		return page.blank || next.cursor == nil
	}
	return page.summary() == p.Last
}
