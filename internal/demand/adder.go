package demand

import (
	"math"
	"slices"

	"github.com/replenish/replenish/internal/forecast"
	"github.com/replenish/replenish/schemas"
)

// adder puts items' figures into a timeline's periods. Each of its slices has a value for every period.
type adder struct {
	*timeline
	// units and missed are one part's: what it sold, and the days on which that is not known.
	units  []float64
	missed []int
	// These are over an item's parts: the units known and those estimated, and the usual sales of
	// the parts that each stands for.
	known, guessed, knownSize, guessedSize []float64
	// seen are running totals of one part's known periods.
	seen   []float64
	netted []figure
}

func newAdder(t *timeline) *adder {
	periods := func() []float64 { return make([]float64, len(t.starts)) }
	return &adder{timeline: t, units: periods(), missed: make([]int, len(t.starts)), known: periods(), guessed: periods(), knownSize: periods(), guessedSize: periods()}
}

// began returns the part's first period that counts.
func (a *adder) began(p part) int { return max(p.first, a.number(p.figures[0].day)) }

// lay fills units with a part's whole periods, which are zero before its first figure, and reports
// whether it only ever sold whole units.
func (a *adder) lay(p part) (whole bool) {
	clear(a.units)
	clear(a.missed)
	whole = true
	spans := p.cover
	for _, f := range a.net(within(p.figures, span{until: p.until})) {
		for spans[0].until <= f.day {
			spans = spans[1:]
		}
		until, units := spans[0].period.Add(f.day, 1), float64(f.units)
		if f.unknown() {
			a.shares(f.day, until, func(period, days int) { a.missed[period] += days })
			continue
		}
		// A week that straddles two periods is shared by its days, in whole units if it has them.
		whole = whole && isWhole(units)
		given, passed := 0.0, 0
		a.shares(f.day, until, func(period, days int) {
			passed += days
			due := units * float64(passed) / float64(until-f.day)
			if isWhole(units) {
				due = math.Round(due)
			}
			a.units[period], given = a.units[period]+due-given, due
		})
	}
	for period := p.first; period < p.end; period++ {
		switch known, days := int(p.known[period])-a.missed[period], a.days(period); {
		case known == days:
		case 2*known < days:
			a.units[period] = math.NaN()
		case whole:
			a.units[period] = math.Round(a.units[period] * float64(days) / float64(known))
		default:
			a.units[period] *= float64(days) / float64(known)
		}
	}
	return whole
}

// returnDays is how long after a sale its return is looked for.
const returnDays = 92

// net takes returns that outweigh their own period's sales off earlier ones: the latest that is large
// enough, which undoes a mistaken sale cleanly, or else each in turn. What is left over is dropped.
func (a *adder) net(figures []figure) []figure {
	if !slices.ContainsFunc(figures, func(f figure) bool { return f.units < 0 }) {
		return figures
	}
	a.netted = append(a.netted[:0], figures...)
	for i, f := range a.netted {
		if !(f.units < 0) {
			continue
		}
		back, earlier := -f.units, within(a.netted[:i], span{from: f.day - returnDays, until: f.day})
		a.netted[i].units = 0
		for _, atLeast := range [...]float32{back, 0} {
			for n := len(earlier) - 1; n >= 0 && back > 0; n-- {
				if earlier[n].units >= atLeast {
					taken := min(back, earlier[n].units)
					earlier[n].units, back = earlier[n].units-taken, back-taken
				}
			}
		}
	}
	return a.netted
}

// add sums an item's parts. Where one is unknown, its own sales nearby stand in for it, unless it is
// the greater share of the item: then the sum is unknown too, and at the end the series stops.
func (a *adder) add(parts []part) forecast.Series {
	first, end := math.MaxInt, 0
	for _, p := range parts {
		first, end = min(first, a.began(p)), max(end, p.end)
	}
	s := forecast.Series{Item: parts[0].of, First: a.starts[first]}
	if len(parts) == 1 {
		a.lay(parts[0])
		for _, units := range a.units[first:max(first, end)] {
			s.Values = append(slices.Grow(s.Values, end-first-len(s.Values)), float32(units))
		}
		return s
	}

	for _, sums := range [...][]float64{a.known, a.guessed, a.knownSize, a.guessedSize} {
		clear(sums)
	}
	whole, sizes := true, make([]float64, len(parts))
	for i, p := range parts {
		whole = a.lay(p) && whole
		sizes[i] = a.gather(p, first, end)
	}
	end = a.endOf(parts, sizes, end)
	s.Values = make([]float32, max(0, end-first))
	owed := 0.0 // what rounding has so far kept back from the estimates
	for i := range s.Values {
		period := first + i
		guessed := a.guessed[period]
		if a.guessedSize[period] > a.knownSize[period] || a.knownSize[period] == 0 {
			s.Values[i] = forecast.Unknown
			continue
		}
		if whole && guessed > 0 {
			guessed, owed = math.Floor(guessed+owed+0.5), guessed+owed-math.Floor(guessed+owed+0.5)
		}
		s.Values[i] = float32(a.known[period] + guessed)
	}
	return s
}

// nearby is how many of a part's known periods stand in for one that is not.
var nearby = map[schemas.Period]int{schemas.Daily: 56, schemas.Weekly: 8, schemas.Monthly: 3}

// gather adds the part that was last laid to its item's sums, and returns its usual sales of late.
func (a *adder) gather(p part, first, end int) (size float64) {
	a.seen = append(a.seen[:0], 0)
	for _, units := range a.units[p.first:max(p.first, p.end)] {
		if !math.IsNaN(units) {
			a.seen = append(a.seen, a.seen[len(a.seen)-1]+units)
		}
	}
	count, reach := len(a.seen)-1, nearby[a.period]
	if count == 0 {
		return 0
	}
	passed := 0
	for period := min(first, p.first); period < end; period++ {
		// The mean of the periods just before, or at the start of those just after.
		until := min(count, max(passed, reach))
		from := max(0, until-reach)
		size = (a.seen[until] - a.seen[from]) / float64(until-from)
		switch units := a.units[period]; {
		case period >= p.first && period < p.end && !math.IsNaN(units):
			// A part that is known counts for something, even while it sells nothing.
			a.known[period], a.knownSize[period] = a.known[period]+units, a.knownSize[period]+size+math.SmallestNonzeroFloat32
			passed++
		case period >= p.end && p.closed:
			size = 0
		default:
			a.guessed[period], a.guessedSize[period] = a.guessed[period]+size, a.guessedSize[period]+size
		}
	}
	return size
}

// endOf stops an item's series where most of its sales are no longer reported, or some have not been for long.
func (a *adder) endOf(parts []part, sizes []float64, end int) int {
	total := 0.0
	for _, size := range sizes {
		total += size
	}
	for i, p := range parts {
		behind := 0.0
		for n, other := range parts {
			if other.end <= p.end {
				behind += sizes[n]
			}
		}
		switch {
		case sizes[i] == 0 || p.end >= end:
		case 2*behind > total:
			end = p.end
		default:
			end = min(end, a.number(p.until+behindDays))
		}
	}
	return end
}
