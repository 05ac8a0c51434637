package pipeline

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/source"
	"github.com/replenish/replenish/schemas"
)

// listed is a stretch of a sweep's listing. A cursor is known only once the page before it has been
// read, so the sweep reads each stretch as a batch is about to start, and the batch takes its rows
// from here. It is stored as a pass that is never decided.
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

// list reads the next stretch of about size rows.
func (p *Pipeline) list(ctx context.Context, s config.Settings, at Position, size int) (ledger.PassID, *listed, error) {
	id, err := p.Ledger.BeginPass(ctx, fmt.Sprintf("%s%d/%d", listingKey, at.Run, at.Stretches), s.Name, at.Run, p.Now())
	if err != nil {
		return 0, nil, err
	}
	stretch, err := listedPart.once(ctx, p, id, func() (*listed, []ledger.Part, error) {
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
	return id, stretch, err
}

func (p *Pipeline) readListingSlice(ctx context.Context, slice Slice) (reading, error) {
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
	return reading{source.Reading{Replies: replies, Observations: observations}, ledger.Sequence(slice.Listing)}, nil
}

// freshness says which whole listings will do: one begun after a point in the ledger's order, or
// one that is only so old. The zero freshness takes one begun after the asking.
type freshness struct {
	after  ledger.Sequence
	within time.Duration
}

// sharedListings lets the parked batches of a source that can only list share one listing.
type sharedListings struct {
	mu      sync.Mutex
	sources map[schemas.SourceName]*sharedListing
}

type sharedListing struct {
	// turn is held while listing. The batches that queue behind it then share the next listing.
	turn   chan struct{}
	client *source.Client
	page   *source.Page
	order  ledger.Sequence
	at     time.Time
}

func (l *sharedListings) of(name schemas.SourceName) *sharedListing {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.sources == nil {
		l.sources = map[schemas.SourceName]*sharedListing{}
	}
	if l.sources[name] == nil {
		l.sources[name] = &sharedListing{turn: make(chan struct{}, 1)}
	}
	return l.sources[name]
}

func (p *Pipeline) readFromListing(ctx context.Context, name schemas.SourceName, client *source.Client, items []schemas.Item, wanted freshness) (_ reading, err error) {
	if wanted.after == 0 {
		if wanted.after, err = p.Ledger.Next(ctx); err != nil {
			return reading{}, err
		}
	}
	shared := p.listings.of(name)
	select {
	case shared.turn <- struct{}{}:
		defer func() { <-shared.turn }()
	case <-ctx.Done():
		return reading{}, ctx.Err()
	}
	if shared.client != client || (shared.order < wanted.after && p.Now().Sub(shared.at) >= wanted.within) {
		order, err := p.Ledger.Next(ctx)
		if err != nil {
			return reading{}, err
		}
		at := p.Now()
		page, err := client.List(ctx, "", 0)
		if err != nil {
			return reading{}, err
		}
		shared.client, shared.page, shared.order, shared.at = client, &page, order, at
	}
	return reading{shared.page.Pick(items), shared.order}, nil
}
