// Package activities is the Temporal face of the stages: heartbeats, retries and metrics around
// work that lives elsewhere. Every activity can be repeated without harm.
package activities

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/stages/checkpoint"
	"github.com/replenish/replenish/schemas"
)

// Activities holds what the activities depend on.
type Activities struct {
	Stages    Stages
	Sweeps    Sweeps
	Forecasts Forecasts
	Keeper    Keeper
	Workflows Workflows
	// Alerts is nil when this worker has none configured.
	Alerts Alerts
	Log    *slog.Logger
}

// Stages is the work of the Replenish and Intake workflows.
type Stages interface {
	FetchSnapshot(ctx context.Context, key string, batch schemas.Batch) (schemas.Fetched, error)
	GenerateRecommendation(context.Context, schemas.Pass) (schemas.Generated, error)
	ValidateRecommendation(context.Context, schemas.Pass) (schemas.Validated, error)
	ResolveEvidence(context.Context, schemas.Pass) (schemas.Resolved, error)
	Decide(context.Context, schemas.Pass, schemas.WorkflowID) (schemas.Decided, error)
	CountHolds(context.Context, schemas.SourceName, schemas.WorkflowID) (schemas.Holding, error)
	Route(ctx context.Context, source schemas.SourceName, named []schemas.Item, everything bool) (schemas.Route, error)
}

// Sweeps is the work of the Sweep workflow.
type Sweeps interface {
	BeginRun(ctx context.Context, key string, source schemas.SourceName, once schemas.Once, sweep schemas.WorkflowID) (schemas.Bookmark, error)
	PlanBatches(context.Context, schemas.Bookmark) (schemas.Plan, error)
	EndRun(ctx context.Context, at schemas.Bookmark, state schemas.RunState, problem string) (schemas.Ending, error)
}

// Alerts is the work of the Digest workflow.
type Alerts interface {
	Send(context.Context) (schemas.Sent, error)
}

// Workflows reaches other workflows by signal-with-start, which a workflow cannot do for itself.
type Workflows interface {
	// Wake has a holder read items again, or all that it holds. It is started if it has closed.
	Wake(ctx context.Context, source schemas.SourceName, holder schemas.WorkflowID, items []schemas.Item) error
	// Repark starts the workflow of every hold of a source that has none running.
	Repark(ctx context.Context, source schemas.SourceName) error
	// Digest has the alert workflow look for news.
	Digest(ctx context.Context) error
}

// The types of application error that the activities return.
const (
	// Transient is a source or model failure that is being retried, and will become a hold if it lasts.
	Transient = "Transient"
	// BadInput is a mistake in a file or a setting.
	BadInput = "BadInput"
	// PassLost means that the pass must start again from its first stage.
	PassLost = "PassLost"
)

// HeartbeatTimeout is how soon a dead worker's activity goes to another.
const HeartbeatTimeout = 10 * time.Second

// attend heartbeats until the function that it returns is called, which then tells Temporal how to
// treat the activity's failure.
func (a *Activities) attend(ctx context.Context) (finish func(*error)) {
	done := make(chan struct{})
	go func() {
		beat := time.NewTicker(HeartbeatTimeout / 5)
		defer beat.Stop()
		for {
			select {
			case <-beat.C:
				activity.RecordHeartbeat(ctx)
			case <-done:
				return
			}
		}
	}()
	return func(err *error) {
		close(done)
		*err = a.classify(ctx, *err)
	}
}

func (a *Activities) classify(ctx context.Context, err error) error {
	if err == nil || ctx.Err() != nil {
		return err
	}
	if retry, ok := errors.AsType[checkpoint.RetryError](err); ok {
		options := temporal.ApplicationErrorOptions{NextRetryDelay: retry.After}
		// A source's failure is logged once if it lasts, so the SDK need not log each attempt of each batch.
		if name := activity.GetInfo(ctx).ActivityType.Name; name == "FetchSnapshot" || name == "PlanBatches" {
			options.Category = temporal.ApplicationErrorCategoryBenign
		}
		return temporal.NewApplicationErrorWithOptions(retry.Detail, Transient, options)
	}
	if _, ok := errors.AsType[config.InputError](err); ok {
		return temporal.NewNonRetryableApplicationError(err.Error(), BadInput, nil)
	}
	if errors.Is(err, checkpoint.ErrPassLost) {
		return temporal.NewNonRetryableApplicationError(err.Error(), PassLost, nil)
	}
	// Anything else, the ledger above all, is retried without limit, so someone has to be told.
	info := activity.GetInfo(ctx)
	a.Log.ErrorContext(ctx, "an activity failed and will be retried", "activity", info.ActivityType.Name, "attempt", info.Attempt, "error", err)
	return err
}

// Is reports whether an activity failed with one of this package's error types.
func Is(err error, errorType string) bool {
	failure, ok := errors.AsType[*temporal.ApplicationError](err)
	return ok && failure.Type() == errorType
}

// attemptKey is the same for every attempt at one activity, and differs from any other's.
func attemptKey(ctx context.Context) string {
	info := activity.GetInfo(ctx)
	return info.WorkflowExecution.RunID + "/" + info.ActivityID
}

func workflowID(ctx context.Context) schemas.WorkflowID {
	return schemas.WorkflowID(activity.GetInfo(ctx).WorkflowExecution.ID)
}

// count adds to one of the product's own counters.
func count(ctx context.Context, name string, source schemas.SourceName, n int64, labels map[string]string) {
	if n > 0 {
		labels["source"] = string(source)
		activity.GetMetricsHandler(ctx).WithTags(labels).Counter("replenish_" + name).Inc(n)
	}
}

func countFaults(ctx context.Context, name string, source schemas.SourceName, faults map[schemas.Reason]int) {
	for reason, n := range faults {
		count(ctx, name, source, int64(n), map[string]string{"reason": string(reason)})
	}
}
