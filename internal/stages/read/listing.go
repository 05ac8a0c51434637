package read

import (
	"context"
	"errors"
	"slices"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/source"
	"github.com/replenish/replenish/internal/stages/checkpoint"
	"github.com/replenish/replenish/schemas"
)

func (r *Reader) readListingSlice(ctx context.Context, id schemas.PassID, slice schemas.Slice, s config.Settings) (Reading, error) {
	// The rows are read last, so that a page that is dropped meanwhile is not taken to have had no replies.
	replies, err := checkpoint.Citable(ctx, r.Ledger, slice.Listing)
	if err != nil {
		return Reading{}, err
	}
	var observations []source.Observation
	page, err := PagePart.Read(ctx, r.Checkpoints, slice.Listing)
	if err == nil {
		observations, err = r.Rows(ctx, slice.Listing, page, int(slice.Offset), slice.Count)
	}
	if errors.Is(err, checkpoint.ErrPassLost) {
		return Reading{}, ErrObsolete
	}
	if err != nil {
		return Reading{}, err
	}
	cited := map[schemas.Digest]bool{}
	for _, o := range observations {
		for _, digest := range o.Replies {
			cited[digest] = true
		}
	}
	replies = slices.DeleteFunc(replies, func(r source.Reply) bool { return !cited[r.Digest] })
	// After a long listing, or behind a slow model, the rows would be stale before they were decided.
	aged := len(replies) > 0 && r.Now().Sub(replies[0].At) > s.Source.MaxAge.Std()/2
	if aged && s.Source.Get != nil && !slice.Doubt.Found() {
		return r.items(ctx, s, itemsOf(observations), Freshness{after: ledger.Sequence(id)})
	}
	observations, err = r.holdRepeats(ctx, slice.Listing, observations)
	return Reading{Reading: source.Reading{Replies: replies, Observations: observations}, Order: ledger.Sequence(slice.Listing)}, err
}
