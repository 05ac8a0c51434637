package pipeline

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"time"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/feed"
	"github.com/replenish/replenish/internal/inventory"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/source"
	"github.com/replenish/replenish/internal/stockfile"
	"github.com/replenish/replenish/schemas"
)

// reading is what a source said. Its order is set when the read began before the pass did.
type reading struct {
	source.Reading
	order ledger.Sequence
}

// readBatch works out which items a batch means, and reads them.
func (p *Pipeline) readBatch(ctx context.Context, id ledger.PassID, batch Batch, s config.Settings) (reading, error) {
	if batch.Slice != nil {
		return p.readSlice(ctx, id, *batch.Slice, s)
	}
	items, err := p.Ledger.Expand(ctx, s.Name, batch.Items)
	if err != nil {
		return reading{}, err
	}
	if batch.HeldBy != "" {
		held, err := p.Ledger.HeldBy(ctx, s.Name, batch.HeldBy, schemas.MaxPassSize/2)
		if err != nil {
			return reading{}, err
		}
		items = ledger.Distinct(append(items, held...))
	}
	wanted := freshness{after: ledger.Sequence(id)}
	if batch.Cause == ByTimer {
		wanted.within = min(30*time.Second, s.Source.MaxAge.Std()/4)
	}
	return p.readItems(ctx, s, items, wanted)
}

func (p *Pipeline) readSlice(ctx context.Context, id ledger.PassID, slice Slice, s config.Settings) (reading, error) {
	run, err := p.Ledger.Run(ctx, slice.Run)
	if errors.Is(err, ledger.ErrNotFound) || (err == nil && run.State != ledger.Running) {
		return reading{}, errObsolete
	}
	if err != nil {
		return reading{}, err
	}
	switch slice.Of {
	case OfFile:
		return p.readFileSlice(ctx, slice, s)
	case OfListing:
		return p.readListingSlice(ctx, slice)
	case OfConfigured:
		items := s.Source.Items[min(int(slice.Offset), len(s.Source.Items)):]
		return p.readItems(ctx, s, items[:min(slice.Count, len(items))], freshness{after: ledger.Sequence(id)})
	default:
		items, _, err := p.Ledger.Unread(ctx, s.Name, slice.Run, ledger.ItemID(slice.Offset), slice.Through, slice.Count)
		if err != nil {
			return reading{}, err
		}
		if !slice.Fault.Found() {
			return p.readItems(ctx, s, items, freshness{after: ledger.Sequence(id)})
		}
		unread := failing(items, slice.Fault, false)
		unread.order = ledger.Sequence(slice.Run)
		return unread, nil
	}
}

// readFileSlice reads the version of the file that the run began with, so its order is the run's.
func (p *Pipeline) readFileSlice(ctx context.Context, slice Slice, s config.Settings) (reading, error) {
	export, err := p.Feeds.Pin(ctx, s, slice.Edition)
	if err != nil {
		return reading{}, cmp.Or(ctx.Err(), feed.ErrChanged)
	}
	page, err := export.Client.List(ctx, source.StartAt(inventory.Cursor(export.Stock, int(slice.Offset))), slice.Count)
	if err != nil {
		return reading{}, err
	}
	if page.Fault.Found() || len(page.Observations) != slice.Count {
		items := make([]schemas.Item, slice.Count)
		for i := range items {
			items[i] = export.Table.Item(int(slice.Offset) + i)
		}
		page.Reading = page.Pick(items)
	}
	return reading{page.Reading, ledger.Sequence(slice.Run)}, nil
}

// readItems reads particular items, by whichever tool the source has.
func (p *Pipeline) readItems(ctx context.Context, s config.Settings, items []schemas.Item, wanted freshness) (reading, error) {
	if len(items) == 0 {
		return reading{}, nil
	}
	client, err := p.client(ctx, s)
	switch {
	case ctx.Err() != nil:
		return reading{}, ctx.Err()
	case err != nil:
		return failing(items, unreadable(s, err), errors.Is(err, stockfile.ErrUnsettled)), nil
	case s.IsFile() || s.Source.Get != nil:
		got, err := client.Get(ctx, items)
		return reading{Reading: got}, err
	default:
		return p.readFromListing(ctx, s.Name, client, items, wanted)
	}
}

func (p *Pipeline) client(ctx context.Context, s config.Settings) (*source.Client, error) {
	if !s.IsFile() {
		return p.Feeds.Client(s)
	}
	export, err := p.Feeds.Export(ctx, s)
	if err != nil {
		return nil, err
	}
	return export.Client, nil
}

func unreadable(s config.Settings, err error) schemas.Fault {
	if !s.IsFile() || errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) || errors.Is(err, stockfile.ErrUnsettled) {
		return schemas.Faultf(schemas.SourceUnavailable, "The source cannot be read: %s", err)
	}
	return schemas.Faultf(schemas.SnapshotInvalid, "%s", err)
}

func failing(items []schemas.Item, fault schemas.Fault, transient bool) reading {
	observations := make([]source.Observation, len(items))
	for i, item := range items {
		observations[i] = source.Observation{Item: item, Fault: fault, Transient: transient}
	}
	return reading{Reading: source.Reading{Observations: observations}}
}
