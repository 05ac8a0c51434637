package policy

import (
	"math"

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
}

// A gap is what one future lacks by the end of one review period, and what lacking it costs.
type gap struct{ units, weight float64 }

// maxChecks bounds the review periods that one watch is cut into.
const maxChecks = 8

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

// need is the least order whose shortages, over all futures, weigh no more than the goal allows.
// An order that comes as the watch begins prevents every shortage in it up to its own size, so the
// futures are played once, without it.
func (f *futures) need(w *watch, receipts []receipt, review int) float64 {
	l, doubts := latticeFor(f.goal.risk), f.doubts(w.end())
	gaps, allowed := make([]gap, 0, len(l.points)), 0.0
	room := make([]delivery, 0, len(receipts)+1)
	for point := range l.points {
		luck := dealer{l.draws, l.points[point][:]}
		begin, end := w.pick(luck.deal().chance, luck.deal().chance)
		coming := room
		for _, r := range receipts {
			coming = insert(coming, delivery{r.odds.pick(luck.deal().chance), r.units})
		}
		coming = append(coming, delivery{day: never})

		every := max(review, (end-begin+maxChecks-1)/maxChecks)
		stock, lacking, checked := f.stock, 0.0, begin
		var level, doubt float64 // the level's logarithm takes a random walk
		for day := 0; day < end; {
			for ; coming[0].day <= day; coming = coming[1:] {
				stock += coming[0].units
			}
			check := min(end, checked+every)
			until := min(check, coming[0].day)
			if day < begin {
				until = min(until, begin)
			}
			level += float64(math.Sqrt(math.Abs(doubts[day+until]-doubt)) * luck.deal().normal)
			doubt = doubts[day+until]
			mean := float64((f.demand[until] - f.demand[day]) * exp(level-float64(doubt/2)))
			if sold := f.noise.draw(mean, luck.deal()); day < begin {
				stock = f.after(stock, sold)
			} else {
				stock -= sold
				lacking = max(lacking, -stock)
			}
			if day = until; day == check {
				weight, allowance := f.goal.weigh(float64(check-checked)/float64(review), check == end)
				if allowed += allowance; lacking > 0 {
					gaps = append(gaps, gap{lacking, weight})
				}
				checked = check
			}
		}
	}
	return cover(gaps, allowed)
}

// doubts is the variance of the level's logarithm at each half day, so that the sum of a run's two
// ends finds its middle.
func (f *futures) doubts(days int) []float64 {
	all := make([]float64, 2*days+1)
	for i := range all {
		all[i] = log(1 + f.forecast.DoubtAt(float64(f.age)+float64(float64(i)/2)))
	}
	return all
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
