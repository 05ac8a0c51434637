package forecast

import "math"

// The shares of their memory that the averages and the lines keep from step to step.
var (
	averageKeeps = [...]float64{0.1, 0.45, 0.65, 0.8, 0.9, 0.96, 0.995}
	lineKeeps    = [...]float64{0.65, 0.86, 0.96, 0.993}
)

const (
	averages = len(averageKeeps)
	experts  = averages + len(lineKeeps)
)

// A tracker follows one item's level, with the season taken out. It runs several simple experts,
// fast and slow averages and fitted lines, and blends them by their recent errors.
type tracker struct {
	sums  [averages]ratio
	lines [len(lineKeeps)]line
	// says is each expert's forecast for the next step, and loss its discounted squared errors.
	says, loss [experts]float64
	cycles     cycles
	// level and slope are the blend's.
	level, slope float64
	// The blend's errors: squared over a short and a long memory, absolute, signed, and times the one before.
	recent, squared, absolute, bias, echo ratio
	miss                                  float64
	// last holds the latest rates, newest first, before any outlier was cut down.
	last [3]float64
	// top is the largest recent rate, and cut how much the latest lost as an outlier.
	top, cut float64
	// selling is the share of steps with a sale, over a short and a long memory.
	selling [2]ratio
	// factor is the recent logarithm of the season.
	factor ratio
	// The steps known, those with a sale, those since the last sale, and those since the last known.
	known, sales, quiet, unseen float64
}

// A ratio is a discounted weighted mean.
type ratio struct{ sum, weight float64 }

func (r *ratio) add(keep, sum, weight float64) {
	r.sum, r.weight = keep*r.sum+sum, keep*r.weight+weight
}

func (r *ratio) mean() float64 { return r.sum / (r.weight + 1e-12) }

// A line is a discounted regression on time, where the next step is 0.
type line struct{ w, t, tt, y, ty float64 }

func (l *line) add(keep, sold, weight float64) {
	l.w, l.t, l.tt, l.y, l.ty = keep*l.w+weight, keep*l.t, keep*l.tt, keep*l.y+sold, keep*l.ty
	l.tt, l.t, l.ty = l.tt-2*l.t+l.w, l.t-l.w, l.ty-l.y
}

// fit holds the slope back a little, so that two or three steps do not make a trend.
func (l *line) fit() (level, slope float64) {
	slope = (l.w*l.ty - l.t*l.y) / (l.w*l.tt - l.t*l.t + 2*l.w)
	return max(0, (l.y-slope*l.t)/l.w), slope
}

// observe takes a step's sales, the share of it that was seen, and its seasonal factor.
func (k *tracker) observe(sold, seen, factor float64) {
	if seen == 0 {
		k.unseen++
		k.cycles.add(0, 0)
		for i := range k.lines {
			k.lines[i].add(1, 0, 0)
		}
		return
	}
	weight := seen * factor
	rate := sold / weight
	k.last = [3]float64{rate, k.last[0], k.last[1]}
	// A lone spike is cut down. A second in a row is believed.
	limit := max(k.level+4*math.Sqrt(k.squared.mean()/min(1, weight)), 1.2*k.top, 1.5*k.last[1]*flag(k.cut > 0))
	if k.cut = 0; k.sales >= minSales && rate > limit {
		k.cut, rate = rate-limit, limit
	}
	k.top = max(0.98*k.top, rate*min(1, weight))
	trust := min(1, weight)
	if k.known > 0 {
		for i, said := range k.says {
			k.loss[i] = 0.93*k.loss[i] + trust*(rate-said)*(rate-said)
		}
		slow := (k.says[experts-2] + k.says[averages-2]) / 2
		k.cycles.add(trust*(rate-slow)/(rate+3*slow+1e-30)*4, trust)
		miss := rate - k.level
		k.recent.add(0.75, trust*miss*miss, 1)
		k.squared.add(0.95, trust*miss*miss, 1)
		k.absolute.add(0.9, trust*math.Abs(miss), trust)
		k.bias.add(0.8, trust*miss, trust)
		k.echo.add(0.95, trust*miss*k.miss, 1)
		k.miss = miss * trust
	} else {
		k.last[1], k.last[2] = rate, rate
	}
	k.known, k.quiet, k.unseen = k.known+1, k.quiet+1, 0
	if sold > 0 {
		k.sales, k.quiet = k.sales+1, 0
	}
	k.selling[0].add(0.8, flag(sold > 0), 1)
	k.selling[1].add(0.97, flag(sold > 0), 1)
	k.factor.add(0.75, factor, 1)

	var slopes [experts]float64
	age := min(1, 1.5*weight) // a dead season says little, so it must not wipe out what the live one said
	for i, keep := range averageKeeps {
		k.sums[i].add(1-(1-keep)*age, rate*weight, weight)
		k.says[i] = k.sums[i].mean()
	}
	for i, keep := range lineKeeps {
		k.lines[i].add(1-(1-keep)*age, rate*weight, weight)
		k.says[averages+i], slopes[averages+i] = k.lines[i].fit()
	}
	least, total := k.loss[0], 0.0
	for _, loss := range k.loss {
		least = min(least, loss)
	}
	k.level, k.slope = 0, 0
	for i, loss := range k.loss {
		w := (least + 1e-30) / (loss + 1e-30)
		w *= w
		if k.known > 6 {
			w *= w * w
		}
		k.level, k.slope, total = k.level+w*k.says[i], k.slope+w*slopes[i], total+w
	}
	k.level, k.slope = k.level/total, k.slope/total
}
