package demand

import (
	"math"
	"slices"
	"sort"

	"github.com/replenish/replenish/internal/forecast"
	"github.com/replenish/replenish/schemas"
)

// series is what is known of one item. A period that its location's cover has, and it has no figure
// for, had no demand, unless it is before the first figure.
type series struct {
	item     schemas.Item
	figures  []figure
	problems []problem
}

// figure is a period's net units, under its first day. They are Unknown after a stock-out or a bad row.
type figure struct {
	day   schemas.Date
	units float32
}

func (f figure) unknown() bool { return forecast.IsUnknown(f.units) }

func (f figure) equal(other figure) bool {
	return f.day == other.day && (f.units == other.units || f.unknown() && other.unknown())
}

// problem is a row that could not be read, under the first day of its period.
type problem struct {
	day  schemas.Date
	text string
}

func (s *series) problem() string {
	if len(s.problems) == 0 {
		return ""
	}
	return s.problems[0].text
}

func (s *series) equal(other series) bool {
	return s.item == other.item && slices.EqualFunc(s.figures, other.figures, figure.equal) && slices.Equal(s.problems, other.problems)
}

// fewest keeps the earliest problem and the latest. A file that covers both covers those between.
func fewest(problems []problem) []problem {
	slices.SortStableFunc(problems, func(a, b problem) int { return int(a.day - b.day) })
	if problems = slices.CompactFunc(problems, func(a, b problem) bool { return a.day == b.day }); len(problems) > 2 {
		return []problem{problems[0], problems[len(problems)-1]}
	}
	return problems
}

// within returns the sorted figures that are in a span.
func within(figures []figure, s span) []figure {
	from := sort.Search(len(figures), func(i int) bool { return figures[i].day >= s.from })
	figures = figures[from:]
	return figures[:sort.Search(len(figures), func(i int) bool { return figures[i].day >= s.until })]
}

// sold sums what is known to have been sold, without returns that outweigh a period's sales.
func sold(figures []figure) (units float64) {
	for _, f := range figures {
		if f.units > 0 {
			units += float64(f.units)
		}
	}
	return units
}

func byDay(a, b figure) int { return int(a.day - b.day) }

// sumByDay sorts figures and adds up those of one day, in place. Unknown swallows the rest.
func sumByDay(figures []figure) []figure {
	slices.SortFunc(figures, byDay)
	summed := figures[:0]
	for i := 0; i < len(figures); {
		f, end := figures[i], i+1
		for end < len(figures) && figures[end].day == f.day {
			end++
		}
		if end > i+1 {
			var millionths float64
			for _, part := range figures[i:end] {
				millionths += toMillionths(float64(part.units))
			}
			f.units = float32(millionths / 1e6)
		}
		summed, i = append(summed, f), end
	}
	return summed
}

// tidy drops, in place, the zeros that say nothing: all but one that shows when the item began.
func tidy(figures []figure) []figure {
	if len(figures) == 0 {
		return nil
	}
	return figures[:1+len(slices.DeleteFunc(figures[1:], func(f figure) bool { return f.units == 0 }))]
}

func isWhole(units float64) bool { return units == math.Trunc(units) }
