package worklist

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/replenish/replenish/internal/ledger"
)

// Why a snooze or a cancellation was not made.
var (
	ErrNothingToCancel = errors.New("nothing to cancel")
	ErrPastDate        = errors.New("that time has already passed")
	ErrFarDate         = errors.New("that is more than 100 years away")
)

// checkDate also keeps out the years that the ledger cannot store, which would read back as past.
func (w *Worklist) checkDate(at time.Time) error {
	switch now, spelled := w.Now(), at.Format("2006-01-02 15:04 MST"); {
	case !at.After(now):
		return fmt.Errorf("%s: %w", spelled, ErrPastDate)
	case at.After(now.AddDate(100, 0, 0)):
		return fmt.Errorf("%s: %w", spelled, ErrFarDate)
	}
	return nil
}

// Snooze hides an item until a time. It is still read and decided meanwhile.
func (w *Worklist) Snooze(ctx context.Context, item Entry, until time.Time, by Signature) error {
	if err := w.checkDate(until); err != nil {
		return err
	}
	return w.change(ctx, item, func(tx *ledger.Tx, e Entry) error {
		if err := w.closeMark(ctx, tx, e.Snooze, "replaced", Signature{Who: by.Who}); err != nil {
			return err
		}
		snooze := w.newMark(ledger.Snooze, e, by)
		snooze.Due = until
		return tx.SaveMark(ctx, snooze)
	})
}

// CancelSnooze shows a snoozed item again.
func (w *Worklist) CancelSnooze(ctx context.Context, item Entry, by Signature) error {
	return w.change(ctx, item, func(tx *ledger.Tx, e Entry) error {
		if e.Snooze == nil {
			return fmt.Errorf("%s has %w", e.Item, ErrNothingToCancel)
		}
		return w.closeMark(ctx, tx, e.Snooze, "cancelled", by)
	})
}

// Forget drops an item and its hold until the source lists it again. Its history stays, and so
// does a take: the order it stands for has not gone away.
func (w *Worklist) Forget(ctx context.Context, item Entry, by Signature) error {
	return w.change(ctx, item, func(tx *ledger.Tx, e Entry) error {
		if e.Dropped {
			return nil
		}
		mark := w.newMark(ledger.Forget, e, by)
		mark.ClosedAt = mark.MadeAt
		if err := tx.SaveMark(ctx, mark); err != nil {
			return err
		}
		// The later order keeps a pass that is in flight from bringing the item back.
		e.Dropped, e.Listed, e.ReadOrder = true, false, ledger.Sequence(mark.ID)
		return tx.SaveStandings(ctx, []ledger.Standing{e.Standing})
	})
}
