package stages

import (
	"slices"
	"sync"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/schemas"
)

// workspace is the large arrays that Decide fills. Making them afresh for every batch was a third of all
// that a run allocated.
type workspace struct {
	drafts    []schemas.Decision
	standings []ledger.Standing
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

// newWorkspace has a blank draft for each of so many items, and room for their standings.
func newWorkspace(items int) *workspace {
	w := workspaces.Get().(*workspace)
	w.drafts, w.standings = slices.Grow(w.drafts[:0], items)[:items], slices.Grow(w.standings[:0], items)[:items]
	return w
}

func (w *workspace) release() {
	clear(w.drafts)
	clear(w.standings)
	workspaces.Put(w)
}
