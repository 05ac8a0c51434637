// Package observe brings into the ledger what only Temporal knows of a source: that a schedule is paused
// or gone, or that a sweep has ended without saying so.
package observe

import (
	"context"
	"errors"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"

	"github.com/replenish/replenish/internal/app"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/schemas"
)

// All looks at sweeps and schedules.
func All(ctx context.Context, a *app.App, c client.Client) error {
	return errors.Join(Sweeps(ctx, a, c), schedules(ctx, a, c))
}

// Sweeps closes each source's unfinished run if its workflow has closed.
func Sweeps(ctx context.Context, a *app.App, c client.Client) error {
	runs, err := a.Ledger.Unfinished(ctx)
	if err != nil {
		return err
	}
	for _, run := range runs {
		described, err := c.DescribeWorkflowExecution(ctx, string(run.WorkflowID), "")
		var state schemas.RunState
		var problem string
		switch status := described.GetWorkflowExecutionInfo().GetStatus(); {
		case notFound(err):
			state, problem = schemas.Vanished, "Temporal no longer has its workflow."
		case err != nil:
			return err
		case status == enums.WORKFLOW_EXECUTION_STATUS_TERMINATED:
			state, problem = schemas.Terminated, "Its workflow was terminated in Temporal."
		case status == enums.WORKFLOW_EXECUTION_STATUS_TIMED_OUT:
			state, problem = schemas.TimedOut, schemas.Overran(described.GetExecutionConfig().GetWorkflowExecutionTimeout().AsDuration())
		case status == enums.WORKFLOW_EXECUTION_STATUS_FAILED, status == enums.WORKFLOW_EXECUTION_STATUS_CANCELED:
			state, problem = schemas.Stopped, "Its workflow failed or was cancelled; Temporal UI says why."
		default:
			continue
		}
		// A workflow that fails has most often closed its run first.
		if run, err = a.Ledger.Run(ctx, run.ID); err == nil && run.State == schemas.Running {
			_, err = a.Sweeps.EndRun(ctx, schemas.Bookmark{Source: run.Source, Run: run.ID}, state, problem)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func notFound(err error) bool {
	_, absent := errors.AsType[*serviceerror.NotFound](err)
	return absent
}

// schedules records whether each configured schedule will fire.
func schedules(ctx context.Context, a *app.App, c client.Client) error {
	if len(a.Config.Schedules) == 0 {
		return nil
	}
	listed, err := listSchedules(ctx, c)
	if err != nil {
		return err
	}
	counts := map[schemas.SourceName]int{}
	for _, schedule := range a.Config.Schedules {
		counts[schedule.Source]++
		source, n := schedule.Source, counts[schedule.Source]
		conditions, err := a.Ledger.Conditions(ctx, source)
		if err != nil {
			return err
		}
		id, known := schemas.ScheduleID(source, n), conditions[schemas.ScheduleInput(n)]
		cause, found := listed[id]
		if !found {
			cause = ledger.Deleted
		}
		if known.Troubled() && cause == known.Cause || !known.Troubled() && cause == "" && !known.GoodAt.IsZero() {
			continue
		}
		// The list is cheap but lags, so only the schedule itself is believed about a change.
		cause, note, err := describe(ctx, c, id)
		if err == nil {
			err = a.Health.Scheduled(ctx, source, n, cause, note)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func listSchedules(ctx context.Context, c client.Client) (map[string]ledger.TroubleKind, error) {
	listed := map[string]ledger.TroubleKind{}
	all, err := c.ScheduleClient().List(ctx, client.ScheduleListOptions{})
	for err == nil && all.HasNext() {
		var entry *client.ScheduleListEntry
		if entry, err = all.Next(); err == nil {
			if listed[entry.ID] = ""; entry.Paused {
				listed[entry.ID] = ledger.Paused
			}
		}
	}
	return listed, err
}

func describe(ctx context.Context, c client.Client, id string) (_ ledger.TroubleKind, note string, _ error) {
	switch d, err := c.ScheduleClient().GetHandle(ctx, id).Describe(ctx); {
	case notFound(err):
		return ledger.Deleted, "", nil
	case err != nil || !d.Schedule.State.Paused:
		return "", "", err
	default:
		return ledger.Paused, d.Schedule.State.Note, nil
	}
}
