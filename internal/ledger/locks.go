package ledger

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/replenish/replenish/schemas"
)

// ErrItemChanged means that an item has been written since it was read.
var ErrItemChanged = errors.New("an item has changed since it was read")

// lockSource takes one of PostgreSQL's advisory locks on a source. Unlike a row's, they queue
// fairly, so passes that share one cannot keep a planner waiting. SQLite has only the one writer.
func (tx *Tx) lockSource(ctx context.Context, source schemas.SourceName, function string) error {
	query := `SELECT 1 FROM sources WHERE name = ?`
	if tx.dialect == postgres {
		query = `SELECT 1 FROM (SELECT ` + function + `(hashtext(ledger.id), hashtext(name)) FROM sources, ledger WHERE name = ?) AS locked`
	}
	if err := tx.row(ctx, query, source).Scan(new(int64)); err != nil {
		return fmt.Errorf("source %s: %w", source, err)
	}
	return nil
}

// UpdateItems is Update for a change that was worked out from items read before. It runs beside
// others of its kind, and fails with ErrItemChanged if one of those items, or a take of one, has been
// written since. The change may write only them, and new items, which fails if another was first.
func (l *Ledger) UpdateItems(ctx context.Context, source schemas.SourceName, read []*Standing, change func(*Tx) error) error {
	ids, revisions := make([]ItemID, len(read)), int64(0)
	for i, s := range read {
		ids[i], revisions = s.ID, revisions+s.revision
	}
	slices.Sort(ids) // one order of locking, so no deadlock
	return l.write(ctx, func(tx *Tx) error {
		if err := tx.lockSource(ctx, source, `pg_advisory_xact_lock_shared`); err != nil {
			return err
		}
		// Revisions only rise, so their sum tells.
		sums, err := forIDs(ctx, tx.reader, scanOne[int64], `SELECT CAST(COALESCE(SUM(revision), 0) AS BIGINT)
			FROM (SELECT revision FROM items WHERE id IN %s `+tx.dialect.lockRows+`) AS locked`, ids)
		if err != nil {
			return err
		}
		for _, sum := range sums {
			revisions -= sum
		}
		if revisions != 0 {
			return ErrItemChanged
		}
		return change(tx)
	})
}
