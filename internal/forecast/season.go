package forecast

import (
	"context"
	"math"
)

// A season is one item's yearly pattern, as factors around 1.
type season struct {
	// year has a factor for each phase of the year.
	year []float32
	// past has a factor for each of the item's steps before the cut. Each leaves that step's own
	// year out where it can, so that the item's errors look no smaller than they will be.
	past []float32
	// trend is the item's level through those steps, and weight the inverse of its noise.
	trend  []float32
	weight float64
	// depth is how far the factors are from 1 on average.
	depth float64
}

// phase is a step's place in the year. A year is a little over 52 weeks.
func phase(step, year int) int {
	if year == 52 {
		step = int(math.Floor(float64(step)*(364/365.25) + 0.5))
	}
	return (step%year + year) % year
}

// slip is how far a step lies from its phase, from -0.5 to 0.5.
func slip(step, year int) float64 {
	if year != 52 {
		return 0
	}
	at := float64(step) * (364 / 365.25)
	return at - math.Floor(at+0.5)
}

// at is the factor for a step of the item.
func (s *season) at(it *item, step int) float64 {
	switch {
	case s.year == nil:
		return 1
	case step-it.first < len(s.past):
		return float64(s.past[step-it.first])
	}
	return float64(s.year[phase(step, len(s.year))])
}

// ahead says how far the season's logarithm is from a recent one over the next four steps and the
// eight after them, and how far at all.
func (s *season) ahead(step int, recent float64) (soon, later, rough float64) {
	if s.year == nil {
		return 0, 0, 0
	}
	for n := range 12 {
		change := math.Log(float64(s.year[phase(step+n, len(s.year))])) - recent
		if n < 4 {
			soon += change / 4
		} else {
			later += change / 8
		}
		rough += flag(n < 6) * math.Abs(change) / 6
	}
	return soon, later, rough
}

// minFactor keeps a dead season from hiding a sale in it.
const minFactor = 0.02

// seasons estimates every item's season from the steps before a cut. The catalogue's pattern comes
// first; each category, location, SKU and item then adds as much of its own as has repeated from year to year.
func (c *catalogue) seasons(ctx context.Context, cut int) ([]season, error) {
	all := make([]season, len(c.items))
	first, end := cut, math.MinInt
	for _, it := range c.items {
		first, end = min(first, it.first), max(end, min(cut, it.end()))
	}
	if len(all) == 0 || end-first < c.year {
		return all, nil
	}
	phases := make([]uint8, end-first)
	for i := range phases {
		phases[i] = uint8(phase(first+i, c.year))
	}
	e := &estimate{c, all, first, phases}
	err := each(ctx, len(all), func(i int) {
		n := max(0, min(cut, c.items[i].end())-c.items[i].first)
		ones := make([]float32, c.year+n)
		for j := range ones {
			ones[j] = 1
		}
		all[i] = season{year: ones[:c.year], past: ones[c.year:], trend: make([]float32, n)}
		e.detrend(i)
	})
	alone := make([][]int, len(all))
	for i := range alone {
		alone[i] = []int{i}
	}
	keys := []func(*item) string{everything, byCategory, byLocation, bySKU}
	for level, key := range keys {
		var pools [][]int
		for _, members := range groups(c.items, key) {
			if len(members) > 1 && (level == 0 || len(members) < len(all)) {
				pools = append(pools, members)
			}
		}
		if err == nil {
			err = e.refine(ctx, pools)
		}
		if level == 0 && err == nil {
			err = each(ctx, len(all), e.detrend)
		}
	}
	if err == nil {
		err = each(ctx, len(all), e.follow)
	}
	if err == nil {
		err = e.refine(ctx, alone)
	}
	for i := range all {
		all[i].trend = nil
		for _, factor := range all[i].year {
			all[i].depth += math.Abs(float64(factor)-1) / float64(c.year)
		}
	}
	return all, err
}
