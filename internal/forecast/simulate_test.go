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
	smooth := d.between(0.7, 3)
	for wave := 1.0; wave <= 5; wave++ {
		height, shift := size*d.NormFloat64()/math.Pow(wave, smooth), 2*math.Pi*d.Float64()
		for p := range pattern {
			pattern[p] += height * math.Sin(shift+2*math.Pi*wave*float64(p)/float64(year))
		}
	}
	for range d.IntN(6) * d.IntN(2) {
		at, height := d.IntN(year), min(1.5, size*(1+1.5*d.NormFloat64()))
		for n := range 1 + d.IntN(1+year/13) {
			pattern[(at+n)%year] += height * d.between(0.5, 1)
		}
	}
	return pattern
}

// traits say how a kind of item behaves. Most are spreads in the logarithm of its level.
type traits struct {
	level, noise, lump             float64
	walk, swell, keep              float64
	growth, bend                   float64
	shifts, spikes, dies, life     float64
	ownSeason, cycle, bursts, fade float64
	whole, counted                 bool
}

func (d dice) traits(year int) traits {
	k := traits{level: d.between(0.1, 30), noise: d.between(0.05, 0.6), lump: 1 + d.maybe(0.4, 0.3, 20), counted: true}
	if d.Float64() < 0.5 {
		k.level, k.noise, k.lump, k.counted = d.between(30, 3000), d.between(0.02, 0.5), 1, d.Float64() < 0.5
	}
	if d.Float64() < 0.08 { // a standing order
		k.level, k.noise, k.lump, k.counted = d.between(1, 300), d.between(0.002, 0.08), 1, false
	}
	k.whole = k.counted || d.Float64() < 0.7
	rough := min(0.3, k.noise+0.1*flag(k.level < 30 && k.counted))
	k.walk, k.swell, k.keep = rough*d.maybe(0.55, 0.04, 1.5), rough*d.maybe(0.4, 0.4, 3), 1-d.between(0.04, 0.6)
	k.growth, k.bend = d.maybe(0.45, 0.002, 0.04), rough*d.maybe(0.2, 0.02, 0.2)
	k.shifts, k.spikes = d.maybe(0.35, 0.005, 0.06), d.maybe(0.35, 0.005, 0.08)
	k.dies, k.life, k.ownSeason = d.maybe(0.2, 0.002, 0.02), d.maybe(0.15, 0.2, 1), rough*d.maybe(0.4, 0.3, 6)
	k.bursts, k.fade = d.maybe(0.15, 0.02, 0.12), d.maybe(0.3, 0.003, 0.03)
	k.cycle = min(0.7, k.noise*d.maybe(0.1, 0.7, 4))
	if d.Float64() < 0.3 { // a plain item, with few of these
		for _, trait := range []*float64{&k.walk, &k.swell, &k.growth, &k.bend, &k.spikes, &k.dies, &k.life, &k.ownSeason, &k.bursts, &k.fade} {
			*trait *= flag(d.Float64() < 0.35)
		}
	}
	if year == 12 && d.Float64() < 0.5 { // over years, most things grow or fade
		k.growth = d.between(0.002, 0.012)
	}
	k.ownSeason = max(k.ownSeason, d.maybe(0.08, 0.3, 1.5))
	if !k.counted && k.walk > 0 && d.Float64() < 0.25 { // its level moves by more than its noise
		k.noise *= d.between(0.1, 0.5)
	}
	return k
}

// path is an item's level through time.
func (d dice) path(k traits, steps int) []float64 {
	vary := func(x float64) float64 { return x * d.between(0.5, 2) }
	path, bend := d.wander(steps, vary(k.swell), k.keep), d.wander(steps, vary(k.bend), 0.9)
	walk, growth, straight := vary(k.walk), k.growth*(0.4+d.NormFloat64()), d.Float64() < 0.6
	if straight && growth > 0 {
		growth *= 1 + d.maybe(0.3, 1, 40)
	}
	if !straight {
		growth *= 1 + d.maybe(0.3, 0.5, 3)
	}
	rise, fall, cycle := d.between(0.5, 8), d.between(8, 100), d.Float64() < k.life
	level, shifted, burst, alive := 0.0, 0.0, 0.0, 1.0
	turn, start := 2*math.Pi/d.between(2, 26), 2*math.Pi*d.Float64()
	rough := k.noise + 0.1*flag(k.level < 30 && k.counted)
	jump := max(min(0.6, 3*rough), d.maybe(0.4, 0.3, 0.8))
	fade, lasts := vary(k.fade), 1-d.between(0.05, 0.6)
	for t := range path {
		level += walk*d.NormFloat64() - walk*walk/2 + bend[t] - fade - 0.003*level
		if burst *= lasts; d.Float64() < k.bursts {
			burst += d.between(0.3, 2.5)
		}
		if d.Float64() < k.shifts {
			shifted = shifted*flag(d.Float64() < 0.7) + jump*(d.NormFloat64()-0.2)
		}
		if d.Float64() < k.dies*alive+0.002*(1-alive) {
			alive = 1.001 - alive
		}
		trend := math.Exp(max(-4, min(5, growth*float64(t))))
		if straight {
			trend = max(0.1, 1+growth*float64(t))
		}
		path[t] = math.Exp(path[t]+max(-6, min(4, level+shifted))) * trend * alive * (1 + burst) * (1 + k.cycle*math.Sin(start+turn*float64(t)))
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
	switch {
	case !k.whole:
		return mean
	case !k.counted || mean < 1e-9:
		return math.Round(mean)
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
	usual, mixed := d.traits(year), d.Float64()*flag(d.Float64() < 0.5)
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
			k = d.traits(year)
		}
		k.level, k.noise = k.level*d.between(0.3, 3), k.noise*d.between(0.7, 1.4)
		first := d.IntN(steps) * int(flag(d.Float64() < late))
		path, own, follows := d.path(k, steps-first), d.season(year, min(1.3, k.ownSeason*d.between(0.3, 2))), max(0, 1+0.4*d.NormFloat64())
		s := Series{
			Item:     schemas.Item{SKU: schemas.SKU(fmt.Sprint("S", i/locations)), Location: fmt.Sprint(i % locations)},
			Category: fmt.Sprint(category), First: period.Add(monday, first),
		}
		if d.Float64() < 0.5 {
			s.First, s.Values = monday, make([]float32, first)
		}
		changes := d.maybe(0.5, 0.05, 0.4) * min(0.3, k.ownSeason)
		out, normal := false, k.noise < 0.4 && d.Float64() < 0.5
		for t := first; t < steps; t++ {
			p := phase(t-steps, year)
			own[p] += changes * d.NormFloat64()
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
