package ledger

import (
	"time"

	"github.com/replenish/replenish/internal/gate"
	"github.com/replenish/replenish/schemas"
)

// Reading is an item's stock in a usable snapshot. A quantity is not supplied where the snapshot
// did not supply it, so Position is set only by a source that works it out itself.
type Reading struct {
	// Decision is the one that read the snapshot.
	Decision                             schemas.DecisionID
	AsOf                                 time.Time
	OnHand, OnOrder, Committed, Position schemas.Number
	// Locations are those that a total summed.
	Locations schemas.Locations
}

// Known tells a reading from the zero Reading of an item that has never had one.
func (r Reading) Known() bool { return r.Decision != 0 }

// ReadingOf returns a decision's reading, or the zero Reading if its snapshot is not usable.
func ReadingOf(d *schemas.Decision) Reading {
	if !gate.Usable(&d.Facts) {
		return Reading{}
	}
	s := d.Snapshot
	return Reading{Decision: d.ID, AsOf: s.AsOf.UTC(), OnHand: s.StockUnits, OnOrder: s.OnOrder, Committed: s.Committed, Position: s.Position, Locations: s.Locations}
}
