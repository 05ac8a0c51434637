package activities

import (
	"context"

	"github.com/replenish/replenish/schemas"
)

// BeginRun checks the source and records the run.
func (a *Activities) BeginRun(ctx context.Context, source schemas.SourceName, once schemas.Once) (_ schemas.Bookmark, err error) {
	defer a.attend(ctx)(&err)
	return a.Sweeps.BeginRun(ctx, attemptKey(ctx), source, once, workflowID(ctx))
}

// PlanBatches cuts the run's next slices.
func (a *Activities) PlanBatches(ctx context.Context, at schemas.Bookmark) (_ schemas.Plan, err error) {
	defer a.attend(ctx)(&err)
	return a.Sweeps.PlanBatches(ctx, at)
}

// EndRun closes the run, parks again any hold that has lost its workflow, and has alerts look for news.
func (a *Activities) EndRun(ctx context.Context, end schemas.End) (_ schemas.Ending, err error) {
	defer a.attend(ctx)(&err)
	ending, err := a.Sweeps.EndRun(ctx, end.At, end.State, end.Problem)
	if err == nil {
		err = a.Workflows.Repark(ctx, end.At.Source)
	}
	if err == nil && a.Alerts != nil {
		err = a.Workflows.Digest(ctx)
	}
	return ending, err
}
