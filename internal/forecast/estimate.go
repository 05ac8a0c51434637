package forecast

import (
	"context"
	"math"
)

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
		growth := func(from int, level float64) float64 {
			before, after := mean(from, from+span), mean(from+apart, from+apart+span)
			// Growth seen in a high season is as large in proportion, and in a low one is mostly noise.
			return trust * (after - before) / float64(apart) * min(1, 2*level/(before+after))
		}
		early, late = growth(0, mean(0, year)), growth(n-span-apart, mean(n-year, n))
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

// followVariance is how much items are expected to differ in the depth of a pooled pattern.
const followVariance = 0.1

// follow deepens or flattens the pooled pattern by how closely the item has followed it.
func (e *estimate) follow(i int) {
	it, s := e.items[i], &e.all[i]
	var logs [52]float64
	for p, factor := range s.year {
		logs[p] = math.Log(float64(factor))
	}
	var sold, expected, soldAt, expectedAt, squares float64
	for t, trend := range s.trend {
		p := e.phases[it.first-e.first+t]
		x, y, m := logs[p], float64(it.sold[t]), float64(trend*it.seen[t]*s.year[p])
		sold, expected, soldAt, expectedAt, squares = sold+y, expected+m, soldAt+y*x, expectedAt+m*x, squares+m*x*x
	}
	if squares == 0 {
		return
	}
	// One step of a Poisson regression on the pattern's logarithm, held back by a prior.
	centre := expectedAt / expected
	more := s.weight * (soldAt - centre*sold) / (s.weight*(squares-centre*expectedAt) + 1/followVariance)
	more = max(-1, min(0.7, more))
	var change [52]float32
	for p := range s.year {
		change[p] = float32(math.Exp(more * (logs[p] - centre)))
		s.year[p] = max(minFactor, s.year[p]*change[p])
	}
	for t := range s.past {
		s.past[t] = max(minFactor, s.past[t]*change[e.phases[it.first-e.first+t]])
	}
}

// refine multiplies each pool's members by the part of its remaining pattern that is expected to repeat.
func (e *estimate) refine(ctx context.Context, pools [][]int) error {
	evidence := make([][bands]repeats, len(pools))
	err := each(ctx, len(pools), func(p int) {
		var r residue
		if e.gather(&r, pools[p]) {
			for band := range bands {
				evidence[p][band] = r.repeats(band)
			}
		}
	})
	if err != nil {
		return err
	}
	var priors [bands]shares
	var compared bool
	for band := range bands {
		priors[band], compared = commonShares(evidence, band)
	}
	return each(ctx, len(pools), func(p int) {
		var r residue
		if !e.gather(&r, pools[p]) {
			return
		}
		var share [bands]float64
		for band := range bands {
			share[band] = evidence[p][band].share(&priors[band], compared)
		}
		year, past := r.factors(share)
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
