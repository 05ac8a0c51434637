package pipeline

import (
	"context"
	"errors"
	"io/fs"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/server/stockmcp"
	"github.com/replenish/replenish/internal/source"
	"github.com/replenish/replenish/internal/stockfile"
	"github.com/replenish/replenish/schemas"
)

// reading is what a source said. Its order is set when the read began before the pass did.
type reading struct {
	source.Reading
	order ledger.Sequence
	// partial means that the file is known to be only part of the stock.
	partial bool
	// table is the version of the file that was read, if one was.
	table *stockfile.Table
}

// readBatch works out which items a batch means, and reads them.
func (p *Pipeline) readBatch(ctx context.Context, id ledger.PassID, batch Batch, s config.Settings) (reading, error) {
	if batch.Slice != nil {
		got, err := p.readSlice(ctx, id, *batch.Slice, s)
		if err != nil {
			return got, err
		}
		return p.hold(ctx, s.Name, got, batch.Slice.Doubt)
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
		wanted.within = min(sharedFor, s.Source.MaxAge.Std()/4)
	}
	return p.readItems(ctx, s, items, wanted)
}

func (p *Pipeline) readSlice(ctx context.Context, id ledger.PassID, slice Slice, s config.Settings) (reading, error) {
	switch slice.Of {
	case OfFile:
		return p.readFileSlice(ctx, slice, s)
	case OfListing:
		return p.readListingSlice(ctx, id, slice, s)
	case OfConfigured:
		items := s.Source.Items[min(int(slice.Offset), len(s.Source.Items)):]
		return p.readItems(ctx, s, items[:min(slice.Count, len(items))], freshness{after: ledger.Sequence(id), sweep: ledger.Sequence(slice.Run)})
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
	export, err := p.keptExport(ctx, s, slice.Listing, slice.Edition)
	if err != nil {
		return reading{}, err
	}
	page, err := export.Client.List(ctx, source.StartAt(stockmcp.Cursor(export.Stock, int(slice.Offset))), slice.Count)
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
	return reading{Reading: page.Reading, order: ledger.Sequence(slice.Run), table: export.Table}, nil
}

// readItems reads particular items, by whichever tool the source has, and holds them if the source
// is having a bad day.
func (p *Pipeline) readItems(ctx context.Context, s config.Settings, items []schemas.Item, wanted freshness) (reading, error) {
	if len(items) == 0 {
		return reading{}, nil
	}
	if s.IsFile() {
		return p.readFromFile(ctx, s, items, wanted)
	}
	client, err := p.Feeds.Client(s)
	if err != nil {
		return failing(items, unreadable(s, err), false), nil
	}
	if s.Source.Get == nil {
		whole, err := p.readWhole(ctx, s, client, wanted)
		if err != nil {
			return reading{}, err
		}
		return p.hold(ctx, s.Name, reading{Reading: whole.page.Pick(items), order: whole.order}, whole.doubt)
	}
	got, err := client.Get(ctx, items)
	if err != nil {
		return reading{}, err
	}
	doubt, err := p.doubtAbout(ctx, s, client, got.Observations, wanted)
	if err != nil {
		return reading{}, err
	}
	return p.hold(ctx, s.Name, reading{Reading: got}, doubt)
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
