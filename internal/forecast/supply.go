package forecast

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"github.com/replenish/replenish/schemas"
)

// Delivery is an order line, open or closed. Any of its dates and quantities may be absent.
type Delivery struct {
	Item                       schemas.Item
	Supplier                   string
	Ordered, Due, Received     schemas.Date
	Quantity, ReceivedQuantity schemas.Number
}

// Supplies is what a catalogue's order lines show. It is safe for concurrent use.
type Supplies struct {
	byItem     map[schemas.Item][]record
	bySupplier map[string]*tally
	// byLead pools the lines that were promised in about the same time. A week's delay is common
	// in a lead time of months, and unheard of in one of days.
	byLead map[int]*tally
	// all pools every line with a due date, for lead times that have few.
	all *tally
	// usual has what For gave for items with no lines of their own, by terms.
	usual sync.Map
}

// A record is what one line shows.
type record struct {
	supplier string
	// placed is the day of its order, or else the nearest thing known.
	placed schemas.Date
	// lead is the days promised, or with no due date the days taken. It is negative if unknown.
	lead int
	// delay is the days late; for an open line, the fewest that it can be.
	delay                int
	dated, open, nothing bool
	short, weight        float64
}

// How many orders a wider pool's evidence is worth, and the age at which a line's is halved.
const (
	promiseWorth  = 2
	poolWorth     = 6
	supplierWorth = 6
	halfLifeDays  = 365
)

// LearnSupply learns from every line that is known as a day starts. The order of the lines does not matter.
func LearnSupply(lines []Delivery, today schemas.Date) *Supplies {
	// An open line is evidence only from when receipts were being recorded. Otherwise a file of open
	// lines alone would show every late line, and none of those that came on time.
	since := today + 1
	for _, line := range lines {
		if line.Received.Given() {
			since = min(since, line.Received)
		}
	}
	s := &Supplies{byItem: map[schemas.Item][]record{}, bySupplier: map[string]*tally{}, byLead: map[int]*tally{}}
	for _, line := range lines {
		if r, ok := read(line, since, today); ok {
			s.byItem[line.Item] = append(s.byItem[line.Item], r)
		}
	}
	bySupplier, byLead := map[string][]record{}, map[int][]record{}
	for _, records := range s.byItem {
		for _, r := range records {
			if r.supplier != "" {
				bySupplier[r.supplier] = append(bySupplier[r.supplier], r)
			}
			if r.dated {
				byLead[leadBand(r.lead)] = append(byLead[leadBand(r.lead)], r)
			}
		}
		slices.SortFunc(records, record.compare)
	}
	for supplier, records := range bySupplier {
		slices.SortFunc(records, record.compare)
		s.bySupplier[supplier] = newTally(records)
	}
	var all []record
	for band, records := range byLead {
		all = append(all, records...)
		slices.SortFunc(records, record.compare)
		s.byLead[band] = newTally(records)
	}
	slices.SortFunc(all, record.compare)
	s.all = newTally(all)
	return s
}

func read(line Delivery, since, today schemas.Date) (r record, ok bool) {
	r = record{supplier: line.Supplier, placed: cmp.Or(line.Ordered, line.Due), lead: -1, dated: line.Due.Given(), open: !line.Received.Given()}
	end := cmp.Or(line.Received, today)
	switch {
	case !r.placed.Given() || end < line.Ordered || end > today:
		return r, false
	case r.open && (!r.dated || line.Due < since || since > today):
		return r, false
	case line.Ordered.Given():
		r.lead = int(cmp.Or(line.Due, end) - line.Ordered)
	}
	if r.dated {
		r.delay = int(end - line.Due)
	}
	if !r.open && line.ReceivedQuantity.Given() && line.ReceivedQuantity != line.Quantity {
		if asked := line.Quantity.Decimal(); asked.IsPositive() {
			r.short = max(0, 1-line.ReceivedQuantity.Decimal().Div(asked).InexactFloat64())
		}
		r.nothing = !line.ReceivedQuantity.Decimal().IsPositive()
	}
	r.weight = math.Exp2(-float64(max(0, today-r.placed)) / halfLifeDays)
	return r, r.weight > 1e-6
}

// compare puts the lines of one order together, and all in an order that sums do not depend on.
func (r record) compare(other record) int {
	if r.placed != other.placed {
		return int(r.placed - other.placed)
	}
	flags := func(r record) float64 { return flag(r.dated) + 2*flag(r.open) + 4*flag(r.nothing) }
	return cmp.Or(r.lead-other.lead, r.delay-other.delay, cmp.Compare(r.short, other.short), cmp.Compare(flags(r), flags(other)))
}

// leadBand groups lead times that are within about a factor of two. Unknown ones have their own.
func leadBand(days int) int {
	if days < 0 {
		return -1
	}
	return int(math.Round(math.Log2(float64(max(2, days)) / 7 * 4)))
}

// Unpromised stands for a lead time that nobody has stated.
const Unpromised = -1

// For returns an item's lead time and how it is kept: from the item's own lines, shrunk towards its
// supplier's, the catalogue's and the promise. The lead time is Unpromised if nothing shows it.
//
// A stated lead time stands, and delays count on top of it. Lines with no due date can only be held
// against the stated one, so they lengthen it if they took longer.
func (s *Supplies) For(item schemas.Item, supplier string, promised int) (leadDays int, supply schemas.Supply) {
	if records := s.byItem[item]; len(records) > 0 {
		return s.from(records, supplier, promised)
	}
	type terms struct {
		supplier string
		promised int
	}
	type kept struct {
		leadDays int
		supply   schemas.Supply
	}
	if known, ok := s.usual.Load(terms{supplier, promised}); ok {
		return known.(kept).leadDays, known.(kept).supply
	}
	leadDays, supply = s.from(nil, supplier, promised)
	s.usual.Store(terms{supplier, promised}, kept{leadDays, supply})
	return leadDays, supply
}

func (s *Supplies) from(records []record, supplier string, promised int) (leadDays int, supply schemas.Supply) {
	if supplier == "" && len(records) > 0 {
		supplier = records[len(records)-1].supplier
	}
	other := func(r record) bool { return r.supplier != supplier && r.supplier != "" }
	own := newTally(slices.DeleteFunc(slices.Clone(records), other))
	shared := cmp.Or(s.bySupplier[supplier], &tally{})
	nearest := own
	if own.leads == 0 {
		nearest = shared
	}
	switch leadDays = promised; {
	case nearest.leads == 0:
	case promised < 0:
		leadDays = nearest.lead
	case nearest.lead > promised:
		leadDays += int(math.Round(float64(nearest.lead-promised) * nearest.undated / (nearest.leads + 1)))
	}

	belief, worth, alike := promise(leadDays), float64(promiseWorth), cmp.Or(s.byLead[leadBand(leadDays)], &tally{})
	if s.all.lines > alike.lines {
		belief, worth = belief.update(s.all, promiseWorth), poolWorth
	}
	belief = belief.update(alike, worth)
	if shared.lines > own.lines {
		belief = belief.update(shared, poolWorth)
	}
	supply = belief.update(own, supplierWorth).supply()
	supply.Lines = cmp.Or(own.lines, shared.lines)
	return leadDays, supply
}
