// Package pipeline is the work of the five stages, and of planning a sweep, with no Temporal in it.
// Each stage reads what earlier ones left in the ledger, and can be repeated without harm.
package pipeline

import (
	"errors"
	"time"

	"github.com/replenish/replenish/internal/feed"
	"github.com/replenish/replenish/internal/gate"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/source"
	"github.com/replenish/replenish/schemas"
)

// Pipeline holds what the stages depend on. It is safe for concurrent use.
type Pipeline struct {
	Ledger *ledger.Ledger
	Feeds  *feed.Feeds
	Now    func() time.Time

	cache   cache
	wholes  shared[*source.Client, whole]
	samples shared[*source.Client, *gate.Comparison]
	doubts  shared[feed.Edition, gate.Doubt]
}

// Cause is what prompted a pass.
type Cause string

// The causes.
const (
	BySweep  Cause = "sweep"
	BySignal Cause = "signal"
	ByTimer  Cause = "timer"
)

// Batch says which items a pass is about, without carrying their rows.
type Batch struct {
	Source schemas.SourceName `json:"source"`
	Cause  Cause              `json:"cause"`
	// Slice is a sweep's share of the source.
	Slice *Slice `json:"slice,omitempty"`
	// Items are those that a signal named.
	Items []schemas.Item `json:"items,omitempty"`
	// HeldBy adds every item that this workflow has parked.
	HeldBy schemas.WorkflowID `json:"held_by,omitempty"`
}

// SliceKind is what a slice is cut from.
type SliceKind string

// The kinds of slice.
const (
	OfFile       SliceKind = "file"
	OfConfigured SliceKind = "configured items"
	OfListing    SliceKind = "listing"
	// OfUnread is the items that the ledger knows and the sweep did not meet.
	OfUnread SliceKind = "unread items"
)

// Slice is Count items of a run, from Offset on. For unread items, Offset and Through are item IDs.
type Slice struct {
	Run     ledger.RunID  `json:"run"`
	Of      SliceKind     `json:"of"`
	Offset  int64         `json:"offset"`
	Count   int           `json:"count"`
	Through ledger.ItemID `json:"through,omitempty"`
	Edition feed.Edition  `json:"edition,omitempty"`
	Listing ledger.PassID `json:"listing,omitempty"`
	// Fault is why unread items are held. With none, they are read one by one.
	Fault schemas.Fault `json:"fault,omitzero"`
	// Doubt is why the run's reading is not believed.
	Doubt gate.Doubt `json:"doubt,omitzero"`
	// Only is the item of a slice of one, for the workflow's name.
	Only *schemas.Item `json:"only,omitempty"`
}

// Pass refers to a pass in the ledger. It is all that one stage hands to the next.
type Pass struct {
	ID     ledger.PassID      `json:"id"`
	Source schemas.SourceName `json:"source"`
}

// shown is how many items a stage's summary describes, for people reading the history.
const shown = 5

// ErrPassLost means that the ledger no longer has the pass. Its items must be read again.
var ErrPassLost = errors.New("the ledger no longer has this pass")

// InputError is a mistake in a file or a setting. Trying again cannot help.
type InputError struct{ Err error }

func (e InputError) Error() string { return e.Err.Error() }
func (e InputError) Unwrap() error { return e.Err }
