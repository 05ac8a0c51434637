package workflows

import (
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/replenish/replenish/schemas"
)

// fitPause is how long a workflow waits for another's fit before it looks again.
const fitPause = time.Second

// Fit merges a source's new sales into its history, and fits the forecasts if that has changed.
func Fit(ctx workflow.Context, in schemas.FitInput) (result schemas.FitResult, err error) {
	if err := workflow.ExecuteActivity(step(ctx, prioritySignal, "Merge new sales into the history"), act.ReadDemand, in).Get(ctx, &result.DemandRead); err != nil {
		return result, err
	}
	err = workflow.ExecuteActivity(step(ctx, prioritySignal, "Fit every item's forecast"), act.FitForecasts, in).Get(ctx, &result.Fitted)
	return result, err
}

// fit runs a source's Fit, of which there is one at a time. If another workflow's is running, it
// pauses and reports that it did not run.
func fit(ctx workflow.Context, in schemas.FitInput) (result schemas.FitResult, ran bool, err error) {
	err = workflow.ExecuteChildWorkflow(workflow.WithChildOptions(ctx, workflow.ChildWorkflowOptions{
		WorkflowID:            schemas.FitWorkflowID(in.Source),
		WorkflowIDReusePolicy: enums.WORKFLOW_ID_REUSE_POLICY_ALLOW_DUPLICATE,
		ParentClosePolicy:     enums.PARENT_CLOSE_POLICY_ABANDON,
		TypedSearchAttributes: temporal.NewSearchAttributes(SourceKey.ValueSet(string(in.Source))),
		StaticSummary:         "Bring the forecasts up to date",
	}), Fit, in).Get(ctx, &result)
	if temporal.IsWorkflowExecutionAlreadyStartedError(err) {
		return result, false, workflow.NewTimerWithOptions(ctx, fitPause, workflow.TimerOptions{Summary: "Wait for the forecasts"}).Get(ctx, nil)
	}
	return result, true, err
}
