package worklist

import (
	"cmp"
	"slices"
	"time"

	"github.com/shopspring/decimal"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/schemas"
)

// A rise of more than jumpFactor times the takes is something else than them: a recount, a
// mistyped figure or another order, which may or may not include them.
var jumpFactor = decimal.NewFromInt(3)

// Movement is what an item's stock did between two usable readings.
type Movement struct {
	Before, After ledger.Reading
	// Carried is the item's ledger.Standing.Carried at Before.
	Carried schemas.Number
}

// onOrder gives both quantities on order. One that is not supplied may be none, or a column that
// has gone, so it is not read as a fall: its return would look like a rise. What was on order is
// taken to stay so until on hand rises.
func (m Movement) onOrder() (before, after decimal.Decimal) {
	before = cmp.Or(m.Before.OnOrder, m.Carried).Decimal()
	if m.After.OnOrder.Given() {
		return before, m.After.OnOrder.Decimal()
	}
	arrived := decimal.Max(decimal.Zero, m.After.OnHand.Decimal().Sub(m.Before.OnHand.Decimal()))
	return before, decimal.Max(decimal.Zero, before.Sub(arrived))
}

// Carry returns the item's Carried at After.
func (m Movement) Carry() schemas.Number {
	if m.After.OnOrder.Given() || !m.Before.OnOrder.Given() && !m.Carried.Given() {
		return ""
	}
	// Once half of it has come, sales have hidden the rest.
	if before, after := m.onOrder(); after.Add(after).GreaterThan(before) {
		return schemas.NumberOf(after)
	}
	return ""
}

// forTakes settles whether what is carried was still on order. It may have been cancelled, or sold as
// it came in, and a rise is then the takes' and not its return. Only an exact figure tells which.
func (m Movement) forTakes(takes []*ledger.Take) (_ Movement, unclear bool) {
	none := Movement{Before: m.Before, After: m.After}
	if none.Rise().Equal(m.Rise()) {
		return m, false
	}
	stayed, went := isTaken(takes, m.Rise()) || none.Rise().Equal(m.Carried.Decimal()), isTaken(takes, none.Rise())
	if went && !stayed {
		return none, false
	}
	return m, went == stayed
}

// isTaken reports whether a rise is exactly what is unseen of one of the takes, or of all.
func isTaken(takes []*ledger.Take, rise decimal.Decimal) bool {
	var all decimal.Decimal
	for _, take := range takes {
		all = all.Add(take.Unseen())
	}
	return rise.Equal(all) || slices.ContainsFunc(takes, func(t *ledger.Take) bool { return t.Unseen().Equal(rise) })
}

// Rise is the amount seen: the greater of the rise in on order, and in on hand + on order. An order
// that moves from one to the other raises neither, so it is seen once.
func (m Movement) Rise() decimal.Decimal {
	before, after := m.onOrder()
	whole := func(r ledger.Reading) bool { return r.OnHand.Given() && r.OnOrder.Given() }
	// A source's own position has its orders in it, also where it does not give them.
	byPosition := m.Before.Position.Given() && m.After.Position.Given() && (!whole(m.Before) || !whole(m.After))
	total := func(r ledger.Reading, onOrder decimal.Decimal) decimal.Decimal {
		if byPosition || !r.OnHand.Given() {
			return r.Position.Decimal().Add(r.Committed.Decimal())
		}
		return r.OnHand.Decimal().Add(onOrder)
	}
	return decimal.Max(decimal.Zero, after.Sub(before), total(m.After, after).Sub(total(m.Before, before)))
}

// Follow returns an item's open takes, given oldest first, as they stand after a movement of its stock.
func Follow(open []ledger.Take, m Movement, now time.Time) []ledger.Take {
	takes := slices.Clone(open)
	if !m.Before.Known() {
		return takes
	}
	var earlier, later []*ledger.Take
	var ordered decimal.Decimal
	for i := range takes {
		// Many sources give their time to the second.
		if take := &takes[i]; m.After.AsOf.Before(take.MadeAt.Truncate(time.Second)) {
			later = append(later, take)
		} else {
			earlier, ordered = append(earlier, take), ordered.Add(take.Quantity.Decimal())
		}
	}

	m, unclear := m.forTakes(append(slices.Clone(earlier), later...))
	rest := m.Rise()
	jumped, fits := rest.GreaterThan(ordered.Mul(jumpFactor)), isTaken(earlier, rest)
	// A rise that only a later take fits is not the earlier ones'. One that none fits may be either's.
	if laterAlone := !fits && rest.IsPositive() && isTaken(later, rest); !jumped && !laterAlone {
		all := isTaken(slices.Concat(earlier, later), rest)
		if left := credit(earlier, m, now); fits || all {
			rest = left
		}
	}
	for _, take := range earlier {
		take.Unconfirmed = take.Unconfirmed || take.Open(now) && (jumped || unclear)
	}
	// Stock counted before a take was recorded proves nothing about it. But the order may have been
	// placed well before it was recorded.
	for _, take := range later {
		take.Unconfirmed = take.Unconfirmed || unclear || rest.Add(rest).GreaterThanOrEqual(take.Unseen())
	}
	return takes
}

// credit shares a movement's rise among takes, and returns what is left of it.
func credit(takes []*ledger.Take, m Movement, now time.Time) (rest decimal.Decimal) {
	rise := m.Rise()
	rest, exact := rise, rise.IsPositive()
	for _, take := range inTurn(takes, rise) {
		if share := decimal.Min(rest, take.Unseen()); share.IsPositive() {
			exact = exact && share.Equal(take.Unseen())
			take.Seen, rest = schemas.NumberOf(take.Seen.Decimal().Add(share)), rest.Sub(share)
			schedule(take, now)
		}
	}

	// A take can enter on-order unseen, as an older order leaves it. So a change that whole takes do
	// not account for puts in doubt each one that on-order has room for.
	before, after := m.onOrder()
	if !m.After.OnOrder.Given() || after.Equal(before) || exact && rest.IsZero() && after.Sub(before).Equal(rise) {
		return rest
	}
	room := after.Sub(rise.Sub(rest))
	for _, take := range inTurn(takes, room) {
		if take.Open(now) && take.Unseen().LessThanOrEqual(room) {
			take.Unconfirmed, room = true, room.Sub(take.Unseen())
		}
	}
	return rest
}

// inTurn puts first a take whose unseen rest is exactly an amount, then the oldest. An unconfirmed
// one may need no more, so it goes last.
func inTurn(takes []*ledger.Take, amount decimal.Decimal) []*ledger.Take {
	turn := func(take *ledger.Take) (place int) {
		if !take.Unseen().Equal(amount) {
			place += 2
		}
		if take.Unconfirmed {
			place++
		}
		return place
	}
	return slices.SortedStableFunc(slices.Values(takes), func(a, b *ledger.Take) int { return turn(a) - turn(b) })
}

// schedule sets when a take closes: now if all of it is seen, and when it is due if at least half is.
func schedule(take *ledger.Take, now time.Time) {
	switch unseen := take.Unseen(); {
	case !unseen.IsPositive():
		take.ClosesAt, take.ClosedWhy, take.Unconfirmed = now, "the stock showed all of it", false
	case unseen.LessThanOrEqual(take.Seen.Decimal()):
		if take.ClosesAt, take.ClosedWhy = take.Due, "it was due, and the stock had shown "+string(take.Seen); now.After(take.Due) {
			take.ClosesAt = now
		}
	default:
		take.ClosesAt, take.ClosedWhy = ledger.Never, ""
	}
}

// Advance carries an item's takes over to its new current decision, which standing has just copied.
// Received are its order lines that have lately closed. It returns the takes that have changed.
func Advance(standing, prior *ledger.Standing, d *schemas.Decision, open []ledger.Take, received []schemas.Line) (changed []ledger.Take) {
	standing.LastTake, standing.TakenAt, standing.Carried = prior.LastTake, prior.TakenAt, prior.Carried
	if standing.Last.Decision == d.ID {
		m := Movement{Before: prior.Last, After: standing.Last, Carried: prior.Carried}
		standing.Carried = m.Carry()
		followed := followOrders(open, d, received, m)
		for i, take := range followed {
			if take != open[i] {
				changed = append(changed, take)
			}
		}
		open = stillOpen(followed, d.DecidedAt)
	}
	if standing.TakenAt = lastOrdered(d, standing.TakenAt); standing.LastTake != 0 || !standing.TakenAt.IsZero() {
		standing.Cover(d, open)
	}
	return changed
}

// lastOrdered is when an item was last taken or, if that is later, when an open line of its forecast's plan was placed.
func lastOrdered(d *schemas.Decision, last time.Time) time.Time {
	if d.Orders == nil || !d.FromForecast() {
		return last
	}
	for _, line := range d.Orders.Lines {
		year, month, day := line.Ordered.Time().Date()
		if placed := time.Date(year, month, day, 0, 0, 0, 0, time.Local); line.Ordered.Given() && line.Ordered <= d.Timing.Day && placed.After(last) {
			last = placed
		}
	}
	return last
}

func stillOpen(takes []ledger.Take, now time.Time) []ledger.Take {
	return slices.DeleteFunc(takes, func(t ledger.Take) bool { return !t.Open(now) })
}
