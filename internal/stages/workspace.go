package stages

import (
	"context"
	"runtime"
	"slices"
	"sync"

	"github.com/replenish/replenish/internal/ledger"
)

// workspace is the large arrays that Decide fills. Batch after batch uses the same ones.
type workspace struct {
	priors, standings []ledger.Standing
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

// newWorkspace has room for so many items, as they stood and as they will.
func newWorkspace(ctx context.Context, items int) (*workspace, error) {
	if items >= manyItems {
		select {
		case turns <- struct{}{}:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	w := workspaces.Get().(*workspace)
	w.priors, w.standings = sized(w.priors, items), sized(w.standings, items)
	return w, nil
}

func (w *workspace) release() {
	// Each is filled from its start, and a repeat run leaves most of one untouched.
	for _, room := range [][]ledger.Standing{w.priors, w.standings} {
		for i := 0; i < len(room) && room[i].ID != 0; i++ {
			room[i] = ledger.Standing{}
		}
	}
	if len(w.priors) >= manyItems {
		<-turns
	}
	workspaces.Put(w)
}

// A pass of manyItems takes a turn to be decided. A signal can wake any number of them at once, and more than
// there are cores, and one that is waiting for the disk, would only take more memory.
const manyItems = 100

var turns = make(chan struct{}, runtime.GOMAXPROCS(0)+1)

func sized[T any](blank []T, n int) []T { return slices.Grow(blank[:0], n)[:n] }
