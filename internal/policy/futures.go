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

// need is the least order whose shortages, over all futures, weigh no more than the goal allows.
func (f *futures) need(w *watch, receipts []receipt, review int) float64 {
	points := latticeFor(f.goal.risk)
	// The first coordinates are the most evenly spread, so the demand nearest the watch's end gets them.
	stretches := len(receipts) + 1 + maxChecks
	coordinates := points.coordinates(2*stretches + 2 + len(receipts))
	uncertain := len(w.begins) > 1 || w.waiting[w.end()-1] < 1
	var supply []coordinate
	if uncertain {
		supply, coordinates = coordinates[:2+len(receipts)], coordinates[2+len(receipts):]
	} else {
		supply = coordinates[2*stretches:]
	}
	level := f.levels(2 * w.end())
	gaps, allowed := make([]gap, 0, len(points.draws)), 0.0
	coming := make([]outcome, 0, len(receipts)+1)
	for range points.draws {
		begin, end := w.pick(supply[0].draw().chance, supply[1].draw().chance)
		coming = coming[:0]
		for i, r := range receipts {
			coming = append(coming, outcome{r.odds.pick(supply[2+i].draw().chance), r.units})
			for j := i; j > 0 && coming[j].day < coming[j-1].day; j-- {
				coming[j], coming[j-1] = coming[j-1], coming[j]
			}
		}
		coming = append(coming, outcome{day: never})

		every := max(review, (end-begin+maxChecks-1)/maxChecks)
		stock, lacking, walk, spread := f.stock, 0.0, 0.0, 0.0
		checked, next, used := begin, coming, 0
		for day := 0; day < end; used += 2 {
			for ; next[0].day <= day; next = next[1:] {
				stock += next[0].chance
			}
			check := min(end, checked+every)
			until := min(check, next[0].day)
			if day < begin {
				until = min(until, begin)
			}
			now := level[day+until]
			walk += float64(math.Sqrt(max(0, now-spread)) * coordinates[used+1].draw().normal)
			spread = now
			mean := float64((f.demand[until] - f.demand[day]) * exp(walk-float64(spread/2)))
			sold := f.noise.draw(mean, coordinates[used].draw())
			if day < begin {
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
		for i := range coordinates {
			coordinates[i].advance()
		}
		if uncertain {
			for i := range supply {
				supply[i].advance()
			}
		}
	}
	return cover(gaps, allowed)
}

// levels is the variance of the level's logarithm at each half day of the plan.
func (f *futures) levels(halfDays int) []float64 {
	all := make([]float64, halfDays+1)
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
