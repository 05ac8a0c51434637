package stages

import (
	"context"
	"runtime"
	"slices"
	"sync"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/schemas"
)

// workspace is the large arrays that Decide fills. They are used again, being a quarter of all that a run would allocate.
type workspace struct {
	drafts            []schemas.Decision
	priors, standings []ledger.Standing
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

// newWorkspace has a blank draft for each of so many items, and room for their standings.
func newWorkspace(ctx context.Context, items int) (*workspace, error) {
	if items >= manyItems {
		select {
		case turns <- struct{}{}:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	w := workspaces.Get().(*workspace)
	w.drafts, w.priors, w.standings = sized(w.drafts, items), sized(w.priors, items), sized(w.standings, items)
	return w, nil
}

func (w *workspace) release() {
	clear(w.drafts)
	clear(w.priors)
	clear(w.standings)
	if len(w.drafts) >= manyItems {
		<-turns
	}
	workspaces.Put(w)
}

// A pass of manyItems takes a turn to be decided. A signal can wake any number of them at once, and more than
// there are cores would only take more memory.
const manyItems = 100

var turns = make(chan struct{}, max(2, runtime.GOMAXPROCS(0)))

func sized[T any](blank []T, n int) []T { return slices.Grow(blank[:0], n)[:n] }
