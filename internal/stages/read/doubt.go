package read

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/gate"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/source"
	"github.com/replenish/replenish/schemas"
)

// Compare sets a reading of the whole source against what its items were. See gives it the rows, and
// is not called for a source that has nothing to compare them with.
func (r *Reader) Compare(ctx context.Context, s config.Settings, see func(*gate.Comparison) error) (*gate.Comparison, error) {
	c := newComparison(s)
	return c, r.recall(ctx, s, c, see)
}

// recalledAhead bounds the items that are read from the ledger while the rows are being seen.
const recalledAhead = 50_000

// recall is Compare, for a comparison that may have seen its rows already.
func (r *Reader) recall(ctx context.Context, s config.Settings, c *gate.Comparison, see func(*gate.Comparison) error) error {
	if s.Confirmed {
		return nil
	}
	if expects, err := r.Ledger.Expects(ctx, s.Name, 1); err != nil || expects == 0 {
		return err
	}
	expected := r.Ledger.Expected(ctx, s.Name)
	// A listing's rows are in the ledger too, and holding one connection while waiting for another could deadlock.
	if s.IsFile() {
		var stop func()
		expected, stop = ledger.Ahead(expected, recalledAhead)
		defer stop()
	}
	if err := see(c); err != nil {
		return err
	}
	var configured map[schemas.Item]bool
	if s.Source.Items != nil {
		configured = make(map[schemas.Item]bool, len(s.Source.Items))
		for _, item := range s.Source.Items {
			configured[item] = true
		}
	}
	for before, err := range expected {
		if err != nil {
			return err
		}
		// A configured item that was never read may be a typing mistake.
		if configured == nil || (before.OnHand.Given() && (configured[before.Item] || configured[schemas.Item{SKU: before.SKU}])) {
			c.Recall(before)
		}
	}
	return nil
}

func newComparison(s config.Settings) *gate.Comparison {
	return &gate.Comparison{Partial: s.Source.Partial, HasOrders: s.Orders != nil}
}

// seeAll gives a comparison what a source said.
func seeAll(c *gate.Comparison, observations []source.Observation) {
	for _, o := range observations {
		c.See(o.Item, o.Snapshot, o.Fault)
	}
}

// Empty is the doubt about a whole reading that has no rows, though there is nothing to set it against.
func Empty(s config.Settings) (d schemas.Doubt) {
	switch {
	case s.Source.Partial || s.Confirmed:
	case s.IsFile():
		d.Detail = filepath.Base(s.Source.File) + " has no items."
	default:
		d.Detail = "The listing is empty, which is how some servers report an error."
	}
	return d
}

// hold gives the doubt's fault to the observations that it covers. Each keeps its snapshot, to show
// what was read, and one that failed in its own way keeps that failure.
func (r *Reader) hold(ctx context.Context, name schemas.SourceName, got Reading, doubt schemas.Doubt) (Reading, error) {
	if !doubt.Found() {
		return got, nil
	}
	standings, err := r.Ledger.Standings(ctx, name, itemsOf(got.Observations))
	got.Observations, got.Verbatim = slices.Clone(got.Observations), false
	for i, o := range got.Observations {
		var last ledger.Standing
		if standings[o.Item] != nil {
			last = *standings[o.Item]
		}
		gone := o.Fault.Reason == schemas.ItemMissing && !o.Expanded && !last.Absent
		if (gone || !o.Fault.Found()) && gate.Covers(doubt, last.Before()) {
			got.Observations[i].Fault = doubt.Fault()
		}
	}
	return got, err
}

func itemsOf(observations []source.Observation) []schemas.Item {
	items := make([]schemas.Item, len(observations))
	for i, o := range observations {
		items[i] = o.Item
	}
	return items
}

// doubtAbout weighs what a live source said of a few items. One item's figures may be news or a bad
// day, however usual they look, so new ones are set against a sample of the rest and, unless that
// clears them, against all. A sweep takes the sample even if nothing is new, so that it holds all or none.
func (r *Reader) doubtAbout(ctx context.Context, s config.Settings, client *source.Client, got []source.Observation, wanted Freshness) (schemas.Doubt, error) {
	if s.Confirmed {
		return schemas.Doubt{}, nil
	}
	own, err := r.weigh(ctx, s, got)
	odd := own.unsure || own.Moved()
	switch {
	case err != nil, !odd && !own.news && wanted.sweep == 0:
		return schemas.Doubt{}, err
	case odd:
	case wanted.sweep != 0:
		wanted.after = wanted.sweep
	default:
		wanted.within = min(sharedFor, s.Source.MaxAge.Std()/4)
	}

	known, err := r.Ledger.Expects(ctx, s.Name, gate.LeastCatalogue)
	if err != nil || (known < gate.LeastCatalogue && !own.unsure) {
		return schemas.Doubt{}, err
	}
	if known > 0 {
		sample, _, err := r.samples.Get(ctx, r, s.Name, client, wanted, func() (*gate.Comparison, error) { return r.readSample(ctx, s, client) })
		if err != nil || sample.Clears(own.Comparison) || (!odd && sample.Unread()) {
			return schemas.Doubt{}, err
		}
	}
	whole, err := r.readWhole(ctx, s, client, wanted)
	if err == nil && !whole.doubt.Found() && whole.unread && odd {
		whole.doubt.Detail = "The source's answer is unusual, and it failed when the other items were read to compare."
	}
	return whole.doubt, err
}

// weighed is a few items, set against what they were.
type weighed struct {
	*gate.Comparison
	// unsure means that something has gone, or is in doubt already. news means that some figure has
	// changed, or is a zero, which is the same on a bad day.
	unsure, news bool
}

func (r *Reader) weigh(ctx context.Context, s config.Settings, got []source.Observation) (weighed, error) {
	standings, err := r.Ledger.Standings(ctx, s.Name, itemsOf(got))
	own := weighed{Comparison: newComparison(s)}
	seeAll(own.Comparison, got)
	for _, o := range got {
		standing := cmp.Or(standings[o.Item], &ledger.Standing{})
		switch {
		case !standing.Listed:
			own.unsure = own.unsure || (o.Fault.Reason == schemas.ItemMissing && !o.Expanded)
		case !standing.Absent:
			own.Recall(standing.Before())
			own.unsure = own.unsure || standing.Reason == schemas.SourceSuspect
		}
		if now, last := o.Snapshot, standing.Last; now != nil && (now.StockUnits.Given() || now.Position.Given()) {
			own.news = own.news || now.StockUnits == "0" ||
				now.StockUnits != last.OnHand || (now.OnOrder != last.OnOrder && s.Orders == nil) || now.Committed != last.Committed || now.Position != last.Position
		}
	}
	own.unsure = own.unsure || own.Lacks()
	return own, err
}

func (r *Reader) readSample(ctx context.Context, s config.Settings, client *source.Client) (*gate.Comparison, error) {
	sampled, err := r.Ledger.Sample(ctx, s.Name, gate.LeastCatalogue)
	if err != nil {
		return nil, err
	}
	items := make([]schemas.Item, len(sampled))
	for i, before := range sampled {
		items[i] = before.Item
	}
	got, err := client.Get(ctx, items)
	c := newComparison(s)
	seeAll(c, got.Observations)
	for _, before := range sampled {
		c.Recall(before)
	}
	return c, err
}

// whole is one reading of everything that a live source has.
type whole struct {
	// listing is nil for a source that cannot list.
	listing *source.Listing
	order   ledger.Sequence
	doubt   schemas.Doubt
	// unread means that the source failed on most items.
	unread bool
}

func (r *Reader) readWhole(ctx context.Context, s config.Settings, client *source.Client, wanted Freshness) (whole, error) {
	read, order, err := r.wholes.Get(ctx, r, s.Name, client, wanted, func() (w whole, err error) {
		c := newComparison(s)
		var end source.Page
		if s.Source.List == nil {
			end.Reading, err = client.Get(ctx, s.Source.Items)
			seeAll(c, end.Observations)
		} else {
			w.listing, err = client.Whole(ctx, func(o source.Observation) { c.See(o.Item, o.Snapshot, o.Fault) })
			end = w.listing.End
		}
		if err != nil {
			return w, err
		}
		c.Broken = end.Fault.Found() || end.Truncated
		err = r.recall(ctx, s, c, func(*gate.Comparison) error { return nil })
		w.doubt, w.unread = c.Doubt("The source"), c.Unread() && !s.Source.Partial && !end.Truncated
		if w.listing != nil && !end.Fault.Found() && w.listing.Rows == 0 {
			w.doubt = cmp.Or(w.doubt, Empty(s))
		}
		if w.doubt.Short && len(s.Source.Items) == 1 {
			w.doubt = schemas.Doubt{} // one answer that it has no such item is that item's news
		}
		return w, err
	})
	read.order = order
	return read, err
}
