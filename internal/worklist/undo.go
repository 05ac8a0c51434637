package worklist

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/replenish/replenish/internal/ledger"
)

// Why an action, or a part of it, was not undone.
var (
	ErrNoAction     error = Refusal("nothing to undo")
	ErrChangedSince error = Refusal("has changed since")
)

// Undo reverses an action, or with no ID the planner's own newest, in one transaction. An item that has
// changed since is refused, and left as it is. The result has the action that was undone.
func (w *Worklist) Undo(ctx context.Context, id ledger.ActionID, by Signature) (Result, error) {
	if id == 0 {
		last, err := w.Ledger.LastAction(ctx, remark(by.Who))
		if errors.Is(err, ledger.ErrNotFound) {
			return Result{}, fmt.Errorf("%s has %w; replenish undo --list shows everyone's actions", remark(by.Who), ErrNoAction)
		} else if err != nil {
			return Result{}, err
		}
		id = last.ID
	}
	action, edits, err := w.Ledger.Action(ctx, id)
	if errors.Is(err, ledger.ErrNotFound) {
		return Result{}, fmt.Errorf("%w: there is no action %s; replenish undo --list shows them", ErrNoAction, id)
	} else if err != nil {
		return Result{}, err
	}
	slices.Reverse(edits)
	targets := make([]target, len(edits))
	for i, edit := range edits {
		targets[i] = target{source: edit.Source, item: edit.Item}
	}
	result, err := w.carryOut(ctx, plan{
		targets: targets, by: by, undoing: true, hides: edits[0].Take == 0,
		begin: func(a *act) error {
			err := a.tx.MarkUndone(ctx, id, a.now)
			if action.UndoneAt = a.now; errors.Is(err, ledger.ErrNotFound) {
				return fmt.Errorf("%w: %s has been undone already", ErrNoAction, id)
			}
			return err
		},
		edit: func(a *act, i int, row *ledger.Row) (Receipt, error) { return a.undo(row, edits[i]) },
	})
	slices.Reverse(result.Receipts)
	result.Action = action
	return result, err
}

func (a *act) undo(row *ledger.Row, edit ledger.Edit) (Receipt, error) {
	switch {
	case edit.Take != 0:
		return a.undoTake(row, edit)
	case edit.Kind == ledger.Forget:
		if !row.Dropped || row.Decision != edit.Decision {
			return Receipt{}, fmt.Errorf("%s %w: its source has listed it again", row.Item, ErrChangedSince)
		}
		row.Dropped, row.Listed = false, edit.Listed
		a.save(row, a.newMark(ledger.Undid, row))
		return Receipt{Did: ledger.Undid}, nil
	case cmp.Or(row.Snooze, &ledger.Mark{}).ID != edit.Snooze:
		return Receipt{}, fmt.Errorf("%s: its snooze %w", row.Item, ErrChangedSince)
	}
	var earlier *ledger.Mark
	if ended := edit.Ended; ended != nil && ended.Due.After(a.now) {
		earlier = new(a.newMark(ledger.Snooze, row))
		earlier.Due, earlier.Who, earlier.Why = ended.Due, ended.Who, ended.Why
	}
	return Receipt{Did: ledger.Undid}, a.resnooze(row, a.by.did(ledger.UndoneBy), earlier)
}

func (a *act) undoTake(row *ledger.Row, edit ledger.Edit) (Receipt, error) {
	takes := a.history[row.ID]
	i := slices.IndexFunc(takes, func(t ledger.Take) bool { return t.ID == edit.Take })
	if i < 0 {
		return Receipt{}, fmt.Errorf("%s: its take %w, and is another item's", row.Item, ErrChangedSince)
	}
	take, zone := takes[i], a.now.Location()
	if take.State() != edit.After {
		now := Describe(take, zone) + ", with " + string(take.Seen) + " seen"
		if !take.Open(a.now) {
			now = Describe(take, zone) + ", closed (" + take.ClosedWhy + ")"
		}
		return Receipt{}, fmt.Errorf("%s: its take %w. Now: %s", row.Item, ErrChangedSince, now)
	}
	if edit.Kind == ledger.Took {
		take.ClosesAt, take.ClosedWhy = a.now, a.by.did(ledger.UndoneBy)
	} else if err := a.restore(row, &take, edit); err != nil {
		return Receipt{}, err
	}
	if edit.Kind == ledger.Took && row.TakenAt.Equal(take.MadeAt) || edit.Kind == ledger.Cancelled && row.TakenAt.IsZero() {
		row.TakenAt = edit.TakenAt
	}
	return a.saveTake(row, take, ledger.Undid)
}

// restore gives a take its earlier terms. One that was closed has missed what happened meanwhile.
func (a *act) restore(row *ledger.Row, take *ledger.Take, edit ledger.Edit) error {
	closed := !take.Open(a.now)
	if take.Restore(edit.Before); !closed {
		return nil
	}
	if i := slices.IndexFunc(a.history[row.ID], func(t ledger.Take) bool { return t.ID > edit.LastTake && !t.Withdrawn() }); i >= 0 {
		return fmt.Errorf("%s %w: it has been taken again, as %s", row.Item, ErrChangedSince, Describe(a.history[row.ID][i], a.now.Location()))
	}
	if row.Last.Decision == edit.Reading {
		return nil
	}
	then, err := a.decision(edit.Reading)
	if errors.Is(err, ledger.ErrNotFound) {
		take.Unconfirmed = true
		return nil
	} else if err != nil {
		return err
	}
	rise := Movement{Before: ledger.ReadingOf(then), After: row.Last}.Rise()
	take.Unconfirmed = take.Unconfirmed || rise.Add(rise).GreaterThanOrEqual(take.Unseen())
	return nil
}
