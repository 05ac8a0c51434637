package web

import "github.com/replenish/replenish/internal/worklist"

// Cursor lets a benchmark start deep in a list without paging there.
func Cursor(e worklist.Entry, backwards bool) string {
	return cursor{Place: e.Place(), Backwards: backwards}.String()
}
