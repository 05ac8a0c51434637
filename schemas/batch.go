package schemas

// RunID names one sweep of a source. It is the sequence at which the sweep began.
type RunID int64

// PassID names one trip of a batch through the five stages. It is the sequence taken before the
// source was called, so it also orders reads.
type PassID int64

// Occasion is what prompted a pass.
type Occasion string

// The occasions.
const (
	BySweep  Occasion = "sweep"
	BySignal Occasion = "signal"
	ByTimer  Occasion = "timer"
)

// Batch says which items a pass is about, without carrying their rows.
type Batch struct {
	Source   SourceName `json:"source"`
	Occasion Occasion   `json:"cause"`
	// Slice is a sweep's share of the source.
	Slice *Slice `json:"slice,omitempty"`
	// Items are those that a signal named.
	Items []Item `json:"items,omitempty"`
	// Fitted means that the forecasts have just been brought up to date for this batch.
	Fitted bool `json:"fitted,omitempty"`
	// HeldBy adds every item that this workflow has parked.
	HeldBy WorkflowID `json:"held_by,omitempty"`
}

// Run returns the run that the batch is part of, or 0.
func (b Batch) Run() RunID {
	if b.Slice == nil {
		return 0
	}
	return b.Slice.Run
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

// Fingerprint names one version of a file as read with one set of settings.
type Fingerprint string

// Slice is Count items of a run, from Offset on. For unread items, Offset and Through are item IDs.
type Slice struct {
	Run         RunID       `json:"run"`
	Of          SliceKind   `json:"of"`
	Offset      int64       `json:"offset"`
	Count       int         `json:"count"`
	Through     int64       `json:"through,omitempty"`
	Fingerprint Fingerprint `json:"edition,omitempty"`
	Listing     PassID      `json:"listing,omitempty"`
	// Fault is why unread items are held. With none, they are read one by one.
	Fault Fault `json:"fault,omitzero"`
	// Doubt is why the run's reading is not believed.
	Doubt Doubt `json:"doubt,omitzero"`
	// Only is the item of a slice of one, for the workflow's name.
	Only *Item `json:"only,omitempty"`
}

// Pass refers to a pass in the  It is all that one stage hands to the next.
type Pass struct {
	ID     PassID     `json:"id"`
	Source SourceName `json:"source"`
}

// Doubt is why a reading of a whole source is not believed. Each row of it may be valid.
type Doubt struct {
	Detail string `json:"detail"`
	// Short means that the reading lacks most of the items.
	Short bool `json:"short,omitempty"`
	// OnOrder limits the doubt to the items that last had something on order.
	OnOrder bool `json:"on_order,omitempty"`
	// Gone limits the doubt to the totals that used to include one of these locations.
	Gone Locations `json:"gone,omitempty"`
}

// Found reports whether there is a doubt.
func (d Doubt) Found() bool { return d.Detail != "" }

// Fault is the hold of an item that the doubt covers.
func (d Doubt) Fault() Fault { return Faultf(SourceSuspect, "%s", d.Detail) }
