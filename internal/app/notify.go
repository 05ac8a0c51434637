package app

import (
	"context"
	"slices"
	"time"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/schemas"
)

// Signaller sends fresh-snapshot. A starter.Client is one.
type Signaller interface {
	Notify(context.Context, schemas.SourceName, ...schemas.Item) error
}

// Notify sends fresh-snapshot, waits until the ledger has a later read of each item concerned, and
// returns those items. With no items, it is about every held one.
func (a *App) Notify(ctx context.Context, s Signaller, name schemas.SourceName, named []schemas.Item) (concerned []schemas.Item, err error) {
	before, err := a.Ledger.Next(ctx)
	if err != nil {
		return nil, err
	}
	if len(named) == 0 {
		if concerned, err = a.Ledger.Held(ctx, name); err != nil {
			return nil, err
		}
	}
	if err := s.Notify(ctx, name, named...); err != nil {
		return nil, err
	}
	for delay := 10 * time.Millisecond; ; delay = min(delay+10*time.Millisecond, 250*time.Millisecond) {
		var waiting bool
		if len(named) == 0 {
			waiting, err = a.Ledger.HeldUnreadSince(ctx, name, before)
		} else {
			concerned, waiting, err = a.unread(ctx, name, named, before)
		}
		if err != nil || !waiting {
			return concerned, err
		}
		time.Sleep(delay)
	}
}

// unread reports whether any named item still rests on a read from before. Reading a SKU can show
// locations that were not known, so the items concerned are worked out each time.
func (a *App) unread(ctx context.Context, name schemas.SourceName, named []schemas.Item, before ledger.Sequence) ([]schemas.Item, bool, error) {
	items, err := a.Ledger.Expand(ctx, name, named)
	if err != nil {
		return nil, false, err
	}
	standings, err := a.Ledger.Standings(ctx, name, items)
	return items, slices.ContainsFunc(items, func(item schemas.Item) bool { return standings[item] == nil || standings[item].ReadOrder < before }), err
}
