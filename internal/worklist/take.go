package worklist

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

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

// Terms are what a planner says of an order. Any may be left out.
type Terms struct {
	Quantity schemas.Number
	Due      time.Time
	Ref      string
}

// Sight is an item as a planner saw it, on a page or in an exported list.
type Sight struct {
	Decision schemas.DecisionID
	// LastTake is the item's newest take at the time, if it had any.
	LastTake ledger.TakeID
}

// Sight returns the entry as it is being shown.
func (e Entry) Sight() Sight { return Sight{e.Decision, e.LastTake} }

// Taking is a planner's word that a quantity has been ordered. Its quantity defaults to what is
// left to order, and its due time to the lead time.
type Taking struct {
	Terms
	// Seen is what the planner was looking at. It is zero for the item as it is now.
	Seen Sight
	// Offered, if given, must still be what is left to order.
	Offered schemas.Number
	// List names a list that has no IDs, by its contents.
	List schemas.Digest
	Signature
}

// Receipt is a take that has been made or changed, and its item as that leaves it.
type Receipt struct {
	Take  ledger.Take
	Entry Entry
}

// Take adds a take to an item. It never changes another.
func (w *Worklist) Take(ctx context.Context, item Entry, t Taking) (receipt Receipt, err error) {
	err = w.change(ctx, item, func(tx *ledger.Tx, e Entry) error {
		take, err := w.draft(ctx, tx, e, t)
		if err == nil {
			receipt, err = w.save(ctx, tx, e, take, ledger.Took, t.Signature)
		}
		return err
	})
	return receipt, err
}

// Rehearse returns the take that Take would make, with no ID, or why it would not. It changes nothing.
func (w *Worklist) Rehearse(ctx context.Context, e Entry, t Taking) (ledger.Take, error) {
	return w.draft(ctx, w.Ledger, e, t)
}

// records is a ledger, or one of its transactions.
type records interface {
	Decision(context.Context, schemas.DecisionID) (*schemas.Decision, error)
	History(context.Context, schemas.DecisionID, int) ([]ledger.Step, error)
	Takes(context.Context, ledger.ItemID) ([]ledger.Take, error)
}

func (w *Worklist) draft(ctx context.Context, r records, e Entry, t Taking) (take ledger.Take, err error) {
	now := w.Now()
	t.Ref = remark(t.Ref)
	if e.State == Forgotten {
		return take, fmt.Errorf("%s has %w: it is forgotten until the source lists it again", e.Item, ErrNothingToTake)
	}
	var takes []ledger.Take
	if e.LastTake != 0 {
		if takes, err = r.Takes(ctx, e.ID); err != nil {
			return take, err
		}
	}
	if err := cmp.Or(once(e, takes, t, now), w.checkTerms(e, t.Terms)); err != nil {
		return take, err
	}
	from, err := orderedFrom(ctx, r, e, t, e.Left(now))
	if err != nil {
		return take, err
	}
	return ledger.Take{
		Item: e.ID, Decision: from.ID, Origin: t.origin(), Who: remark(t.Who), Why: remark(t.Why), MadeAt: now,
		Quantity: cmp.Or(t.Quantity, e.Left(now)), Due: cmp.Or(t.Due, dueAfter(now, &from.Facts)), Ref: t.Ref, Seen: "0", ClosesAt: ledger.Never,
	}, nil
}

func (w *Worklist) checkTerms(e Entry, t Terms) error {
	if t.Quantity.Given() && !t.Quantity.Decimal().IsPositive() {
		return fmt.Errorf("%s: %w", e.Item, ErrBadQuantity)
	}
	if !t.Due.IsZero() {
		if err := w.checkDate(t.Due); err != nil {
			return fmt.Errorf("%s: due %w", e.Item, err)
		}
	}
	return nil
}

// orderedFrom returns the acceptance that a take rests on, or says why there is none. A snooze
// hides an item from the list; it does not stop a planner who names it.
func orderedFrom(ctx context.Context, r records, e Entry, t Taking, left schemas.Number) (*schemas.Decision, error) {
	current, err := r.Decision(ctx, e.Decision)
	if err != nil {
		return nil, err
	}
	from := current
	switch seen := t.Seen.Decision; {
	case seen != 0 && seen != current.ID:
		if from, err = r.Decision(ctx, seen); err != nil && !errors.Is(err, ledger.ErrNotFound) {
			return nil, err
		}
		// A later decision for the same quantity is the same recommendation: an hourly run must not
		// spoil this morning's list.
		if err != nil || from.Item != e.Item || from.Source != e.Source || from.Quantity != current.Quantity && (!left.Given() || t.Quantity != left) {
			return nil, fmt.Errorf("%s: that recommendation has been %w. Now: %s", e.Item, ErrSuperseded, current.Detail)
		}
	case seen == 0 && current.Outcome == schemas.Hold && t.Quantity.Given():
		if from, err = beforeHold(ctx, r, current); err != nil {
			return nil, err
		}
	}
	switch {
	case from.Outcome != schemas.Accept:
		return nil, fmt.Errorf("%s has %w: %s", e.Item, ErrNothingToTake, current.Detail)
	case t.Offered.Given() && t.Offered != left, !t.Quantity.Given() && !left.Given():
		return nil, fmt.Errorf("%s: that recommendation has been %w. Its takes now leave %s to order", e.Item, ErrSuperseded, cmp.Or(left, "nothing"))
	}
	return from, nil
}

// holdDepth bounds the search for the decision that came before a run of holds.
const holdDepth = 1000

// beforeHold goes back to the decision that a held item had, if it had one. A planner may have
// ordered from it before the hold came, and would be told to order again if that were not recorded.
func beforeHold(ctx context.Context, r records, current *schemas.Decision) (*schemas.Decision, error) {
	steps, err := r.History(ctx, current.ID, holdDepth)
	last := slices.IndexFunc(steps, func(step ledger.Step) bool { return step.Reason.Outcome() != schemas.Hold })
	if last < 0 {
		return current, err
	}
	return r.Decision(ctx, steps[last].ID)
}

// save writes a new or changed take, who did it, and what it leaves to order.
func (w *Worklist) save(ctx context.Context, tx *ledger.Tx, e Entry, take ledger.Take, did ledger.MarkKind, by Signature) (Receipt, error) {
	next, err := tx.Next(ctx)
	if err != nil {
		return Receipt{}, err
	}
	take.ID = cmp.Or(take.ID, ledger.TakeID(next))
	if did == ledger.Took {
		e.TakenAt = take.MadeAt
	} else if did == ledger.Cancelled && e.TakenAt.Equal(take.MadeAt) {
		e.TakenAt = time.Time{}
	}
	mark := w.newMark(did, e, by)
	mark.ID, mark.Decision, mark.ClosedAt = ledger.MarkID(next), take.Decision, mark.MadeAt
	mark.Take, mark.Quantity, mark.Due, mark.Ref = take.ID, take.Quantity, take.Due, take.Ref
	if err := tx.SaveMark(ctx, mark); err != nil {
		return Receipt{}, err
	}
	err = place(ctx, tx, &e.Row, []ledger.Take{take}, w.Now())
	return Receipt{take, entryOf(e.Row, w.Now())}, err
}

// place saves takes as an item's, together with what all its takes then leave to order.
func place(ctx context.Context, tx *ledger.Tx, item *ledger.Row, takes []ledger.Take, now time.Time) error {
	for i := range takes {
		take := &takes[i]
		take.Item, item.LastTake = item.ID, max(item.LastTake, take.ID)
		item.Takes = slices.DeleteFunc(item.Takes, func(t ledger.Take) bool { return t.ID == take.ID })
		if take.Open(now) {
			item.Takes = append(item.Takes, *take)
		} else if take.Due.After(now) {
			item.Closed = append(item.Closed, *take)
		}
	}
	slices.SortFunc(item.Takes, func(a, b ledger.Take) int { return cmp.Compare(a.ID, b.ID) })
	current, err := tx.Decision(ctx, item.Decision)
	if err != nil {
		return err
	}
	item.Cover(current, item.Takes)
	if err := tx.SaveTakes(ctx, takes...); err != nil {
		return err
	}
	saved := []ledger.Standing{item.Standing}
	err = tx.SaveStandings(ctx, saved, now)
	item.Standing = saved[0] // with its new recommendation
	return err
}

// Regroup moves the open takes of a dropped item, whose SKU is now counted another way, to the
// most urgent item that the SKU has. Nothing says whether that item's stock shows them, or that
// they are for its location, so they are unconfirmed.
func Regroup(ctx context.Context, tx *ledger.Tx, dropped ledger.Standing, takes []ledger.Take, now time.Time) error {
	heirs, err := ledger.Collect(tx.List(ctx, ledger.Filter{Source: dropped.Source, SKU: dropped.SKU, Now: now, Limit: 1}))
	if err != nil || len(heirs) == 0 {
		return err
	}
	for i := range takes {
		takes[i].Unconfirmed = true
	}
	return place(ctx, tx, &heirs[0], takes, now)
}

// DueOn turns a day into a take's due time: a delivery is not late until its day is over.
func DueOn(day time.Time) time.Time {
	return time.Date(day.Year(), day.Month(), day.Day(), 23, 59, 59, 0, day.Location())
}

// dueAfter is when a take falls due if nobody says: on the day that its lead time ends. An export
// writes 0 for a lead time that nobody has set, so only a forecast's item takes that for today.
func dueAfter(now time.Time, f *schemas.Facts) time.Time {
	days, _ := policy.LeadDays(f)
	if days <= 0 && !f.FromForecast() {
		days = policy.AssumedLeadDays
	}
	return DueOn(now.AddDate(0, 0, min(days, 3650)))
}
