package workflows

import (
	"context"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/replenish/replenish/activities"
	"github.com/replenish/replenish/schemas"
)

// act names the activities. Its methods are never called from here.
var act *activities.Activities

// historyBudget is the length at which a workflow continues as new: far below Temporal's warnings,
// and short enough to replay quickly on another worker.
const historyBudget = 1500

func historyIsLong(ctx workflow.Context) bool {
	info := workflow.GetInfo(ctx)
	return info.GetCurrentHistoryLength() > historyBudget || info.GetContinueAsNewSuggested()
}

// Priorities, of which 1 runs first. Signals outrank sweeps, and sweeps timers. Within each, a pass
// that has read its stock outranks one that has not, so that snapshots do not age in the queue.
const (
	prioritySignal = schemas.SignalPriority
	prioritySweep  = 3
	priorityTimer  = 5
)

func priorities(occasion schemas.Occasion) (fetch, later int) {
	switch occasion {
	case schemas.BySignal:
		return prioritySignal + 1, prioritySignal
	case schemas.ByTimer:
		return priorityTimer, prioritySweep
	default:
		return prioritySweep + 1, prioritySweep
	}
}

// step prepares to run an activity. Attempts are unlimited: the activities themselves turn a
// failure of a source or a model into holds once it has lasted for retry_for.
func step(ctx workflow.Context, priority int, summary string) workflow.Context {
	return workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		TaskQueue:           workflow.GetInfo(ctx).TaskQueueName,
		StartToCloseTimeout: 24 * time.Hour,
		HeartbeatTimeout:    activities.HeartbeatTimeout,
		RetryPolicy:         &temporal.RetryPolicy{InitialInterval: 500 * time.Millisecond, MaximumInterval: 15 * time.Second},
		Priority:            temporal.Priority{PriorityKey: priority},
		Summary:             summary,
	})
}

// staging says how to run the stages between a pass's first and its last.
type staging struct {
	pass     schemas.Pass
	priority int
	// queue is empty for the workflow's own.
	queue string
	// local spares stages that only compute their trips to the server, which cost more than they do.
	local bool
}

func runStage[T schemas.Generated | schemas.Validated | schemas.Resolved](
	ctx workflow.Context, how staging, stage func(context.Context, schemas.Pass) (T, error), summary string,
) (result T, err error) {
	// One that fails locally, if only because its worker is stopping, is retried as a whole activity.
	if how.local {
		once := workflow.LocalActivityOptions{StartToCloseTimeout: time.Minute, RetryPolicy: &temporal.RetryPolicy{MaximumAttempts: 1}, Summary: summary}
		if workflow.ExecuteLocalActivity(workflow.WithLocalActivityOptions(ctx, once), stage, how.pass).Get(ctx, &result) == nil {
			return result, nil
		}
	}
	if ctx = step(ctx, how.priority, summary); how.queue != "" {
		ctx = workflow.WithTaskQueue(ctx, how.queue)
	}
	err = workflow.ExecuteActivity(ctx, stage, how.pass).Get(ctx, &result)
	return result, err
}

// startReplenish starts a child that outlives its parent: neither the parent's end nor its
// cancellation may touch a workflow that has holds parked.
func startReplenish(ctx workflow.Context, id string, only *schemas.Item, summary string, in schemas.ReplenishInput) workflow.ChildWorkflowFuture {
	attributes := []temporal.SearchAttributeUpdate{SourceKey.ValueSet(string(in.Source)), StateKey.ValueSet(string(Evaluating))}
	if only != nil {
		attributes = append(attributes, SKUKey.ValueSet(schemas.Printable(string(only.SKU))))
	}
	detached, _ := workflow.NewDisconnectedContext(ctx)
	return workflow.ExecuteChildWorkflow(workflow.WithChildOptions(detached, workflow.ChildWorkflowOptions{
		WorkflowID:            id,
		ParentClosePolicy:     enums.PARENT_CLOSE_POLICY_ABANDON,
		TypedSearchAttributes: temporal.NewSearchAttributes(attributes...),
		StaticSummary:         summary,
	}), Replenish, in)
}

// Register makes every workflow known to a worker, a test environment or a replayer.
func Register(registry interface{ RegisterWorkflow(any) }) {
	registry.RegisterWorkflow(Sweep)
	registry.RegisterWorkflow(Replenish)
	registry.RegisterWorkflow(Intake)
	registry.RegisterWorkflow(Fit)
	registry.RegisterWorkflow(Digest)
	registry.RegisterWorkflow(Upkeep)
	registry.RegisterWorkflow(CheckSource)
}
