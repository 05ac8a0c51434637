package app

import (
	"context"
	"slices"
	"time"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/schemas"
)

// Signaller sends fresh-snapshot. A starter.Client is one.
type Signaller interface {
	Notify(context.Context, schemas.SourceName, ...schemas.Item) error
}

// Notify sends fresh-snapshot, waits until the ledger has a later read of each item concerned, and
// returns those items. With no items, it is about every held one.
func (a *App) Notify(ctx context.Context, s Signaller, name schemas.SourceName, items []schemas.Item) ([]worklist.Entry, error) {
	before, err := a.Ledger.Next(ctx)
	if err != nil {
		return nil, err
	}
	concerned := map[schemas.Item]bool{}
	waiting := func() (bool, error) { return a.Ledger.HeldUnreadSince(ctx, name, before) }
	if len(items) > 0 {
		waiting = func() (bool, error) { return a.unread(ctx, name, items, before, concerned) }
	} else {
		for e, err := range a.Worklist.List(ctx, ledger.Filter{Source: name, Outcome: schemas.Hold}) {
			if err != nil {
				return nil, err
			}
			concerned[e.Item] = true
		}
	}

	if err := s.Notify(ctx, name, items...); err != nil {
		return nil, err
	}
	for delay := 10 * time.Millisecond; ; delay = min(delay+10*time.Millisecond, 250*time.Millisecond) {
		if still, err := waiting(); err != nil {
			return nil, err
		} else if !still {
			break
		}
		time.Sleep(delay)
	}

	filter := ledger.Filter{Source: name, WithDropped: len(items) > 0}
	if len(items) == 1 {
		filter.SKU = items[0].SKU
	}
	var entries []worklist.Entry
	for e, err := range a.Worklist.List(ctx, filter) {
		if err != nil {
			return nil, err
		}
		if concerned[e.Item] {
			entries = append(entries, e)
		}
	}
	return entries, nil
}

// unread reports whether any named item still rests on a read from before. Reading a SKU can show
// locations that were not known, so the items concerned are worked out each time.
func (a *App) unread(ctx context.Context, name schemas.SourceName, named []schemas.Item, before ledger.Sequence, concerned map[schemas.Item]bool) (bool, error) {
	items, err := a.Ledger.Expand(ctx, name, named)
	if err != nil {
		return false, err
	}
	standings, err := a.Ledger.Standings(ctx, name, items)
	clear(concerned)
	for _, item := range items {
		concerned[item] = true
	}
	return slices.ContainsFunc(items, func(item schemas.Item) bool { return standings[item] == nil || standings[item].ReadOrder < before }), err
}
