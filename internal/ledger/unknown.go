package ledger

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/replenish/replenish/schemas"
)

// unknown is a SKU that only signals have named, and that its source never had.
type unknown struct {
	id        ItemID
	source    schemas.SourceName
	decision  schemas.DecisionID
	revision  int64
	decisions []schemas.DecisionID
}

// unknownAtOnce bounds the work that is done with a source locked.
const unknownAtOnce = 500

// DropUnknown deletes the SKUs that a signal last named before a time and that their source never had, with
// their decisions, and returns how many. It keeps one that a planner has touched, or that a change names.
func (l *Ledger) DropUnknown(ctx context.Context, before time.Time) (dropped int, err error) {
	found, err := Collect(stream(ctx, l.reader, func(row scanner) (u unknown, err error) {
		err = row.Scan(&u.id, &u.source, (*whole)(&u.decision), &u.revision)
		return u, err
	}, `SELECT id, source, decision, revision FROM items WHERE tier = 4 AND reason = ? AND last_decision = 0 AND decided_at < ?
		AND id / ? > (SELECT upkeep_after FROM ledger)
		AND NOT EXISTS (SELECT 1 FROM marks WHERE item = items.id) AND NOT EXISTS (SELECT 1 FROM takes WHERE item = items.id) ORDER BY id`,
		schemas.ItemMissing, nanos(before), int64(schemas.MaxPassSize)))
	if err != nil || len(found) == 0 {
		return 0, err
	}
	if found, err = l.neverKnown(ctx, found); err != nil {
		return 0, err
	}
	for chunk := range slices.Chunk(found, unknownAtOnce) {
		count, err := l.drop(ctx, chunk)
		if dropped += count; err != nil {
			return dropped, err
		}
	}
	return dropped, nil
}

// neverKnown gives each item its decisions, and leaves out any that had a record or was announced.
func (r reader) neverKnown(ctx context.Context, found []unknown) ([]unknown, error) {
	spared := make(map[ItemID]bool, len(found))
	for i := range found {
		u := &found[i]
		spared[u.id] = false
		for step, err := range r.Back(ctx, u.decision) {
			if err != nil {
				return nil, err
			}
			u.decisions, spared[u.id] = append(u.decisions, step.ID), spared[u.id] || step.EvidenceID != ""
		}
	}
	for c, err := range r.changesAfter(ctx, 0) {
		if err != nil {
			return nil, err
		}
		if _, ours := spared[c.Item]; ours {
			spared[c.Item] = true
		}
	}
	return slices.DeleteFunc(found, func(u unknown) bool { return spared[u.id] }), nil
}

// drop deletes those of the items that have not been written since they were found.
func (l *Ledger) drop(ctx context.Context, items []unknown) (dropped int, err error) {
	sources := map[schemas.SourceName]bool{}
	for _, u := range items {
		sources[u.source] = true
	}
	err = l.UpdateAll(ctx, slices.Collect(maps.Keys(sources)), func(tx *Tx) error {
		going, passes := map[schemas.DecisionID]bool{}, map[schemas.PassID]bool{}
		for _, u := range items {
			err := tx.row(ctx, `DELETE FROM items WHERE id = ? AND revision = ? RETURNING id`, u.id, u.revision).Scan(new(ItemID))
			if errors.Is(err, ErrNotFound) {
				continue
			} else if err != nil {
				return err
			}
			dropped++
			for _, id := range u.decisions {
				going[id], passes[schemas.PassID(id.Pass())] = true, true
			}
		}
		p := pruning{spares: func(id schemas.DecisionID, _ bool) bool { return !going[id] }}
		for _, pass := range slices.Sorted(maps.Keys(passes)) {
			if _, err := p.apply(ctx, tx, pass); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return 0, err
	}
	return dropped, nil
}
