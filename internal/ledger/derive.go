package ledger

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/replenish/replenish/schemas"
)

const (
	// derivedAtOnce bounds the memory that deriving takes, and the work that a crash loses.
	derivedAtOnce = 2000
	// allDerived is the ledger's derive_after when no item is left.
	allDerived ItemID = -1
)

// derive copies the items' columns from their stored records again, if a migration has asked for
// it. Each batch commits together with the place reached, so the next start finishes what a crash left.
func (l *Ledger) derive(ctx context.Context) error {
	after, err := scanOne[ItemID](l.row(ctx, `SELECT derive_after FROM ledger`))
	for err == nil && after != allDerived {
		err = l.write(ctx, func(tx *Tx) (err error) {
			if after, err = tx.deriveBatch(ctx, after); err != nil {
				return err
			}
			return tx.exec(ctx, `UPDATE ledger SET derive_after = ?`, after)
		})
	}
	return err
}

func (tx *Tx) deriveBatch(ctx context.Context, after ItemID) (through ItemID, err error) {
	items, err := Collect(stream(ctx, tx.reader, scanStanding, `SELECT `+standingColumns+` FROM items WHERE id > ? ORDER BY id LIMIT ?`, after, derivedAtOnce))
	if err != nil || len(items) == 0 {
		return allDerived, err
	}
	ids := make([]schemas.DecisionID, len(items))
	for i, item := range items {
		ids[i] = item.Decision
	}
	current, err := tx.Decisions(ctx, ids)
	if err != nil {
		return 0, err
	}
	takes, err := tx.OpenTakes(ctx, items, time.Time{})
	if err != nil {
		return 0, err
	}
	var unusable []*Standing
	var referenced []Take
	for _, item := range items {
		referenced = append(referenced, slices.DeleteFunc(slices.Clone(takes[item.ID]), func(t Take) bool { return t.Ref == "" })...)
		if d := current[item.Decision]; d != nil {
			item.Copy(d)
			item.Cover(d, slices.DeleteFunc(takes[item.ID], func(t Take) bool { return !t.Open(d.DecidedAt) }))
		}
		if item.Last.Decision != item.Decision {
			unusable = append(unusable, item)
		}
	}
	if err := errors.Join(tx.findLast(ctx, unusable), tx.SaveTakes(ctx, referenced...)); err != nil {
		return 0, err
	}
	derived := make([]Standing, len(items))
	for i, item := range items {
		derived[i] = *item
	}
	return items[len(items)-1].ID, tx.SaveStandings(ctx, derived, time.Now())
}

// findLast gives items their last usable readings, going back through all their histories a step at a time.
func (tx *Tx) findLast(ctx context.Context, items []*Standing) error {
	at := map[schemas.DecisionID]*Standing{}
	for _, item := range items {
		if item.Last.Known() {
			at[item.Last.Decision] = item // pruning keeps this one, but not the steps that lead to it
		} else {
			at[item.Decision] = item
		}
	}
	for len(at) > 0 {
		steps, err := tx.shelf().steps(ctx, slices.Collect(maps.Keys(at)))
		if err != nil {
			return err
		}
		var likely []schemas.DecisionID
		for _, step := range steps {
			// The commonest holds are ruled out without reading their records.
			if step.Position.Given() && step.Reason != schemas.EvidenceStale {
				likely = append(likely, step.ID)
			}
		}
		decisions, err := tx.Decisions(ctx, likely)
		if err != nil {
			return err
		}
		earlier := map[schemas.DecisionID]*Standing{}
		for _, step := range steps {
			if d := decisions[step.ID]; d == nil || !at[step.ID].read(d) {
				earlier[step.Previous] = at[step.ID]
			}
		}
		delete(earlier, 0)
		at = earlier
	}
	return nil
}

// Decisions returns those of the decisions that exist, and whose records are whole. Damage is for verify to report:
// it must not keep the rest of a ledger from opening.
func (r reader) Decisions(ctx context.Context, ids []schemas.DecisionID) (map[schemas.DecisionID]*schemas.Decision, error) {
	stored := r.shelf()
	if err := stored.load(ctx, ids); err != nil {
		return nil, err
	}
	decisions := make(map[schemas.DecisionID]*schemas.Decision, len(ids))
	for _, id := range ids {
		if decisions[id] == nil {
			if d := stored.decision(id); d != nil {
				decisions[id] = d
			}
		}
	}
	return decisions, nil
}
