package present

import (
	"time"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/schemas"
)

// Take is a take as other systems see it.
func Take(t ledger.PlacedTake, now time.Time) *schemas.Take {
	take := &schemas.Take{
		ID: schemas.TakeID(t.ID.String()), RecommendationID: t.Recommendation, Source: t.Source, Item: t.Of, Decision: t.Decision,
		Quantity: t.Quantity, Seen: t.Seen, Due: t.Due, Ref: t.Ref, Who: t.Who, MadeAt: t.MadeAt, State: schemas.TakeState(StateOf(t.Take, now)),
		Choice: t.Choice, From: t.From,
	}
	if !t.Open(now) {
		if take.ClosedAt, take.ClosedWhy = t.ClosesAt, t.ClosedWhy; t.Withdrawn() {
			take.State = schemas.TakeCancelled
		}
	}
	return take
}
