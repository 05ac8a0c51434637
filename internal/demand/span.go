package demand

import (
	"slices"
	"sort"

	"github.com/replenish/replenish/schemas"
)

// span is a run of whole periods of one length: the days from from, and before until. A single day
// has no period while it is not known what that date names.
type span struct {
	from, until schemas.Date
	period      schemas.Period
}

// spanOf covers the periods from the one that has first to the one that has last. Weeks start on anchor's weekday.
func spanOf(period schemas.Period, anchor, first, last schemas.Date) span {
	steps := span{from: anchor, period: period}
	return span{steps.floor(first), steps.next(last), period}
}

func (s span) empty() bool { return s.from >= s.until }

func (s span) has(day schemas.Date) bool { return s.from <= day && day < s.until }

// floor returns the start of the period that has a day, were the span to go on for ever.
func (s span) floor(day schemas.Date) schemas.Date {
	if s.period == schemas.Monthly {
		return day - schemas.Date(day.Time().Day()-1)
	}
	return s.period.Add(s.from, s.period.Between(s.from, day))
}

// next returns the start of the period after the one that has a day.
func (s span) next(day schemas.Date) schemas.Date { return s.period.Add(s.floor(day), 1) }

// ceil returns the first start of a period that is not before a day.
func (s span) ceil(day schemas.Date) schemas.Date { return s.next(day - 1) }

func (s span) startOf(day schemas.Date) (start schemas.Date, within bool) {
	return s.floor(day), s.has(day)
}

// at returns the one period that has a day.
func (s span) at(day schemas.Date) span { return span{s.floor(day), s.next(day), s.period} }

// inStep reports whether two spans have the same periods wherever they meet.
func (s span) inStep(other span) bool {
	return s.period == other.period && s.floor(other.from) == other.from
}

// coarseness orders the periods from the shortest.
func coarseness(period schemas.Period) int {
	return slices.Index([]schemas.Period{"", schemas.Daily, schemas.Weekly, schemas.Monthly}, period)
}

// cover is the days that files have spoken for at one location, as sorted spans that do not overlap.
type cover []span

func (c cover) from() schemas.Date  { return c[0].from }
func (c cover) until() schemas.Date { return c[len(c)-1].until }

// at returns the span that has a day.
func (c cover) at(day schemas.Date) (span, bool) {
	if i := sort.Search(len(c), func(i int) bool { return c[i].until > day }); i < len(c) && c[i].has(day) {
		return c[i], true
	}
	return span{}, false
}

// all reports whether a span is covered, by periods that lie wholly within it.
func (c cover) all(s span) bool {
	for day := s.from; day < s.until; {
		found, ok := c.at(day)
		if !ok || found.floor(day) != day || found.has(s.until) && found.floor(s.until) != s.until {
			return false
		}
		day = found.until
	}
	return true
}

// without removes every period that has any of the days from from, and before until.
func (c cover) without(from, until schemas.Date) (rest cover) {
	for _, s := range c {
		if s.until <= from || s.from >= until {
			rest = append(rest, s)
			continue
		}
		if from > s.from {
			rest = append(rest, span{s.from, s.floor(from), s.period})
		}
		if until < s.until {
			rest = append(rest, span{s.ceil(until), s.until, s.period})
		}
	}
	return slices.DeleteFunc(rest, span.empty)
}

// with puts a span in place of the periods that it meets.
func (c cover) with(added span) (joined cover) {
	all := append(c.without(added.from, added.until), added)
	slices.SortFunc(all, func(a, b span) int { return int(a.from - b.from) })
	for _, s := range all {
		if last := len(joined) - 1; last >= 0 && joined[last].until == s.from && joined[last].period == s.period {
			joined[last].until = s.until
		} else {
			joined = append(joined, s)
		}
	}
	return joined
}
