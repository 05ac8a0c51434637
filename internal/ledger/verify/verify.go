// Package verify recomputes stored decisions from what the ledger retained, starting at the bytes
// that the source sent.
package verify

import (
	"context"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/stages/read"
	"github.com/replenish/replenish/schemas"
)

// Difference is something stored that does not follow from the evidence.
type Difference struct {
	Decision schemas.DecisionID `json:"decision"`
	Item     string             `json:"item,omitempty"`
	What     string             `json:"what"`
}

// Verify checks every stored decision, reports each difference, and returns how many it checked.
func Verify(ctx context.Context, l *ledger.Ledger, report func(Difference)) (checked int, err error) {
	return Since(ctx, l, time.Time{}, report)
}

// Since is Verify for the decisions made from a time on. It may run while others write or prune: each pass
// is checked as it stands at one moment. One view of the whole would keep SQLite's log growing meanwhile.
func Since(ctx context.Context, l *ledger.Ledger, since time.Time, report func(Difference)) (checked int, err error) {
	fits, err := refit(ctx, l, report)
	if err != nil {
		return 0, err
	}
	current, err := l.CurrentIn(ctx, since)
	if err != nil {
		return 0, err
	}
	passes, err := ledger.Collect(l.DecidedSince(ctx, since))
	if err != nil {
		return 0, err
	}
	// An item may name a pass that is gone.
	passes = slices.AppendSeq(passes, maps.Keys(current))
	slices.Sort(passes)

	var (
		mu    sync.Mutex
		files read.RetainedFiles
		last  recent
	)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, pass := range slices.Compact(passes) {
		group.Go(func() error {
			a := &passAudit{pass: pass, fits: fits, files: &files, recent: &last}
			err := l.View(ctx, func(view *ledger.Ledger) error {
				a.ledger = view
				return a.run(ctx, current[pass])
			})
			if err != nil {
				return err
			}
			mu.Lock()
			defer mu.Unlock()
			checked += a.checked
			for _, difference := range a.differences {
				report(difference)
			}
			return nil
		})
	}
	err = group.Wait()
	return checked, err
}

func (a *passAudit) differ(id schemas.DecisionID, item schemas.Item, format string, args ...any) {
	a.differences = append(a.differences, Difference{id, item.String(), schemas.Printable(fmt.Sprintf(format, args...))})
}
