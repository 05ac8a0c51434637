package ledger

import (
	"context"

	"github.com/replenish/replenish/schemas"
)

func scanHoldCount(row scanner) (c schemas.HoldCount, err error) {
	err = row.Scan(&c.Source, &c.Reason, &c.Count, (*moment)(&c.Oldest))
	return c, err
}

// HoldCounts groups open holds by source and reason, the largest group first.
func (r reader) HoldCounts(ctx context.Context) ([]schemas.HoldCount, error) {
	// The inner grouping follows the index, so it needs no sort however many items are held.
	return Collect(stream(ctx, r, scanHoldCount, `SELECT source, reason, CAST(SUM(n) AS BIGINT), MIN(oldest) FROM (
			SELECT source, reason, COUNT(*) AS n, MIN(held_since) AS oldest FROM items WHERE tier = 1 GROUP BY source, holder, reason
		) AS parked GROUP BY source, reason ORDER BY 3 DESC, 1, 2`))
}

// HolderCounts groups the holds that one workflow has parked.
func (r reader) HolderCounts(ctx context.Context, source schemas.SourceName, holder schemas.WorkflowID) ([]schemas.HoldCount, error) {
	return Collect(stream(ctx, r, scanHoldCount, `SELECT source, reason, COUNT(*), MIN(held_since) FROM items
		WHERE tier = 1 AND source = ? AND holder = ? GROUP BY source, reason ORDER BY 3 DESC, 2`, source, holder))
}

// HeldBy returns up to limit of the items that one workflow has parked.
func (r reader) HeldBy(ctx context.Context, source schemas.SourceName, holder schemas.WorkflowID, limit int) ([]schemas.Item, error) {
	return Collect(stream(ctx, r, scanItem, `SELECT sku, location FROM items WHERE tier = 1 AND source = ? AND holder = ?
		ORDER BY reason, held_since LIMIT ?`, source, holder, limit))
}

// Held returns every held item of a source.
func (r reader) Held(ctx context.Context, source schemas.SourceName) ([]schemas.Item, error) {
	return Collect(stream(ctx, r, scanItem, `SELECT sku, location FROM items WHERE tier = 1 AND source = ?`, source))
}

// Holders returns the workflows that have a source's holds parked.
func (r reader) Holders(ctx context.Context, source schemas.SourceName) ([]schemas.WorkflowID, error) {
	return Collect(stream(ctx, r, scanOne[schemas.WorkflowID], `SELECT DISTINCT holder FROM items WHERE tier = 1 AND source = ?`, source))
}

// HeldUnreadSince reports whether a source has a hold that rests on a read from before a sequence.
func (r reader) HeldUnreadSince(ctx context.Context, source schemas.SourceName, since Sequence) (bool, error) {
	return scanOne[bool](r.row(ctx, `SELECT EXISTS (SELECT 1 FROM items WHERE tier = 1 AND source = ? AND read_order < ?)`, source, since))
}
