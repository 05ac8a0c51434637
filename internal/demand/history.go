package demand

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/replenish/replenish/schemas"
)

// History is the demand of one channel, as all its files so far have told it. A nil History is empty.
type History struct {
	// places are sorted by name, and series by item. Each series is at one of the places.
	places []place
	series []series

	once   sync.Once
	digest schemas.Digest
}

// place is a location, and the days that are known there.
type place struct {
	name string
	cover
	// unfinished means that the last period was not yet over when it was exported.
	unfinished bool
}

// end is the day after the last period that is known to be whole.
func (p *place) end() schemas.Date {
	if last := p.cover[len(p.cover)-1]; p.unfinished {
		return last.floor(last.until - 1)
	}
	return p.until()
}

func (h *History) orEmpty() *History {
	if h == nil {
		return &History{}
	}
	return h
}

func (h *History) place(name string) *place {
	if i, found := slices.BinarySearchFunc(h.places, name, func(p place, name string) int { return strings.Compare(p.name, name) }); found {
		return &h.places[i]
	}
	return nil
}

// Len counts the items.
func (h *History) Len() int { return len(h.orEmpty().series) }

// Span returns the first day that is known, and the day after the last whole period.
func (h *History) Span() (from, until schemas.Date) {
	for _, p := range h.orEmpty().places {
		from, until = min(cmp.Or(from, p.from()), p.from()), max(until, p.end())
	}
	return from, until
}

// Period is the longest that any of its files had. It is empty while one date is all that is known.
func (h *History) Period() (period schemas.Period) {
	for _, p := range h.orEmpty().places {
		for _, s := range p.cover {
			if coarseness(s.period) > coarseness(period) {
				period = s.period
			}
		}
	}
	return period
}

// Locations are those that have been named, in order.
func (h *History) Locations() (names []string) {
	for _, p := range h.orEmpty().places {
		if p.name != "" {
			names = append(names, p.name)
		}
	}
	return names
}

// HasLocations reports whether any has been named.
func (h *History) HasLocations() bool {
	places := h.orEmpty().places
	return len(places) > 0 && places[len(places)-1].name != ""
}

// latest returns the span that ends last.
func (h *History) latest() (latest span) {
	for _, p := range h.places {
		if last := p.cover[len(p.cover)-1]; last.until > latest.until {
			latest = last
		}
	}
	return latest
}

// nearest returns the span that has a day at one of some locations, or else the latest.
func (h *History) nearest(day schemas.Date, locations []string) span {
	for _, name := range locations {
		if p := h.place(name); p != nil {
			if s, covered := p.at(day); covered {
				return s
			}
		}
	}
	return h.latest()
}

func (h *History) equal(other *History) bool {
	return slices.EqualFunc(h.places, other.places, func(a, b place) bool {
		return a.name == b.name && a.unfinished == b.unfinished && slices.Equal(a.cover, b.cover)
	}) && slices.EqualFunc(h.series, other.series, func(a, b series) bool { return a.equal(b) })
}

// told gives a period to a history of one date, now that a second file shows what that date named.
func (h *History) told(period schemas.Period) *History {
	day := h.latest().from
	whole := spanOf(period, day, day, day)
	told := &History{places: slices.Clone(h.places), series: moved(h.series, whole.from)}
	for i := range told.places {
		told.places[i].cover = cover{whole}
	}
	return told
}

// moved puts series of a single date on another.
func moved(all []series, day schemas.Date) []series {
	all = slices.Clone(all)
	for i := range all {
		s := &all[i]
		s.figures, s.problems = slices.Clone(s.figures), slices.Clone(s.problems)
		for n := range s.figures {
			s.figures[n].day = day
		}
		for n := range s.problems {
			s.problems[n].day = day
		}
	}
	return all
}
