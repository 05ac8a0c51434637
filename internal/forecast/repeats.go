package forecast

import "math"

// A residue is how far a pool's sales were from what is expected of it so far, as a share of that.
// It has two bands, which repeat to different degrees: the slow swell, and single steps' peaks.
type residue struct {
	year, first int
	phases      []uint8
	bands       [2][maxSteps]float64
	// weight is the inverse of the variance that chance alone would give each step.
	weight [maxSteps]float64
	sales  float64
	alone  bool
}

// reach is the half width of the window that parts the bands.
func (r *residue) reach() int { return 2 + r.year/20 }

func (r *residue) split(sold *[maxSteps]float64) {
	n, reach := len(r.phases), r.reach()
	for t := range n {
		if r.weight[t] == 0 {
			continue
		}
		var near, weight float64
		for u := max(0, t-reach+1); u < min(n, t+reach); u++ {
			k := float64(reach - max(t-u, u-t))
			near, weight = near+k*sold[u], weight+k*r.weight[u]
		}
		r.bands[0][t], r.bands[1][t] = near/weight-1, sold[t]/r.weight[t]-near/weight
	}
}

// levels are the shares of a band's variance that may repeat each year.
var levels = [...]float64{0, 0.05, 0.12, 0.25, 0.4, 0.6, 0.8, 0.92, 0.98}

// shares gives a chance or a likelihood to each of the levels.
type shares [len(levels)]float64

// repeats is the evidence that a band repeats.
type repeats struct {
	likelihood shares
	// pairs is how many independent comparisons between years are behind it.
	pairs float64
	// common is the share of a pool's variance that is more than its members' chance.
	common float64
}

// repeats compares the variance between phases with that within them.
func (r *residue) repeats(band int) (e repeats) {
	var sum, squares, weight, count [52]float64
	var variance, steps float64
	for t, p := range r.phases {
		if w := r.weight[t]; w > 0 {
			x := r.bands[band][t]
			sum[p], squares[p], weight[p], count[p] = sum[p]+w*x, squares[p]+w*x*x, weight[p]+w, count[p]+1
			variance, steps = variance+w*x*x, steps+1
		}
	}
	var between, total, phases, years float64
	for p := range r.year {
		if count[p] > 1 {
			between, total = between+sum[p]*sum[p]/weight[p], total+squares[p]
			phases, years = phases+1, years+count[p]
		}
	}
	freedom := 0.7 / float64(r.reach())
	if band == 1 {
		freedom = 1 - freedom
	}
	if !r.alone && variance > 0 {
		e.common = max(0, 1-steps*(0.5+0.25*float64(band))/variance)
	}
	for i := range e.likelihood {
		e.likelihood[i] = 1
	}
	if total < 1e-9 {
		return e
	}
	years /= phases
	phases *= freedom * min(1, r.sales/steps*1.5)
	e.pairs = phases * (years - 1)
	best := math.Inf(-1)
	for i, level := range levels {
		same, other := 1+(years-1)*level, 1-level
		e.likelihood[i] = -phases / 2 * (math.Log(same) + (years-1)*math.Log(other) + years*math.Log(between/same+max(0, total-between)/other))
		best = max(best, e.likelihood[i])
	}
	for i := range e.likelihood {
		e.likelihood[i] = math.Exp(e.likelihood[i] - best)
	}
	return e
}

// sceptical is the belief about any pool before the catalogue is seen, and counts as three pools.
var sceptical = shares{0.55, 0.1, 0.08, 0.07, 0.06, 0.05, 0.04, 0.03, 0.02}

// commonShares finds how seasonal such pools are in this catalogue, by expectation-maximisation.
func commonShares(evidence [][2]repeats, band int) shares {
	const worth, rounds = 3, 12
	prior := sceptical
	for range rounds {
		var next shares
		pools := float64(worth)
		for p := range evidence {
			if e := &evidence[p][band]; e.pairs > 0 {
				for i, chance := range e.posterior(&prior) {
					next[i] += chance
				}
				pools++
			}
		}
		for i := range prior {
			prior[i] = (next[i] + worth*sceptical[i]) / pools
		}
	}
	return prior
}

func (e *repeats) posterior(prior *shares) (chances shares) {
	total := 0.0
	for i := range chances {
		chances[i] = prior[i] * e.likelihood[i]
		total += chances[i]
	}
	for i := range chances {
		chances[i] /= total
	}
	return chances
}

// share is how much of the band is expected to repeat. Until years can be compared, that is a good
// part of what a pool's members did together, and none of what an item did alone.
func (e *repeats) share(prior *shares) (share float64) {
	for i, chance := range e.posterior(prior) {
		share += chance * levels[i]
	}
	unknown := 1 / (1 + e.pairs/2)
	return (1-unknown*unknown)*share + unknown*max(0, float64(0.7)*e.common-share*(1-unknown))
}

// yearlyFade is what a year counts for beside the one after it.
var yearlyFade = float64(0.8)

// factors averages each phase over the years, shrunk by the share of each band that repeats.
func (r *residue) factors(share [2]float64) (year [52]float32, past [maxSteps]float32) {
	n := len(r.phases)
	var weight [maxSteps]float64
	var usual, steps float64
	for t := range n {
		usual, steps = usual+r.weight[t], steps+flag(r.weight[t] > 0)
	}
	var sums [2][52]float64
	var years [52]float64
	fade, rate := 1/yearlyFade, math.Pow(yearlyFade, 1/float64(r.year))
	for t := n - 1; t >= 0; t-- {
		p := r.phases[t]
		weight[t], fade = min(1, 2*r.weight[t]*steps/usual)*fade, fade*rate
		sums[0][p], sums[1][p], years[p] = sums[0][p]+weight[t]*r.bands[0][t], sums[1][p]+weight[t]*r.bands[1][t], years[p]+weight[t]
	}
	factor := func(swell, peaks, years float64) float32 {
		return float32(max(minFactor, 1+swell*share[0]/(1+(years-1)*share[0])+peaks*share[1]/(1+(years-1)*share[1])))
	}
	for p := range r.year {
		year[p] = factor(sums[0][p], sums[1][p], years[p])
	}
	for t, p := range r.phases {
		past[t] = year[p]
		if others := years[p] - weight[t]; others > 0.1 {
			past[t] = factor(sums[0][p]-weight[t]*r.bands[0][t], sums[1][p]-weight[t]*r.bands[1][t], others)
		}
	}
	return year, past
}
