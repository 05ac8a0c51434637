package forecast

import (
	"math"

	"gonum.org/v1/gonum/mathext"
)

const (
	// clipAt is the most standard deviations that a miss counts as.
	clipAt = 4
	// farFade lowers the weight of steps further ahead, on which fewer orders depend.
	farFade = 0.15
	// tether holds the variances near where they start.
	tether = 0.005
)

// slopes returns the slope of the lesson's loss at each output. The mean answers to its errors over
// their variance, which leaves it unbiased, and the variances to a negative binomial likelihood.
func (l *lesson) slopes(out *[outputs]float64) (slopes [outputs]float64) {
	noise, doubt, drift := l.variances(out)
	// judge takes a mean, the variance that each of the three gives it, and what was sold.
	judge := func(mean float64, parts [3]float64, sold, weight float64) {
		extra := parts[0] + parts[1] + parts[2]
		size, m, y := mean*mean/extra, mean/l.grain, math.Round(sold/l.grain)
		score := (m-y)/(size+m) - math.Log1p(m/size)
		if y > 0 {
			score += mathext.Digamma(y+size) - mathext.Digamma(size)
		}
		score = weight * max(-clipAt*2, min(clipAt*2, size*score)) / extra
		for j, part := range parts {
			slopes[terms+j] += score * part
		}
	}
	var means [inRow]float64
	var total, sold float64
	for j, ahead := range aheads {
		if l.seen[j] == 0 {
			continue
		}
		mean, y := l.mean(&l.targets[j], out)*float64(l.seen[j]), float64(l.sold[j])
		parts := [3]float64{noise * mean, doubt * mean * mean, drift * (float64(ahead) + 0.5) * mean * mean}
		weight := 1 / (1 + farFade*float64(ahead))
		variance := l.grain*mean + parts[0] + parts[1] + parts[2]
		miss := max(mean-y, -clipAt*max(math.Sqrt(variance), variance/mean))
		slope := weight * miss * mean / variance
		for k, term := range l.targets[j].terms {
			slopes[k] += max(-20, min(20, slope*float64(term)))
		}
		if j%2 == 0 {
			judge(mean, parts, y, weight)
		}
		if j < inRow {
			means[j], total, sold = mean, total+mean, sold+y
		}
	}
	if total > means[0] {
		parts, later := [3]float64{noise * total, doubt * total * total}, total
		for j, mean := range means {
			later -= mean
			parts[2] += drift * (float64(j) + 0.5) * mean * (mean + 2*later)
		}
		judge(total, parts, sold, 1.5)
	}
	// A variance that has shrunk to nothing has no slope to come back by, so each is held near its start.
	for j := terms; j < outputs; j++ {
		slopes[j] += tether * out[j]
	}
	return slopes
}
