package verify

import (
	"fmt"

	"github.com/replenish/replenish/internal/source"
	"github.com/replenish/replenish/schemas"
)

// levelled says why a decision's policy does not follow from its stock and the retained defaults and files.
// A pass that retained none has only its records' word for them. A planner's change is in the record itself.
func (a *passAudit) levelled(d *schemas.Decision) error {
	if a.layersErr != nil {
		return fmt.Errorf("its levels cannot be derived again: %w", a.layersErr)
	}
	// A problem holds the item, and may come of other rows of the stock, which the pass does not have.
	if a.layers == nil || d.Policy.Problem != "" {
		return nil
	}
	again := a.layers.PolicyWith(source.Observation{Item: d.Item, Snapshot: d.Given()}, d.Policy.Change)
	if again.Problem = ""; again.Terms.SetsReview {
		again.ReviewDays = d.Policy.ReviewDays // it counts from the day, in the time zone of the machine that decided
	}
	if again != d.Policy {
		return fmt.Errorf("its levels are not what is retained of %s", again.Origin)
	}
	return nil
}
