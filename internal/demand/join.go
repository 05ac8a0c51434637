package demand

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/replenish/replenish/schemas"
)

// join builds the merged history, sharing every series that stays as it was.
func (m *merger) join() (*History, error) {
	merged := &History{places: m.places()}
	cutoff := merged.forgetOld()
	count := 0
	for stored, read := range m.pairs() {
		p := merged.place(stored.item.Location)
		if p == nil {
			continue
		}
		if s := m.joinSeries(stored, read, p, cutoff); len(s.figures)+len(s.problems) > 0 {
			merged.series, count = append(merged.series, s), count+len(s.figures)
		}
	}
	if len(merged.series) > MaxItems || count > MaxFigures {
		return nil, fmt.Errorf("with it, the history would have more than %s items or %d million figures, which are the limits; export weeks in place of days, or split the items into several sources",
			schemas.Grouped(MaxItems), MaxFigures/1_000_000)
	}
	return merged, nil
}

// joinSeries merges one item's, at a place that has been merged already.
func (m *merger) joinSeries(stored, read *series, p *place, cutoff schemas.Date) series {
	var replaced span
	if w := m.windows[p.name]; w != nil {
		replaced = w.span
	}
	covered := func(day schemas.Date) bool { _, ok := p.at(day); return ok }
	figures := m.scratch[:0]
	keep := func(old []figure) {
		for _, f := range old {
			if f.day < cutoff || covered(f.day) { // what is too old still shows that the item was there
				figures = append(figures, f)
			}
		}
	}
	keep(within(stored.figures, span{until: replaced.from}))
	figures = append(figures, within(read.figures, replaced)...)
	keep(within(stored.figures, span{from: replaced.until, until: math.MaxInt32}))
	m.scratch = figures

	s := series{item: stored.item, figures: tidy(since(m.sales.withStockOuts(figures, stored, replaced), p.from()))}
	switch {
	case slices.EqualFunc(s.figures, stored.figures, figure.equal):
		s.figures = stored.figures
	case slices.EqualFunc(s.figures, read.figures, figure.equal):
		s.figures = read.figures
	default:
		s.figures = slices.Clone(s.figures)
	}
	for _, found := range stored.problems {
		if !replaced.has(found.day) && covered(found.day) {
			s.problems = append(s.problems, found)
		}
	}
	for _, found := range read.problems {
		if replaced.has(found.day) && covered(found.day) {
			s.problems = append(s.problems, found)
		}
	}
	s.problems = fewest(s.problems)
	return s
}

func (m *merger) places() []place {
	places := slices.DeleteFunc(slices.Clone(m.stored.places), func(p place) bool { return m.windows[p.name] != nil })
	for name, w := range m.windows {
		p := place{name: name, cover: w.stored.cover, unfinished: w.stored.unfinished}
		if !w.empty() {
			if p.cover = p.with(w.span); p.until() == w.until {
				p.unfinished = m.unfinished && w.until == m.until
			}
		}
		if p.cover != nil {
			places = append(places, p)
		}
	}
	slices.SortFunc(places, func(a, b place) int { return strings.Compare(a.name, b.name) })
	return places
}

// forgetOld drops from the places what is too old to keep, and returns the day by which all of that was over.
func (h *History) forgetOld() schemas.Date {
	years := KeptYears
	if h.Period() == schemas.Monthly {
		years = KeptMonthlyYears
	}
	cutoff := schemas.DateOf(h.latest().until.Time().AddDate(-years, 0, 0))
	for i := range h.places {
		h.places[i].cover = h.places[i].without(0, cutoff)
	}
	h.places = slices.DeleteFunc(h.places, func(p place) bool { return len(p.cover) == 0 })
	return cutoff
}

// since drops, in place, the figures before a day. An item that had any was there on that day.
func since(figures []figure, day schemas.Date) []figure {
	gone := len(within(figures, span{until: day}))
	if gone > 0 && gone < len(figures) && figures[gone].day > day {
		figures[gone-1] = figure{day: day}
		gone--
	}
	return figures[gone:]
}
