// Package verify recomputes stored decisions from what the ledger retained, starting at the bytes
// that the source sent.
package verify

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/schemas"
)

// Difference is something stored that does not follow from the evidence.
type Difference struct {
	Decision schemas.DecisionID `json:"decision"`
	Item     string             `json:"item,omitempty"`
	What     string             `json:"what"`
}

// Verify checks every stored decision, reports each difference, and returns how many it checked.
// It may run while others write.
func Verify(ctx context.Context, l *ledger.Ledger, report func(Difference)) (checked int, err error) {
	fits, err := refit(ctx, l, report)
	if err != nil {
		return 0, err
	}
	// The items are read first, so that each one's current decision is in a pass listed after.
	nextItem, stop := iter.Pull2(l.AllStandings(ctx))
	defer stop()
	item, err, more := nextItem()
	if err != nil {
		return 0, err
	}
	passes, err := ledger.Collect(l.DecidedPasses(ctx))
	if err != nil {
		return 0, err
	}

	var mu sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	start := func(a *passAudit) {
		group.Go(func() error {
			err := a.run(ctx)
			mu.Lock()
			defer mu.Unlock()
			checked += a.checked
			for _, difference := range a.differences {
				report(difference)
			}
			return err
		})
	}
	for err == nil && (more || len(passes) > 0) {
		a := &passAudit{ledger: l, fits: fits}
		if len(passes) > 0 && (!more || int64(passes[0]) <= item.Decision.Pass()) {
			a.pass, passes = passes[0], passes[1:]
		} else {
			a.pass = schemas.PassID(item.Decision.Pass())
		}
		for ; err == nil && more && item.Decision.Pass() == int64(a.pass); item, err, more = nextItem() {
			a.current = append(a.current, item)
		}
		start(a)
	}
	err = cmp.Or(group.Wait(), err)
	return checked, err
}

func (a *passAudit) differ(id schemas.DecisionID, item schemas.Item, format string, args ...any) {
	a.differences = append(a.differences, Difference{id, item.String(), schemas.Printable(fmt.Sprintf(format, args...))})
}
