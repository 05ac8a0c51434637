package forecast

import "math"

// An origin is an item's state at the end of a step, from which the steps after it are forecast.
type origin struct {
	// inputs describe the item to the network, free of its scale.
	inputs [inputs]float32
	// level and spread are the tracker's rate and its usual error. swing is their ratio, kept below 1.
	level, spread, swing float64
	// slopes are the blend's and the two slowest lines', as shares of the level.
	slopes [3]float64
	cycle  cycle
	// grain is the unit in which demand is taken to be counted.
	grain float64
}

// inputs counts what origin adds. A change to any of them needs a new prior, and a new Method.
const inputs = 59

// origin describes item i when the tracker has seen its step t.
func (v *view) origin(i, t int, k *tracker) (o origin) {
	it := v.items[i]
	whole, n := it.forecast.Whole, k.known
	o.level = k.level + 0.01*(k.says[averages-1]-k.level) + 1e-12
	// A short history's errors say little, so it starts from an error of a third, and of counting.
	variance := k.squared.mean() + o.level*o.level*(1e-6+0.1/(n*n*n)) + flag(whole)*o.level/(n*n*n)
	o.spread = math.Sqrt(variance)
	o.swing = o.spread / math.Sqrt(variance+o.level*o.level)
	_, slow := k.lines[len(k.lines)-2].fit()
	_, slowest := k.lines[len(k.lines)-1].fit()
	o.slopes = [...]float64{k.slope / o.level, slow / o.level, slowest / o.level}
	factor := math.Log(k.factor.mean())
	// Small whole quantities are counts, unless they are too steady to be. Others get a grain that is fine beside their noise.
	counted := whole && (o.level < 0.9 || (o.level < 20 && variance > 0.4*o.level))
	if o.grain = min(variance/o.level, 4*k.top) / 8; counted {
		o.grain = 1
	}

	in := o.inputs[:0]
	// Each input is scaled to about 1, and squashed so that none can pass 4.
	add := func(values ...float64) {
		for _, x := range values {
			in = append(in, float32(x/math.Sqrt(1+x*x/16)))
		}
	}
	against := func(rate float64) float64 { return math.Log((rate/o.level+0.25)/1.25) / o.swing }
	// Where the experts and the latest steps stand, and how well some of the experts have done.
	for _, said := range k.says {
		add(1.5 * against(said))
	}
	add(against(k.last[0]), against(k.last[1]), against(k.last[2]), against(k.top)/2)
	blend := k.squared.sum*(0.05/0.07) + 0.01*variance
	for _, e := range [...]int{0, 2, 4, 6, 7, 9, 10} {
		add(2 * math.Log((k.loss[e]+0.01*variance)/blend))
	}
	// The trend, the shape of the errors, and how large and how sparse the sales are.
	add(8*k.slope/o.spread, 12*slow/o.spread, 20*slowest/o.spread, 2*k.bias.mean()/o.spread, 3*k.echo.mean()/variance)
	add(math.Log(k.recent.mean()/variance+0.05), 3*(k.absolute.mean()/o.spread-0.7), math.Log1p(k.cut/o.spread))
	add(math.Log(o.spread/o.level)+1, flag(counted), flag(counted)*math.Log(o.level)/2, flag(whole)*min(3, math.Log(variance/o.level))/2)
	add(2*(1-k.selling[0].mean()), 2*(1-k.selling[1].mean()), math.Log1p(k.quiet*k.selling[1].mean()), math.Log1p(k.unseen))
	// How much history there is, and what the season and any cycle are about to do.
	add(math.Log(n)-3, 3/n, 2/k.sales, math.Log1p(float64(it.idle))*3/(3+k.sales), flag(v.year == 12))
	add(flag(v.seasons[i].year != nil) * min(2, float64(len(v.seasons[i].past))/float64(v.year)+0.5) / 2)
	add(2 * (math.Log(v.seasons[i].at(it, it.first+t)) - factor))
	o.cycle = k.cycles.strongest()
	add(o.cycle.power/2-1.5, math.Log(float64(o.cycle.turn+2))-2.5, 2*o.cycle.at(0)/o.swing)
	soon, later, rough := v.seasons[i].ahead(it.first+t+1, factor)
	add(soon/o.swing, later/o.swing, 2*soon, math.Log1p(4*rough/o.swing), factor)
	// How the catalogue, the category and the SKU's other locations have just sold.
	for level := range 3 {
		latest, lately := v.others(i, level, t)
		add(2*latest, 3*lately)
	}
	return o
}

// The network's outputs are a weight for each term of the mean, and then the three variances.
const (
	terms   = 8
	outputs = terms + 3
)

// A target is a step to be forecast from an origin.
type target struct {
	// The logarithm of its mean, over the origin's level, is base plus the weighted terms.
	base  float32
	terms [terms]float32
}

// fading holds, for each number of steps ahead, the curves that the terms follow.
var fading = func() (curves [52]struct{ quick, medium, slow, damped, lasting float64 }) {
	for h := range curves {
		c, x := &curves[h], float64(h)
		c.quick, c.medium, c.slow = math.Pow(0.4, x), 1-math.Pow(0.8, x), 1-math.Pow(0.95, x)
		c.damped, c.lasting = (1-math.Pow(0.9, x))/0.1, (1-math.Pow(0.98, x))/0.02
	}
	return curves
}()

// target describes the step that is ahead steps after the one that follows item i's step t.
func (v *view) target(i, t int, o *origin, ahead int) target {
	it, s, c := v.items[i], &v.seasons[i], &fading[ahead]
	factor := 0.0
	if s.year != nil {
		factor = math.Log(float64(s.year[phase(it.first+t+1+ahead, v.year)]))
	}
	// A fall flattens as it nears zero.
	trend := func(growth float64) float64 {
		if growth < 0 {
			return -math.Log1p(-growth * (1 - growth))
		}
		return math.Log1p(growth)
	}
	next := target{base: float32(factor)}
	for j, term := range [terms]float64{
		o.swing / 2, o.swing * c.quick / 2, o.swing * c.medium / 2, o.swing * c.slow,
		trend(o.slopes[0] * c.damped), trend(o.slopes[1] * c.lasting), trend(o.slopes[2] * c.lasting),
		o.cycle.at(ahead),
	} {
		next.terms[j] = float32(term)
	}
	return next
}

// mean is the demand expected of a target.
func (o *origin) mean(t *target, out *[outputs]float64) float64 {
	sum := float64(t.base)
	for j, term := range t.terms {
		sum += out[j] * float64(term)
	}
	return o.level * math.Exp(max(-8, min(3, sum)))
}

// variances returns the forecast's Noise beyond the grain, its Doubt and its Drift.
func (o *origin) variances(out *[outputs]float64) (noise, doubt, drift float64) {
	scale := func(j int, start float64) float64 { return math.Exp(max(-8, min(5, out[terms+j]+start))) }
	return o.spread * o.spread / o.level * scale(0, -1), o.swing * o.swing * scale(1, -1.5), o.swing * o.swing * scale(2, -3)
}
