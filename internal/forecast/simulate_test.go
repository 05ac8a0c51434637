package forecast

import (
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/replenish/replenish/schemas"
)

// dice draws the traits of simulated catalogues.
type dice struct{ *rand.Rand }

func newDice(seed int) dice { return dice{rand.New(rand.NewPCG(uint64(seed), 7))} }

// between is even in the logarithm.
func (d dice) between(low, high float64) float64 { return low * math.Pow(high/low, d.Float64()) }

// maybe is between two values with some chance, and otherwise 0.
func (d dice) maybe(chance, low, high float64) float64 {
	return flag(d.Float64() < chance) * d.between(low, high)
}

// wander is a path with a lasting spread, which keeps a share of itself from step to step.
func (d dice) wander(steps int, spread, keep float64) []float64 {
	path, x := make([]float64, steps), spread*d.NormFloat64()
	for t := range path {
		x = keep*x + spread*math.Sqrt(1-keep*keep)*d.NormFloat64()
		path[t] = x
	}
	return path
}

// season is the logarithm of a yearly pattern: a few waves, and perhaps a few peaks.
func (d dice) season(year int, size float64) []float64 {
	pattern := make([]float64, year)
	for wave := 1.0; wave <= 4; wave++ {
		height, shift := size*d.NormFloat64()/wave, 2*math.Pi*d.Float64()
		for p := range pattern {
			pattern[p] += height * math.Sin(shift+2*math.Pi*wave*float64(p)/float64(year))
		}
	}
	for range d.IntN(6) {
		pattern[d.IntN(year)] += min(1.5, size*(0.7+1.2*d.NormFloat64()))
	}
	return pattern
}

// traits say how a kind of item behaves. Most are spreads in the logarithm of its level.
type traits struct {
	level, noise, lump         float64
	walk, swell, keep          float64
	growth, bend               float64
	shifts, spikes, dies, life float64
	ownSeason                  float64
	counted                    bool
}

func (d dice) traits() traits {
	k := traits{level: d.between(0.1, 30), noise: d.between(0.05, 0.6), lump: 1 + d.maybe(0.4, 0.3, 20), counted: true}
	if d.Float64() < 0.5 {
		k.level, k.noise, k.lump, k.counted = d.between(30, 3000), d.between(0.02, 0.5), 1, d.Float64() < 0.5
	}
	rough := min(0.3, k.noise+0.1*flag(k.level < 30))
	k.walk, k.swell, k.keep = rough*d.maybe(0.55, 0.04, 1), rough*d.maybe(0.5, 0.4, 3), 1-d.between(0.04, 0.6)
	k.growth, k.bend = d.maybe(0.45, 0.002, 0.03), rough*d.maybe(0.2, 0.02, 0.2)
	k.shifts, k.spikes = d.maybe(0.35, 0.005, 0.06), d.maybe(0.35, 0.005, 0.08)
	k.dies, k.life, k.ownSeason = d.maybe(0.2, 0.002, 0.02), d.maybe(0.15, 0.2, 1), rough*d.maybe(0.4, 0.3, 4)
	return k
}

// path is an item's level through time.
func (d dice) path(k traits, steps int) []float64 {
	vary := func(x float64) float64 { return x * d.between(0.5, 2) }
	path, bend := d.wander(steps, vary(k.swell), k.keep), d.wander(steps, vary(k.bend), 0.9)
	walk, growth, straight := vary(k.walk), k.growth*(0.3+d.NormFloat64()), d.Float64() < 0.6
	if straight && growth > 0 {
		growth *= 1 + d.maybe(0.3, 1, 40)
	}
	rise, fall, cycle := d.between(0.5, 8), d.between(8, 100), d.Float64() < k.life
	level, shifted, alive := 0.0, 0.0, 1.0
	for t := range path {
		level += walk*d.NormFloat64() + bend[t] - 0.01*level
		if d.Float64() < k.shifts {
			shifted = shifted*flag(d.Float64() < 0.6) + min(0.6, 3*k.noise+0.3*flag(k.level < 30))*d.NormFloat64()
		}
		if d.Float64() < k.dies+0.02*(1-alive) {
			alive = 1.01 - alive
		}
		trend := math.Exp(max(-3, min(3, growth*float64(t))))
		if straight {
			trend = max(0.1, 1+growth*float64(t))
		}
		path[t] = math.Exp(path[t]+max(-4, min(4, level+shifted))) * trend * alive
		if cycle {
			path[t] *= (1 - math.Exp(-float64(t+1)/rise)) * 2 * math.Exp(-float64(t)/fall)
		}
		if d.Float64() < k.spikes {
			path[t] *= 1 + k.noise*d.between(2, 12)
		}
	}
	return path
}

// sell draws a step's demand around its mean.
func (d dice) sell(k traits, mean float64, normal bool) float64 {
	if normal {
		mean *= max(0, 1+k.noise*d.NormFloat64())
	} else {
		mean *= math.Exp(k.noise*d.NormFloat64() - k.noise*k.noise/2)
	}
	if !k.counted || mean < 1e-9 {
		return mean * flag(!k.counted)
	}
	sales := distuv.Poisson{Lambda: mean, Src: d}.Rand()
	if k.lump == 1 || sales == 0 {
		return sales
	}
	return sales + math.Round(distuv.Gamma{Alpha: sales, Beta: 1 / (k.lump - 1), Src: d}.Rand())
}

var monday = schemas.NewDate(2024, 1, 1)

// simulate makes a catalogue. Its items share some of their traits, seasons and shocks.
func (d dice) simulate(period schemas.Period, items, steps int) History {
	h := History{Period: period}
	year := (&schemas.Forecast{Period: period}).Year()
	usual, mixed := d.traits(), d.Float64()*flag(d.Float64() < 0.5)
	seasonal, shocks := d.maybe(0.6, 0.04, 0.5), d.maybe(0.6, 0.2, 1.2)*min(0.25, usual.noise)
	type pool struct{ season, shock, swell []float64 }
	newPool := func(size float64) pool {
		return pool{d.season(year, seasonal*size), d.wander(steps, shocks*size*d.Float64(), 0.2), d.wander(steps, 2*shocks*size*d.Float64(), 0.93)}
	}
	all, categories := newPool(1), make([]pool, 1+d.IntN(4))
	for c := range categories {
		categories[c] = newPool(d.Float64())
	}
	locations, late, gaps := 1+d.IntN(8)*d.IntN(2), d.maybe(0.5, 0.1, 0.8), d.maybe(0.3, 0.005, 0.05)
	var sku pool
	for i := range items {
		if i%locations == 0 {
			sku = newPool(1.5 * d.Float64() * flag(locations > 1))
		}
		k, category := usual, i/locations%len(categories)
		if d.Float64() < mixed {
			k = d.traits()
		}
		k.level, k.noise = k.level*d.between(0.3, 3), k.noise*d.between(0.7, 1.4)
		first := d.IntN(steps) * int(flag(d.Float64() < late))
		path, own, follows := d.path(k, steps-first), d.season(year, min(0.8, k.ownSeason*d.between(0.3, 2))), max(0, 1+0.4*d.NormFloat64())
		s := Series{
			Item:     schemas.Item{SKU: schemas.SKU(fmt.Sprint("S", i/locations)), Location: fmt.Sprint(i % locations)},
			Category: fmt.Sprint(category), First: period.Add(monday, first),
		}
		if d.Float64() < 0.5 {
			s.First, s.Values = monday, make([]float32, first)
		}
		out, normal := false, k.noise < 0.4 && d.Float64() < 0.5
		for t := first; t < steps; t++ {
			p := phase(t-steps, year)
			lift := own[p]
			for _, shared := range []pool{all, categories[category], sku} {
				lift += follows * (shared.season[p] + shared.shock[t] + shared.swell[t])
			}
			value := float32(d.sell(k, k.level*path[t-first]*math.Exp(lift), normal))
			if out = d.Float64() < gaps+0.6*flag(out); out {
				value = Unknown
			}
			s.Values = append(s.Values, value)
		}
		h.Series = append(h.Series, s)
	}
	return h
}
