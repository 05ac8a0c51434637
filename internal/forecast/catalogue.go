package forecast

import (
	"context"
	"math"
	"slices"

	"github.com/replenish/replenish/schemas"
)

// A catalogue is a history in steps: months if it is monthly, and otherwise weeks. Steps are
// numbered from the day on which most series end, so the last one of those is -1.
type catalogue struct {
	// year is the steps in a year.
	year int
	// items are those that have sold something, in order of SKU and location.
	items []*item
}

// horizon is the steps that are forecast: a year of weeks, or two of months.
func (c *catalogue) horizon() int { return max(c.year, 24) }

// An item is one series in steps, from its first sale.
type item struct {
	*Series
	forecast *schemas.Forecast
	first    int
	// sold is what each step sold, and seen the share of that step's demand which could be seen.
	sold, seen []float32
	// idle counts the steps before the first sale.
	idle int
}

func (it *item) end() int { return it.first + len(it.sold) }

const (
	// maxSteps is how far back a fit looks: five years of weeks, or twenty of months.
	maxSteps = 260
	// maxValue keeps every figure within schemas.MaxDemand.
	maxValue = 1e15
)

// newCatalogue also returns each series' forecast, complete but for what the model adds.
func newCatalogue(ctx context.Context, h History) (*catalogue, []schemas.Forecast, error) {
	places, err := h.sorted()
	if err != nil {
		return nil, nil, err
	}
	forecasts, items := make([]schemas.Forecast, len(places)), make([]*item, len(places))
	var ends []schemas.Date
	for i, place := range places {
		s := &h.Series[place]
		forecasts[place] = schemas.Forecast{Method: Method, Period: h.Period, Start: h.Period.Add(s.First, len(s.Values))}
		items[i] = &item{Series: s, forecast: &forecasts[place]}
		if len(s.Values) > 0 {
			ends = append(ends, forecasts[place].Start)
		}
	}
	var end schemas.Date
	if slices.Sort(ends); len(ends) > 0 {
		end = ends[len(ends)/2]
	}
	if h.Period == schemas.Daily {
		if err := shareWeeks(ctx, items); err != nil {
			return nil, nil, err
		}
	}
	closed := closures(h.Period, items)
	err = each(ctx, len(items), func(i int) { items[i].fill(end, closed[items[i].Item.Location]) })
	c := &catalogue{year: (&schemas.Forecast{Period: h.Period}).Year()}
	c.items = slices.DeleteFunc(items, func(it *item) bool { return len(it.sold) == 0 })
	return c, forecasts, err
}

// fill sums the series into steps, counting back from its end so that the last step is whole.
func (it *item) fill(end schemas.Date, closed map[schemas.Date]bool) {
	f, per := it.forecast, 1
	if f.Period == schemas.Daily {
		per = 7
	}
	f.History, f.Means, f.Whole = it.Digest(), []float64{0}, true
	steps := min(maxSteps, (len(it.Values)+per-1)/per)
	sold, seen := make([]float32, steps), make([]float32, steps)
	week := 0.0
	for _, share := range f.Weekdays {
		week += share
	}
	for i, value := range it.Values {
		if IsUnknown(value) {
			continue
		}
		f.Known++
		step := steps - 1 - (len(it.Values)-1-i)/per
		if step < 0 || (len(closed) > 0 && value <= 0 && closed[f.Period.Add(it.First, i)]) {
			continue
		}
		value = max(0, min(maxValue, value))
		f.Whole = f.Whole && float64(value) == math.Trunc(float64(value))
		share := 1 / float64(per)
		if week > 0 {
			share = f.Weekdays[(it.First+schemas.Date(i)).Weekday()] / week
		}
		sold[step] += value
		seen[step] += float32(share)
	}
	start := slices.IndexFunc(sold, func(units float32) bool { return units > 1e-9 })
	if start < 0 {
		return
	}
	for step, units := range sold {
		if units > 0 {
			seen[step] = max(seen[step], 0.05)
			f.Peak = max(f.Peak, float64(units/seen[step]))
		}
		if step < start && seen[step] > 0 {
			it.idle++
		}
	}
	f.Peak = significant(f.Peak, 4)
	it.sold, it.seen = sold[start:], seen[start:]
	it.first = f.Step().Between(end, f.Start+3) - len(it.sold)
	it.tame(f.Year())
}

// groups parts items by a key, in order of first appearance. Those with an empty key are left out.
func groups(items []*item, key func(*item) string) [][]int {
	var all [][]int
	places := map[string]int{}
	for i, it := range items {
		name := key(it)
		if name == "" {
			continue
		}
		place, ok := places[name]
		if !ok {
			place, places[name], all = len(all), len(all), append(all, nil)
		}
		all[place] = append(all[place], i)
	}
	return all
}

func everything(*item) string    { return "all" }
func byCategory(it *item) string { return it.Category }
func bySKU(it *item) string      { return string(it.Item.SKU) }
func byLocation(it *item) string { return "at " + it.Item.Location }
