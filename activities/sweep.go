package activities

import (
	"context"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/pipeline"
	"github.com/replenish/replenish/schemas"
)

// BeginRun checks the source and records the run.
func (a *Activities) BeginRun(ctx context.Context, source schemas.SourceName, once config.Once) (pipeline.Position, error) {
	return run(ctx, a, func() (pipeline.Position, error) {
		return a.Pipeline.BeginRun(ctx, attemptKey(ctx), source, once, workflowID(ctx))
	})
}

// PlanBatches cuts the run's next slices.
func (a *Activities) PlanBatches(ctx context.Context, at pipeline.Position) (pipeline.Plan, error) {
	return run(ctx, a, func() (pipeline.Plan, error) { return a.Pipeline.PlanBatches(ctx, at) })
}

// End is how a sweep saw its run end.
type End struct {
	At      pipeline.Position `json:"at"`
	State   ledger.RunState   `json:"state"`
	Problem string            `json:"problem,omitempty"`
}

// EndRun closes the run, parks again any hold that has lost its workflow, and has alerts look for news.
func (a *Activities) EndRun(ctx context.Context, end End) (pipeline.Ending, error) {
	return run(ctx, a, func() (pipeline.Ending, error) {
		ending, err := a.Pipeline.EndRun(ctx, end.At, end.State, end.Problem)
		if err == nil {
			err = a.Workflows.Repark(ctx, end.At.Source)
		}
		if err == nil && a.Alerter != nil {
			err = a.Workflows.Digest(ctx)
		}
		return ending, err
	})
}
