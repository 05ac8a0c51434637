package web

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"net/url"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/worklist"
)

// cursorParameter holds a cursor in a link.
const cursorParameter = "cursor"

// cursor says where a page begins or, backwards, where it ends. The zero cursor is the first page.
type cursor struct {
	ledger.Place
	Backwards bool `json:"backwards,omitempty"`
	// Skipped is how many entries came before the page when the link was made. It only numbers them.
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

// window is one page of a list. Previous and Next are nil at its ends.
type window struct {
	Entries        []worklist.Entry
	Skipped        int
	Previous, Next *cursor
}

// read asks for one entry more than fits, which shows whether the list goes on.
func (s *server) read(ctx context.Context, f ledger.Filter, at cursor, size int) (w window, err error) {
	f.Limit = size + 1
	if w.Entries, err = s.Worklist.Seek(ctx, f, at.Place, at.Backwards); err != nil {
		return w, err
	}
	more := len(w.Entries) > size
	switch {
	case at.Backwards && !more:
		return s.read(ctx, f, cursor{}, size)
	case at.Backwards:
		w.Entries = w.Entries[1:]
	case more:
		w.Entries = w.Entries[:size]
	case len(w.Entries) == 0:
		return w, nil
	}
	if w.Skipped = max(0, at.Skipped); at.ID != 0 {
		w.Previous = &cursor{Place: w.Entries[0].Place(), Backwards: true, Skipped: max(0, w.Skipped-size)}
	}
	if more {
		w.Next = &cursor{Place: w.Entries[len(w.Entries)-1].Place(), Skipped: w.Skipped + size}
	}
	return w, nil
}
