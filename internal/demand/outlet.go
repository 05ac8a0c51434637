package demand

import (
	"slices"
	"sync"

	"github.com/replenish/replenish/schemas"
)

// outlet is one location of one channel, laid on a timeline.
type outlet struct {
	cover cover
	// until is the day after its last figure that counts.
	until schemas.Date
	// Its whole periods are those from first, and before end. known has the days that it covers of each.
	first, end int
	known      []int8
	// closed means that the channel has long gone on without it.
	closed bool
}

const (
	// quietDays is the longest gap that may only be days on which nothing was sold.
	quietDays = 6
	// habitDays is how long a history must be to show which days a channel is shut on.
	habitDays = 21
	// behindDays is how long an outlet's sales are estimated for, once its files have stopped.
	behindDays = 91
)

func (t *timeline) outlets(h *History, today schemas.Date) map[string]*outlet {
	shut := sync.OnceValue(h.shutDays)
	outlets, quiet := map[string]*outlet{}, t.quietDays(h, shut)
	channelStart, channelEnd := h.Span()
	for _, p := range h.places {
		o := &outlet{cover: p.cover, until: p.end(), known: make([]int8, len(t.starts)), closed: p.end()+behindDays < channelEnd}
		if today.Given() && today < o.until {
			if s, covered := p.at(today); covered {
				o.until = s.floor(today)
			} else {
				o.until = today
			}
		}
		o.first, o.end = t.number(t.ceil(p.from())), t.number(o.until)
		count := func(period, days int) { o.known[period] += int8(days) }
		for i, s := range p.cover {
			t.shares(s.from, min(s.until, o.until), count)
			if i+1 < len(p.cover) && p.cover[i+1].from-s.until <= quietDays && s.period == schemas.Daily && p.cover[i+1].period == schemas.Daily {
				for day := s.until; day < min(p.cover[i+1].from, o.until); day++ {
					if quiet(day) {
						count(t.number(day), 1)
					}
				}
			}
		}
		// A week or a month is whole once only days are left on which the channel is shut.
		if end := t.ceil(o.until); o.until == p.until() && end > o.until && end <= t.until && channelEnd-channelStart >= habitDays && p.cover[len(p.cover)-1].period == schemas.Daily {
			day := o.until
			for day < end && shut()[day.Weekday()] {
				day++
			}
			if day == end {
				t.shares(o.until, end, count)
				o.end = t.number(end)
			}
		}
		outlets[p.name] = o
	}
	return outlets
}

// quietDays returns whether a day that a location has no file for is, even so, known to have had no
// sales there. An export of lines does not reach a day with none: it leaves out the weekend at its end,
// and a small shop on a dull day. So it is known if another location has the day, or if the channel has
// never sold on that weekday.
func (t *timeline) quietDays(h *History, shut func() [7]bool) func(schemas.Date) bool {
	if !slices.ContainsFunc(h.places, func(p place) bool { return len(p.cover) > 1 }) {
		return nil // there are no gaps to ask about
	}
	covered := make([]bool, t.until-t.from)
	for _, p := range h.places {
		for _, s := range p.cover {
			for day := s.from; day < s.until; day++ {
				covered[day-t.from] = true
			}
		}
	}
	return func(day schemas.Date) bool { return covered[day-t.from] || shut()[day.Weekday()] }
}

// shutDays has the weekdays on which a channel has never sold.
func (h *History) shutDays() (shut [7]bool) {
	var trades [7]bool
	for i := range h.series {
		p := h.place(h.series[i].item.Location)
		for _, f := range h.series[i].figures {
			if !trades[f.day.Weekday()] && f.units > 0 {
				s, _ := p.at(f.day)
				trades[f.day.Weekday()] = s.period == schemas.Daily
			}
		}
	}
	open := 0
	for _, sold := range trades {
		if sold {
			open++
		}
	}
	// With fewer days of trade, the files are more likely samples than the shop closed.
	for weekday, sold := range trades {
		shut[weekday] = open >= 4 && !sold
	}
	return shut
}
