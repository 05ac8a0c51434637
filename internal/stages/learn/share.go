package learn

import (
	"context"
	"fmt"
	"slices"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/policy"
	"github.com/replenish/replenish/schemas"
)

// Share is one item's part of what has been learned.
type Share struct {
	Orders *schemas.Orders `json:"orders,omitempty"`
	// Demand lacks its forecast, which would be most of a stored pass. Fitted says where the ledger has that.
	Demand     *schemas.Demand     `json:"demand,omitempty"`
	Fitted     Fitted              `json:"fitted,omitzero"`
	Timing     *schemas.Timing     `json:"timing,omitempty"`
	Projection *schemas.Projection `json:"projection,omitempty"`
	// Inherited are the orders of each of its predecessors.
	Inherited []*schemas.Orders `json:"inherited,omitempty"`
	// Received are its lines that have lately closed, for takes to be matched with.
	Received []schemas.Line `json:"received,omitempty"`

	forecast *schemas.Forecast
	// summed, if set, is the snapshot as Into leaves it.
	summed *schemas.Snapshot
}

// Fitted is an entry of a fit that has so many shards.
type Fitted struct {
	schemas.Item
	Shards int `json:"shards"`
}

// Into adds the share to an item's facts.
func (share *Share) Into(f *schemas.Facts) {
	f.Orders, f.Timing, f.Projection = share.Orders, share.Timing, share.Projection
	if f.Demand = share.Demand; share.forecast != nil {
		f.Demand = new(*share.Demand)
		f.Demand.Forecast = share.forecast
	}
	f.Predecessors = slices.Clone(f.Predecessors)
	for i, orders := range share.Inherited {
		f.Predecessors[i].Orders = orders
	}
	if share.summed != nil {
		f.Snapshot = share.summed
	} else if f.Orders != nil && f.Orders.Summed {
		f.Snapshot = new(*f.Snapshot)
		f.Snapshot.OnOrder = schemas.NumberOf(policy.Outstanding(f.Orders.Lines))
	}
}

// Rejoin gives shares that were stored their forecasts back. It fails with ledger.ErrNotFound once their fit is gone.
func (l *Learner) Rejoin(ctx context.Context, name schemas.SourceName, shares []Share) error {
	var fit ledger.Fit
	var items []schemas.Item
	var lacking []*Share
	for i := range shares {
		if s := &shares[i]; s.Fitted.Shards > 0 && s.forecast == nil {
			fit, items, lacking = ledger.Fit{ID: s.Demand.Fit, Shards: s.Fitted.Shards}, append(items, s.Fitted.Item), append(lacking, s)
		}
	}
	entries, err := l.entriesFor(ctx, name, fit, items)
	for i, alike := range entries {
		own := slices.IndexFunc(alike, func(e Entry) bool { return e.Item == items[i] })
		if own < 0 {
			return fmt.Errorf("the forecast of %s: %w", items[i], ledger.ErrNotFound)
		}
		lacking[i].forecast = alike[own].Forecast
	}
	return err
}
