package demand

import (
	"errors"
	"fmt"
	"hash/maphash"
	"maps"
	"slices"
	"strings"

	"github.com/replenish/replenish/internal/forecast"
	"github.com/replenish/replenish/internal/table"
	"github.com/replenish/replenish/schemas"
)

// tally reduces sales to each item's figures as they are read.
type tally struct {
	Sales
	calendar calendar

	items map[schemas.Item]*itemTally
	skus  map[schemas.SKU][]*itemTally
	// last and lastLocation spare most rows a lookup.
	last         *itemTally
	places       map[string]bool
	lastLocation *string

	figures, negative, positive int
	// firstFault is for the refusal of a file that has little else.
	firstFault string
	doubts     []doubt
	// undone has the lines that were left out as cancelled or refunded, and givenBack the refunds that
	// may belong to them. Taking off both would count a refund twice.
	undone    map[uint64]bool
	givenBack []refund
	seed      maphash.Seed
}

type itemTally struct {
	series
	millionths float64
	// next followed it last time. A report lists its items in the same order for each period.
	next *itemTally
	// earliest and latest are the rows that a corrupt date would be.
	earliest, latest dated
	// Of its bad rows, it keeps the first and the last by date, and the first with no date.
	firstBad, lastBad, undated problem
	bad                        int
}

type dated struct {
	day  schemas.Date
	line int32
}

// doubt is a row so broken that its SKU may be any cell, such as a customer's name.
type doubt struct {
	line  int
	fault string
	// items are what it may be about. None is kept unless a sound row has it too.
	items []schemas.Item
}

type refund struct {
	item  schemas.Item
	order uint64
	day   schemas.Date
	units float64
	line  int
}

// maxDoubts bounds the broken rows that are traced to their items.
const maxDoubts = 100_000

func newTally(file table.File) *tally {
	t := &tally{
		calendar: newCalendar(), items: map[schemas.Item]*itemTally{}, skus: map[schemas.SKU][]*itemTally{}, places: map[string]bool{},
		undone: map[uint64]bool{}, seed: maphash.MakeSeed(),
	}
	t.File, t.shelves = file, map[schemas.Item]*shelf{}
	return t
}

func (t *tally) itemOf(item schemas.Item) *itemTally {
	last := t.last
	switch {
	case last != nil && last.item == item:
		return last
	case last != nil && last.next != nil && last.next.item == item:
		t.last = last.next
		return t.last
	}
	if t.last = t.items[item]; t.last == nil {
		item = own(item)
		t.last = &itemTally{series: series{item: item}}
		t.items[item], t.skus[item.SKU] = t.last, append(t.skus[item.SKU], t.last)
	}
	if last != nil {
		last.next = t.last
	}
	return t.last
}

func (t *tally) known(sku schemas.SKU) bool { return t.skus[sku] != nil }

// visit notes that the file speaks for a location.
func (t *tally) visit(location string) {
	if (t.lastLocation == nil || *t.lastLocation != location) && !t.places[location] {
		t.lastLocation = new(strings.Clone(location))
		t.places[*t.lastLocation] = true
	}
}

func (t *tally) withinLimits() error {
	switch {
	case len(t.items) > MaxItems || len(t.places) > MaxItems || len(t.shelves) > MaxItems:
		return fmt.Errorf("there are more than %s items, which is the limit; split them into several sources", schemas.Grouped(MaxItems))
	case t.figures > MaxSalesRows:
		return fmt.Errorf("there are more than %d million figures, which is the limit; export fewer periods, or weeks in place of days", MaxSalesRows/1_000_000)
	case len(t.doubts) > maxDoubts:
		return t.mostlyUnreadable(t.firstFault)
	}
	return nil
}

// show keeps one of the first rows.
func (t *tally) show(item schemas.Item, day schemas.Date, units float64, outOfStock bool, line int) {
	if len(t.First) < rowsShown {
		t.First = append(t.First, Sale{line, own(item), day, numberOf(toMillionths(units)), outOfStock})
	}
}

// count adds a sale, a return or a period's total.
func (t *tally) count(item schemas.Item, day schemas.Date, units float64, outOfStock bool, line int) {
	it, millionths := t.itemOf(item), toMillionths(units)
	if it.millionths += millionths; units < 0 {
		t.negative++
	} else if units > 0 {
		t.positive++
	}
	value := float32(millionths / 1e6)
	if outOfStock {
		value = forecast.Unknown
	}
	t.put(it, day, value, line)
}

func (t *tally) put(it *itemTally, day schemas.Date, value float32, line int) {
	if len(it.figures) == 0 || day < it.earliest.day {
		it.earliest = dated{day, int32(line)}
	}
	if day > it.latest.day {
		it.latest = dated{day, int32(line)}
	}
	it.figures = append(it.figures, figure{day, value})
	t.figures++
}

// fail leaves out a row of a known item, whose day may not be known.
func (t *tally) fail(item schemas.Item, day schemas.Date, line int, fault string) {
	t.leaveOut(Unreadable, 1, line)
	t.note(t.itemOf(item), day, line, fault)
}

// note gives an item a problem, and makes its demand on that day unknown.
func (t *tally) note(it *itemTally, day schemas.Date, line int, fault string) {
	if it.bad++; t.firstFault == "" {
		t.firstFault = fault
	}
	switch found := (problem{day, fault}); {
	case !day.Given():
		if it.undated.text == "" {
			it.undated = found
		}
		return
	case it.firstBad.text == "":
		it.firstBad = found
	case day < it.firstBad.day:
		if it.lastBad.text == "" {
			it.lastBad = it.firstBad
		}
		it.firstBad = found
	case day > max(it.firstBad.day, it.lastBad.day):
		it.lastBad = found
	}
	t.put(it, day, forecast.Unknown, line)
}

func (t *tally) doubt(line int, fault string, items ...schemas.Item) {
	if t.leaveOut(Unreadable, 1, line); t.firstFault == "" {
		t.firstFault = fault
	}
	for i := range items {
		items[i] = own(items[i])
	}
	t.doubts = append(t.doubts, doubt{line, fault, slices.Compact(items)})
}

// lineOf identifies an order's line without keeping the order's number.
func (t *tally) lineOf(item schemas.Item, order string) uint64 {
	return maphash.Comparable(t.seed, [...]string{string(item.SKU), item.Location, order})
}

func (t *tally) undo(item schemas.Item, order string) { t.undone[t.lineOf(item, order)] = true }

func (t *tally) giveBack(item schemas.Item, order string, day schemas.Date, units float64, line int) {
	t.givenBack = append(t.givenBack, refund{own(item), t.lineOf(item, order), day, units, line})
}

func (t *tally) finish() (*Sales, error) {
	t.settleRefunds()
	t.settleDoubts()
	if err := errors.Join(t.calendar.clash, t.plausible()); err != nil {
		return nil, err
	}
	body, err := t.calendar.settle()
	if err != nil {
		return nil, err
	}
	s := t.Sales // a copy, so that the tally's maps are not kept
	s.Period, s.From, s.Until, s.dates, s.lines = body.period, body.from, body.until, body.dates, body.lines
	s.locations = slices.Sorted(maps.Keys(t.places))
	s.HasLocations = slices.ContainsFunc(s.locations, func(name string) bool { return name != "" })
	leaveOut := func(why Why, day schemas.Date) {
		if on := t.calendar.days[day]; on != nil && !t.calendar.wide {
			s.Rows -= min(s.Rows, on.rows)
			s.leaveOut(why, on.rows, on.line)
		}
	}
	leaveOut(PartWeek, body.partial)
	for _, day := range body.strays {
		leaveOut(Stray, day)
	}
	items := slices.SortedFunc(maps.Values(t.items), func(a, b *itemTally) int { return a.item.Compare(b.item) })
	s.series, s.millionths = make([]series, len(items)), make([]float64, len(items))
	for i, it := range items {
		s.series[i], s.millionths[i] = it.finish(body, s.name()), it.millionths
	}
	for _, shelf := range s.shelves {
		shelf.finish(body, t.calendar.descending())
	}
	return &s, nil
}

func (t *tally) settleRefunds() {
	for _, r := range t.givenBack {
		if t.undone[r.order] {
			t.Rows--
			t.leaveOut(Refunded, 1, r.line)
		} else {
			t.count(r.item, r.day, r.units, false, r.line)
		}
	}
}

func (t *tally) settleDoubts() {
	for _, d := range t.doubts {
		for _, item := range d.items {
			suspects := t.skus[item.SKU]
			if exact := t.items[item]; exact != nil {
				suspects = []*itemTally{exact}
			}
			for _, it := range suspects {
				t.note(it, 0, d.line, d.fault)
			}
		}
	}
}

// few is how many rows may all be odd without saying anything about the file.
const few = 10

// plausible refuses a file whose rows, taken together, are not sales.
func (t *tally) plausible() error {
	switch bad := t.leftOut(Unreadable); {
	case bad > t.Rows && (bad >= few || len(t.calendar.days) == 0):
		return t.mostlyUnreadable(t.firstFault)
	case t.nameless():
		return errNameless
	case t.Rows+bad == 0 && t.leftOut(NotSold)+t.leftOut(Cancelled) >= few:
		return errors.New("this looks like a list of quotations, purchases or stock movements: by its status or type, no row is a sale. Export what was sold instead")
	case t.negative >= few && t.negative > 2*t.positive:
		return errors.New("this looks like a list of returns or stock movements: most of its quantities are below zero. Export what was sold, with returns as the negative rows")
	}
	return nil
}

// finish puts an item's figures in the file's periods, one to each.
func (it *itemTally) finish(body body, file string) series {
	for _, end := range [...]dated{it.earliest, it.latest} {
		if end.day.Given() && body.corrupt(end.day) && it.undated.text == "" {
			it.bad++
			it.undated.text = fmt.Sprintf("On line %d, the date is %s, far from the others (%s to %s).", end.line, end.day, body.from, body.until-1)
		}
	}
	s := series{item: it.item, figures: it.figures[:0]}
	for _, f := range it.figures {
		if start, within := body.startOf(f.day); within {
			s.figures = append(s.figures, figure{start, f.units})
		}
	}
	s.figures = slices.Clone(tidy(sumByDay(s.figures)))
	it.figures = nil
	for _, p := range [...]problem{it.firstBad, it.undated, it.lastBad} {
		if p.text == "" {
			continue
		}
		// A row with no date could be anywhere, so it stands in the middle: covering most of the file ends it.
		start, within := body.startOf(p.day)
		if !within {
			start = body.middle()
		}
		if it.bad > 1 {
			p.text += fmt.Sprintf(" The item has %d such faults.", it.bad)
		}
		s.problems = append(s.problems, problem{start, file + ": " + p.text})
	}
	s.problems = fewest(s.problems)
	return s
}
