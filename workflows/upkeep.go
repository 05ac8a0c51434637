package workflows

import (
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/replenish/replenish/schemas"
)

// Upkeep keeps the ledger small. Everything else outranks it.
func Upkeep(ctx workflow.Context) (done schemas.Upkept, err error) {
	chore := func(summary string) workflow.Context {
		return workflow.WithRetryPolicy(step(ctx, priorityTimer, summary), temporal.RetryPolicy{InitialInterval: time.Second, MaximumInterval: 10 * time.Minute})
	}
	if err := workflow.ExecuteActivity(chore("Drop the SKUs that no source had"), act.DropUnknownSKUs).Get(ctx, &done.UnknownSKUs); err != nil {
		return done, err
	}
	if err := workflow.ExecuteActivity(chore("Thin old decisions that only repeat"), act.ThinRepeats).Get(ctx, &done.Repeats); err != nil {
		return done, err
	}
	if err := workflow.ExecuteActivity(chore("Apply retention.decisions, if it is set"), act.ApplyRetention).Get(ctx, &done.PastRetention); err != nil {
		return done, err
	}
	return done, workflow.ExecuteActivity(chore("Give the space back"), act.ReturnSpace).Get(ctx, nil)
}
