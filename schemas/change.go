package schemas

import "encoding/json"

// RecommendationID names a need to order one item, from when it arises until it is taken or ends.
// It outlasts the decisions that confirm it, and is never used again. The empty ID is none.
type RecommendationID string

// MarshalJSON writes the ID, or null.
func (id RecommendationID) MarshalJSON() ([]byte, error) {
	if id == "" {
		return []byte("null"), nil
	}
	return json.Marshal(string(id))
}

// ChangeType is what happened to a recommendation or a hold.
type ChangeType string

// The types of change.
const (
	// ChangeOpened begins a recommendation.
	ChangeOpened ChangeType = "opened"
	// ChangeChanged gives a recommendation another quantity.
	ChangeChanged ChangeType = "changed"
	// ChangeClosed ends a recommendation that nobody took.
	ChangeClosed ChangeType = "closed"
	// ChangeHeld begins an item's hold, or gives it another reason. Its recommendation, if it has one, waits.
	ChangeHeld ChangeType = "held"
	// ChangeReleased ends an item's hold. Its recommendation, if it still has one, can be taken again.
	ChangeReleased ChangeType = "released"
	// ChangeTaken is a new take, which ends the item's recommendation if it had one.
	ChangeTaken ChangeType = "taken"
)

// Closing is why a recommendation was closed.
type Closing string

// The reasons to close one.
const (
	// ClosedNotNeeded means that a new decision orders nothing.
	ClosedNotNeeded Closing = "not_needed"
	// ClosedCovered means that the item's earlier takes now leave nothing to order.
	ClosedCovered   Closing = "covered"
	ClosedSnoozed   Closing = "snoozed"
	ClosedForgotten Closing = "forgotten"
)
