package predict

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/policy"
	"github.com/replenish/replenish/internal/stages/learn"
	"github.com/replenish/replenish/internal/stockfile"
	"github.com/replenish/replenish/schemas"
)

// Suggestion is an item's Min and Max, or the cause of having none.
type Suggestion struct {
	SKU      schemas.SKU    `json:"sku"`
	Location string         `json:"location"`
	Min      schemas.Number `json:"min"`
	Max      schemas.Number `json:"max"`
	// TypedMin and TypedMax are the levels that it has now.
	TypedMin   schemas.Number `json:"typed_min,omitempty"`
	TypedMax   schemas.Number `json:"typed_max,omitempty"`
	LeadDays   schemas.Number `json:"lead_time_days,omitempty"`
	ReviewDays int            `json:"review_days,omitempty"`
	Cause      string         `json:"cause,omitempty"`
}

// Levels are suggestions in order of item, and the policy file that they would replace, if any.
type Levels struct {
	Suggestions []Suggestion
	file        *stockfile.Policies
}

// ErrNoLeadTime means that no item has one.
var ErrNoLeadTime = errors.New("levels depend on how long an order takes; give --lead-time, such as 14d")

// Suggest gives levels for the days after the sales end, with the same terms for every item.
func (r *Report) Suggest(assumed learn.Assumed) (*Levels, error) {
	if !assumed.LeadDays.Given() {
		return nil, config.InputError{Err: ErrNoLeadTime}
	}
	levels := &Levels{}
	for _, e := range r.Entries {
		f := &schemas.Facts{Item: e.Item, Timing: &schemas.Timing{Day: r.Until, LeadDays: assumed.LeadDays}}
		f.Policy.ReviewDays, f.Policy.ServiceLevel = assumed.ReviewDays, assumed.ServiceLevel
		levels.Suggestions = append(levels.Suggestions, suggest(f, e))
	}
	return levels, nil
}

// SuggestFor gives levels for those of a source's items that have sales, each on the terms of its current decision.
func (r *Report) SuggestFor(ctx context.Context, l *learn.Learner, s config.Settings, assumed learn.Assumed) (*Levels, error) {
	file, err := l.Sources.Policies(ctx, s)
	if err != nil {
		return nil, config.InputError{Err: err}
	}
	items, err := learn.StockedItems(ctx, l.Ledger, s.Name)
	if err != nil {
		return nil, err
	}
	var entries []learn.Entry
	items = slices.DeleteFunc(items, func(item learn.Stocked) bool {
		i, sold := learn.SalesOf(item, r.Entries, func(e learn.Entry) schemas.Item { return e.Item })
		if !sold || item.Reason.Outcome() == schemas.Excluded {
			return true
		}
		entries = append(entries, r.Entries[i])
		return false
	})
	levels, timed := &Levels{file: file}, len(items) == 0
	for f, err := range assumed.Plans(ctx, l.Ledger, s, items) {
		if err != nil {
			return nil, err
		}
		levels.Suggestions, timed = append(levels.Suggestions, suggest(f, entries[len(levels.Suggestions)])), timed || f.Timing.LeadDays.Given()
	}
	if !timed {
		return nil, config.InputError{Err: ErrNoLeadTime}
	}
	slices.SortFunc(levels.Suggestions, func(a, b Suggestion) int { return a.Item().Compare(b.Item()) })
	return levels, nil
}

// Item names the item.
func (s *Suggestion) Item() schemas.Item { return schemas.Item{SKU: s.SKU, Location: s.Location} }

func suggest(f *schemas.Facts, e learn.Entry) Suggestion {
	s := Suggestion{
		SKU: f.SKU, Location: f.Location, TypedMin: f.Policy.ReorderPoint, TypedMax: f.Policy.OrderUpTo,
		LeadDays: f.Timing.LeadDays, ReviewDays: policy.ReviewDays(f.Policy.Levels), Cause: cmp.Or(Cause(e), f.Policy.Problem, f.Policy.ForecastProblem),
	}
	switch {
	case s.Cause != "":
	case e.Forecast.Peak == 0:
		s.Cause = "It has never sold."
	case !s.LeadDays.Given():
		s.Cause = "Nothing says how long an order of it takes; give --lead-time."
	default:
		low, high, err := policy.MinMax(policy.SituationOf(&schemas.Facts{
			Snapshot: &schemas.Snapshot{}, Policy: f.Policy, Timing: f.Timing, Demand: &schemas.Demand{Forecast: e.Forecast},
		}))
		if err != nil {
			s.Cause = "No levels can be worked out: " + err.Error() + "."
		} else {
			s.Min, s.Max = schemas.NumberOf(low), schemas.NumberOf(high)
		}
	}
	return s
}

// Rows are a policy file to use in place of the source's own: its rows, with the suggestions laid over them.
func (l *Levels) Rows() ([]stockfile.PolicyRow, error) {
	var rows []stockfile.PolicyRow
	replaced := map[schemas.Item]bool{}
	for _, s := range l.Suggestions {
		if s.Cause != "" {
			continue
		}
		var row stockfile.PolicyRow
		if l.file != nil {
			row, _ = l.file.For(s.Item())
		}
		// Max takes the place of a lot, which stays what orders are multiples of.
		if row.OrderQuantity.Decimal().IsPositive() && !row.Multiple.Decimal().IsPositive() {
			row.Multiple = row.OrderQuantity
		}
		row.Item, row.ReorderPoint, row.OrderUpTo, row.OrderQuantity = s.Item(), s.Min, s.Max, ""
		rows, replaced[row.Item] = append(rows, row), true
	}
	if l.file != nil {
		for row := range l.file.Rows() {
			if row.Problem != "" || row.ForecastProblem != "" {
				return nil, config.InputError{Err: fmt.Errorf("the policy file's other columns are copied, so correct it first: %s", cmp.Or(row.Problem, row.ForecastProblem))}
			}
			if !replaced[row.Item] {
				rows = append(rows, row)
			}
		}
	}
	slices.SortFunc(rows, func(a, b stockfile.PolicyRow) int { return a.Compare(b.Item) })
	return rows, nil
}
