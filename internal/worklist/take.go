package worklist

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/shopspring/decimal"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/policy"
	"github.com/replenish/replenish/schemas"
)

// Why a take was not made. Each is wrapped in a sentence that says what stands instead.
var (
	ErrNothingToTake = errors.New("nothing to take")
	ErrAlreadyTaken  = errors.New("already taken")
	ErrSuperseded    = errors.New("superseded")
	ErrBadQuantity   = errors.New("the quantity must be more than zero")
)

// defaultLeadTime is when a take falls due if the item has no lead time.
const defaultLeadTime = 7 * schemas.Day

// Taking is a planner's word that a recommendation has gone into planning.
type Taking struct {
	// Seen is the decision that the planner was looking at, on a page or in an exported list. It
	// is 0 for whichever is current.
	Seen schemas.DecisionID
	// SeenTake is the take that was shown beside Seen, if any. It tells taking a remainder from
	// handing in the same list twice, or from a colleague's having got there first.
	SeenTake ledger.MarkID
	// Quantity and Due default to the open quantity and the lead time.
	Quantity schemas.Number
	Due      time.Time
	Ref      string
	Signature
}

// Take marks an item's recommendation as taken, and returns the take.
//
// Taking a remainder adds to the earlier take, and taking an overdue item starts its take afresh.
// With no Seen, giving a quantity, due date or reference for a taken item corrects its take, and
// giving a quantity for a held item takes the acceptance that came before the hold.
func (w *Worklist) Take(ctx context.Context, item Entry, t Taking) (take *ledger.Mark, err error) {
	if t.Quantity.Given() && !t.Quantity.Decimal().IsPositive() {
		return nil, fmt.Errorf("%s: %w", item.Item, ErrBadQuantity)
	}
	if !t.Due.IsZero() {
		if err := w.checkDate(t.Due); err != nil {
			return nil, fmt.Errorf("%s: due %w", item.Item, err)
		}
	}
	err = w.change(ctx, item, func(tx *ledger.Tx, e Entry) error {
		// A snooze hides an item from the list; it does not stop a planner who names it.
		e = entryOf(ledger.Row{Standing: e.Standing, Take: e.Take}, w.Now())
		current, err := tx.Decision(ctx, e.Decision)
		if err != nil {
			return err
		}
		correcting := t.Seen == 0 && e.Take != nil && (t.Quantity.Given() || !t.Due.IsZero() || t.Ref != "") &&
			(!e.ToOrder.Given() || !t.Quantity.Given())
		if !correcting && e.State == Held && t.Seen == 0 && t.Quantity.Given() {
			if e, current, err = beforeHold(ctx, tx, e, current); err != nil {
				return err
			}
		}
		if correcting {
			take = w.corrected(e, t)
		} else if take, err = w.fresh(ctx, tx, e, current, t); err != nil {
			return err
		}
		if current.Outcome == schemas.Accept {
			take.Remainder = remainder(take, current)
		}
		if err := w.closeMark(ctx, tx, e.Take, "replaced", Signature{Who: t.Who}); err != nil {
			return err
		}
		return tx.SaveMark(ctx, take)
	})
	return take, err
}

// holdDepth bounds the search for the decision that came before a run of holds.
const holdDepth = 1000

// beforeHold goes back to the acceptance that a held item had, if it had one. A planner may have
// ordered from it before the hold came, and would be told to order again if that were not recorded.
func beforeHold(ctx context.Context, tx *ledger.Tx, e Entry, current *schemas.Decision) (Entry, *schemas.Decision, error) {
	steps, err := tx.History(ctx, e.Decision, holdDepth)
	last := slices.IndexFunc(steps, func(step ledger.Step) bool { return step.Reason.Outcome() != schemas.Hold })
	if last < 0 || steps[last].Reason.Outcome() != schemas.Accept {
		return e, current, err
	}
	accepted, err := tx.Decision(ctx, steps[last].ID)
	e.Decision, e.State, e.ToOrder = steps[last].ID, Open, steps[last].Quantity
	return e, accepted, err
}

func (w *Worklist) corrected(e Entry, t Taking) *ledger.Mark {
	take := w.newMark(ledger.Take, e, t.Signature)
	take.Decision, take.OnOrder, take.Remainder = e.Take.Decision, e.Take.OnOrder, e.Take.Remainder
	take.Quantity, take.Ref, take.Due = cmp.Or(t.Quantity, e.Take.Quantity), cmp.Or(remark(t.Ref), e.Take.Ref), cmp.Or(t.Due, e.Take.Due)
	return take
}

func (w *Worklist) fresh(ctx context.Context, tx *ledger.Tx, e Entry, current *schemas.Decision, t Taking) (*ledger.Mark, error) {
	if err := stillOpen(ctx, tx, e, current, t); err != nil {
		return nil, err
	}
	take := w.newMark(ledger.Take, e, t.Signature)
	take.Quantity, take.Ref, take.OnOrder = cmp.Or(t.Quantity, e.ToOrder), remark(t.Ref), current.Snapshot.OnOrder
	take.Due = cmp.Or(t.Due, w.Now().Add(leadTime(current.Policy)))
	if e.State == Remainder {
		take.Quantity = schemas.NumberOf(take.Quantity.Decimal().Add(e.Take.Quantity.Decimal()))
		take.Ref = cmp.Or(take.Ref, e.Take.Ref)
	}
	return take, nil
}

// stillOpen says why what the planner saw cannot be taken. A later decision that recommends the
// same quantity is the same recommendation: an hourly run must not spoil this morning's list.
func stillOpen(ctx context.Context, tx *ledger.Tx, e Entry, current *schemas.Decision, t Taking) error {
	if e.State == Forgotten {
		return fmt.Errorf("%s has %w: it is forgotten until the source lists it again", e.Item, ErrNothingToTake)
	}
	if take := e.Take; take != nil && (e.State == Taken || t.Seen != 0 && t.SeenTake != take.ID) {
		return fmt.Errorf("%s is %w: %s by %s, due %s", e.Item, ErrAlreadyTaken, take.Quantity, take.Who, take.Due.Local().Format("2006-01-02 MST"))
	}
	if t.Seen != 0 && t.Seen != e.Decision {
		seen, err := tx.Decision(ctx, t.Seen)
		if err != nil && !errors.Is(err, ledger.ErrNotFound) {
			return err
		}
		if err != nil || seen.Item != e.Item || seen.Source != e.Source || seen.Quantity != current.Quantity {
			return fmt.Errorf("%s: that recommendation has been %w. Now: %s", e.Item, ErrSuperseded, current.Detail)
		}
	}
	if !e.ToOrder.Given() {
		return fmt.Errorf("%s has %w: %s", e.Item, ErrNothingToTake, current.Detail)
	}
	return nil
}

// DueOn turns a day into a take's due time: a delivery is not late until its day is over.
func DueOn(day time.Time) time.Time {
	return time.Date(day.Year(), day.Month(), day.Day(), 23, 59, 59, 0, day.Location())
}

func leadTime(p schemas.Policy) time.Duration {
	days := decimal.Min(p.LeadTimeDays.Decimal(), decimal.NewFromInt(3650)).Ceil().IntPart()
	if days <= 0 {
		return defaultLeadTime
	}
	return time.Duration(days) * schemas.Day
}

// CancelTake puts a taken item back on the list.
func (w *Worklist) CancelTake(ctx context.Context, item Entry, by Signature) error {
	return w.change(ctx, item, func(tx *ledger.Tx, e Entry) error {
		if e.Take == nil {
			return fmt.Errorf("%s has %w", e.Item, ErrNothingToCancel)
		}
		return w.closeMark(ctx, tx, e.Take, "cancelled", by)
	})
}

// Follow brings an open take up to date with its item's new current decision. A hold proves
// nothing, so it changes nothing.
func Follow(take ledger.Mark, d *schemas.Decision) ledger.Mark {
	if d.Outcome == schemas.Hold {
		return take
	}
	switch onOrder := d.Snapshot.OnOrder; {
	case d.Outcome != schemas.Accept:
		take.ClosedAt, take.ClosedWhy = d.DecidedAt, "the item no longer needs ordering"
	case onOrder.Decimal().GreaterThan(take.OnOrder.Decimal()):
		take.ClosedAt, take.ClosedWhy = d.DecidedAt, "the quantity on order rose to "+string(onOrder)
	default:
		// An export without the figure is not a fall to zero, or its return would look like a rise.
		take.OnOrder, take.Remainder = cmp.Or(onOrder, take.OnOrder), remainder(&take, d)
	}
	return take
}

// remainder is what the rule would order if the take were already on order.
func remainder(take *ledger.Mark, d *schemas.Decision) schemas.Number {
	order := policy.Plan(policy.Position(d.Snapshot).Add(take.Quantity.Decimal()), d.Policy.Levels)
	if !order.Quantity.IsPositive() {
		return ""
	}
	return schemas.NumberOf(order.Quantity)
}
