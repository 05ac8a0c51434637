package simulation

import (
	"fmt"
	"math/big"
	"slices"
	"strconv"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/schemas"
)

// This oracle knows the real purchase orders. What is offered must be what the rule would order with
// those that were recorded added to the position, apart from what the worklist marks, and from what
// no reading can show. It never works out what a take should have seen.

// books follow one item through the days.
type books struct {
	*review
	item int
	// read is the day of the last usable reading.
	read int
	// seen is how much of each recorded order the readings have reflected, until all of them are over.
	seen map[*order]int
	// masked bounds what came in unseen because as much went out, so that a take may count for too much.
	// strays bounds what a take may have been wrongly credited with, or have closed without.
	masked, strays int
	// gained is everything that has come in since each order was recorded.
	gained map[*order]int
	// murky means that something has happened that could put a take in doubt.
	murky bool
	// faded is what has left a blank behind with little sign of a delivery, and so may still be on order.
	faded int
}

// checkTakes puts each day's worklist to the oracle.
func (r *review) checkTakes() {
	if r.sells {
		r.checkMatching()
		return
	}
	for item := 0; r.trades && item < r.items; item++ {
		b := books{review: r, item: item, seen: map[*order]int{}, gained: map[*order]int{}}
		for day, looks := range r.looks {
			if day > 0 {
				b.enter(day - 1)
				if b.wasRead(day) {
					b.move(day)
				}
				b.lapse(r.looks[day-1][item], looks[item])
			}
			b.judgeOffer(day, looks[item])
			b.close(looks[item])
		}
	}
}

// wasRead reports whether replenish had a sound and fresh reading of the item on a day.
func (b *books) wasRead(day int) bool {
	r := b.record(ref{b.item, day})
	return r.stock != "" && r.asOf.Equal(b.counted(day)) && slices.ContainsFunc(b.entries[r.item], func(e *entry) bool {
		at, read := b.basis(e.Decision)
		return read && at.step == day && e.Reason != schemas.SourceSuspect
	})
}

// enter takes in the orders of one evening that the planner recorded.
func (b *books) enter(day int) {
	for _, o := range b.shop.orders[b.item] {
		if o.take != 0 && o.placed == day {
			b.murky = b.murky || len(b.seen) > 0 || o.recordedLate
			b.seen[o], b.gained[o] = 0, 0
			b.met["takes"]++
		}
	}
}

// lapse allows for a take that closed at its due time because half of it had been seen.
func (b *books) lapse(before, now look) {
	for _, take := range before.takes {
		if o := b.shop.orderOf(b.item, take.ID); !o.due.After(now.at) && 2*b.gained[o] >= o.quantity && !has(now.takes, o) {
			b.strays += o.quantity / 2
		}
	}
}

// move takes in what really happened between two usable readings.
func (b *books) move(day int) {
	before, after := ref{b.item, b.read}, ref{b.item, day}
	was, is := b.record(before), b.record(after)
	faded, rise := b.faded, (tenths(is.stock)-tenths(was.stock))/10
	if b.faded = max(faded, tenths(was.onOrder)/10); is.onOrder != "" || 2*rise >= b.faded {
		b.faded = 0
	}
	if b.read = day; len(b.seen) == 0 {
		return
	}
	var taken, other, left, early int
	plain := len(b.seen) == 1 && was.onOrder != is.onOrder
	for _, d := range b.shop.days[b.item][before.step+1 : day+1] {
		other, left = other+d.returned, left+d.sold
	}
	for _, o := range b.shop.orders[b.item] {
		change := b.shown(o, after) - b.shown(o, before)
		left += max(0, -change)
		had, recorded := b.seen[o]
		if !recorded {
			other += max(0, change)
			b.murky = b.murky || o.open(before.step) != o.open(day)
			continue
		}
		b.seen[o] = max(had, min(o.quantity, b.shown(o, after)))
		taken, other = taken+b.seen[o]-had, other+max(0, change-(b.seen[o]-had))
		// A count from before a take was recorded can only put it in question, and less than half does not.
		if o.recordedLate && day == o.placed+1 && 2*b.seen[o] < o.quantity+2*left {
			early += b.seen[o]
		}
		plain = plain && o.received(day) == o.received(before.step)
	}
	// A lone order that goes whole into a figure on order, and changes it, is either seen or put in question.
	masked := min(taken, left+faded)
	b.murky = b.murky || other > 0 || faded > 0 || (masked > 0 && !plain)
	if plain && faded != tenths(is.onOrder)/10 {
		masked = 0
	}
	b.masked, b.strays = b.masked+min(taken, masked+early), b.strays+other
	for o := range b.gained {
		b.gained[o] += taken + other
	}
}

func has(takes []ledger.Take, o *order) bool {
	return slices.ContainsFunc(takes, func(t ledger.Take) bool { return t.ID == o.take })
}

func unseen(t ledger.Take) int { return (tenths(string(t.Quantity)) - tenths(string(t.Seen))) / 10 }

// judgeOffer checks what the worklist showed of the item on a day.
func (b *books) judgeOffer(day int, l look) {
	complain := func(p promise, format string, args ...any) { b.complain(day, p, format, args...) }
	// least is what is really on its way and not in the position. most is what the planner thinks is.
	least, most := -b.strays, b.masked
	for o, shown := range b.seen {
		coming, open := max(0, min(o.quantity, o.received(never))-shown), has(l.takes, o)
		if open || !has(l.named, o) {
			least += coming
		}
		most += o.quantity - shown
		switch {
		case coming > 0 && o.due.After(l.at) && !open && !has(l.named, o):
			complain(offeredOnce, "%s is on its way, and is neither open nor named", o.ref)
		case !open && b.gained[o] < o.quantity && (o.due.After(l.at) || 2*b.gained[o] < o.quantity):
			complain(offeredOnce, "%s has closed, and only %d has come in since it was ordered", o.ref, b.gained[o])
		case open && !b.murky && shown == o.quantity:
			complain(markedForCause, "%s is still open", o.ref)
		}
	}
	for _, take := range l.takes {
		if !b.shop.orderOf(b.item, take.ID).due.After(l.at) {
			if b.met["overdue takes"]++; !l.chased {
				complain(neverHidden, "%s is overdue, and is not listed to chase", take.Ref)
			}
		}
		if take.Unconfirmed {
			b.met["unconfirmed takes"]++
			if least -= unseen(take); !b.murky {
				complain(markedForCause, "%s is unconfirmed", take.Ref)
			}
			if l.toOrder.Given() && l.state != worklist.Unconfirmed {
				complain(offeredOnce, "%s does not count, and the item is only %s", take.Ref, l.state)
			}
		}
	}

	e := b.decisionOf(l)
	if e.Outcome != schemas.Accept {
		if l.toOrder.Given() {
			complain(offeredOnce, "%s is offered, though it is %s", l.toOrder, e.Reason)
		}
		return
	}
	at, _ := b.basis(e.Decision)
	need := func(onItsWay int) *big.Rat {
		v := b.withLevels(b.record(at).values, at)
		v.onOrder = strconv.Itoa(tenths(v.onOrder)/10 + max(0, onItsWay))
		return planOf(v).baseline()
	}
	offered, atMost, atLeast := exact(string(l.toOrder)), need(least), need(most)
	if len(b.seen) > 0 {
		if b.met["offers beside a take"]++; atMost.Cmp(atLeast) == 0 {
			b.met["offers with one right answer"]++
		}
	}
	if offered.Cmp(atMost) > 0 {
		complain(offeredOnce, "%q is offered, and the need is at most %s", l.toOrder, atMost.RatString())
	}
	if offered.Cmp(atLeast) < 0 {
		complain(neverHidden, "%q is offered, and the need is at least %s", l.toOrder, atLeast.RatString())
	}
}

// close takes out the orders whose takes the planner closed, and starts afresh once nothing is awaited.
func (b *books) close(l look) {
	for _, take := range l.takes {
		if o := b.shop.orderOf(b.item, take.ID); slices.Contains(l.closed, take.ID) {
			// A rise does not say whose it is, so this take may have had another's, or lost its own.
			swapped := unseen(take) - (o.quantity - b.seen[o])
			b.strays, b.masked = b.strays+max(0, swapped), b.masked+max(0, -swapped)
			delete(b.seen, o)
		}
	}
	awaited := len(l.takes) > len(l.closed)
	for o, shown := range b.seen {
		awaited = awaited || shown < min(o.quantity, o.received(never))
	}
	if !awaited {
		*b = books{review: b.review, item: b.item, read: b.read, faded: b.faded, seen: map[*order]int{}, gained: map[*order]int{}}
	}
}

// story tells an item's days so far, for whoever has to understand a finding.
func (b *books) story(until int) (text string) {
	for day := range until + 1 {
		r, l := b.record(ref{b.item, day}), b.looks[day][b.item]
		text += fmt.Sprintf("  day %d: %q on hand, %q on order, %d sold, read %t; %s %s", day, r.stock, r.onOrder, b.shop.days[b.item][day].sold, b.wasRead(day), l.state, l.toOrder)
		for _, take := range l.takes {
			text += fmt.Sprintf("; %s seen %s of %s, unconfirmed %t, closed %t", take.Ref, take.Seen, take.Quantity, take.Unconfirmed, slices.Contains(l.closed, take.ID))
		}
		text += "\n"
		for _, o := range b.shop.orders[b.item] {
			if o.placed == day {
				text += fmt.Sprintf("    orders %s: %d, take %d, due %s, on order from day %d to %d, delivered %v\n", o.ref, o.quantity, o.take, o.due.Format("Jan 2"), o.entered, o.ended, o.deliveries)
			}
		}
	}
	return text
}
