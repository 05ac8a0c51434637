package present

import (
	"context"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/schemas"
)

// Chase is what has been ordered and is needed now. It is shown beside what is to order, and never
// as part of it.
type Chase struct {
	// First are the most urgent of Count items, and Groups their late lines by supplier.
	First  []worklist.Entry
	Groups []worklist.Chasing
	Count  int
	// Source is the one asked about, or empty for all.
	Source schemas.SourceName
}

// ToChase finds what there is to chase among the items that a filter of open items is about.
func ToChase(ctx context.Context, w *worklist.Worklist, f ledger.Filter) (c Chase, err error) {
	f.Open, f.Chase, c.Source = false, true, f.Source
	if c.First, err = ledger.Collect(w.List(ctx, f)); err == nil {
		c.Groups, err = w.Chase(ctx, c.First)
	}
	if c.Count = len(c.First); err == nil && c.Count > 0 && c.Count == f.Limit {
		c.Count, err = w.Count(ctx, f)
	}
	return c, err
}
