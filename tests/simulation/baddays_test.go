package simulation

import (
	"slices"

	"github.com/replenish/replenish/schemas"
)

// badDay is a way in which a source's whole reading is wrong, though each row of it is valid.
type badDay string

const (
	noRows      badDay = "an empty listing"
	fewRows     badDay = "a short listing"
	zeros       badDay = "zeros"
	inGrams     badDay = "a smaller unit"
	inCases     badDay = "a larger unit"
	noOnOrder   badDay = "a lost on-order column"
	noCommitted badDay = "a lost committed column"
	noWarehouse badDay = "a lost warehouse"
	oldCopy     badDay = "an old export copied back"
)

// badDays are those that a shop's source can have.
func (s scenario) badDays() []badDay {
	days := []badDay{noRows, fewRows, zeros, inGrams, inCases, noCommitted}
	if s.onOrder != notAtAll && !s.sells { // the purchase orders make up for it
		days = append(days, noOnOrder, noOnOrder)
	}
	if s.totals {
		days = append(days, noWarehouse, noWarehouse)
	}
	if s.kind == bySaved {
		days = append(days, oldCopy, oldCopy, oldCopy)
	}
	return days
}

// sweptBefore is the last ordinary day before a day on which the whole source was read, or -1.
func (w *world) sweptBefore(day int) int {
	for day--; day >= 0; day-- {
		if then := w.weather[day]; then.sweeps > 0 && then.source == "" && then.policy == "" && !then.stopsRun() && w.badDays[day] == "" {
			return day
		}
	}
	return -1
}

// usable reports whether nothing is wrong with a shop's record itself.
func (w *world) usable(at ref) bool {
	r := w.record(at)
	return r.read == "" && r.stock != "" && r.asOf.Equal(w.counted(at.step))
}

// evident reports whether someone who saw only the source's readings could tell a bad day from news.
// One that nobody could tell is not played.
func (w *world) evident(bad badDay, day int) bool {
	last := w.sweptBefore(day)
	stocked, steady, stillOnOrder := 0, 0, 0
	for item, days := range w.shop.days {
		was, is := days[last].stock, days[day].stock
		if then, now := w.records[last][item], w.records[day][item]; was > 0 {
			stocked++
			if w.usable(ref{item, last}) && w.usable(ref{item, day}) && 3*max(is-was, was-is) <= was {
				if steady++; then.onOrder != "" && then.onOrder == now.onOrder && is <= was {
					stillOnOrder++
				}
			}
		}
	}
	switch bad {
	case zeros:
		return stocked >= 15
	case inGrams, inCases:
		return steady >= 15 && 4*steady >= 3*stocked
	case noOnOrder:
		return stillOnOrder > 0 && last == day-1
	case oldCopy:
		return w.sweptBefore(last) >= 0
	default:
		return true
	}
}

// spoil gives a step the bad day that its weather has.
func (w *world) spoil(step int) {
	bad := w.weather[step].bad
	if bad == "" || !w.evident(bad, step) {
		return
	}
	w.badDays[step] = bad
	for item := range w.items {
		r := &w.records[step][item]
		sound := r.values
		scale := func(by func(int) int) {
			for _, cell := range []*string{&r.stock, &r.onOrder, &r.committed} {
				if *cell != "" {
					*cell = fromTenths(by(tenths(*cell)))
				}
			}
		}
		switch bad {
		case noRows:
			r.omitted = true
		case fewRows:
			r.omitted = item >= w.items/5
		case zeros:
			scale(func(int) int { return 0 })
		case inGrams:
			scale(func(n int) int { return n * 1000 })
		case inCases:
			scale(func(n int) int { return (n + 6) / 12 })
		case noOnOrder:
			r.onOrder = ""
		case noCommitted:
			r.committed = ""
		}
		// Where a live source leaves out what is nothing, an order that it has not shown yet cannot be missed.
		if then := w.records[step-1][item]; bad == noOnOrder && w.onOrder == withBlanks && !w.isFile() && (then.onOrder == "" || !w.usable(ref{item, step - 1})) {
			continue
		}
		r.spoiled = r.omitted || r.values != sound || bad == oldCopy || (bad == noWarehouse && slices.Contains(w.warehousesOf(item), lostHouse))
	}
}

// checkDoubt judges a decision as far as bad days go, and reports whether that is all there is to judge.
func (r *review) checkDoubt(e *entry, h hearing) (judged bool) {
	step, suspect := h.steps[len(h.steps)-1], e.Reason == schemas.SourceSuspect
	bad := r.badDays[step]
	if bad == "" {
		if suspect && !slices.ContainsFunc(h.steps, func(step int) bool {
			return r.lacksAFigure(step) || r.lacksRows(step) || r.weather[step].source == brokenOff
		}) {
			r.find(goodDayBelieved, "%s", e)
		}
		return suspect
	}
	r.met[string(bad)]++
	r.met["a bad day met by a "+string(e.trip.batch.Occasion)]++
	place, stocked := r.places[e.Item]
	// Part of a listing is in doubt with the rest, though a lookup cannot know that it is only part.
	spoiled := stocked && (r.records[step][place].spoiled || (bad == fewRows && !r.gets()))
	stillMissing := e.Reason == schemas.ItemMissing && slices.ContainsFunc(r.entries[e.Item], func(o *entry) bool { return o.Reason == e.Reason && o.ID < e.ID })
	if spoiled && !suspect && !stillMissing && !slices.Contains(r.unreadReasons(h), e.Reason) {
		r.find(badDayHeld, "%s, on a day of %s", e, bad)
	}
	if !stocked && e.Reason == schemas.ItemMissing && bad == noRows {
		r.find(badDayHeld, "%s is taken to be absent from %s", e, bad)
	}
	return suspect || spoiled
}

// lacksAFigure reports whether no row that a step serves gives what is on order, or none what is
// committed. A source that leaves out what is nothing then looks as if it had lost the column.
func (w *world) lacksAFigure(step int) bool {
	gives := func(figure func(record) string) bool {
		return slices.ContainsFunc(w.records[step], func(r record) bool {
			return r.read == "" && figure(r) != "" && !r.asOf.After(w.starts[step]) && r.stock >= "0" && figure(r) >= "0"
		})
	}
	return (w.onOrder != notAtAll && !gives(func(r record) string { return r.onOrder })) || !gives(func(r record) string { return r.committed })
}

// lacksRows reports whether a step's faults happen to take half of the items that replenish had read.
func (r *review) lacksRows(step int) bool {
	known, lacking := 0, 0
	for place, item := range r.catalogue {
		var last *entry
		for _, e := range r.entries[item] {
			if e.DecidedAt.Before(r.began[step]) && (e.Snapshot != nil || e.Reason == schemas.ItemMissing) {
				last = e
			}
		}
		if last != nil && last.Snapshot != nil {
			if known++; r.records[step][place].read != "" {
				lacking++
			}
		}
	}
	return 2*lacking >= known
}
