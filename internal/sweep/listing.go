package sweep

import (
	"context"
	"errors"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/gate"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/source"
	"github.com/replenish/replenish/internal/stages/checkpoint"
	"github.com/replenish/replenish/internal/stages/read"
	"github.com/replenish/replenish/schemas"
)

type listDraft struct {
	checkpoint.Patience
	read.Page
}

// readOn reads the next page and, after the last, weighs the listing.
func (p *Planner) readOn(ctx context.Context, s config.Settings, at schemas.Bookmark) (schemas.Bookmark, error) {
	began := p.Now()
	page, err := p.list(ctx, s, at, pageSize(s))
	if err != nil {
		return at, err
	}
	at.Offset, at.Cursor, at.Pages, at.Total = 0, string(page.Next), at.Pages+1, at.Total+page.Len()
	at.Failure, at.Truncated, at.NoSKU = page.Fault, at.Truncated || page.Truncated, at.NoSKU+page.NoSKU
	if !page.Fault.Found() && page.Next != "" {
		return at, nil
	}

	at.Cursor, at.Listed = "", true
	// One trip through the ledger serves both the comparison and the search for repeats.
	repeats, seen := read.NewRepeats(at), false
	see := func(c *gate.Comparison) error {
		seen, c.Broken = true, at.Failure.Found() || at.Truncated
		return p.EachListed(ctx, at, func(page schemas.PassID, o source.Observation) bool {
			c.See(o.Item, o.Snapshot, o.Fault)
			repeats.See(page, o)
			return true
		})
	}
	c, err := p.Compare(ctx, s, see)
	if err == nil && !seen && at.Pages > 1 {
		err = see(&gate.Comparison{})
	}
	at.Doubt = c.Doubt("The listing")
	if empty := read.Empty(s); at.Total == 0 && empty.Found() && !at.Doubt.Found() && !at.Failure.Found() {
		at.Failure = empty.Fault()
	}
	if err == nil && !at.Failure.Found() {
		err = p.Health.ReadWhole(ctx, s.Name, began, at.Doubt)
	}
	if err == nil {
		err = p.NoteRepeats(ctx, repeats)
	}
	return at, err
}

// list reads the next page of about size rows.
func (p *Planner) list(ctx context.Context, s config.Settings, at schemas.Bookmark, size int) (*read.Page, error) {
	id, err := p.Ledger.BeginPass(ctx, read.PageKey(at.Run, at.Pages), s.Name, at.Run, p.Now())
	if err != nil {
		return nil, err
	}
	if page, err := read.PagePart.Read(ctx, p.Checkpoints, id); !errors.Is(err, checkpoint.ErrPassLost) {
		return page, err
	}
	started := p.Now()
	draft := listDraft{Page: read.Page{Next: source.Cursor(at.Cursor)}}
	replies, err := checkpoint.Resume(ctx, p.Checkpoints, id, read.PagePart, &draft)
	if err != nil {
		return nil, err
	}
	client, err := p.Sources.Client(s)
	if err != nil {
		return p.SavePage(ctx, id, read.Page{Fault: read.Unreadable(s, err)})
	}
	got, err := client.List(ctx, draft.Next, size)
	if err != nil {
		return nil, err
	}
	replies = append(replies, got.Replies...)
	draft.Page = read.Page{
		Observations: got.Observations, Next: got.Next, Fault: got.Fault,
		Truncated: draft.Truncated || got.Truncated, NoSKU: draft.NoSKU + got.NoSKU,
	}
	if got.Transient && len(draft.Observations) > 0 {
		// The rows that did arrive go ahead. The next page tries the failed call again.
		draft.Fault = schemas.Fault{}
	} else if got.Transient {
		if delay, ok := draft.Again(p.Now().Sub(started), got.RetryAfter, s.RetryFor); ok {
			return nil, checkpoint.Pause(ctx, p.Checkpoints, id, read.PagePart, &draft, replies, checkpoint.RetryError{After: delay, Detail: got.Fault.Detail})
		}
	}
	evidence, err := checkpoint.Retain(s.Name, ledger.Evidence, replies)
	if err != nil {
		return nil, err
	}
	return p.SavePage(ctx, id, draft.Page, evidence...)
}
