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

// resort is Box and Jenkins's airline model: a strong season of its own that changes, on growth that changes too.
func resort(r *rand.Rand) func(float64) float64 {
	var logs, shocks []float64
	height, peak, level, noise := 0.1+0.7*r.Float64()*r.Float64(), 12*r.Float64(), 8+r.NormFloat64(), 0.03+0.15*r.Float64()*r.Float64()
	recent, yearly, growth := 0.5+0.4*r.Float64(), 0.5+0.4*r.Float64(), 0.004+0.003*r.NormFloat64()
	var months [12]float64
	for m := range months {
		months[m] = height * (math.Cos((float64(m)-peak)*math.Pi/6) + 0.5*r.NormFloat64())
	}
	return func(at float64) float64 {
		t := len(logs)
		shocks = append(shocks, noise*r.NormFloat64())
		x := level + growth*at + months[t%12] + shocks[t]
		if t > 12 {
			x = logs[t-1] + logs[t-12] - logs[t-13] + shocks[t] - recent*shocks[t-1] - yearly*shocks[t-12] + recent*yearly*shocks[t-13]
		}
		logs = append(logs, x)
		return math.Exp(x)
	}
}

// staple moves a little each month, mostly upwards, and its moves persist. Half have a mild season.
func staple(r *rand.Rand) func(float64) float64 {
	level, drift, move := 3000+3000*r.Float64(), 10+10*r.NormFloat64(), 0.0
	step, keep := 8*math.Exp(2.5*r.Float64()), 0.7*r.Float64()
	noise, height, peak := step*r.Float64(), 4*step*r.Float64()*float64(r.IntN(2)), 12*r.Float64()
	return func(t float64) float64 {
		drift += 0.03*(10-drift) + step/15*r.NormFloat64()
		move = keep*move + (1-keep)*step*r.NormFloat64()
		level = max(500, level+drift+move)
		return level + height*(math.Cos((t-peak)*math.Pi/6)+math.Cos(math.Floor(peak/3+2)*t*math.Pi/6)/2) + noise*r.NormFloat64()
	}
}

// trade is shipments to other firms: noisy, with a business cycle, an added season and the odd large order.
func trade(r *rand.Rand) func(float64) float64 {
	var months [12]float64
	level, slope, noise := 4000.0, 15*r.NormFloat64(), 150+1000*r.Float64()*r.Float64()
	height, wave, rise := 2*noise*r.Float64()*r.Float64(), 0.0, 0.0
	for m := range months {
		months[m] = height * r.NormFloat64()
	}
	return func(t float64) float64 {
		rise = 0.9*rise - 0.015*wave + 20*r.NormFloat64()
		wave += rise
		level = max(800, level+slope+0.1*noise*r.NormFloat64())
		if r.Float64() < 0.02 {
			return level + wave + 4*noise
		}
		return max(100, level+wave+months[int(t)%12]+noise*r.NormFloat64())
	}
}

// rare parts sell a few times a year. Some start late, and some stop for good.
func rare(r *rand.Rand) func(float64) float64 {
	rate, size := 0.25*math.Exp(0.8*r.NormFloat64()), 3*r.Float64()*r.Float64()*r.Float64()
	start, stop := 40*r.Float64()-25, 120*r.Float64()
	return func(t float64) (units float64) {
		rate *= math.Exp(0.08*r.NormFloat64() - 0.003)
		if t < start || t > start+25+stop {
			return 0
		}
		for range int(poisson(r, rate)) {
			units += 1 + math.Floor(size*r.ExpFloat64())
		}
		return units
	}
}

// steady is weekly, and only ever varies by chance.
func steady(r *rand.Rand) func(float64) float64 {
	level, noise := 20+100*r.Float64(), 0.15+0.3*r.Float64()
	return func(float64) float64 { return level * (1 + noise*r.NormFloat64()) }
}

// fashion is weekly, with a level that may double or halve in a month or two.
func fashion(r *rand.Rand) func(float64) float64 {
	swell, step := 0.0, 0.08+0.15*r.Float64()
	return func(float64) float64 {
		swell = 0.97*swell + step*r.NormFloat64()
		return poisson(r, 60*math.Exp(swell+0.2*r.NormFloat64()))
	}
}

// slow sells about one a week.
func slow(r *rand.Rand) func(float64) float64 {
	level := math.Exp(0.7 * r.NormFloat64())
	return func(float64) float64 {
		level *= math.Exp(0.05 * r.NormFloat64())
		return poisson(r, level*math.Exp(0.4*r.NormFloat64()))
	}
}
