package policy

import (
	"math"
	"slices"

	"github.com/replenish/replenish/schemas"
)

// futures plays out what may happen to an item's stock if nothing is ordered today.
type futures struct {
	forecast *schemas.Forecast
	noise    noise
	// demand is the expected total before each day of the plan.
	demand []float64
	// age is the days from the forecast's start to the plan's.
	age   int
	stock float64
	lost  bool
	goal  goal
	// gaps is room for need to work in.
	gaps []gap
}

// A gap is what one future lacks by the end of one review period, and what lacking it costs.
type gap struct{ units, weight float64 }

const (
	// maxChecks bounds the review periods that one watch is cut into.
	maxChecks = 8
	maxRuns   = maxReceipts + 1 + maxChecks
)

// A delivery is units that come on a day of the plan.
type delivery struct {
	day   int
	units float64
}

// insert keeps deliveries in order of day. They come nearly in order.
func insert(all []delivery, next delivery) []delivery {
	all = append(all, next)
	for i := len(all) - 1; i > 0 && all[i].day < all[i-1].day; i-- {
		all[i], all[i-1] = all[i-1], all[i]
	}
	return all
}

// A run is some days of one future in which nothing comes.
type run struct {
	// received comes as it starts, and mean is its expected demand.
	received, mean float64
	change         change
	watched        bool
	// weight is that of a shortage by its end. It is 0 unless a review period ends there.
	weight float64
}

// A change takes the level from one run to the next. It is a gamma variable with a mean of 1, by
// Wilson and Hilferty's cube.
type change struct{ centre, spread float64 }

func newChange(variance float64) change {
	ninth := float64(variance * (1.0 / 9))
	return change{1 - ninth, math.Sqrt(ninth)}
}

func (c change) draw(d draw) float64 {
	root := max(0, c.centre+float64(c.spread*d.normal))
	return root * root * root
}

// need is the least order whose shortages, over all futures, weigh no more than the goal allows.
// An order that comes as the watch begins prevents every shortage in it up to its own size, so the
// futures are played once, without it.
func (f *futures) need(w *watch, receipts []receipt, review int) float64 {
	l := latticeFor(f.goal.risk)
	sure := w.sure() && !slices.ContainsFunc(receipts, func(r receipt) bool { return !r.odds.sure() })
	gaps, allowed := slices.Grow(f.gaps[:0], len(l.points)), 0.0
	var room [maxRuns]run
	var runs []run
	var allowance float64
	for point := range l.points {
		luck := l.points[point][:]
		if point == 0 || !sure {
			runs, allowance = f.schedule(room[:0], w, receipts, review, dealer{l.draws, luck})
		}
		if !sure {
			luck = luck[2+len(receipts):]
		}
		stock, level, lacking := f.stock, 1.0, 0.0
		for i := range runs {
			r := &runs[i]
			level *= r.change.draw(l.draws[luck[2*i]])
			sold := f.noise.draw(float64(r.mean*level), l.draws[luck[2*i+1]])
			if stock += r.received; !r.watched {
				stock = f.after(stock, sold)
				continue
			}
			stock -= sold
			if lacking = max(lacking, -stock); r.weight > 0 && lacking > 0 {
				gaps = append(gaps, gap{lacking, r.weight})
			}
		}
		allowed += allowance
	}
	f.gaps = gaps
	return cover(gaps, allowed)
}

// schedule settles when one future's watch and receipts come, and cuts its days into runs.
func (f *futures) schedule(runs []run, w *watch, receipts []receipt, review int, luck dealer) (_ []run, allowed float64) {
	begin, end := w.pick(luck.deal().chance, luck.deal().chance)
	var room [maxReceipts + 1]delivery
	coming := room[:0]
	for _, r := range receipts {
		coming = insert(coming, delivery{r.odds.pick(luck.deal().chance), r.units})
	}
	coming = append(coming, delivery{day: never})

	every, checked, doubt := review, begin, 0.0
	if end-begin > maxChecks*review {
		every = (end - begin + maxChecks - 1) / maxChecks
	}
	for day := 0; day < end; {
		runs = append(runs, run{watched: day >= begin})
		r := &runs[len(runs)-1]
		for ; coming[0].day <= day; coming = coming[1:] {
			r.received += coming[0].units
		}
		check := min(end, checked+every)
		until := min(check, coming[0].day)
		if !r.watched {
			until = min(until, begin)
		}
		next := f.forecast.DoubtAt(float64(f.age) + float64(float64(day+until)/2))
		r.mean, r.change, doubt = f.demand[until]-f.demand[day], newChange((next-doubt)/(1+doubt)), next
		if day = until; day == check {
			weight, allowance := f.goal.weigh(float64(check-checked)/float64(review), check == end)
			r.weight, allowed, checked = weight, allowed+allowance, check
		}
	}
	return runs, allowed
}

// cover is the least quantity that leaves gaps of at most the allowed weight open. It reorders them.
func cover(gaps []gap, allowed float64) float64 {
	least := 0.0
	for len(gaps) > 0 {
		pivot := gaps[len(gaps)/2].units
		larger, smaller, above, equal := 0, len(gaps), 0.0, 0.0
		for i := 0; i < smaller; {
			switch g := gaps[i]; {
			case g.units > pivot:
				gaps[i], gaps[larger] = gaps[larger], g
				above += g.weight
				larger++
				i++
			case g.units < pivot:
				smaller--
				gaps[i], gaps[smaller] = gaps[smaller], g
			default:
				equal += g.weight
				i++
			}
		}
		if above+equal > allowed {
			least, gaps = pivot, gaps[:larger]
		} else {
			allowed, gaps = allowed-above-equal, gaps[smaller:]
		}
	}
	return least
}
