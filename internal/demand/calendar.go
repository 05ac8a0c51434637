package demand

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/replenish/replenish/internal/table/notation"
	"github.com/replenish/replenish/schemas"
)

// calendar gathers a file's dates, and works out what they name.
type calendar struct {
	days map[schemas.Date]*dayRows
	// first and last are the dates of the first and the latest row.
	first, last schemas.Date
	lastRows    *dayRows
	// spelled counts the rows whose dates name a week or a month, and headed is what their header says.
	spelled map[schemas.Period]int
	headed  schemas.Period
	rows    int
	// clocks are the first times of day that differ.
	clocks []string
	// numbered means that rows have an order's number.
	numbered bool

	// wide tables have their dates in columns, which may differ by a row's year. clash is what is wrong with those.
	wide    bool
	columns map[string][]notation.Day
	clash   error
}

type dayRows struct{ rows, line int }

func newCalendar() calendar {
	return calendar{days: map[schemas.Date]*dayRows{}, spelled: map[schemas.Period]int{}, columns: map[string][]notation.Day{}}
}

// Totals that are stamped with midnight in UTC have two times of day, for summer and winter.
const clocksOfTotals = 2

func (c *calendar) see(day notation.Day, line int) {
	if day.Date != c.last || c.lastRows == nil {
		if c.lastRows = c.days[day.Date]; c.lastRows == nil {
			c.lastRows = &dayRows{line: line}
			if c.days[day.Date] = c.lastRows; day.Period != "" {
				c.spelled[day.Period]++
			}
		}
		c.first, c.last = cmp.Or(c.first, day.Date), day.Date
	}
	c.lastRows.rows++
	c.rows++
	if len(c.clocks) <= clocksOfTotals && day.Clock != "" && !slices.Contains(c.clocks, day.Clock) {
		c.clocks = append(c.clocks, strings.Clone(day.Clock))
	}
}

func (c *calendar) descending() bool { return c.first > c.last }

// body is the span that a file covers, and its periods.
type body struct {
	span
	// dates are the starts of the periods that have rows, and strays the dates that are left out.
	dates, strays []schemas.Date
	// partial is the date, if any, that stands for the end of a week before the span.
	partial schemas.Date
	lines   bool
}

func (c *calendar) settle() (b body, _ error) {
	days := slices.Sorted(maps.Keys(c.days))
	if len(days) == 0 {
		return b, nil
	}
	if !c.wide {
		from, until := c.core(days)
		b.strays, days = slices.Concat(days[:from], days[until:]), days[from:until]
	}
	timed := len(c.clocks) > clocksOfTotals
	b.lines = timed || c.numbered
	period, anchor := c.periodOf(days, timed)
	b.span = spanOf(period, anchor, days[0], days[len(days)-1])
	// A report by week may open with the few days before its first whole one, under the first of those.
	if period == schemas.Weekly && b.from != days[0] && len(days) > 1 {
		b.from, b.partial = b.from+7, days[0]
	}
	for i, day := range days {
		if start, within := b.startOf(day); within {
			b.dates = append(b.dates, start)
		}
		if c.wide && i > 0 && day-days[i-1] > farDays && period.Between(days[i-1], day) > farGaps {
			return b, fmt.Errorf("the columns jump from %s to %s. Give each header its year in full, and leave out no period", days[i-1], day)
		}
	}
	b.dates = slices.Compact(b.dates)
	return b, nil
}

// A date is far from the others if the gap is over farDays, and over farGaps of the widest among them.
// A slip in its year moves it by over corruptDays.
const (
	farDays     = 45
	farGaps     = 8
	corruptDays = 300
)

// core returns the range of the dates that leaves out a few far-off rows at either end. One such row
// would otherwise stretch the file over years in which it then says that nothing was sold.
func (c *calendar) core(days []schemas.Date) (from, until int) {
	spare, far := max(2, c.rows/100), schemas.Date(farDays)
	switch {
	case c.rows < 4:
		return 0, len(days)
	case c.rows < 20:
		spare, far = 1, corruptDays
	}
	for left := spare; c.days[days[from]].rows <= left; from++ {
		left -= c.days[days[from]].rows
	}
	until = len(days)
	for left := spare; c.days[days[until-1]].rows <= left; until-- {
		left -= c.days[days[until-1]].rows
	}
	for i := from + 1; i < until; i++ {
		far = max(far, farGaps*(days[i]-days[i-1]))
	}
	for from > 0 && days[from]-days[from-1] <= far {
		from--
	}
	for until < len(days) && days[until]-days[until-1] <= far {
		until++
	}
	return from, until
}

// periodOf tells what the dates name, and for weeks a day on which one starts.
func (c *calendar) periodOf(days []schemas.Date, timed bool) (schemas.Period, schemas.Date) {
	spaced, anchor := spacing(days)
	switch {
	case 2*c.spelled[schemas.Monthly] > len(days):
		return schemas.Monthly, anchor
	case 2*c.spelled[schemas.Weekly] > len(days):
		return schemas.Weekly, anchor
	case timed:
		return schemas.Daily, anchor
	case len(days) >= enoughDates:
		return spaced, anchor
	case c.headed != "" && (spaced != schemas.Daily || c.headed == schemas.Daily):
		return c.headed, anchor
	case c.numbered:
		return schemas.Daily, anchor
	}
	return spaced, anchor
}

// enoughDates are too many to fall on one weekday by chance.
const enoughDates = 4

// spacing tells the period from sorted dates alone, which one date cannot. One in eight may be out of step.
func spacing(days []schemas.Date) (period schemas.Period, anchor schemas.Date) {
	var weekdays [7]int
	var monthDays [32]int // 0 is a month's last
	for _, day := range days {
		weekdays[day.Weekday()]++
		if monthDays[day.Time().Day()]++; (day + 1).Time().Day() == 1 {
			monthDays[0]++
		}
	}
	usual := slices.Index(weekdays[:], slices.Max(weekdays[:]))
	anchor = days[slices.IndexFunc(days, func(day schemas.Date) bool { return day.Weekday() == usual })]
	switch most := len(days) - len(days)/8; {
	case len(days) == 1:
		return "", anchor
	case max(monthDays[0], monthDays[1]) >= most, len(days) >= enoughDates && slices.Max(monthDays[:]) >= most:
		return schemas.Monthly, anchor
	case weekdays[usual] >= most:
		return schemas.Weekly, anchor
	}
	return schemas.Daily, anchor
}

// corrupt reports whether a date is too far outside the file to be anything but a mistake.
func (b body) corrupt(day schemas.Date) bool { return day >= b.until || day < b.from-corruptDays }

// middle is the start of the period that is half way through.
func (b body) middle() schemas.Date {
	start, _ := b.startOf((b.from + b.until - 1) / 2)
	return start
}
