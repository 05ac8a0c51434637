package forecast

import "math"

// A residue is how far a pool's sales were from what is expected of it so far, as a share of that.
// It has two bands, which repeat to different degrees: the slow swell, and single steps' peaks.
type residue struct {
	year, first int
	phases      []uint8
	bands       [bands][maxSteps]float64
	// weight is the inverse of the variance that chance alone would give each step.
	weight [maxSteps]float64
	sales  float64
	alone  bool
}

const bands = 2

// reach is the half width of the window that finds the swell.
func (r *residue) reach() int { return 1 + r.year/10 }

// split parts the residue into its bands. It smooths twice, the second time what the first left,
// because one pass flattens a short season's peak and fills the trough beside it.
func (r *residue) split(sold *[maxSteps]float64) {
	swell, peaks, weight := &r.bands[0], &r.bands[1], r.smooth(&r.weight)
	near := r.smooth(sold)
	for t := range r.phases {
		if r.weight[t] > 0 {
			swell[t] = near[t] / weight[t]
			peaks[t] = sold[t] - swell[t]*r.weight[t]
		}
	}
	near = r.smooth(peaks)
	for t := range r.phases {
		if r.weight[t] > 0 {
			swell[t] += max(near[t]/weight[t], -swell[t]/2)
			swell[t], peaks[t] = swell[t]-1, sold[t]/r.weight[t]-swell[t]
		}
	}
}

// smooth sums each step's neighbours under a triangle.
func (r *residue) smooth(values *[maxSteps]float64) (near [maxSteps]float64) {
	n, reach := len(r.phases), r.reach()
	for apart := 1 - reach; apart < reach; apart++ {
		from, to, k := max(0, -apart), min(n, n-apart), float64(reach-max(apart, -apart))
		for t, value := range values[from+apart : to+apart] { // gonum would move both arrays to the heap
			near[from+t] += k * value
		}
	}
	return near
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
	freedom := [bands]float64{1, float64(r.reach() - 1)}[band] / float64(r.reach()) // the band's share of the degrees of freedom
	if !r.alone && variance > 0 {                                                   // chance would give each band about this share of a step's noise
		e.common = max(0, 1-steps*[bands]float64{0.5, 0.75}[band]/variance)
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
func commonShares(evidence [][bands]repeats, band int) (prior shares, compared bool) {
	const worth, rounds = 3, 12
	prior = sceptical
	for range rounds {
		var next shares
		pools := float64(worth)
		for p := range evidence {
			if e := &evidence[p][band]; e.pairs > 0 {
				for i, chance := range e.posterior(&prior) {
					next[i] += chance
				}
				pools, compared = pools+1, true
			}
		}
		for i := range prior {
			prior[i] = (next[i] + worth*sceptical[i]) / pools
		}
	}
	return prior, compared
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

// commonRepeats is how much of what a pool did together in its only year is taken to be a season.
const commonRepeats = 0.6

// share is how much of the band is expected to repeat. Until years can be compared, that is a good
// part of what a pool's members did together, and none of what an item did alone.
func (e *repeats) share(prior *shares, compared bool) (share float64) {
	for i, chance := range e.posterior(prior) {
		share += chance * levels[i] * flag(compared)
	}
	unknown := 1 / (1 + e.pairs/2)
	return share + unknown*max(0, commonRepeats*e.common-share)
}

// yearlyFade is what a year counts for beside the one after it.
const yearlyFade = 0.8

// factors averages each phase over the years, shrunk by the share of each band that repeats.
func (r *residue) factors(share [bands]float64) (year [52]float32, past [maxSteps]float32) {
	n := len(r.phases)
	var weight [maxSteps]float64
	var usual, steps float64
	for t := range n {
		usual, steps = usual+r.weight[t], steps+flag(r.weight[t] > 0)
	}
	var sums [52][bands]float64
	var years [52]float64
	fade, rate := 1/yearlyFade, math.Pow(yearlyFade, 1/float64(r.year))
	for t := n - 1; t >= 0; t-- {
		p := r.phases[t]
		weight[t], fade = min(1, 2*r.weight[t]*steps/usual)*fade, fade*rate
		// A week of another year falls between two of this one's.
		off := slip(r.first+t, r.year)
		next := (int(p) + r.year + int(math.Copysign(1, off))) % r.year
		beside := weight[t] * math.Abs(off)
		weight[t] -= beside
		years[p], years[next] = years[p]+weight[t], years[next]+beside
		for band := range bands {
			sums[p][band] += weight[t] * r.bands[band][t]
			sums[next][band] += beside * r.bands[band][t]
		}
	}
	// factor is a phase's, leaving out some weight of a step.
	factor := func(p uint8, t int, out float64) float32 {
		total := 1.0
		for band, share := range share {
			total += (sums[p][band] - out*r.bands[band][t]) * share / (1 + (years[p]-out-1)*share)
		}
		return float32(max(minFactor, total))
	}
	for p := range uint8(r.year) {
		year[p] = factor(p, 0, 0)
	}
	for t, p := range r.phases {
		if past[t] = year[p]; years[p]-weight[t] > 0.1+0.4*flag(r.year == 52) {
			past[t] = factor(p, t, weight[t])
		}
	}
	return year, past
}
