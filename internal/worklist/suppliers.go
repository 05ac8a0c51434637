package worklist

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/shopspring/decimal"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/policy"
	"github.com/replenish/replenish/schemas"
)

// Supplier is what there is to order from one supplier, for one source.
type Supplier struct {
	Source schemas.SourceName `json:"source"`
	// Name is empty for the items that have no supplier.
	Name string `json:"supplier"`
	Total
	Urgent int `json:"urgent"`
	// Minimum, OrderedToday and ShortBy are in the total's currency. What was ordered today counts towards
	// the minimum. ShortBy is 0 once that is met, and not supplied without a minimum or any value.
	Minimum      schemas.Number `json:"minimum_order_value"`
	OrderedToday schemas.Number `json:"ordered_today"`
	ShortBy      schemas.Number `json:"short_by"`
	// StockOut is the earliest of its lines', if any is known.
	StockOut  schemas.Date     `json:"earliest_stock_out,omitzero"`
	OrderDays schemas.Weekdays `json:"order_days,omitempty"`
	// OrderOn is its next order day, which may be Today. Any day is one for a supplier that has none.
	OrderOn schemas.Date `json:"order_on"`
	Today   bool         `json:"order_today"`
}

// Short reports whether the order is under the supplier's minimum.
func (s *Supplier) Short() bool { return s.ShortBy.Decimal().IsPositive() }

type supplierKey struct {
	source schemas.SourceName
	name   policy.NameKey
}

// supplierKeys spares folding one name again for each of its items.
type supplierKeys map[string]policy.NameKey

func (k supplierKeys) of(source schemas.SourceName, name string) supplierKey {
	if _, known := k[name]; !known {
		k[name] = policy.KeyOf(name)
	}
	return supplierKey{source, k[name]}
}

// tally is a Supplier being added up.
type tally struct {
	Supplier
	lines, ordered till
	// newest is the decision that gave the terms.
	newest   schemas.DecisionID
	currency string
}

// Suppliers says who there is to order from, among the items that a filter picks: first those whose order
// day it is, then the most pressing.
func (w *Worklist) Suppliers(ctx context.Context, f ledger.Filter) ([]Supplier, error) {
	f.Open, f.Now = true, w.Now()
	tallies, keys := map[supplierKey]*tally{}, supplierKeys{}
	for s, err := range w.Ledger.Outlines(ctx, f) {
		if err != nil {
			return nil, err
		}
		key := keys.of(s.Source, s.Supplier)
		if tallies[key] == nil {
			tallies[key] = &tally{Supplier: Supplier{Source: s.Source}}
		}
		tallies[key].add(s, f.Now)
	}
	today := schemas.DateOf(f.Now)
	for p, err := range w.Ledger.Purchases(ctx, time.Date(f.Now.Year(), f.Now.Month(), f.Now.Day(), 0, 0, 0, 0, f.Now.Location())) {
		if err != nil {
			return nil, err
		}
		if t := tallies[keys.of(p.Source, p.Supplier)]; t != nil {
			t.ordered.add(p.Price.Of(p.Quantity), p.Price.Currency)
		}
	}
	suppliers := make([]Supplier, 0, len(tallies))
	for _, t := range tallies {
		suppliers = append(suppliers, t.close(today))
	}
	slices.SortFunc(suppliers, func(a, b Supplier) int {
		return cmp.Or(cmp.Compare(a.OrderOn, b.OrderOn), cmp.Compare(cmp.Or(a.StockOut, math.MaxInt32), cmp.Or(b.StockOut, math.MaxInt32)),
			b.Urgent-a.Urgent, cmp.Compare(a.Name, b.Name), cmp.Compare(a.Source, b.Source))
	})
	return suppliers, nil
}

func (t *tally) add(s *ledger.Standing, now time.Time) {
	t.lines.add(s.Price.Of(s.Left(now)), s.Price.Currency)
	if s.Urgent {
		t.Urgent++
	}
	if s.StockOut.Given() && (!t.StockOut.Given() || s.StockOut < t.StockOut) {
		t.StockOut = s.StockOut
	}
	// The newest pass has the newest terms, and its first item the spelling that the file leads with.
	if pass := s.Decision.Pass(); pass > t.newest.Pass() || pass == t.newest.Pass() && s.Decision < t.newest {
		t.newest, t.Name, t.Minimum, t.currency, t.OrderDays = s.Decision, s.Supplier, s.MinimumValue, s.SupplierCurrency, s.OrderDays
	}
}

func (t *tally) close(today schemas.Date) Supplier {
	t.Total, t.OrderOn = t.lines.total(t.currency), t.OrderDays.From(today)
	t.Today = t.OrderOn == today
	if sum := t.ordered.sums[t.Currency]; sum != nil {
		t.OrderedToday = schemas.NumberOf(sum.value)
	}
	t.ShortBy = t.shortfall()
	return t.Supplier
}

func (s *Supplier) shortfall() schemas.Number {
	if worth := policy.Plus(s.Value, s.OrderedToday); s.Minimum.Given() && worth.Given() {
		return schemas.NumberOf(decimal.Max(decimal.Zero, s.Minimum.Decimal().Sub(worth.Decimal())))
	}
	return ""
}

// With returns the supplier as it would stand if its order were these lines.
func (s *Supplier) With(lines []Line) Supplier {
	with := *s
	with.Total = TotalOf(lines)
	with.ShortBy = with.shortfall()
	return with
}

// Draft is the order that could be sent to a supplier now.
type Draft struct {
	Supplier
	// Open are its lines, most urgent first. TopUps would bring a short order up to the minimum, or to
	// within StillShort of it.
	Open, TopUps []Line
	StillShort   schemas.Number
	// Held counts the supplier's items that could not be decided, and may need ordering too.
	Held int
}

// ErrUnknownSupplier says why there is no draft.
var ErrUnknownSupplier error = Refusal("nothing to order")

// Draft works out the order for a filter's Supplier. Its Limit applies to the open lines.
func (w *Worklist) Draft(ctx context.Context, f ledger.Filter) (d Draft, err error) {
	found, err := w.Suppliers(ctx, f)
	switch {
	case err != nil:
		return d, err
	case len(found) == 0:
		return d, fmt.Errorf("there is %w from %q; replenish suppliers lists those that have something", ErrUnknownSupplier, schemas.Clip(*f.Supplier, 60))
	case len(found) > 1:
		return d, fmt.Errorf("%w: sources %s and %s both order from %q; add --source", ErrAmbiguous, found[0].Source, found[1].Source, found[0].Name)
	}
	d.Supplier, f.Source, f.Open = found[0], found[0].Source, true
	for e, err := range w.List(ctx, f) {
		if err != nil {
			return d, err
		}
		d.Open = append(d.Open, e.Line())
	}
	others := ledger.Filter{Source: f.Source, Supplier: f.Supplier, Location: f.Location, Outcome: schemas.Hold}
	if d.Held, err = w.Count(ctx, others); err != nil || !d.Short() {
		return d, err
	}
	others.Outcome, others.Limit = schemas.NoReplenishment, topUpsTried
	return d, w.topUp(ctx, &d, others)
}

// A top-up looks at so many items, and offers at most so many.
const (
	topUpsTried   = 500
	topUpsOffered = 50
)

// topUp offers the items that will be needed soonest, which is the order of lists, until the minimum is met.
func (w *Worklist) topUp(ctx context.Context, d *Draft, candidates ledger.Filter) error {
	entries, err := ledger.Collect(w.List(ctx, candidates))
	if err != nil {
		return err
	}
	short := d.ShortBy.Decimal()
	for _, e := range entries {
		if !short.IsPositive() || len(d.TopUps) == topUpsOffered {
			break
		}
		if e.Snooze != nil || len(e.Takes) > 0 || e.Surplus.Spare.Given() || !e.Price.Cost.Given() || e.Price.Currency != d.Currency {
			continue
		}
		decision, err := w.Ledger.Decision(ctx, e.Decision)
		if err != nil {
			return err
		}
		if units := policy.TopUp(&decision.Facts, e.Price.Buys(short)); units.IsPositive() {
			line := Line{Entry: e, Units: schemas.NumberOf(units), TopUp: true}
			d.TopUps, short = append(d.TopUps, line), short.Sub(line.Value().Decimal())
		}
	}
	d.StillShort = schemas.NumberOf(decimal.Max(decimal.Zero, short))
	return nil
}

// Wanted returns the takes that would record some lines of a draft, as they were shown.
func (l *Line) Wanted(terms Terms) Wanted {
	terms.Quantity = l.Units
	return Wanted{l.Entry, Taking{Terms: terms, Seen: l.Sight(), Offered: l.ToOrder}}
}

// Chosen returns the draft's lines, with its top-ups if the planner wants them.
func (d *Draft) Chosen(topUp bool) []Line {
	if topUp {
		return slices.Concat(d.Open, d.TopUps)
	}
	return slices.Clone(d.Open)
}

// TakeDraft records a draft's lines as ordered, as one action. Of the terms, it uses the due time and the reference.
func (w *Worklist) TakeDraft(ctx context.Context, lines []Line, terms Terms, by Signature, rehearse bool) (Result, error) {
	wanted := make([]Wanted, len(lines))
	for i := range lines {
		wanted[i] = lines[i].Wanted(terms)
	}
	p := taking(wanted, by)
	p.rehearsal = rehearse
	return w.carryOut(ctx, p)
}
