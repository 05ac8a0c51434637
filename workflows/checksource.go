package workflows

import (
	"go.temporal.io/sdk/workflow"

	"github.com/replenish/replenish/activities"
	"github.com/replenish/replenish/schemas"
)

// CheckSource tells a client, which has no ledger, whether a source is known.
func CheckSource(ctx workflow.Context, source schemas.SourceName) (known bool, err error) {
	// It holds nothing, so this only looks the source up.
	err = workflow.ExecuteActivity(step(ctx, prioritySignal, "Look the source up"), act.CountHolds, source).Get(ctx, nil)
	if activities.Is(err, activities.BadInput) {
		return false, nil
	}
	return err == nil, err
}
