package schemas

import "time"

// Change is one entry of the changes feed.
type Change struct {
	Type ChangeType `json:"type"`
	At   time.Time  `json:"at"`
	// RecommendationID is empty for a hold or a take of an item that has no recommendation.
	RecommendationID RecommendationID `json:"recommendation_id"`
	Source           SourceName       `json:"source"`
	Item
	// ToOrder is supplied when the change leaves the recommendation ready to be taken. Order this,
	// and not the decision's quantity, which knows nothing of takes.
	ToOrder Number `json:"to_order"`
	// Why is set when Type is ChangeClosed, and Take when it is ChangeTaken.
	Why  Closing `json:"why,omitempty"`
	Take *Take   `json:"take,omitempty"`
	// Decision is the item's current one at the time of the change.
	Decision *Decision `json:"decision"`
}

// TakeID names a take, such as t42.
type TakeID string

// TakeState is where a take stands.
type TakeState string

// The states of a take. An overdue one may be unconfirmed too.
const (
	TakeOpen        TakeState = "open"
	TakeUnconfirmed TakeState = "unconfirmed"
	TakeOverdue     TakeState = "overdue"
	TakeClosed      TakeState = "closed"
	TakeCancelled   TakeState = "cancelled"
)

// Take is an order line: someone's word that a quantity of an item has been ordered.
type Take struct {
	ID TakeID `json:"id"`
	// RecommendationID is the one that the take ended, if the item had one.
	RecommendationID RecommendationID `json:"recommendation_id"`
	Source           SourceName       `json:"source"`
	Item
	Decision DecisionID `json:"decision"`
	Quantity Number     `json:"quantity"`
	// Seen is how much of the quantity the stock has shown.
	Seen      Number    `json:"seen"`
	Due       time.Time `json:"due"`
	Ref       string    `json:"ref,omitempty"`
	Who       string    `json:"who"`
	MadeAt    time.Time `json:"made_at"`
	State     TakeState `json:"state"`
	ClosedAt  time.Time `json:"closed_at,omitzero"`
	ClosedWhy string    `json:"closed_why,omitempty"`
	// Choice marks a take that no decision accepted. From is the location that gives a transfer, which is no purchase.
	Choice bool   `json:"planners_choice,omitempty"`
	From   string `json:"from,omitempty"`
}

// TakeRequest asks to take a recommendation. Only its ID is required.
type TakeRequest struct {
	RecommendationID RecommendationID `json:"recommendation_id"`
	// Quantity defaults to what is left to order.
	Quantity Number `json:"quantity,omitempty"`
	// Due is a date such as 2026-01-31, or an RFC 3339 time. It defaults to the lead time.
	Due string `json:"due,omitempty"`
	Ref string `json:"ref,omitempty"`
	Who string `json:"who,omitempty"`
}

// Health says how far a list can be relied on. An empty list means that there is nothing to order
// only when there are no warnings.
type Health struct {
	Warnings []string       `json:"warnings"`
	Sources  []SourceHealth `json:"sources"`
}

// SourceState is the worst that is true of a source.
type SourceState string

// The states of a source, worst first.
const (
	SourceFailing SourceState = "failing"
	SourceUnread  SourceState = "unread"
	SourceHeld    SourceState = "held"
	SourceStale   SourceState = "stale"
	SourceOK      SourceState = "ok"
)

// SourceStates lists them in that order.
var SourceStates = []SourceState{SourceFailing, SourceUnread, SourceHeld, SourceStale, SourceOK}

// SourceHealth is how one source is doing.
type SourceHealth struct {
	Source SourceName  `json:"source"`
	State  SourceState `json:"state"`
	// Running means that a run is under way, so some items may not have been decided yet.
	Running bool `json:"running"`
	Items   int  `json:"items"`
	// Held counts the held items that are not snoozed.
	Held        int       `json:"held"`
	StockAsOf   time.Time `json:"stock_as_of,omitzero"`
	LastGoodRun time.Time `json:"last_good_run,omitzero"`
	// LastGoodRead is when any of its stock was last read and believed, to within a minute.
	LastGoodRead time.Time `json:"last_good_read,omitzero"`
	Troubles     []Trouble `json:"troubles,omitempty"`
}

// RefusalCode says what a caller can do about a Refusal.
type RefusalCode string

// The codes.
const (
	RefusedInvalid  RefusalCode = "invalid"
	RefusedNotFound RefusalCode = "not_found"
	RefusedTooLarge RefusalCode = "too_large"
	// RefusedCursorGone means that the caller must start again with no cursor.
	RefusedCursorGone RefusalCode = "cursor_gone"
	// RefusedAlreadyTaken means that someone else was first, and RefusedSuperseded that the recommendation has closed.
	RefusedAlreadyTaken RefusalCode = "already_taken"
	RefusedSuperseded   RefusalCode = "superseded"
	// RefusedHeld means that the recommendation can be taken once it is released.
	RefusedHeld RefusalCode = "held"
	// RefusedTakeClosed means that a take cannot be cancelled, because the stock has shown it.
	RefusedTakeClosed RefusalCode = "take_closed"
	RefusedKeyReused  RefusalCode = "key_reused"
	// RefusedUnavailable and RefusedFailed are worth trying again.
	RefusedUnavailable RefusalCode = "unavailable"
	RefusedFailed      RefusalCode = "failed"
)

// Refusal is the API's answer to a request that it did not carry out.
type Refusal struct {
	Message string      `json:"error"`
	Code    RefusalCode `json:"code"`
	// Take is the one that came first, with RefusedAlreadyTaken.
	Take *Take `json:"take,omitempty"`
}

func (r *Refusal) Error() string { return r.Message }
