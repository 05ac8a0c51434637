package quality

import (
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/replenish/replenish/internal/forecast"
	"github.com/replenish/replenish/schemas"
)

// A family makes one item's demand, a period at a time.
type family func(r *rand.Rand) func(t float64) float64

func made(f family, period schemas.Period, items, periods int, seed uint64) forecast.History {
	h, r := forecast.History{Period: period}, rand.New(rand.NewPCG(seed, 3))
	for i := range items {
		s, next := forecast.Series{Item: schemas.Item{SKU: schemas.SKU(fmt.Sprint(i))}, First: schemas.NewDate(2018, 1, 1)}, f(r)
		for t := range periods {
			s.Values = append(s.Values, float32(max(0, math.Round(next(float64(t))))))
		}
		h.Series = append(h.Series, s)
	}
	return h
}

func poisson(r *rand.Rand, mean float64) float64 { return distuv.Poisson{Lambda: mean, Src: r}.Rand() }

// counts are modest, with a wandering level and a faint shared season.
func counts(r *rand.Rand) func(float64) float64 {
	level := math.Exp(3 + 1.2*r.NormFloat64())
	return func(t float64) float64 {
		level *= math.Exp(0.03 * r.NormFloat64())
		return poisson(r, level*(1+0.06*math.Cos(t*math.Pi/6))*math.Exp(0.1*r.NormFloat64()))
	}
}

// spares sell now and then, a few at a time, and most fade.
func spares(r *rand.Rand) func(float64) float64 {
	chance, size, fade := 0.05+0.45*r.Float64(), 2*r.Float64()*r.Float64(), 0.04*r.Float64()-0.01
	return func(t float64) float64 {
		if r.Float64() > chance*math.Exp(-fade*t) {
			return 0
		}
		return 1 + math.Floor(size*r.ExpFloat64())
	}
}

// smooth is a local linear trend with little noise.
func smooth(r *rand.Rand) func(float64) float64 {
	level, slope, noise := 2000+3000*r.Float64(), 15+25*r.NormFloat64(), 20+200*r.Float64()
	return func(float64) float64 {
		slope = 0.99*slope + 3*r.NormFloat64()
		level = max(300, level+slope+40*r.NormFloat64())
		return level + noise*r.NormFloat64()
	}
}

// seasonal has a strong monthly pattern of its own, which changes slowly, and grows.
func seasonal(r *rand.Rand) func(float64) float64 {
	var months [12]float64
	height, peak, level, growth, noise := 0.1+0.5*r.Float64(), 12*r.Float64(), 6+r.NormFloat64(), 0.004+0.004*r.NormFloat64(), 0.03+0.12*r.Float64()
	for m := range months {
		months[m] = height * (math.Cos((float64(m)-peak)*math.Pi/6) + 0.4*r.NormFloat64())
	}
	return func(t float64) float64 {
		level += growth + 0.02*r.NormFloat64()
		months[int(t)%12] += 0.03 * r.NormFloat64()
		return math.Exp(level + months[int(t)%12] + noise*r.NormFloat64())
	}
}

// summer sells only for a part of each year, in weeks.
func summer(r *rand.Rand) func(float64) float64 {
	level, peak, width := math.Exp(2.5+r.NormFloat64()), 52*r.Float64(), 1+3*r.Float64()
	return func(t float64) float64 {
		return poisson(r, level*math.Exp(width*(math.Cos((t-peak)*2*math.Pi/52.18)-1)+0.2*r.NormFloat64()))
	}
}

// shop sells by the day, most at weekends, with a level that wanders.
func shop(r *rand.Rand) func(float64) float64 {
	level, weekend, swell := math.Exp(1.3*r.NormFloat64()), 0.6*r.Float64(), 0.0
	return func(t float64) float64 {
		swell = 0.98*swell + 0.07*r.NormFloat64()
		return poisson(r, level*math.Exp(swell+weekend*float64(int(t)%7/5)+0.3*r.NormFloat64()))
	}
}

// shifting is weekly, steady between sudden shifts, and sometimes has a cycle of a few weeks or a trend.
func shifting(r *rand.Rand) func(float64) float64 {
	level, noise, kind, cycle := 50+100*r.Float64(), 0.1+0.2*r.Float64(), r.IntN(4), 2+20*r.Float64()*r.Float64()
	growth := 0.03 * r.NormFloat64()
	return func(t float64) float64 {
		mean := level
		switch kind {
		case 0:
			mean *= 1 + 0.4*math.Cos(2*math.Pi*t/cycle)
		case 1:
			mean *= math.Exp(growth * t)
		case 2:
			if r.Float64() < 0.05 {
				level *= math.Exp(0.5 * r.NormFloat64())
			}
		}
		return mean * (1 + noise*r.NormFloat64())
	}
}
