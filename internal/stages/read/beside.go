package read

import (
	"context"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/schemas"
)

// Beside reads items that are not a batch's own, and that its decisions rest on. In a sweep of a file they
// come from the run's version of it, and a listing that has to be read again is read once for the run.
func (r *Reader) Beside(ctx context.Context, id schemas.PassID, batch schemas.Batch, s config.Settings, items []schemas.Item) (Reading, error) {
	switch slice := batch.Slice; {
	case len(items) == 0:
		return Reading{}, nil
	case slice == nil:
		return r.items(ctx, s, items, Wanted(id, batch, s))
	case slice.Of != schemas.OfFile:
		return r.items(ctx, s, items, Freshness{after: ledger.Sequence(slice.Run), sweep: ledger.Sequence(slice.Run)})
	}
	export, err := r.Kept(ctx, s, batch.Slice.Listing, batch.Slice.Fingerprint)
	if err != nil {
		return Reading{}, err
	}
	got, err := export.Client.Get(ctx, items)
	return Reading{Reading: got}, err
}
