// Package activities is the Temporal face of the pipeline: heartbeats, retries and metrics around
// work that lives elsewhere. Every activity can be repeated without harm.
package activities

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"

	"github.com/replenish/replenish/internal/pipeline"
	"github.com/replenish/replenish/internal/present/alert"
	"github.com/replenish/replenish/schemas"
)

// Activities holds what the activities depend on.
type Activities struct {
	Pipeline  *pipeline.Pipeline
	Workflows Workflows
	// Alerter is nil when this worker has no alerts configured.
	Alerter *alert.Alerter
	Log     *slog.Logger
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

// run does an activity's work while heartbeating, and tells Temporal how to treat its failure.
func run[T any](ctx context.Context, a *Activities, work func() (T, error)) (T, error) {
	done := make(chan struct{})
	defer close(done)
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
	result, err := work()
	return result, a.classify(ctx, err)
}

func (a *Activities) classify(ctx context.Context, err error) error {
	if err == nil || ctx.Err() != nil {
		return err
	}
	if retry, ok := errors.AsType[pipeline.RetryError](err); ok {
		return temporal.NewApplicationErrorWithOptions(retry.Cause, Transient, temporal.ApplicationErrorOptions{NextRetryDelay: retry.After})
	}
	if _, ok := errors.AsType[pipeline.InputError](err); ok {
		return temporal.NewNonRetryableApplicationError(err.Error(), BadInput, nil)
	}
	if errors.Is(err, pipeline.ErrPassLost) {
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
