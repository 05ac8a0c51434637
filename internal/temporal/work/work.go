// Package work runs the Temporal workers of one process.
package work

import (
	"context"
	"fmt"
	"os"
	"sync"
	"time"

	"go.temporal.io/sdk/client"
	sdk "go.temporal.io/sdk/worker"

	"github.com/replenish/replenish/activities"
	"github.com/replenish/replenish/internal/app"
	"github.com/replenish/replenish/internal/temporal/cluster"
	"github.com/replenish/replenish/schemas"
	"github.com/replenish/replenish/workflows"
)

// Kind says how long a worker expects to live.
type Kind string

// The kinds. They begin the worker's identity in Temporal.
const (
	// LongLived workers stay up, and look after holds and alerts between runs.
	LongLived Kind = "replenish-worker"
	// OneCommand workers last as long as one command.
	OneCommand Kind = "replenish-command"
)

// How long a stopping worker lets its activities finish. Any that do not are retried elsewhere, so
// it is kept inside the ten seconds that a container gets.
var grace = map[Kind]time.Duration{LongLived: 5 * time.Second, OneCommand: 2 * time.Second}

const (
	// activitySlots bounds the batches in memory. Priorities decide who gets a slot that frees.
	activitySlots = 32
	// modelBatchesPerSecond limits the model's queue across the cluster. Each worker also limits its
	// own calls, by the model's concurrency and calls_per_minute.
	modelBatchesPerSecond = 50
)

// Worker is a running worker.
type Worker struct {
	queues     []sdk.Worker
	failed     chan error
	stopChores func()
}

// Start checks that the namespace suits this ledger, starts polling, and parks again any hold that
// has lost its workflow.
func Start(ctx context.Context, a *app.App, c client.Client, namespace string, kind Kind) (*Worker, error) {
	if err := cluster.Prepare(ctx, c, namespace, a.Ledger.ID(), a.Log); err != nil {
		return nil, err
	}
	host, _ := os.Hostname()
	others := &others{client: c, ledger: a.Ledger}
	acts := &activities.Activities{Stages: a.Stages, Sweeps: a.Sweeps, Forecasts: a.Learner, Workflows: others, Log: a.Log}
	if alerter := a.Alerter(); alerter != nil {
		acts.Alerts = alerter
	}
	w := &Worker{failed: make(chan error, 2), stopChores: func() {}}
	options := sdk.Options{
		Identity:                           fmt.Sprintf("%s@%s:%d", kind, host, os.Getpid()),
		MaxConcurrentActivityExecutionSize: activitySlots,
		MaxHeartbeatThrottleInterval:       activities.HeartbeatTimeout / 5,
		WorkerStopTimeout:                  grace[kind],
		// Parsing a large file can keep a workflow task from the processor for over a second.
		DeadlockDetectionTimeout: 8 * time.Second,
		OnFatalError:             func(err error) { w.failed <- err },
	}

	main := sdk.New(c, schemas.TaskQueue, options)
	workflows.Register(main)
	main.RegisterActivity(acts)

	options.DisableWorkflowWorker, options.TaskQueueActivitiesPerSecond = true, modelBatchesPerSecond
	model := sdk.New(c, schemas.ModelTaskQueue, options)
	model.RegisterActivity(acts.GenerateRecommendation)

	for _, queue := range []sdk.Worker{main, model} {
		if err := queue.Start(); err != nil {
			w.Stop()
			return nil, err
		}
		w.queues = append(w.queues, queue)
	}
	w.stopChores = startChores(ctx, a, others, kind)
	return w, nil
}

// Wait blocks until ctx ends, or returns the error that has stopped the worker.
func (w *Worker) Wait(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return nil
	case err := <-w.failed:
		return err
	}
}

// Stop stops polling and gives activities in flight a moment to finish.
func (w *Worker) Stop() {
	w.stopChores()
	var stopping sync.WaitGroup
	for _, queue := range w.queues {
		stopping.Go(queue.Stop)
	}
	stopping.Wait()
}
