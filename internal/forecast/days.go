package forecast

import (
	"context"
	"math"
	"slices"

	"github.com/replenish/replenish/schemas"
)

// weekdayDays is how far back the pattern of a week is read.
const weekdayDays = 364

// A week tallies demand by weekday, in units that vary about as counts do.
type week struct {
	// sales is what each weekday sold, and days what it would have in an even week.
	sales, days [7]float64
}

func newWeek(it *item) (w week) {
	var sum, squares, steps, changes, pairs float64
	for i := max(0, len(it.Values)-weekdayDays); i < len(it.Values); i++ {
		if IsUnknown(it.Values[i]) {
			continue
		}
		units, day := float64(max(0, min(maxValue, it.Values[i]))), (it.First + schemas.Date(i)).Weekday()
		// Each week back counts a little less, so that new opening days show within months.
		weight := 1 / (1 + float64(len(it.Values)-i)*float64(len(it.Values)-i)/(120*120))
		w.sales[day] += weight * units
		w.days[day] += weight
		sum, squares, steps = sum+units, squares+units*units, steps+1
		if i >= 7 && !IsUnknown(it.Values[i-7]) {
			change := units - float64(max(0, min(maxValue, it.Values[i-7])))
			changes, pairs = changes+change*change/2, pairs+1
		}
	}
	if sum == 0 {
		return week{}
	}
	// The variance from one week to the next, over the mean. With few weeks, a sale is as large as a day's.
	noise := (changes + squares/steps/(1+pairs)) / (pairs + 1/(1+pairs)) / (sum / steps)
	rate := 0.0
	for day := range 7 {
		w.sales[day] /= noise
		rate += w.sales[day]
	}
	days := 0.0
	for _, n := range w.days {
		days += n
	}
	for day := range 7 {
		w.days[day] *= rate / days
	}
	return w
}

// refine moves a pattern towards a tally's own, by as much as the tally differs beyond chance.
func (w *week) refine(pattern [7]float64) [7]float64 {
	var sales, expected, misfit float64
	for day := range 7 {
		sales, expected = sales+w.sales[day], expected+w.days[day]*pattern[day]
	}
	if expected == 0 {
		return pattern
	}
	for day := range 7 {
		due := w.days[day] * pattern[day] * sales / expected
		misfit += (w.sales[day] - due) * (w.sales[day] - due) / (due + 0.1)
	}
	const chance = 10 // the misfit that six degrees of freedom pass one time in eight
	trust := max(0, 1-chance*chance/(misfit*misfit))
	for day := range 7 {
		if w.days[day] > 0 {
			pattern[day] += trust * (w.sales[day]/w.days[day]*expected/sales - pattern[day])
		}
	}
	return pattern
}

// shareWeeks gives each daily item its weekday pattern: the catalogue's, refined by its location's,
// its category's and its own.
func shareWeeks(ctx context.Context, items []*item) error {
	weeks, patterns := make([]week, len(items)), make([][7]float64, len(items))
	err := each(ctx, len(items), func(i int) { weeks[i], patterns[i] = newWeek(items[i]), [7]float64{1, 1, 1, 1, 1, 1, 1} })
	byBoth := func(it *item) string { return byLocation(it) + "\x00" + it.Category }
	for _, key := range []func(*item) string{everything, byLocation, byBoth} {
		for _, members := range groups(items, key) {
			var pool week
			for _, i := range members {
				for day := range 7 {
					pool.sales[day] += weeks[i].sales[day]
					pool.days[day] += weeks[i].days[day]
				}
			}
			pattern := pool.refine(patterns[members[0]])
			for _, i := range members {
				patterns[i] = pattern
			}
		}
	}
	for i, it := range items {
		pattern, total := weeks[i].refine(patterns[i]), 0.0
		for _, share := range pattern {
			total += share
		}
		for day, share := range pattern {
			pattern[day] = math.Round(1000 * share / total)
		}
		if slices.Min(pattern[:]) < slices.Max(pattern[:]) {
			it.forecast.Weekdays = pattern[:]
		}
	}
	return err
}

// A location was closed if nothing sold where this many of its items usually do, for at most this long.
const (
	minSelling    = 12
	maxClosedDays = 21
)

// closures finds each location's holidays, which say nothing about the level of demand.
func closures(period schemas.Period, items []*item) map[string]map[schemas.Date]bool {
	all := map[string]map[schemas.Date]bool{}
	if period == schemas.Monthly {
		return all
	}
	length := period.Add(0, 1)
	for _, members := range groups(items, byLocation) {
		if len(members) < minSelling {
			continue
		}
		first, end := items[members[0]].First, schemas.Date(0)
		for _, i := range members {
			first, end = min(first, items[i].First), max(end, items[i].forecast.Start)
		}
		selling := make([]int32, max(0, end-first))
		for _, i := range members {
			for n, value := range items[i].Values {
				if value > 0 {
					selling[items[i].First-first+schemas.Date(n)*length]++
				}
			}
		}
		closed := map[schemas.Date]bool{}
		for day, count := range selling {
			for back := 7; count == 0 && back <= min(day, maxClosedDays); back += 7 {
				if selling[day-back] >= minSelling {
					closed[first+schemas.Date(day)] = true
				}
			}
		}
		all[items[members[0]].Item.Location] = closed
	}
	return all
}
