package read

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/source"
	"github.com/replenish/replenish/internal/stages/checkpoint"
	"github.com/replenish/replenish/schemas"
)

// Page is a page of a sweep's listing. The sweep reads every page before it decides anything,
// because only the whole can show a source's bad day, and each batch then takes its rows from here.
// It is stored as a pass that is never decided.
type Page struct {
	Observations []source.Observation `json:"observations"`
	Next         source.Cursor        `json:"next"`
	Fault        schemas.Fault        `json:"fault,omitzero"`
	Truncated    bool                 `json:"truncated,omitempty"`
	NoSKU        int                  `json:"no_sku,omitempty"`
}

// PagePart is where a page is stored.
var PagePart = checkpoint.Part[*Page]("listed")

// RunKey begins the keys of the passes that hold what a run has read.
const RunKey = "listing/"

func (r *Reader) readListingSlice(ctx context.Context, id schemas.PassID, slice schemas.Slice, s config.Settings) (Reading, error) {
	page, err := PagePart.Load(ctx, r.Checkpoints, slice.Listing)
	if errors.Is(err, checkpoint.ErrPassLost) {
		return Reading{}, ErrObsolete
	}
	if err != nil {
		return Reading{}, err
	}
	replies, err := checkpoint.Retained(ctx, r.Ledger, slice.Listing, ledger.Evidence)
	if err != nil {
		return Reading{}, err
	}
	observations := page.Observations[slice.Offset:][:slice.Count]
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

// PageKey names the pass that holds a page of a run.
func PageKey(run schemas.RunID, n int) string { return fmt.Sprintf("%s%d/%d", RunKey, run, n) }

// Page returns one that has been read.
func (r *Reader) Page(ctx context.Context, run schemas.RunID, n int) (schemas.PassID, *Page, error) {
	id, err := r.Ledger.PassOf(ctx, PageKey(run, n))
	if err != nil {
		return 0, nil, checkpoint.Lost(err)
	}
	page, err := PagePart.Load(ctx, r.Checkpoints, id)
	return id, page, err
}

// Listed yields every row that a run has read of a listing.
func (r *Reader) Listed(ctx context.Context, at schemas.Bookmark) iter.Seq2[source.Observation, error] {
	return func(yield func(source.Observation, error) bool) {
		for n := range at.Pages {
			_, page, err := r.Page(ctx, at.Run, n)
			if err != nil {
				yield(source.Observation{}, err)
				return
			}
			for _, o := range page.Observations {
				if !yield(o, nil) {
					return
				}
			}
		}
	}
}
