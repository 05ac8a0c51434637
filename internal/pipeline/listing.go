package pipeline

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/gate"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/source"
	"github.com/replenish/replenish/schemas"
)

// listed is a stretch of a sweep's listing. The sweep reads every stretch before it decides anything,
// because only the whole can show a source's bad day, and each batch then takes its rows from here.
// It is stored as a pass that is never decided.
type listed struct {
	Observations []source.Observation `json:"observations"`
	Next         source.Cursor        `json:"next"`
	Fault        schemas.Fault        `json:"fault,omitzero"`
	Truncated    bool                 `json:"truncated,omitempty"`
	NoSKU        int                  `json:"no_sku,omitempty"`
}

var listedPart = part[*listed]("listed")

const listingKey = "listing/"

type listDraft struct {
	patience
	listed
}

func stretchKey(run ledger.RunID, n int) string { return fmt.Sprintf("%s%d/%d", listingKey, run, n) }

// stretch returns one that has been read.
func (p *Pipeline) stretch(ctx context.Context, run ledger.RunID, n int) (ledger.PassID, *listed, error) {
	id, err := p.Ledger.PassOf(ctx, stretchKey(run, n))
	if err != nil {
		return 0, nil, lost(err)
	}
	stretch, err := listedPart.load(ctx, p, id)
	return id, stretch, err
}

// readOn reads the next stretch and, after the last, weighs the listing.
func (p *Pipeline) readOn(ctx context.Context, s config.Settings, at Position) (Position, error) {
	stretch, err := p.list(ctx, s, at, batchSize(s, math.MaxInt))
	if err != nil {
		return at, err
	}
	at.Offset, at.Cursor, at.Stretches, at.Total = 0, stretch.Next, at.Stretches+1, at.Total+len(stretch.Observations)
	at.Failure, at.Truncated, at.NoSKU = stretch.Fault, at.Truncated || stretch.Truncated, at.NoSKU+stretch.NoSKU
	if !stretch.Fault.Found() && stretch.Next != "" {
		return at, nil
	}

	at.Cursor, at.Listed = "", true
	c, err := p.compare(ctx, s, func(c *gate.Comparison) error {
		c.Partial = c.Partial || at.Failure.Found() || at.Truncated
		for n := range at.Stretches {
			_, stretch, err := p.stretch(ctx, at.Run, n)
			if err != nil {
				return err
			}
			seeAll(c, stretch.Observations)
		}
		return nil
	})
	at.Doubt = c.Doubt("The listing")
	if at.Total == 0 && !at.Doubt.Found() && !at.Failure.Found() && !s.Source.Partial && !s.Confirmed {
		at.Failure = schemas.Faultf(schemas.SourceSuspect, "The listing is empty, which is how some servers report an error.")
	}
	return at, err
}

// list reads the next stretch of about size rows.
func (p *Pipeline) list(ctx context.Context, s config.Settings, at Position, size int) (*listed, error) {
	id, err := p.Ledger.BeginPass(ctx, stretchKey(at.Run, at.Stretches), s.Name, at.Run, p.Now())
	if err != nil {
		return nil, err
	}
	return listedPart.once(ctx, p, id, func() (*listed, []ledger.Part, error) {
		started := p.Now()
		draft := listDraft{listed: listed{Next: at.Cursor}}
		replies, err := resume(ctx, p, id, listedPart, &draft)
		if err != nil {
			return nil, nil, err
		}
		client, err := p.Feeds.Client(s)
		if err != nil {
			return &listed{Fault: unreadable(s, err)}, nil, nil
		}
		page, err := client.List(ctx, draft.Next, size)
		if err != nil {
			return nil, nil, err
		}
		replies = append(replies, page.Replies...)
		draft.listed = listed{
			Observations: append(draft.Observations, page.Observations...), Next: page.Next, Fault: page.Fault,
			Truncated: draft.Truncated || page.Truncated, NoSKU: draft.NoSKU + page.NoSKU,
		}
		if page.Transient && len(draft.Observations) > 0 {
			// The rows that did arrive go ahead. The next stretch tries the failed page again.
			draft.Fault = schemas.Fault{}
		} else if page.Transient {
			if delay, ok := draft.again(p.Now().Sub(started), page.RetryAfter, s.RetryFor); ok {
				return nil, nil, pause(ctx, p, id, listedPart, &draft, replies, RetryError{delay, page.Fault.Detail})
			}
		}
		evidence, err := retain(ledger.Evidence, replies)
		return &draft.listed, evidence, err
	})
}

func (p *Pipeline) readListingSlice(ctx context.Context, id ledger.PassID, slice Slice, s config.Settings) (reading, error) {
	stretch, err := listedPart.load(ctx, p, slice.Listing)
	if errors.Is(err, ErrPassLost) {
		return reading{}, errObsolete
	}
	if err != nil {
		return reading{}, err
	}
	replies, err := Retained(ctx, p.Ledger, slice.Listing, ledger.Evidence)
	if err != nil {
		return reading{}, err
	}
	observations := stretch.Observations[slice.Offset:][:slice.Count]
	cited := map[schemas.Digest]bool{}
	for _, o := range observations {
		for _, digest := range o.Replies {
			cited[digest] = true
		}
	}
	replies = slices.DeleteFunc(replies, func(r source.Reply) bool { return !cited[r.Digest] })
	// After a long listing, or behind a slow model, the rows would be stale before they were decided.
	aged := len(replies) > 0 && p.Now().Sub(replies[0].At) > s.Source.MaxAge.Std()/2
	if aged && s.Source.Get != nil && !slice.Doubt.Found() {
		return p.readItems(ctx, s, itemsOf(observations), freshness{after: ledger.Sequence(id)})
	}
	return reading{Reading: source.Reading{Replies: replies, Observations: observations}, order: ledger.Sequence(slice.Listing)}, nil
}
