package simulation

import (
	"fmt"
	"math"
	"slices"

	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/schemas"
)

// With an orders file, a take is to be open until the file shows its order, and no longer: after
// that the order is a line, and would count twice.

// checkMatching puts each day's worklist to the oracle, in a shop that exports its purchase orders.
func (r *review) checkMatching() {
	for item := range r.items {
		b := books{review: r, item: item}
		closed := map[*order]bool{}
		for day, looks := range r.looks {
			l := looks[item]
			e := b.decisionOf(l)
			for _, o := range r.shop.orders[item] {
				if o.take != 0 && o.placed < day && !closed[o] {
					b.judgeTake(day, l, o, e)
					closed[o] = !has(l.takes, o) || slices.Contains(l.closed, o.take)
				}
			}
			b.judgeRest(day, l, e)
		}
	}
}

func (b *books) complain(day int, p promise, format string, args ...any) {
	b.find(p, "%s on day %d: %s\n%s", b.catalogue[b.item], day, fmt.Sprintf(format, args...), b.story(day))
}

func (b *books) decisionOf(l look) *entry {
	entries := b.entries[b.catalogue[b.item]]
	i := slices.IndexFunc(entries, func(e *entry) bool { return e.ID == l.decision })
	require.GreaterOrEqual(b.t, i, 0, "%s was in no list", b.catalogue[b.item])
	return entries[i]
}

// judgeTake checks whether the take of an order is open on a day.
func (b *books) judgeTake(day int, l look, o *order, e *entry) {
	at, _ := b.basis(e.Decision)
	file, open := b.ordersFile(at.step), has(l.takes, o)
	planned := e.Outcome == schemas.Accept || e.Outcome == schemas.NoReplenishment
	// A file that is older than the take, or a line that has other terms and another reference, proves nothing.
	shown := planned && slices.Contains(b.listed(b.item, file), o) && (!o.recordedLate || file > o.placed+1) &&
		(!b.ownRefs || o.open(file) == o.quantity && !o.recordedLate && !b.hasTwin(o))
	switch {
	case shown && open:
		b.complain(day, markedForCause, "%s is a line of the purchase orders, and its take is still open", o.ref)
	case shown:
		b.met["takes matched to a line"]++
	case !open && o.entered > day && o.received(day) == 0 && !b.couldPassFor(o, day):
		b.complain(day, offeredOnce, "%s has closed, and nothing has shown it", o.ref)
	case open && !o.due.After(l.at) && !l.chased:
		b.complain(day, neverHidden, "%s is overdue, and is not listed to chase", o.ref)
	case open:
		b.met["takes awaiting a line"]++
	}
}

// hasTwin reports whether another order has the same quantity, so that either's line may be taken for the other's.
func (b *books) hasTwin(o *order) bool {
	return slices.ContainsFunc(b.shop.orders[b.item], func(other *order) bool { return other != o && other.quantity == o.quantity })
}

// couldPassFor reports whether returns, and orders that are not known by their reference, have brought half of an order.
func (b *books) couldPassFor(o *order, day int) bool {
	since := o.placed
	for since > 0 && !b.wasPlanned(since) {
		since--
	}
	since, units := b.ordersFile(since), 0
	for _, d := range b.shop.days[b.item][since+1 : day+1] {
		units += d.returned
	}
	for _, other := range b.shop.orders[b.item] {
		if other != o && (other.entered > since && other.entered <= day || other.received(day) > other.received(since)) {
			units += max(other.quantity, other.received(day))
		}
	}
	return 2*units >= o.quantity
}

func (b *books) wasPlanned(day int) bool {
	return slices.ContainsFunc(b.entries[b.catalogue[b.item]], func(e *entry) bool {
		at, _ := b.basis(e.Decision)
		return at.step == day && (e.Outcome == schemas.Accept || e.Outcome == schemas.NoReplenishment)
	})
}

// judgeRest checks what was offered beside the takes that count, and that an overdue line was listed to chase.
func (b *books) judgeRest(day int, l look, e *entry) {
	offered, taken := tenths(string(l.toOrder))/10, 0
	for _, take := range l.takes {
		if !take.Unconfirmed {
			taken += unseen(take)
		}
	}
	if e.Outcome != schemas.Hold && e.Outcome != schemas.Excluded && slices.ContainsFunc(e.Orders.Lines, func(line schemas.Line) bool { return line.Due < dateOf(day) }) {
		if b.met["overdue lines"]++; !l.chased {
			b.complain(day, neverHidden, "a line is overdue, and is not listed to chase")
		}
	}
	if e.Outcome != schemas.Accept {
		if offered > 0 {
			b.complain(day, offeredOnce, "%d is offered, though it is %s", offered, e.Reason)
		}
		return
	}
	if offered > 0 && l.state != worklist.Unconfirmed && slices.ContainsFunc(l.takes, func(t ledger.Take) bool { return t.Unconfirmed }) {
		b.complain(day, offeredOnce, "a take does not count, and the item is only %s", l.state)
	}

	at, _ := b.basis(e.Decision)
	v := b.withLevels(b.record(at).values, at)
	units := func(p plan) int { return tenths(p.baseline().FloatString(1)) / 10 }
	var least, most int
	if v.point != "" {
		v = counting(v, e.Decision)
		v.onOrder = fromTenths(tenths(v.onOrder) + 10*taken)
		least, most = units(planOf(v)), units(planOf(v))
	} else {
		need := tenths(string(e.Projection.Need)) / 10
		least, most = units(needing(v, need)), units(needing(v, need))
		if taken > 0 { // a take is a line like any other, which may be late or lost
			low, _ := needBounds(e.Decision, taken)
			least, most = units(needing(v, int(math.Floor(low)))), units(needing(v, need+need/4+2))
		}
		if offered == 0 && b.mayWait(day, e.Decision, taken) {
			least = 0
		}
	}
	if taken > 0 {
		b.met["offers beside a take and lines"]++
	}
	if offered > most {
		b.complain(day, offeredOnce, "%d is offered, and the need is at most %d", offered, most)
	} else if offered < least {
		b.complain(day, neverHidden, "%d is offered, and the need is at least %d, with %+v and %+v", offered, least, e.Projection, e.Timing)
	}
}

// mayWait reports whether an item was ordered within a review period, and could last until the next order comes.
func (b *books) mayWait(day int, d *schemas.Decision, taken int) bool {
	has := tenths(string(d.Snapshot.StockUnits))/10 + tenths(string(d.Snapshot.OnOrder))/10 + taken
	arrival := d.Timing.Day + schemas.Date(tenths(string(d.Timing.LeadDays))/10)
	return slices.ContainsFunc(b.shop.orders[b.item], func(o *order) bool {
		wait := dateOf(o.placed+reviewDays) - d.Timing.Day
		if o.recordedLate {
			wait++
		}
		// Demand is skewed, so its median may be well under its mean.
		return o.placed < day && wait > 0 && float64(has) >= expected(d.Demand.Forecast, arrival, arrival+wait-1)/2-1
	})
}
