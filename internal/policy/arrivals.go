package policy

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/replenish/replenish/schemas"
)

// never is the day of something that does not come.
const never = 1 << 30

// An outcome is a day of the plan, and the chance of coming on it.
type outcome struct {
	day    int
	chance float64
}

// odds are outcomes in order of day. What their chances lack of 1 is the chance of never coming.
type odds []outcome

// pick returns the day at a cumulative chance.
func (o odds) pick(chance float64) int {
	for _, next := range o {
		if chance -= next.chance; chance <= 0 {
			return next.day
		}
	}
	return never
}

func (o odds) total() (chance float64) {
	for _, next := range o {
		chance += next.chance
	}
	return chance
}

// scale makes the chances add up to a total.
func (o odds) scale(total float64) odds {
	sum := o.total()
	for i := range o {
		o[i].chance = o[i].chance / sum * total
	}
	return o
}

// sure reports whether only one day is possible.
func (o odds) sure() bool { return len(o) == 1 && o[0].chance == 1 }

// usual is the median day, given that it comes.
func (o odds) usual() int { return o.pick(o.total() / 2) }

// promised returns the odds of something that is promised for a day, before anything is known of it.
func promised(day int, supply *schemas.Supply) odds {
	if len(supply.Delays) == 0 {
		return odds{{day, 1 - supply.Lost}}
	}
	o := make(odds, len(supply.Delays))
	for i, delay := range supply.Delays {
		o[i] = outcome{day + delay, supply.Chances[i]}
	}
	return o.scale(1 - supply.Lost)
}

// orderOdds says when an order placed today comes.
func (s *Situation) orderOdds() odds {
	o := promised(s.LeadDays, &s.Supply)
	for i := range o {
		o[i].day = max(0, o[i].day)
	}
	return o
}

// due is the day of the plan that a line is promised for. With no date of its own it takes the
// lead time, from today if nothing says when it was ordered.
func (s *Situation) due(line schemas.Line) int {
	if line.Due.Given() {
		return int(line.Due - s.Start)
	}
	return int(cmp.Or(line.Ordered, s.Start)-s.Start) + s.LeadDays
}

// unforeseen is the weight given to a line being later than any before it.
const unforeseen = 0.005

// lineOdds says when a line comes, given that it has not come yet.
func (s *Situation) lineOdds(due int) odds {
	o := slices.DeleteFunc(promised(due, &s.Supply), func(o outcome) bool { return o.day < 0 })
	lost := s.Supply.Lost
	if len(o) == 0 {
		// Its chance fades, to a half when it is overdue by the lead time or a week.
		overdue := max(0, -due)
		ratio := float64(overdue) / float64(max(7, s.LeadDays))
		comes := unforeseen / (1 + float64(ratio*ratio))
		o, lost = odds{{max(due, min(overdue/2, s.LeadDays)), comes}}, lost+(unforeseen-comes)
	}
	comes := o.total()
	return o.scale(comes / (comes + lost))
}

// A receipt is one or more open lines, as the plan sees them.
type receipt struct {
	due   int
	units float64
	odds  odds
}

// receipts returns the open lines in order of their due day, one receipt for each day.
func (s *Situation) receipts() []receipt {
	all := make([]receipt, 0, len(s.Lines))
	for _, line := range s.Lines {
		if units := float(line.Quantity); units > 0 {
			all = append(all, receipt{due: s.due(line), units: units * (1 - s.Supply.Short)})
		}
	}
	slices.SortFunc(all, func(a, b receipt) int { return cmp.Or(a.due-b.due, cmp.Compare(a.units, b.units)) })
	days := all[:0]
	for _, r := range all {
		if last := len(days) - 1; last >= 0 && days[last].due == r.due {
			days[last].units += r.units
			continue
		}
		r.odds = s.lineOdds(r.due)
		days = append(days, r)
	}
	return days
}

// maxReceipts bounds the work for an item with very many lines.
const maxReceipts = 24

// before keeps the receipts that could come before a day. While they are too many it joins the
// closest pair, into a new receipt with the larger one's odds and the same expected units.
func before(day int, all []receipt) []receipt {
	kept := slices.DeleteFunc(slices.Clone(all), func(r receipt) bool { return r.odds[0].day >= day })
	for gap := 1; len(kept) > maxReceipts; gap += 1 + gap/4 {
		joined := kept[:1]
		for i, r := range kept[1:] {
			last := &joined[len(joined)-1]
			if r.due-last.due > gap || len(joined)+len(kept)-1-i <= maxReceipts {
				joined = append(joined, r)
				continue
			}
			was, adds := float64(last.units*last.odds.total()), float64(r.units*r.odds.total())
			if adds > was {
				last.odds = r.odds
			}
			last.units = (was + adds) / last.odds.total()
		}
		kept = joined
	}
	return kept
}

// float reads a Number as the nearest float64, which is the same on every processor.
func float(n schemas.Number) float64 {
	if !n.Given() {
		return 0
	}
	value, _ := strconv.ParseFloat(string(n), 64)
	return value
}
