package backtest

import (
	"cmp"
	"context"
	"fmt"
	"hash/fnv"
	"slices"
	"strings"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/forecast"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/policy"
	"github.com/replenish/replenish/internal/stages/learn"
	"github.com/replenish/replenish/schemas"
)

// choose picks the items to play. Of too many, those with typed levels come first, and then the order is
// random and the same every time. An item that is reviewed more than weekly counts as several.
func (r *Result) choose(ctx context.Context, l *ledger.Ledger, s config.Settings, sold learn.Sold, o Options) (items []Item, _ error) {
	stocked, err := learn.StockedItems(ctx, l, s.Name)
	if err != nil {
		return nil, err
	}
	r.Items = len(stocked)
	seriesOf := func(item learn.Stocked) (int, bool) {
		return learn.SalesOf(item, sold.Series, func(s forecast.Series) schemas.Item { return s.Item })
	}
	stocked = slices.DeleteFunc(stocked, func(item learn.Stocked) bool {
		i, found := seriesOf(item)
		switch {
		case item.Reason.Outcome() == schemas.Excluded && item.Reason != schemas.NoDemand:
			r.leaveOut(Excluded, 1)
		case sold.Problems[item.Item] != "" || found && sold.Problems[sold.Series[i].Item] != "":
			r.leaveOut(BadSales, 1)
		case !found || !slices.ContainsFunc(sold.Series[i].Values, func(units float32) bool { return units > 0 }):
			r.leaveOut(NoSales, 1)
		default:
			return false
		}
		return true
	})
	r.Eligible = len(stocked)
	rank := func(item learn.Stocked) uint64 {
		if item.Typed {
			return seedOf(item.Item) >> 1
		}
		return seedOf(item.Item) | 1<<63
	}
	slices.SortFunc(stocked, func(a, b learn.Stocked) int { return cmp.Or(cmp.Compare(rank(a), rank(b)), a.Compare(b.Item)) })

	room, next := float64(cmp.Or(o.Items, DefaultItems)), 0
	for f, err := range o.Plans(ctx, l, s, stocked) {
		if err != nil {
			return nil, err
		}
		item := stocked[next]
		if next++; r.playable(f) {
			series, _ := seriesOf(item)
			items = append(items, Item{f, item.Name, series})
			room -= max(1, policy.DefaultReviewDays/float64(policy.ReviewDays(f.Policy.Levels)))
		}
		// Few of a large catalogue may be playable, and looking for them has to end too.
		if room <= 0 || next-len(items) >= 10*cmp.Or(o.Items, DefaultItems) {
			break
		}
	}
	if r.Sampled = next < len(stocked); len(items) == 0 {
		return nil, r.nothingToPlay()
	}
	slices.SortFunc(items, func(a, b Item) int { return a.Facts.Compare(b.Facts.Item) })
	return items, nil
}

func (r *Result) playable(f *schemas.Facts) bool {
	lead, given := policy.LeadDays(f)
	levels := f.Policy.Levels
	levels.Basis = schemas.ForecastLevels
	switch review := policy.ReviewDays(levels); {
	case f.Policy.Problem != "" || f.Snapshot != nil && f.Snapshot.Problem.Reason == schemas.PolicyInvalid || policy.Validate(levels) != nil,
		lead > policy.MaxDays, review < 1, review > policy.MaxDays:
		r.leaveOut(BadPolicy, 1)
	case !given:
		r.leaveOut(NoLeadTime, 1)
	default:
		return true
	}
	r.Eligible--
	return false
}

// seedOf is a number that looks random, and is always the same for an item.
func seedOf(item schemas.Item) uint64 {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(string(item.SKU) + "\x00" + item.Location))
	sum := hash.Sum64()
	return (sum ^ sum>>32) * 0x9e3779b97f4a7c15 // codes in sequence differ only in the low bits
}

func (r *Result) leaveOut(why Why, items int) {
	if i := slices.IndexFunc(r.LeftOut, func(l LeftOut) bool { return l.Why == why }); i >= 0 {
		r.LeftOut[i].Items += items
	} else if items > 0 {
		r.LeftOut = append(r.LeftOut, LeftOut{why, items})
	}
}

func (r *Result) nothingToPlay() error {
	causes := []string{"no item can be replayed"}
	for _, out := range r.LeftOut {
		causes = append(causes, out.String())
	}
	return config.InputError{Err: fmt.Errorf("%s", strings.Join(causes, "; "))}
}
