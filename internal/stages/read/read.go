package read

import (
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/server/stockmcp"
	"github.com/replenish/replenish/internal/source"
	"github.com/replenish/replenish/internal/stockfile"
	"github.com/replenish/replenish/internal/table"
	"github.com/replenish/replenish/schemas"
)

// Reading is what a source said. Its Order is set when the read began before the pass did.
type Reading struct {
	source.Reading
	Order ledger.Sequence
	// Partial means that the file is known to be only part of the stock.
	Partial bool
	// Verbatim means that its observations are just the rows of its replies, in order, and none is at fault.
	Verbatim bool
	// Table is the version of the file that was read, if one was.
	Table *stockfile.Table
}

// Batch works out which items a batch means, and reads them.
func (r *Reader) Batch(ctx context.Context, id schemas.PassID, batch schemas.Batch, s config.Settings) (Reading, error) {
	if batch.Slice != nil {
		got, err := r.readSlice(ctx, id, *batch.Slice, s)
		if err != nil {
			return got, err
		}
		return r.hold(ctx, s.Name, got, batch.Slice.Doubt)
	}
	items, err := r.Ledger.Expand(ctx, s.Name, batch.Items)
	if err != nil {
		return Reading{}, err
	}
	if batch.HeldBy != "" {
		held, err := r.Ledger.HeldBy(ctx, s.Name, batch.HeldBy, schemas.MaxPassSize/2)
		if err != nil {
			return Reading{}, err
		}
		items = ledger.Distinct(append(items, held...))
	}
	return r.items(ctx, s, items, Wanted(id, batch, s))
}

func (r *Reader) readSlice(ctx context.Context, id schemas.PassID, slice schemas.Slice, s config.Settings) (Reading, error) {
	switch slice.Of {
	case schemas.OfFile:
		return r.readFileSlice(ctx, slice, s)
	case schemas.OfListing:
		return r.readListingSlice(ctx, id, slice, s)
	case schemas.OfConfigured:
		items := s.Source.Items[min(int(slice.Offset), len(s.Source.Items)):]
		return r.items(ctx, s, items[:min(slice.Count, len(items))], Freshness{after: ledger.Sequence(id), sweep: ledger.Sequence(slice.Run)})
	default:
		items, _, err := r.Ledger.Unread(ctx, s.Name, slice.Run, ledger.ItemID(slice.Offset), ledger.ItemID(slice.Through), slice.Count)
		if err != nil {
			return Reading{}, err
		}
		if !slice.Fault.Found() {
			return r.items(ctx, s, items, Freshness{after: ledger.Sequence(id)})
		}
		unread := failing(items, slice.Fault, false)
		unread.Order = ledger.Sequence(slice.Run)
		return unread, nil
	}
}

// readFileSlice reads the version of the file that the run began with, so its order is the run's.
func (r *Reader) readFileSlice(ctx context.Context, slice schemas.Slice, s config.Settings) (Reading, error) {
	export, err := r.Kept(ctx, s, slice.Listing, slice.Fingerprint)
	if err != nil {
		return Reading{}, err
	}
	page, err := export.Client.List(ctx, source.StartAt(stockmcp.Cursor(export.Stock, int(slice.Offset))), slice.Count)
	if err != nil {
		return Reading{}, err
	}
	whole := !page.Fault.Found() && len(page.Observations) == slice.Count
	verbatim := whole && !slices.ContainsFunc(page.Observations, func(o source.Observation) bool { return o.Fault.Found() || len(o.Replies) != 1 })
	if !whole {
		items := make([]schemas.Item, slice.Count)
		for i := range items {
			items[i] = export.Table.Item(int(slice.Offset) + i)
		}
		page.Reading = page.Pick(items)
	}
	return Reading{Reading: page.Reading, Order: ledger.Sequence(slice.Run), Verbatim: verbatim, Table: export.Table}, nil
}

// Again reads items after a failure, when nothing that was read before it is of any use.
func (r *Reader) Again(ctx context.Context, s config.Settings, items []schemas.Item) (Reading, error) {
	return r.items(ctx, s, items, Freshness{})
}

// items reads particular items, by whichever tool the source has, and holds them if the source
// is having a bad day.
func (r *Reader) items(ctx context.Context, s config.Settings, items []schemas.Item, wanted Freshness) (Reading, error) {
	if len(items) == 0 {
		return Reading{}, nil
	}
	if s.IsFile() {
		return r.readFromFile(ctx, s, items, wanted)
	}
	client, err := r.Sources.Client(s)
	if err != nil {
		return failing(items, Unreadable(s, err), false), nil
	}
	if s.Source.Get == nil {
		whole, err := r.readWhole(ctx, s, client, wanted)
		if err != nil {
			return Reading{}, err
		}
		got, err := whole.listing.Pick(items)
		if err != nil {
			return Reading{}, err
		}
		return r.hold(ctx, s.Name, Reading{Reading: got, Order: whole.order}, whole.doubt)
	}
	got, err := client.Get(ctx, items)
	if err != nil {
		return Reading{}, err
	}
	doubt, err := r.doubtAbout(ctx, s, client, got.Observations, wanted)
	if err != nil {
		return Reading{}, err
	}
	return r.hold(ctx, s.Name, Reading{Reading: got}, doubt)
}

// Unreadable is the hold of items whose source cannot be opened.
func Unreadable(s config.Settings, err error) schemas.Fault {
	if !s.IsFile() || errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) || errors.Is(err, table.ErrUnsettled) {
		return schemas.Faultf(schemas.SourceUnavailable, "The source cannot be read: %s", err)
	}
	return schemas.Faultf(schemas.SnapshotInvalid, "%s", err)
}

func failing(items []schemas.Item, fault schemas.Fault, transient bool) Reading {
	observations := make([]source.Observation, len(items))
	for i, item := range items {
		observations[i] = source.Observation{Item: item, Fault: fault, Transient: transient}
	}
	return Reading{Reading: source.Reading{Observations: observations}}
}
