package source

import (
	"encoding/json"
	"fmt"

	"github.com/replenish/replenish/schemas"
)

// Limits that stop a listing which would not end.
const (
	MaxListingRows = 5_000_000
	// MaxListingPages counts the pages that bring fewer rows than were asked for.
	MaxListingPages = 20_000
	MaxEmptyPages   = 1_000
	MaxCursorBytes  = 8 << 10
)

// Cursor is a place in a listing. It is opaque, and "" is the start. It carries what is needed to
// stop an endless or looping listing, so it may be passed between calls and processes.
type Cursor string

// StartAt starts a listing from a cursor of the server's own.
func StartAt(serverCursor string) Cursor {
	if serverCursor == "" {
		return ""
	}
	return place{At: marshal(serverCursor)}.cursor()
}

type place struct {
	At        json.RawMessage `json:"at,omitempty"`
	Pages     int             `json:"pages"`
	Short     int             `json:"short,omitempty"`
	Empty     int             `json:"empty,omitempty"`
	Rows      int             `json:"rows,omitempty"`
	Truncated bool            `json:"truncated,omitempty"`
	// Extra says what kind of page is at this place, and Size how many rows the one before it had.
	Extra extra `json:"extra,omitempty"`
	Size  int   `json:"size,omitempty"`
	// Cap is the size of a page that next took for the last, though more rows followed.
	Cap int `json:"cap,omitempty"`
	// Landmark is an earlier cursor, moved up at each power of two pages. A loop of any length comes
	// back to it before long, with nothing else remembered (Brent's method).
	Landmark schemas.Digest `json:"landmark,omitempty"`
	// Last sums up the previous page, which a server that ignores its cursor sends again.
	Last schemas.Digest `json:"last,omitempty"`
}

func (p place) cursor() Cursor { return Cursor(marshal(p)) }

func (c Cursor) place() (p place, err error) {
	if c != "" {
		err = json.Unmarshal([]byte(c), &p)
	}
	return p, err
}

// advance moves past a page, or says why the listing must stop before it.
func (p place) advance(page sheet, next onward, limit int) (place, schemas.Fault) {
	after, count := p, len(page.rows)+page.noSKU
	after.At, after.Last, after.Truncated = nil, page.summary(), p.Truncated || page.truncated
	after.Extra, after.Size = next.extra, count
	after.Pages++
	after.Rows += count
	if count < limit || limit == 0 {
		after.Short++
	}
	if after.Empty++; count > 0 {
		after.Empty = 0
	}
	if after.Last != "" && after.Last == p.Last {
		return p, protocolFault("The server sent the same page twice. Check that args passes $cursor on.")
	}
	if p.Extra == distant {
		return p, protocolFault("The server sent a page of only %s and then more, so it caps its pages and next skips rows. Have next go on from the last row received, or ask for no more than that.",
			schemas.Count(p.Size, "row"))
	}
	if p.Extra == adjoining {
		after.Cap = max(p.Cap, p.Size)
	}
	if next.cursor == nil {
		return after, schemas.Fault{}
	}
	after.At = marshal(next.cursor)
	mark := shortDigest(after.At)
	if after.Pages&(after.Pages-1) == 0 {
		after.Landmark = mark
	}
	switch {
	case len(after.At) > MaxCursorBytes:
		return p, protocolFault("The next cursor is longer than %d KiB. Check next.", MaxCursorBytes>>10)
	case mark == p.Landmark || string(after.At) == string(p.At):
		return p, protocolFault("The listing loops: it has come back to the cursor %s. Check args and next.", schemas.Clip(string(after.At), 80))
	case after.Rows > MaxListingRows || after.Short >= MaxListingPages || after.Empty >= MaxEmptyPages:
		return p, protocolFault("The listing has not ended after %s and %s. Check that next yields null on the last page.",
			schemas.Count(after.Pages, "page"), schemas.Count(after.Rows, "row"))
	}
	return after, schemas.Fault{}
}

func (s sheet) summary() schemas.Digest {
	if len(s.rows) == 0 {
		return ""
	}
	text := fmt.Appendf(nil, "%d %d", len(s.rows), s.noSKU)
	for _, r := range []row{s.rows[0], s.rows[len(s.rows)-1]} {
		if text = fmt.Appendf(text, " %q %q", r.SKU, r.Location); r.Snapshot != nil {
			text = append(text, r.Snapshot.Values()...)
		}
	}
	return shortDigest(text)
}

func shortDigest(data []byte) schemas.Digest { return schemas.DigestOf(data)[:16] }

// marshal is for values that came from JSON, which cannot fail to go back.
func marshal(value any) json.RawMessage {
	data, _ := json.Marshal(value)
	return data
}
