package simulation

import (
	"fmt"
	"math"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/replenish/replenish/schemas"
)

// epoch is long past, so that no file is mistaken for one that is still being written.
var epoch = time.Date(2020, 3, 2, 9, 0, 0, 0, time.UTC)

// fault is something that goes wrong with a source, a lookup or a model.
type fault string

// The faults of a call or a row.
const (
	overloaded fault = "HTTP 503"
	throttled  fault = "HTTP 429"
	forbidden  fault = "HTTP 403"
	hungUp     fault = "connection dropped"
	garbled    fault = "cut-off body"
	rpcError   fault = "JSON-RPC error"
	toolError  fault = "isError beside a record of zero stock"
	textOnly   fault = "no structured result"
	brokenOff  fault = "failure after the first page"
	missing    fault = "absent"
	invalid    fault = "words for a quantity"
	doubled    fault = "two rows that differ"
	relisted   fault = "a second row, at the end"
	inDebt     fault = "one warehouse below zero"
	otherItem  fault = "another item"
	otherID    fault = "another evidence ID"
	otherStock fault = "another quantity"
)

// values are what a record says of an item. Numbers are decimal text, and "" is not supplied.
type values struct {
	stock, onOrder, committed           string
	point, upTo, lot, minimum, multiple string
	inclusive, roundDown, discontinued  bool
	// unusable means that a policy file has spoiled the levels.
	unusable bool
}

// record is an item's stock as the source has it in one step.
type record struct {
	values
	item schemas.Item
	id   schemas.EvidenceID
	asOf time.Time
	// read and lookup are what goes wrong when it is asked for, by item and by evidence ID.
	read, lookup fault
	// omitted means that a bad day leaves it out, and spoiled that one has changed or omitted it.
	omitted, spoiled bool
}

// ref names a record.
type ref struct{ item, step int }

// world is the truth, and a log of what was really served.
type world struct {
	scenario
	catalogue []schemas.Item
	places    map[schemas.Item]int
	weather   []weather
	// starts are the steps' planned times, and then the end's.
	starts []time.Time
	// records, policies and badDays are filled in as each step begins.
	records  [][]record
	policies [][]policyRow
	badDays  []badDay
	step     atomic.Int64
	// shop is nil unless the world trades.
	shop *shop

	mu               sync.Mutex
	served, lookedUp map[ref]bool
	advised          map[asking]advice
}

var awkward = []schemas.Item{
	{SKU: "007"}, {SKU: "7"}, {SKU: "BOLT", Location: "North"}, {SKU: "BOLT", Location: "South"}, {SKU: "bolt"}, {SKU: "Ø6, \"A&B\" `x`"},
}

func newWorld(s scenario) *world {
	w := &world{
		scenario: s, places: map[schemas.Item]int{}, starts: []time.Time{epoch},
		served: map[ref]bool{}, lookedUp: map[ref]bool{}, advised: map[asking]advice{},
	}
	for i := range s.items {
		item := schemas.Item{SKU: schemas.SKU(fmt.Sprintf("SKU-%d", i))}
		if i < len(awkward) && (!s.totals || awkward[i].Location == "") {
			item = awkward[i]
		}
		w.catalogue, w.places[item] = append(w.catalogue, item), i
	}
	for step := range s.storm + s.calm {
		w.weather = append(w.weather, s.weatherAt(step))
		w.starts = append(w.starts, w.starts[step].Add(w.weather[step].length))
	}
	steps := len(w.weather)
	w.records, w.policies, w.badDays = make([][]record, steps), make([][]policyRow, steps), make([]badDay, steps)
	if s.trades {
		w.shop = newShop(s)
	}
	return w
}

// begin makes a step the present. A shop's depends on what its planner has ordered.
func (w *world) begin(step int) {
	w.records[step] = make([]record, w.items)
	for item := range w.items {
		w.records[step][item] = w.invent(item, step)
	}
	w.revisePolicies(step)
	w.spoil(step)
	w.step.Store(int64(step))
}

// counted is when a step's stock was counted. A shop does that before it opens.
func (w *world) counted(step int) time.Time {
	if w.trades {
		return w.starts[step].Add(-time.Hour)
	}
	return w.starts[step]
}

func (w *world) now() int             { return int(w.step.Load()) }
func (w *world) record(at ref) record { return w.records[at.step][at.item] }

const idFormat = "rec-%d-step-%d"

func (at ref) id() schemas.EvidenceID {
	return schemas.EvidenceID(fmt.Sprintf(idFormat, at.item, at.step))
}

// find returns the record that an evidence ID names, if the world has got that far.
func (w *world) find(id schemas.EvidenceID) (at ref, ok bool) {
	_, err := fmt.Sscanf(string(id), idFormat, &at.item, &at.step)
	return at, err == nil && at.item < w.items && at.step <= w.now()
}

func (w *world) invent(item, step int) record {
	r := record{item: w.catalogue[item], id: ref{item, step}.id(), asOf: w.counted(step)}
	d := w.dice("record", item, step)
	switch {
	case w.trades && step <= w.storm:
		r.values = w.shop.trade(item, step)
	case step == 0 || (w.stormy(step) && chance(d, 0.4)):
		r.values = w.inventValues(item, step)
	default:
		r.values = w.records[step-1][item].values
	}
	if !w.stormy(step) || (w.trades && step == 0) {
		return r
	}
	if w.trades {
		if r.read = sometimes(d, 2*w.trouble, missing, invalid, doubled, relisted); r.read == relisted && w.weather[step].source != "" {
			r.read = doubled
		}
		if chance(d, w.trouble) {
			r.stock = ""
		} else if !w.bare() && chance(d, w.trouble) {
			r.asOf = r.asOf.Add(-30 * time.Hour)
		}
		return r
	}
	r.asOf = r.asOf.Add(sometimes(d, w.trouble, -3*time.Hour, -w.maxAge-time.Second, -w.maxAge, -12*time.Minute, -4*time.Minute, time.Second, time.Minute, time.Hour))
	r.lookup = sometimes(d, w.trouble, missing, invalid, otherItem, otherID, otherStock)
	if r.read = sometimes(d, w.trouble, missing, invalid, doubled); w.single() {
		r.read = sometimes(d, w.trouble, invalid, otherItem, overloaded, hungUp, garbled, rpcError, toolError, textOnly)
	}
	if len(w.warehousesOf(item)) > 1 && r.read == "" && !w.backorders && r.stock != "" {
		r.read = sometimes(d, w.trouble/3, inDebt)
	}
	return r
}

func (w *world) inventValues(item, step int) values {
	d := w.dice("values", item, step)
	unit := oneOf(d, 10, 10, 1) // Tenths are what binary fractions get wrong.
	number := func(n int) string { return fromTenths(n * unit) }
	maybe := func(p float64, n int) string { return sometimes(d, p, number(n)) }

	point := 1 + d.IntN(30)
	v := values{
		stock:   number(oneOf(d, 0, point-1, point, point+1, d.IntN(point), d.IntN(3*point))),
		onOrder: maybe(0.3, d.IntN(8)), committed: maybe(0.3, d.IntN(8)),
		point: number(point), minimum: maybe(0.3, d.IntN(20)), multiple: maybe(0.4, d.IntN(7)),
		inclusive: chance(d, 0.3), roundDown: chance(d, 0.3),
	}
	if chance(d, 0.5) {
		v.upTo = maybe(0.8, point+d.IntN(40))
	} else {
		v.lot = maybe(0.6, 1+d.IntN(12))
	}
	if chance(d, w.trouble) {
		oneOf(d,
			func() { v.stock = "" },
			func() { v.stock = number(-1 - d.IntN(5)) },
			func() { v.onOrder = number(-2) },
			func() { v.point, v.upTo = "", "" },
			func() { v.upTo, v.lot = number(point-1), "" },
			func() { v.upTo, v.lot = number(point+5), number(3) },
			func() { v.discontinued = true },
		)()
	}
	return v
}

func fromTenths(n int) string { return strconv.FormatFloat(float64(n)/10, 'f', -1, 64) }

// tenths reads a number that the world has written. A blank is none.
func tenths(text string) int {
	n, _ := strconv.ParseFloat(text, 64)
	return int(math.Round(n * 10))
}

func (w *world) note(log map[ref]bool, at ref) {
	w.mu.Lock()
	defer w.mu.Unlock()
	log[at] = true
}
