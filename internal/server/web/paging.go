package web

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"net/url"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/present/phrase"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/schemas"
)

// cursorParameter holds a cursor in a link.
const cursorParameter = "cursor"

// cursor says where a page begins or, backwards, where it ends. The zero cursor is the first page.
type cursor struct {
	ledger.Place
	Backwards bool `json:"backwards,omitempty"`
	// Skipped is how many entries came before the page when the link was made. With a Place, it only numbers them.
	Skipped int `json:"skipped"`
}

func (c cursor) String() string {
	encoded, _ := json.Marshal(c) // Plain data always encodes.
	return base64.RawURLEncoding.EncodeToString(encoded)
}

func cursorOf(query url.Values) (c cursor, err error) {
	encoded, err := base64.RawURLEncoding.DecodeString(query.Get(cursorParameter))
	if err != nil || len(encoded) > 0 && json.Unmarshal(encoded, &c) != nil {
		return c, refuse(http.StatusBadRequest, "The cursor is not one that this server gave. Start again from the first page.")
	}
	return c, nil
}

// pages says where a page stands in its list. Previous and Next are nil at its ends.
type pages struct {
	noun           string
	Skipped, Shown int
	// Total is 0 when it was not counted.
	Total          int
	Previous, Next *cursor
}

// Showing says which of the rows the page has.
func (p pages) Showing() string {
	if p.Previous == nil && p.Next == nil {
		return schemas.Count(p.Shown, p.noun)
	}
	return phrase.Upper(p.noun) + "s " + schemas.Grouped(p.Skipped+1) + " to " + schemas.Grouped(p.Skipped+p.Shown) + phrase.If(p.Total > 0, " of "+schemas.Grouped(p.Total))
}

// counted places a page in a list of known length. One that has been emptied gives way to the first.
func counted(noun string, total int, at cursor) pages {
	p := pages{noun: noun, Total: total}
	if at.Skipped > 0 && at.Skipped < total {
		p.Skipped, p.Previous = at.Skipped, &cursor{Skipped: max(0, at.Skipped-pageSize)}
	}
	if p.Shown = min(pageSize, total-p.Skipped); p.Skipped+p.Shown < total {
		p.Next = &cursor{Skipped: p.Skipped + pageSize}
	}
	return p
}

// pageOf cuts a page from a list that is in hand.
func pageOf[T any](noun string, all []T, at cursor) ([]T, pages) {
	p := counted(noun, len(all), at)
	return all[p.Skipped:][:p.Shown], p
}

// window is one page of entries.
type window struct{ Entries []worklist.Entry }

// read asks for one entry more than fits, which shows whether the list goes on.
func (s *server) read(ctx context.Context, f ledger.Filter, at cursor, size int) (w window, p pages, err error) {
	f.Limit, p.noun = size+1, "item"
	if w.Entries, err = s.Worklist.Seek(ctx, f, at.Place, at.Backwards); err != nil {
		return w, p, err
	}
	more := len(w.Entries) > size
	switch {
	// A page is emptied by ordering its last items.
	case at.Backwards && !more, len(w.Entries) == 0 && at.ID != 0:
		return s.read(ctx, f, cursor{}, size)
	case at.Backwards:
		w.Entries = w.Entries[1:]
	case more:
		w.Entries = w.Entries[:size]
	case len(w.Entries) == 0:
		return w, p, nil
	}
	if p.Skipped, p.Shown = max(0, at.Skipped), len(w.Entries); at.ID != 0 {
		p.Previous = &cursor{Place: w.Entries[0].Place(), Backwards: true, Skipped: max(0, p.Skipped-size)}
	}
	if more {
		p.Next = &cursor{Place: w.Entries[len(w.Entries)-1].Place(), Skipped: p.Skipped + size}
	}
	return w, p, nil
}
