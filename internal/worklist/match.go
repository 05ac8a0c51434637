package worklist

import (
	"slices"
	"strings"
	"time"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/schemas"
)

// dueSlack is how many days a line's due date may differ from that of the take that it is.
const dueSlack = 2

// followOrders is Follow for a decision that may have order lines, which say more than a total can.
func followOrders(open []ledger.Take, d *schemas.Decision, received []schemas.Line, m Movement) []ledger.Take {
	if len(open) == 0 {
		return nil
	}
	if d.Orders == nil {
		return Follow(open, m, d.DecidedAt)
	}
	takes, m := match(open, d.Orders, received, m, d.DecidedAt)
	for _, followed := range Follow(stillOpen(slices.Clone(takes), d.DecidedAt), m, d.DecidedAt) {
		take := &takes[slices.IndexFunc(takes, func(t ledger.Take) bool { return t.ID == followed.ID })]
		if followed.Unconfirmed && !take.Unconfirmed && predates(d.Orders, *take) {
			followed.Unconfirmed = false
		}
		*take = followed
	}
	return takes
}

// match closes the open takes that the purchase orders show, by reference or else by quantity and
// date, among an item's open lines and those lately received. It returns the takes, and the movement
// without those lines, so that no other take is credited with them.
func match(open []ledger.Take, orders *schemas.Orders, received []schemas.Line, m Movement, now time.Time) ([]ledger.Take, Movement) {
	takes, lines := slices.Clone(open), slices.Concat(orders.Lines, received)
	used := make([]bool, len(lines))
	for _, matches := range []func(ledger.Take, schemas.Line, bool) bool{sameRef, sameTerms} {
		for t := range takes {
			take := &takes[t]
			for i, line := range lines {
				if used[i] || !take.Open(now) || !matches(*take, line, orders.AsOf.After(take.MadeAt)) {
					continue
				}
				used[i], take.Seen, take.Unconfirmed, take.ClosesAt, take.ClosedWhy = true, take.Quantity, false, now, "the purchase orders showed it"
				if i < len(orders.Lines) {
					m.Before.OnOrder = schemas.NumberOf(m.Before.OnOrder.Decimal().Add(line.Quantity.Decimal()))
				} else {
					m.Before.OnHand = schemas.NumberOf(m.Before.OnHand.Decimal().Add(line.Quantity.Decimal()))
				}
			}
		}
	}
	return takes, m
}

// sameRef lets a later file's quantity stand. An earlier file's may be an order that the take adds to.
func sameRef(take ledger.Take, line schemas.Line, later bool) bool {
	return take.Ref != "" && strings.EqualFold(take.Ref, line.Ref) && (later || line.Quantity == take.Quantity)
}

func sameTerms(take ledger.Take, line schemas.Line, later bool) bool {
	own := take.Line()
	switch {
	case !later || line.Quantity != take.Quantity:
		return false
	case line.Ordered.Given():
		return line.Ordered >= own.Ordered
	default:
		return line.Due.Given() && max(line.Due-own.Due, own.Due-line.Due) <= dueSlack
	}
}

// predates reports whether every line was ordered before a take, which therefore is not among them.
func predates(orders *schemas.Orders, take ledger.Take) bool {
	return !slices.ContainsFunc(orders.Lines, func(line schemas.Line) bool {
		return !line.Ordered.Given() || line.Ordered >= take.Line().Ordered-1
	})
}
