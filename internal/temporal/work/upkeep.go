package work

import (
	"context"
	"errors"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"github.com/replenish/replenish/internal/ledger/upkeep"
	"github.com/replenish/replenish/schemas"
	"github.com/replenish/replenish/workflows"
)

const upkeepSummary = "Keep the ledger small"

// scheduleUpkeep creates the schedule. Of one that exists it sets only the action, so a pause or another time stays.
func (o *others) scheduleUpkeep(ctx context.Context) error {
	action := &client.ScheduleWorkflowAction{
		ID: schemas.UpkeepID, Workflow: workflows.Upkeep, TaskQueue: o.queue, StaticSummary: upkeepSummary, WorkflowExecutionTimeout: upkeep.Every,
	}
	_, err := o.client.ScheduleClient().Create(ctx, client.ScheduleOptions{
		ID: schemas.UpkeepID, Action: action, Overlap: enums.SCHEDULE_OVERLAP_POLICY_SKIP,
		Spec: client.ScheduleSpec{Intervals: []client.ScheduleIntervalSpec{{Every: upkeep.Every, Offset: 2*time.Hour + 20*time.Minute}}},
		// A machine that is off at night makes up for it in the morning.
		CatchupWindow: upkeep.Every,
	})
	if !errors.Is(err, temporal.ErrScheduleAlreadyRunning) {
		return err
	}
	return o.client.ScheduleClient().GetHandle(ctx, schemas.UpkeepID).Update(ctx, client.ScheduleUpdateOptions{
		DoUpdate: func(current client.ScheduleUpdateInput) (*client.ScheduleUpdate, error) {
			current.Description.Schedule.Action = action
			return &client.ScheduleUpdate{Schedule: &current.Description.Schedule}, nil
		},
	})
}

// catchUp starts the upkeep that no schedule has. What a command leaves unfinished, the next one carries on.
func (o *others) catchUp(ctx context.Context, keeper *upkeep.Keeper) error {
	if overdue, err := keeper.Overdue(ctx); err != nil || !overdue {
		return err
	}
	_, err := o.client.ExecuteWorkflow(ctx, client.StartWorkflowOptions{
		ID: schemas.UpkeepID, TaskQueue: o.queue, StaticSummary: upkeepSummary, WorkflowIDConflictPolicy: enums.WORKFLOW_ID_CONFLICT_POLICY_USE_EXISTING,
	}, workflows.Upkeep)
	return err
}

// arrangeUpkeep has something to do once in a worker's life.
func (o *others) arrangeUpkeep(ctx context.Context, keeper *upkeep.Keeper, kind Kind) error {
	if kind == LongLived {
		return o.scheduleUpkeep(ctx)
	}
	return o.catchUp(ctx, keeper)
}
