package schemas

import "time"

// HoldCount counts the holds that have one reason.
type HoldCount struct {
	Source SourceName `json:"source"`
	Reason Reason     `json:"reason"`
	Count  int        `json:"count"`
	Oldest time.Time  `json:"oldest"`
}

// Holding is what one workflow has parked.
type Holding struct {
	Count   int         `json:"count"`
	Reasons []HoldCount `json:"causes,omitempty"`
	First   []HeldItem  `json:"first,omitempty"`
	// SKUs are those of the held items, sorted: the first 50, or as many as a search attribute has room for.
	SKUs []SKU `json:"skus,omitempty"`
	// MaxAge is the longest that the workflow waits between checks.
	MaxAge Duration `json:"max_age,omitempty"`
}

// HeldItem is one parked item.
type HeldItem struct {
	Item   string    `json:"item"`
	Detail string    `json:"detail"`
	Since  time.Time `json:"since"`
}

// Route says who is to read which items after a signal.
type Route struct {
	// Holders have items parked. One with no items named is to read all that it holds.
	Holders map[WorkflowID][]Item
	// Rest are parked nowhere, and Order tells their new workflow from any other.
	Rest  []Item
	Order int64
}

// Wake is a merged signal: some items or, with Everything, every held one.
type Wake struct {
	Source     SourceName `json:"source"`
	Items      []Item     `json:"items,omitempty"`
	Everything bool       `json:"everything,omitempty"`
}

// Woken is what became of a signal.
type Woken struct {
	// Holders counts the parked workflows that were woken.
	Holders int `json:"holders"`
	// Rest are parked nowhere and need a new workflow, which Order tells from any other.
	Rest  []Item `json:"rest,omitempty"`
	Order int64  `json:"order,omitempty"`
}

// Sent counts what a digest told.
type Sent struct {
	Posted  bool `json:"posted"`
	Urgent  int  `json:"urgent,omitempty"`
	Held    int  `json:"held,omitempty"`
	Overdue int  `json:"overdue,omitempty"`
	Silent  int  `json:"silent,omitempty"`
	// Over counts the topics that were forgotten, and so can be news again.
	Over int `json:"over,omitempty"`
}

// Parked is a Replenish workflow's answer to HoldingQuery.
type Parked struct {
	Holding
	// NextCheck is when it reads its items again, if no signal comes first.
	NextCheck time.Time `json:"next_check,omitzero"`
}
