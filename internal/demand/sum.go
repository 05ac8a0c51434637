package demand

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/replenish/replenish/internal/forecast"
	"github.com/replenish/replenish/schemas"
)

// Limits on a sum, in periods over all items.
const (
	// maxDaily is where days are summed to weeks unasked, which costs a forecast only its weekdays.
	maxDaily = 40_000_000
	// MaxPeriods is where a sum is refused.
	MaxPeriods = 130_000_000
)

// SumOptions say how channels are added up.
type SumOptions struct {
	// Today, if given, leaves out the periods that are not over as it starts.
	Today schemas.Date
	// ByLocation keeps a SKU's locations apart.
	ByLocation bool
	// Period sums finer data. The result is never finer than the coarsest of it.
	Period schemas.Period
}

// Demand is a catalogue's, ready to be forecast.
type Demand struct {
	// History is sorted by item.
	forecast.History
	// Problems says why an item's history cannot be relied on. Such an item may have no series.
	Problems map[schemas.Item]string
}

// part is one channel's series of an item, at one location.
type part struct {
	*series
	*outlet
	// of is the item that it counts towards.
	of schemas.Item
}

// Sum adds up channels in whole periods.
func Sum(channels []*History, o SumOptions) (Demand, error) {
	if o.Period != "" && !o.Period.Valid() {
		return Demand{}, fmt.Errorf("the period is %q, not day, week or month", o.Period)
	}
	channels = slices.DeleteFunc(slices.Clone(channels), func(h *History) bool { return h.Len() == 0 })
	periods := timelineOf(channels, o.Period)
	d := Demand{History: forecast.History{Period: periods.period}, Problems: map[schemas.Item]string{}}
	var parts []part
	for _, h := range channels {
		outlets, untold := periods.outlets(h, o.Today), h.Period() == ""
		for i := range h.series {
			p := part{series: &h.series[i], outlet: outlets[h.series[i].item.Location], of: h.series[i].item}
			if !o.ByLocation {
				p.of.Location = ""
			}
			problem := p.problem()
			if untold {
				problem = cmp.Or(problem, fmt.Sprintf("Its sales have only one date, %s, which could be a day, a week or a month. Export more of them.", h.latest().from))
			} else if len(p.figures) > 0 {
				parts = append(parts, p)
			}
			if problem != "" {
				d.Problems[p.of] = cmp.Or(d.Problems[p.of], problem)
			}
		}
	}
	slices.SortStableFunc(parts, func(a, b part) int { return a.of.Compare(b.of) })
	adder, count := newAdder(periods), 0
	for len(parts) > 0 {
		n := 1
		for n < len(parts) && parts[n].of == parts[0].of {
			n++
		}
		s := adder.add(parts[:n])
		if count += len(s.Values); count > MaxPeriods {
			return Demand{}, fmt.Errorf("the items have more than %d million %ss of history between them, which is the limit; sum to a longer period, or split them into several sources", MaxPeriods/1_000_000, periods.period)
		}
		d.Series, parts = append(d.Series, s), parts[n:]
	}
	return d, nil
}

// timeline is the periods of a sum, which are numbered from 0.
type timeline struct {
	span
	// starts has each period's first day, and then the day after the last.
	starts []schemas.Date
	// numbers has the period of each day, and then the count of periods.
	numbers []int32
}

func timelineOf(channels []*History, asked schemas.Period) *timeline {
	period, items := cmp.Or(asked, schemas.Daily), 0
	// Weeks start as the latest weekly file's do, or else on Monday, which day 1 is.
	all, weeks := span{}, span{from: 1}
	for _, h := range channels {
		items += h.Len()
		for _, p := range h.places {
			all.from, all.until = min(cmp.Or(all.from, p.from()), p.from()), max(all.until, p.until())
			for _, s := range p.cover {
				if coarseness(s.period) > coarseness(period) {
					period = s.period
				}
				if s.period == schemas.Weekly && s.until > weeks.until {
					weeks = s
				}
			}
		}
	}
	if period == schemas.Daily && asked == "" && items*int(all.until-all.from) > maxDaily {
		period = schemas.Weekly
	}
	if all.empty() {
		return &timeline{span: span{period: period}}
	}
	t := &timeline{span: spanOf(period, weeks.from, all.from, all.until-1)}
	for day := t.from; day <= t.until; day++ {
		if t.floor(day) == day {
			t.starts = append(t.starts, day)
		}
		t.numbers = append(t.numbers, int32(len(t.starts)-1))
	}
	return t
}

// number returns the period that has a day, or the nearest.
func (t *timeline) number(day schemas.Date) int {
	return int(t.numbers[max(0, min(day, t.until)-t.from)])
}

func (t *timeline) days(period int) int { return int(t.starts[period+1] - t.starts[period]) }

// shares calls visit for each period that has some of the days from from and before until, with how many.
func (t *timeline) shares(from, until schemas.Date, visit func(period, days int)) {
	for from < until {
		period := t.number(from)
		next := min(until, t.starts[period+1])
		visit(period, int(next-from))
		from = next
	}
}
