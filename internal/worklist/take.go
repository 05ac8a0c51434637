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
	ErrNothingToTake error = Refusal("nothing to take")
	ErrAlreadyTaken  error = Refusal("already taken")
	ErrSuperseded    error = Refusal("superseded")
	ErrBadQuantity   error = Refusal("the quantity must be more than zero")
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
// left to order, and its due time to the lead time. With a quantity, any item can be taken.
type Taking struct {
	Terms
	// From makes it a transfer from that location.
	From *string
	// Seen is what the planner was looking at. It is zero for the item as it is now.
	Seen Sight
	// Offered, if given, must still be what is left to order.
	Offered schemas.Number
	// List names a list that was handed in, by its contents. Its order has been placed, so it is taken
	// whatever has been decided since. Dated is when a list with no IDs was made, if it says.
	List  schemas.Digest
	Dated time.Time
	Signature
}

// Wanted is an item, and how it is to be taken.
type Wanted struct {
	Entry Entry
	Taking
}

// Take adds a take to an item. It never changes another.
func (w *Worklist) Take(ctx context.Context, item Entry, t Taking) (Receipt, error) {
	return Only(w.TakeAll(ctx, []Wanted{{item, t}}, t.Signature))
}

// TakeAll makes takes as one action, under one signature.
func (w *Worklist) TakeAll(ctx context.Context, wanted []Wanted, by Signature) (Result, error) {
	return w.carryOut(ctx, taking(wanted, by))
}

// Rehearse says what TakeAll would do, and changes nothing.
func (w *Worklist) Rehearse(ctx context.Context, wanted []Wanted, by Signature) (Result, error) {
	p := taking(wanted, by)
	p.rehearsal = true
	return w.carryOut(ctx, p)
}

func taking(wanted []Wanted, by Signature) plan {
	targets := make([]target, len(wanted))
	for i := range wanted {
		targets[i] = target{wanted[i].Entry.Source, wanted[i].Entry.ID, wanted[i].Seen.Decision}
	}
	return plan{targets: targets, by: by, edit: func(a *act, i int, row *ledger.Row) (Receipt, error) { return a.take(row, wanted[i].Taking) }}
}

func (a *act) take(row *ledger.Row, t Taking) (Receipt, error) {
	e := entryOf(*row, a.now)
	if e.State == Forgotten {
		return Receipt{}, fmt.Errorf("%s has %w: it is forgotten until the source lists it again", e.Item, ErrNothingToTake)
	}
	t.Ref = remark(t.Ref)
	if err := cmp.Or(once(e, a.history[e.ID], t, a.now), checkTerms(e.Item, t.Terms, a.now)); err != nil {
		return Receipt{}, err
	}
	current, err := a.decision(e.Decision)
	if err != nil {
		return Receipt{}, err
	}
	left := e.Left(a.now)
	from, err := a.orderedFrom(current, t, left)
	if err != nil {
		return Receipt{}, err
	}
	take := ledger.Take{
		Item: e.ID, Decision: from.ID, Choice: from.Outcome != schemas.Accept, Origin: t.origin(), Who: remark(a.by.Who), Why: remark(a.by.Why), MadeAt: a.now,
		Quantity: cmp.Or(t.Quantity, left), Due: cmp.Or(t.Due, dueAfter(a.now, &from.Facts)), Ref: t.Ref, Seen: "0", ClosesAt: ledger.Never,
	}
	var said string
	switch {
	case t.From != nil:
		if said, err = a.transfer(e, &take, t); err != nil {
			return Receipt{}, err
		}
	case t.List != "" && from != current:
		a.catchUp(&take, from, row, current)
		// It is that day's order. A forecast's item is then not offered a day's more demand as a remainder.
		if schemas.DateOf(from.DecidedAt.In(a.now.Location())) < schemas.DateOf(a.now) {
			take.MadeAt = from.DecidedAt
		}
		if take.Quantity != left && (from.Quantity != current.Quantity || t.Seen.Decision == 0) {
			said = todays(current, left)
		}
	case t.List != "" && t.Seen.Decision == 0 && take.Quantity != left && !take.Choice:
		said = todays(current, left)
	}
	receipt, err := a.saveTake(row, take, ledger.Took)
	receipt.Remark = said
	return receipt, err
}

// todays says what is recommended now, beside an order that was placed for another quantity.
func todays(current *schemas.Decision, left schemas.Number) string {
	switch {
	case left.Given():
		return "Today's figure is " + string(left) + "."
	case current.Outcome == schemas.Hold:
		return "Today it is held."
	default:
		return "Today nothing is to order."
	}
}

// catchUp sets a take from an earlier day's list against what the stock has done since. The order
// may have shown already, and would then be waited for in vain.
func (a *act) catchUp(take *ledger.Take, from *schemas.Decision, row *ledger.Row, current *schemas.Decision) {
	m := Movement{Before: ledger.ReadingOf(from), After: row.Last}
	if !m.Before.Known() || !m.After.AsOf.After(m.Before.AsOf) {
		return
	}
	// Where another take may account for a rise, it only puts this one in doubt.
	if !slices.ContainsFunc(a.history[row.ID], func(t ledger.Take) bool { return t.Open(from.DecidedAt) && !t.Withdrawn() }) {
		take.MadeAt = m.Before.AsOf
	}
	if row.Last.Decision == current.ID {
		*take = followOrders([]ledger.Take{*take}, current, nil, m)[0]
	} else {
		*take = Follow([]ledger.Take{*take}, m, a.now)[0]
	}
	if take.MadeAt = a.now; take.ClosesAt.Before(a.now) {
		take.ClosesAt = a.now
	}
}

func checkTerms(item schemas.Item, t Terms, now time.Time) error {
	if t.Quantity.Given() && !t.Quantity.Decimal().IsPositive() {
		return fmt.Errorf("%s: %w", item, ErrBadQuantity)
	}
	if !t.Due.IsZero() {
		if err := checkDate(t.Due, now); err != nil {
			return fmt.Errorf("%s: due %w", item, err)
		}
	}
	return nil
}

// orderedFrom returns the decision that a take rests on, or says why there is none. A snooze
// hides an item from the list; it does not stop a planner who names it.
func (a *act) orderedFrom(current *schemas.Decision, t Taking, left schemas.Number) (from *schemas.Decision, err error) {
	seen := t.Seen.Decision
	if seen == 0 && !t.Dated.IsZero() && t.Dated.Before(current.DecidedAt) {
		if seen, err = a.DecisionAt(a.ctx, current.ID, t.Dated); err != nil && !errors.Is(err, ledger.ErrNotFound) {
			return nil, err
		}
	}
	switch from = current; {
	case seen != 0 && seen != current.ID:
		if from, err = a.decision(seen); err != nil && !errors.Is(err, ledger.ErrNotFound) {
			return nil, err
		}
		// A later decision for the same quantity is the same recommendation: an hourly run must not
		// spoil a page that was opened this morning.
		if err != nil || from.Item != current.Item || from.Source != current.Source ||
			t.List == "" && from.Quantity != current.Quantity && (!left.Given() || t.Quantity != left) {
			return nil, fmt.Errorf("%s: that recommendation has been %w. Now: %s", current.Item, ErrSuperseded, current.Detail)
		}
	case current.Outcome == schemas.Hold && t.Quantity.Given():
		if from, err = a.beforeHold(current); err != nil {
			return nil, err
		}
	}
	switch {
	case from.Outcome != schemas.Accept && !t.Quantity.Given():
		return nil, fmt.Errorf("%s has %w: %s To order it all the same, give a quantity", current.Item, ErrNothingToTake, current.Detail)
	case t.Offered.Given() && t.Offered != left, !t.Quantity.Given() && !left.Given():
		return nil, fmt.Errorf("%s: that recommendation has been %w. Its takes now leave %s to order", current.Item, ErrSuperseded, cmp.Or(left, "nothing"))
	}
	return from, nil
}

// holdDepth bounds the search for the decision that came before a run of holds.
const holdDepth = 1000

// beforeHold goes back to the acceptance that a held item had, if it had one. A planner may have
// ordered from it before the hold came.
func (a *act) beforeHold(current *schemas.Decision) (*schemas.Decision, error) {
	steps, err := a.History(a.ctx, current.ID, holdDepth)
	last := slices.IndexFunc(steps, func(step ledger.Step) bool { return step.Reason.Outcome() != schemas.Hold })
	if last < 0 || steps[last].Reason.Outcome() != schemas.Accept {
		return current, err
	}
	return a.decision(steps[last].ID)
}

// Regroup moves the open takes of a dropped item, whose SKU is now counted another way, to the
// most urgent item that the SKU has. Nothing says whether that item's stock shows them, or that
// they are for its location, so they are unconfirmed.
func Regroup(ctx context.Context, tx *ledger.Tx, dropped ledger.Standing, takes []ledger.Take, now time.Time) error {
	heirs, err := ledger.Collect(tx.List(ctx, ledger.Filter{Source: dropped.Source, SKU: dropped.SKU, Now: now, Limit: 1}))
	if err != nil || len(heirs) == 0 {
		return err
	}
	heir := &heirs[0]
	current, err := tx.Decision(ctx, heir.Decision)
	if err != nil {
		return err
	}
	for i := range takes {
		takes[i].Item, takes[i].Unconfirmed = heir.ID, true
	}
	place(heir, current, now, takes...)
	if err := tx.SaveTakes(ctx, takes...); err != nil {
		return err
	}
	return tx.SaveStandings(ctx, []ledger.Standing{heir.Standing}, now)
}

// DueOn turns a day into a take's due time: a delivery is not late until its day is over.
func DueOn(day time.Time) time.Time {
	return time.Date(day.Year(), day.Month(), day.Day(), 23, 59, 59, 0, day.Location())
}

// dueAfter is when a take falls due if nobody says: on the day that its lead time ends. An export
// writes 0 for a lead time that nobody has set, so only a forecast's item takes that for today.
func dueAfter(now time.Time, f *schemas.Facts) time.Time {
	days, given := policy.LeadDays(f)
	if days <= 0 && (!given || !f.FromForecast()) {
		days = policy.AssumedLeadDays
	}
	return DueOn(now.AddDate(0, 0, min(days, 3650)))
}
