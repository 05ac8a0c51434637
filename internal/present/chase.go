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
	First  []worklist.Entry
	Count  int
	source schemas.SourceName
}

// ToChase finds what there is to chase among the items that a filter of open items is about.
func ToChase(ctx context.Context, w *worklist.Worklist, f ledger.Filter) (c Chase, err error) {
	f.Open, f.Chase, c.source = false, true, f.Source
	c.First, err = ledger.Collect(w.List(ctx, f))
	if c.Count = len(c.First); err == nil && c.Count > 0 && c.Count == f.Limit {
		c.Count, err = w.Count(ctx, f)
	}
	return c, err
}

// ToOrder lists open entries, which are the first of total, and then what there is to chase.
func (t Terminal) ToOrder(entries []worklist.Entry, total int, c Chase) error {
	return t.write(func(s screen) {
		if total == 0 && c.Count > 0 {
			s.say(0, plain, "No items to order match.")
		} else {
			s.listing(entries, total, func() { s.table(entries, 0) })
		}
		s.chase(c)
	})
}

func (s screen) chase(c Chase) {
	if c.Count == 0 {
		return
	}
	s.gap()
	s.say(0, bold, "To chase: "+schemas.Count(c.Count, "item"))
	s.table(c.First, 2)
	if more := c.Count - len(c.First); more > 0 {
		s.say(2, plain, "and "+schemas.Grouped(more)+" more: "+list("--chase", c.source))
	}
}
