package worklist

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/schemas"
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

// CancelSnooze shows a snoozed item again. Seen is the snooze that the planner was looking at, or 0 for any.
func (w *Worklist) CancelSnooze(ctx context.Context, item Entry, seen ledger.MarkID, by Signature) error {
	return w.change(ctx, item, func(tx *ledger.Tx, e Entry) error {
		if e.Snooze == nil {
			return fmt.Errorf("%s has %w", e.Item, ErrNothingToCancel)
		}
		if seen != 0 && seen != e.Snooze.ID {
			return fmt.Errorf("%s: its snooze %w. %s has snoozed it anew", e.Item, ErrOutOfDate, e.Snooze.Who)
		}
		return w.closeMark(ctx, tx, e.Snooze, "cancelled", by)
	})
}

// Forget drops items and their holds until the source lists them again. Their history stays, and so
// do their takes: the orders have not gone away.
func (w *Worklist) Forget(ctx context.Context, entries []Entry, by Signature) error {
	bySource := map[schemas.SourceName][]schemas.Item{}
	for _, e := range entries {
		bySource[e.Source] = append(bySource[e.Source], e.Item)
	}
	for source, all := range bySource {
		for items := range slices.Chunk(all, config.DefaultBatchSize) {
			if err := w.Ledger.Update(ctx, source, func(tx *ledger.Tx) error { return w.forget(ctx, tx, source, items, by) }); err != nil {
				return err
			}
		}
	}
	return nil
}

// ForgetMissing forgets an item that a planner saw to be missing from its source, if it still is.
func (w *Worklist) ForgetMissing(ctx context.Context, item Entry, seen Sight, by Signature) error {
	return w.change(ctx, item, func(tx *ledger.Tx, e Entry) error {
		switch {
		case e.Dropped:
			return fmt.Errorf("%s %w: it is forgotten already", e.Item, ErrOutOfDate)
		case e.Reason != schemas.ItemMissing:
			return fmt.Errorf("%s %w: it is no longer missing from its source", e.Item, ErrOutOfDate)
		case e.LastTake > seen.LastTake:
			return fmt.Errorf("%s %w: it has a new take", e.Item, ErrOutOfDate)
		}
		return w.forget(ctx, tx, e.Source, []schemas.Item{e.Item}, by)
	})
}

func (w *Worklist) forget(ctx context.Context, tx *ledger.Tx, source schemas.SourceName, items []schemas.Item, by Signature) error {
	standings, err := tx.Standings(ctx, source, items)
	if err != nil {
		return err
	}
	var dropped []ledger.Standing
	for _, s := range standings {
		if s.Dropped {
			continue
		}
		mark := w.newMark(ledger.Forget, Entry{Row: ledger.Row{Standing: *s}}, by)
		mark.ClosedAt = mark.MadeAt
		if err := tx.SaveMark(ctx, mark); err != nil {
			return err
		}
		// The later order keeps a pass that is in flight from bringing the item back.
		s.Dropped, s.Listed, s.ReadOrder = true, false, ledger.Sequence(mark.ID)
		dropped = append(dropped, *s)
	}
	return tx.SaveStandings(ctx, dropped, w.Now())
}
