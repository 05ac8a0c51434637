package forecast

import (
	"context"
	"math"
)

// A season is one item's yearly pattern, as factors around 1.
type season struct {
	// cut is the step before which it was estimated.
	cut int
	// year has a factor for each phase of the year. pooled is the same before the item's own part.
	year, pooled []float32
	// past has a factor for each of the item's steps before the cut. Each leaves that step's own
	// year out where it can, so that the item's errors look no smaller than they will be.
	past []float32
	// trend is the item's level through those steps, and weight the inverse of its noise.
	trend  []float32
	weight float64
}

// phase is a step's place in the year. A year is a little over 52 weeks.
func phase(step, year int) int {
	if year == 52 {
		step = int(math.Floor(float64(step)*(364/365.25) + 0.5))
	}
	return (step%year + year) % year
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

// minFactor keeps a dead season from hiding a sale in it.
const minFactor = 0.02

// seasons estimates every item's season from the steps before a cut. The catalogue's pattern comes
// first; each category, SKU and item then adds as much of its own as has repeated from year to year.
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
		ones := make([]float32, 2*c.year+n)
		for j := range ones {
			ones[j] = 1
		}
		all[i] = season{cut: cut, year: ones[:c.year], pooled: ones[c.year : 2*c.year], past: ones[2*c.year:], trend: make([]float32, n)}
		e.detrend(i)
	})
	alone := make([][]int, len(all))
	for i := range alone {
		alone[i] = []int{i}
	}
	keys := []func(*item) string{everything, byCategory, bySKU}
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
	for i := range all {
		copy(all[i].pooled, all[i].year)
	}
	if err == nil {
		err = e.refine(ctx, alone)
	}
	for i := range all {
		all[i].trend = nil
	}
	return all, err
}

// An estimate is the seasons while they are being worked out.
type estimate struct {
	*catalogue
	all []season
	// phases has the phase of each step from first.
	first  int
	phases []uint8
}

// detrend finds an item's level as a year's moving average, which no season disturbs. The half
// year at either end follows the growth on a year before.
func (e *estimate) detrend(i int) {
	it, s, year := e.items[i], &e.all[i], e.year
	n := len(s.trend)
	if n == 0 {
		return
	}
	phases := e.phases[it.first-e.first:]
	var sold, seen [maxSteps + 1]float64
	for t := range n {
		sold[t+1], seen[t+1] = sold[t]+float64(it.sold[t]), seen[t]+float64(it.seen[t]*s.year[phases[t]])
	}
	mean := func(from, to int) float64 {
		return (sold[to] - sold[from] + 1e-3*sold[n]/seen[n]) / (seen[to] - seen[from] + 1e-3)
	}
	var early, late float64
	if n >= year {
		span := max(year/12, min(year/2, n-year))
		apart := min(year, n-span)
		trust := (1 + min(1, float64(n-year)/float64(span))) / 2
		early = trust * (mean(apart, apart+span) - mean(0, span)) / float64(apart)
		late = trust * (mean(n-span, n) - mean(n-span-apart, n-apart)) / float64(apart)
	}
	var squares, total float64
	for t := range n {
		from := max(0, min(t-year/2, n-year))
		to := min(n, from+year)
		level, off := mean(from, to), float64(t)-float64(from+to-1)/2
		slope := late
		switch {
		case off < 0:
			slope = early
		case to < n:
			slope = mean(from+1, to+1) - level
		}
		level = max(level/3, level+slope*off)
		s.trend[t] = float32(level)
		expected := level * float64(it.seen[t]*s.year[phases[t]])
		squares, total = squares+(float64(it.sold[t])-expected)*(float64(it.sold[t])-expected), total+expected
	}
	// No item counts as if it were steadier than a tenth, or a short one as if its level were known.
	level := total / seen[n]
	s.weight = total / (squares + 0.01*level*total + level*level*2)
}

// refine multiplies each pool's members by the part of its remaining pattern that is expected to repeat.
func (e *estimate) refine(ctx context.Context, pools [][]int) error {
	evidence := make([][2]repeats, len(pools))
	err := each(ctx, len(pools), func(p int) {
		var r residue
		if e.gather(&r, pools[p]) {
			evidence[p] = [2]repeats{r.repeats(0), r.repeats(1)}
		}
	})
	if err != nil {
		return err
	}
	priors := [2]shares{commonShares(evidence, 0), commonShares(evidence, 1)}
	return each(ctx, len(pools), func(p int) {
		var r residue
		if !e.gather(&r, pools[p]) {
			return
		}
		year, past := r.factors([2]float64{evidence[p][0].share(&priors[0]), evidence[p][1].share(&priors[1])})
		for _, i := range pools[p] {
			s, offset := &e.all[i], e.items[i].first-r.first
			for t := range s.past {
				factor := year[e.phases[e.items[i].first-e.first+t]]
				if offset+t >= 0 {
					factor = past[offset+t]
				}
				s.past[t] = max(minFactor, s.past[t]*factor)
			}
			for p := range s.year {
				s.year[p] = max(minFactor, s.year[p]*year[p])
			}
		}
	})
}

// gather sums what a pool sold and was expected to, and reports whether that spans a year.
func (e *estimate) gather(r *residue, members []int) bool {
	first, end := math.MaxInt, math.MinInt
	for _, i := range members {
		if n := len(e.all[i].past); n > 0 {
			first, end = min(first, e.items[i].first), max(end, e.items[i].first+n)
		}
	}
	if end == math.MinInt || end-first < e.year {
		return false
	}
	r.first = max(first, end-maxSteps)
	r.year, r.phases, r.alone = e.year, e.phases[r.first-e.first:end-e.first], len(members) == 1
	var sold [maxSteps]float64
	for _, i := range members {
		it, s := e.items[i], &e.all[i]
		for t := max(0, r.first-it.first); t < len(s.past); t++ {
			at := it.first + t - r.first
			sold[at] += s.weight * float64(it.sold[t])
			r.weight[at] += s.weight * float64(s.trend[t]) * float64(it.seen[t]*s.year[r.phases[at]])
			r.sales += flag(it.sold[t] > 0)
		}
	}
	r.split(&sold)
	return true
}
