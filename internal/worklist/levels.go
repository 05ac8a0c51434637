package worklist

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/policy"
	"github.com/replenish/replenish/schemas"
)

// Why an item's levels were not changed.
var (
	ErrLevelsMoved error = Refusal("its levels have been changed since this page was shown; look at them again")
	ErrUnsigned    error = Refusal("say who is changing the levels, and why")
	ErrSameLevels  error = Refusal("those are its levels already")
)

// OwnLevels returns the change that is in force among an item's marks, or a zero mark.
func OwnLevels(marks []ledger.Mark) ledger.Mark {
	if i := slices.IndexFunc(marks, func(m ledger.Mark) bool { return m.Kind == ledger.Levelled && m.ClosedAt.IsZero() }); i >= 0 {
		return marks[i]
	}
	return ledger.Mark{}
}

// FileLevels are what a decision's item has from its files and the defaults.
func FileLevels(d *schemas.Decision) schemas.OwnLevels {
	if d.Policy.Change.Made() {
		return d.Policy.Change.Over
	}
	return d.Policy.Own()
}

// SetLevels has an item's later decisions use these levels over its files', until they are set again. With none,
// the files' hold again. Seen is the change that the planner was looking at. The caller has the item decided.
func (w *Worklist) SetLevels(ctx context.Context, e Entry, levels schemas.OwnLevels, seen ledger.MarkID, by Signature) error {
	removing := levels == schemas.OwnLevels{}
	if strings.TrimSpace(by.Who) == "" || strings.TrimSpace(by.Why) == "" && !removing {
		return ErrUnsigned
	}
	return w.Ledger.Update(ctx, e.Source, func(tx *ledger.Tx) error {
		marks, err := tx.Marks(ctx, e.ID)
		if err != nil {
			return err
		}
		decisions, err := tx.Decisions(ctx, []schemas.DecisionID{e.Decision})
		if err != nil {
			return err
		}
		last, now := OwnLevels(marks), w.Now()
		together := policy.Override(FileLevels(decisions[e.Decision]).Levels(), levels.Levels())
		if last.ID != seen {
			return fmt.Errorf("%s: %w", e.Item, ErrLevelsMoved)
		} else if last.Levels == levels {
			return fmt.Errorf("%s: %w", e.Item, ErrSameLevels)
		} else if err := checkLevels(levels, together); err != nil && !removing {
			return fmt.Errorf("%s: %w", e.Item, err)
		}
		if last.ID != 0 {
			last.ClosedAt = now
			if err := tx.SaveMark(ctx, &last); err != nil {
				return err
			}
		}
		mark := ledger.Mark{Item: e.ID, Kind: ledger.Levelled, Decision: e.Decision, Levels: levels, Who: remark(by.Who), Why: remark(by.Why), MadeAt: now}
		if removing {
			mark.ClosedAt = now
		}
		return tx.SaveMark(ctx, &mark)
	})
}

// checkLevels refuses a change that would only get the item held.
func checkLevels(set schemas.OwnLevels, together schemas.Levels) error {
	switch {
	case set.OrderUpTo.Given() && set.OrderQuantity.Decimal().IsPositive():
		return Refusal("give a level to order up to, or a lot size, and not both")
	case together.OrderUpTo.Given() && together.OrderUpTo.Decimal().LessThan(together.ReorderPoint.Decimal()):
		return Refusal(fmt.Sprintf("the level to order up to (%s) would be below the reorder point (%s)", together.OrderUpTo, together.ReorderPoint))
	case set.OrderUpTo.Given() && !together.ReorderPoint.Given():
		return Refusal("a level to order up to needs a reorder point")
	}
	if err := policy.ValidateFields(set.Levels()); err != nil {
		return Refusal(err.Error())
	}
	return nil
}
