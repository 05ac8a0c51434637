package schemas

import (
	"time"
)

// RunState is how far a run has got.
type RunState string

// The states of a run.
const (
	Running    RunState = "running"
	Finished   RunState = "finished"
	Superseded RunState = "superseded"
	Stopped    RunState = "stopped"
	// These are found out from Temporal, since the sweep has no chance to say so.
	Terminated RunState = "terminated"
	TimedOut   RunState = "timed_out"
	Vanished   RunState = "vanished"
)

// Once is what the user said for one run alone. It travels with that sweep, and is not remembered.
type Once struct {
	// Partial leaves the items that the source omits alone.
	Partial bool `json:"partial,omitempty"`
	// Confirm believes a reading that looks wrong as a whole.
	Confirm   bool `json:"confirm,omitempty"`
	BatchSize int  `json:"batch_size,omitempty"`
	// Part reads the file that was last named with --partial, in place of the source's own.
	Part bool `json:"part,omitempty"`
}

// Bookmark is how far a sweep's planning has got.
type Bookmark struct {
	Source SourceName `json:"source"`
	Run    RunID      `json:"run"`
	// Reading is what is being sliced, or empty once everything has been.
	Reading SliceKind `json:"reading,omitempty"`
	Offset  int64     `json:"offset,omitempty"`
	// Total is the number of items, where the source can say in advance.
	Total       int         `json:"total,omitempty"`
	Fingerprint Fingerprint `json:"edition,omitempty"`
	// Kept is the pass that has the file's bytes.
	Kept   PassID `json:"kept,omitempty"`
	Cursor string `json:"cursor,omitempty"`
	Pages  int    `json:"stretches,omitempty"`
	// Listed means that every page has been read, and Sliced counts those that have been cut up.
	Listed bool `json:"listed,omitempty"`
	Sliced int  `json:"sliced,omitempty"`
	// Fitted means that the forecasts have been seen to.
	Fitted bool `json:"fitted,omitempty"`
	// Doubt is why what was read is not believed.
	Doubt Doubt `json:"doubt,omitzero"`
	// Failure is why the listing broke off. Truncated means that it may have been cut short.
	Failure   Fault `json:"failure,omitzero"`
	Truncated bool  `json:"truncated,omitempty"`
	// NoSKU counts listed rows that named no item.
	NoSKU int `json:"no_sku,omitempty"`
	// Gaps means that a batch closed without deciding, so an unread item may not be a missing one.
	Gaps bool `json:"gaps,omitempty"`
}

// Plan is the next slices of a sweep, and where that leaves it.
type Plan struct {
	Slices []Slice  `json:"slices,omitempty"`
	Next   Bookmark `json:"next"`
	// Unfitted means that the forecasts must be brought up to date before the first slice.
	Unfitted bool `json:"unfitted,omitempty"`
	// Obsolete means that a newer sweep or a newer file has taken over.
	Obsolete bool `json:"obsolete,omitempty"`
}

// Ending is how a run ended.
type Ending struct {
	State RunState `json:"state"`
	// Problem says why it stopped, or why its listing broke off.
	Problem string `json:"problem,omitempty"`
	// Successor is the sweep that superseded it.
	Successor WorkflowID `json:"successor,omitempty"`
	At        time.Time  `json:"at"`
}

// End is how a sweep saw its run end.
type End struct {
	At      Bookmark `json:"at"`
	State   RunState `json:"state"`
	Problem string   `json:"problem,omitempty"`
}
