package worklist

import (
	"context"
	"fmt"
	"time"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/schemas"
)

// Why a snooze or a cancellation was not made.
var (
	ErrNothingToCancel error = Refusal("nothing to cancel")
	ErrPastDate        error = Refusal("that time has already passed")
	ErrFarDate         error = Refusal("that is more than 100 years away")
)

// checkDate also keeps out the years that the ledger cannot store, which would read back as past.
func checkDate(at, now time.Time) error {
	switch spelled := at.Format("2006-01-02 15:04 MST"); {
	case !at.After(now):
		return fmt.Errorf("%s: %w", spelled, ErrPastDate)
	case at.After(now.AddDate(100, 0, 0)):
		return fmt.Errorf("%s: %w", spelled, ErrFarDate)
	}
	return nil
}

func (w *Worklist) hiding(ctx context.Context, entries []Entry, by Signature, edit func(*act, int, *ledger.Row) (Receipt, error)) (Result, error) {
	return w.carryOut(ctx, plan{targets: targetsOf(entries...), by: by, hides: true, edit: edit})
}

// Snooze hides an item until a time. It is still read and decided meanwhile.
func (w *Worklist) Snooze(ctx context.Context, item Entry, until time.Time, by Signature) error {
	_, err := Only(w.SnoozeAll(ctx, []Entry{item}, until, by))
	return err
}

// SnoozeAll hides items as one action.
func (w *Worklist) SnoozeAll(ctx context.Context, entries []Entry, until time.Time, by Signature) (Result, error) {
	if err := checkDate(until, w.Now()); err != nil {
		return Result{}, err
	}
	return w.hiding(ctx, entries, by, func(a *act, _ int, row *ledger.Row) (Receipt, error) {
		edit := a.note(ledger.Snooze, row)
		edit.Snooze, edit.Ended = ledger.MarkID(a.next), row.Snooze
		snooze := a.newMark(ledger.Snooze, row)
		snooze.Due = until
		return Receipt{Did: ledger.Snooze}, a.resnooze(row, Signature{Who: by.Who}.did("replaced by "), &snooze)
	})
}

// resnooze ends an item's snooze, if it has one, and starts another, if there is one. A snooze that has
// run out is still open, and must be ended too.
func (a *act) resnooze(row *ledger.Row, how string, next *ledger.Mark) error {
	if row.Snooze != nil {
		ended := *row.Snooze
		ended.ClosedAt, ended.ClosedWhy = a.now, how
		if err := a.tx.SaveMark(a.ctx, &ended); err != nil {
			return err
		}
	}
	if row.Snooze = next; next != nil {
		next.ClosedAt = time.Time{}
		if err := a.tx.SaveMark(a.ctx, next); err != nil {
			return err
		}
	}
	// The snooze has closed or opened a recommendation, which the receipt must show.
	saved, err := a.tx.Standing(a.ctx, row.ID)
	if err == nil {
		row.Announced = saved.Announced
	}
	return err
}

// CancelSnooze shows a snoozed item again. Seen is the snooze that the planner was looking at, or 0 for any.
func (w *Worklist) CancelSnooze(ctx context.Context, item Entry, seen ledger.MarkID, by Signature) error {
	_, err := Only(w.WakeAll(ctx, []Entry{item}, []ledger.MarkID{seen}, by))
	return err
}

// WakeAll cancels snoozes as one action. Seen is nil, or has an ID for each entry as CancelSnooze does.
func (w *Worklist) WakeAll(ctx context.Context, entries []Entry, seen []ledger.MarkID, by Signature) (Result, error) {
	return w.hiding(ctx, entries, by, func(a *act, i int, row *ledger.Row) (Receipt, error) {
		if row.Snooze == nil {
			return Receipt{}, fmt.Errorf("%s has %w", row.Item, ErrNothingToCancel)
		}
		if seen != nil && seen[i] != 0 && seen[i] != row.Snooze.ID {
			return Receipt{}, fmt.Errorf("%s: its snooze %w. %s has snoozed it anew", row.Item, ErrOutOfDate, row.Snooze.Who)
		}
		a.note(ledger.Woke, row).Ended = row.Snooze
		return Receipt{Did: ledger.Woke}, a.resnooze(row, by.did(ledger.CancelledBy), nil)
	})
}

// Forget drops items and their holds until the source lists them again. Their history stays, and so
// do their takes: the orders have not gone away.
func (w *Worklist) Forget(ctx context.Context, entries []Entry, by Signature) (Result, error) {
	return w.hiding(ctx, entries, by, func(a *act, _ int, row *ledger.Row) (Receipt, error) { return a.forget(row) })
}

// ForgetMissing forgets items that a planner saw to be missing from their source, if they still are.
// Seen has how each was shown.
func (w *Worklist) ForgetMissing(ctx context.Context, entries []Entry, seen []Sight, by Signature) (Result, error) {
	return w.hiding(ctx, entries, by, func(a *act, i int, row *ledger.Row) (Receipt, error) {
		switch {
		case row.Dropped:
		case row.Reason != schemas.ItemMissing:
			return Receipt{}, fmt.Errorf("%s %w: it is no longer missing from its source", row.Item, ErrOutOfDate)
		case row.LastTake > seen[i].LastTake:
			return Receipt{}, fmt.Errorf("%s %w: it has a new take", row.Item, ErrOutOfDate)
		}
		return a.forget(row)
	})
}

// ErrForgotten is the kind of ErrOutOfDate in which an item is already as it was to be left.
var ErrForgotten = fmt.Errorf("%w: it is forgotten already", ErrOutOfDate)

func (a *act) forget(row *ledger.Row) (Receipt, error) {
	if row.Dropped {
		return Receipt{}, fmt.Errorf("%s %w", row.Item, ErrForgotten)
	}
	a.note(ledger.Forget, row)
	// The later order keeps a pass that is in flight from bringing the item back.
	row.Dropped, row.Listed, row.ReadOrder = true, false, a.next
	a.save(row, a.newMark(ledger.Forget, row))
	return Receipt{Did: ledger.Forget}, nil
}
