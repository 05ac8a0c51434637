package learn

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"github.com/goccy/go-json"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/policy"
	"github.com/replenish/replenish/schemas"
)

// Stocked is an item that the ledger has, for planning that is only shown: suggested levels, or a backtest.
type Stocked struct {
	schemas.Item
	Name     string
	Decision schemas.DecisionID
	Reason   schemas.Reason
	// Typed means that it is ordered from a reorder point.
	Typed bool
	// Alone means that its SKU has no other location, so sales that name none are its own.
	Alone bool
}

// StockedItems returns the items that a source had when it was last read.
func StockedItems(ctx context.Context, l *ledger.Ledger, name schemas.SourceName) (items []Stocked, _ error) {
	places := map[schemas.SKU]int{}
	for s, err := range l.AllStandings(ctx) {
		if err != nil {
			return nil, err
		}
		if s.Source == name && !s.Dropped && !s.Absent {
			items = append(items, Stocked{Item: s.Item, Name: s.Name, Decision: s.Decision, Reason: s.Reason, Typed: s.ReorderPoint.Given()})
			places[s.SKU]++
		}
	}
	for i := range items {
		items[i].Alone = places[items[i].SKU] == 1
	}
	return items, nil
}

// SalesOf finds an item among things that are in order of the items of the sales.
func SalesOf[T any](item Stocked, sorted []T, itemOf func(T) schemas.Item) (int, bool) {
	order := func(t T, wanted schemas.Item) int { return itemOf(t).Compare(wanted) }
	if i, found := slices.BinarySearchFunc(sorted, item.Item, order); found || !item.Alone {
		return i, found
	}
	return slices.BinarySearchFunc(sorted, schemas.Item{SKU: item.SKU}, order)
}

// Assumed are defaults that stand in for the source's own, as they would if they were given to a run.
type Assumed struct {
	LeadDays, ReviewDays, ServiceLevel schemas.Number
}

func (a Assumed) apply(f *schemas.Facts, s config.Settings) {
	replace := func(value *schemas.Number, usual, assumed schemas.Number) {
		if !value.Given() || *value == usual {
			*value = cmp.Or(assumed, *value)
		}
	}
	if f.Timing == nil {
		f.Timing = &schemas.Timing{Day: DayOf(f.DecidedAt, s), LeadDays: f.Policy.LeadTimeDays}
	}
	if !f.Timing.Learned {
		replace(&f.Timing.LeadDays, s.Policy.LeadTimeDays, a.LeadDays)
	}
	if terms := f.Policy.Terms; terms.SetsReview { // that was for one day's order, and these plans are for any
		f.Policy.ReviewDays = policy.LongestGap(terms.OrderDays)
	}
	replace(&f.Policy.ReviewDays, s.Policy.ReviewDays, a.ReviewDays)
	replace(&f.Policy.ServiceLevel, s.Policy.ServiceLevel, a.ServiceLevel)
}

// decisionsAtOnce bounds the records that are in memory together.
const decisionsAtOnce = 2048

// Plans yields the facts of each item's current decision in turn, always with a Timing.
func (a Assumed) Plans(ctx context.Context, l *ledger.Ledger, s config.Settings, items []Stocked) iter.Seq2[*schemas.Facts, error] {
	return func(yield func(*schemas.Facts, error) bool) {
		for some := range slices.Chunk(items, decisionsAtOnce) {
			ids := make([]schemas.DecisionID, len(some))
			for i, item := range some {
				ids[i] = item.Decision
			}
			records, err := l.Records(ctx, ids)
			if err != nil {
				yield(nil, err)
				return
			}
			for _, record := range records {
				var d schemas.Decision
				err := json.Unmarshal(record, &d)
				if a.apply(&d.Facts, s); !yield(&d.Facts, err) {
					return
				}
			}
		}
	}
}
