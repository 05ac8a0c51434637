package ledger

import (
	"context"

	"github.com/replenish/replenish/schemas"
)

// Deed is a mark about a take, with the item that it is on.
type Deed struct {
	Mark
	Source schemas.SourceName
	Of     schemas.Item
}

// LastMark returns the newest mark's ID, or 0. Marks are numbered in the order of their commits.
func (r reader) LastMark(ctx context.Context) (MarkID, error) {
	return scanOne[MarkID](r.row(ctx, `SELECT COALESCE(MAX(id), 0) FROM marks`))
}

// Deeds returns up to limit of those after a mark, oldest first.
func (r reader) Deeds(ctx context.Context, after MarkID, limit int) ([]Deed, error) {
	return Collect(stream(ctx, r, func(row scanner) (d Deed, err error) {
		err = row.Scan(append(d.targets(), (*text)(&d.Source), (*text)(&d.Of.SKU), (*text)(&d.Of.Location))...)
		return d, err
	}, `SELECT `+prefixed("m", markColumns)+`, i.source, i.sku, i.location FROM marks m CROSS JOIN items i
		WHERE m.id > ? AND m.take <> 0 AND i.id = m.item ORDER BY m.id LIMIT ?`, after, limit))
}
