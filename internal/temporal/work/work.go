// Package work runs the Temporal workers of one process.
package work

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"sync"
	"time"

	"go.temporal.io/sdk/client"
	sdk "go.temporal.io/sdk/worker"

	"github.com/replenish/replenish/activities"
	"github.com/replenish/replenish/internal/app"
	"github.com/replenish/replenish/internal/config"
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

// Options say where and how a worker runs.
type Options struct {
	Namespace string
	Kind      Kind
	// SDK is a host's own options. What it leaves at zero gets our defaults.
	SDK sdk.Options
}

// Start checks that the namespace suits this ledger, starts polling, and parks again any hold that
// has lost its workflow.
func Start(ctx context.Context, a *app.App, c client.Client, o Options) (*Worker, error) {
	if err := cluster.Prepare(ctx, c, o.Namespace, a.Ledger.ID(), a.Log); err != nil {
		return nil, err
	}
	queue := a.Config.TaskQueue
	if err := cluster.CheckQueue(ctx, c, o.Namespace, queue); err != nil {
		return nil, err
	}
	others := &others{client: c, ledger: a.Ledger, queue: queue}
	acts := &activities.Activities{Stages: a.Stages, Sweeps: a.Sweeps, Forecasts: a.Learner, Keeper: a.Keeper, Workflows: others, Log: a.Log}
	if alerter := a.Alerter(); alerter != nil {
		acts.Alerts = alerter
	}
	w := &Worker{failed: make(chan error, 2), stopChores: func() {}}
	options := w.complete(o)

	main := sdk.New(c, queue, options)
	workflows.Register(main)
	main.RegisterActivity(acts)
	queues := []sdk.Worker{main}

	// A passing command works only while no other worker does, so it answers for a missing recommender with a hold.
	if m := a.Config.Model; m != nil && m.API == config.Host && a.Sources.Host == nil && o.Kind == LongLived {
		a.Log.WarnContext(ctx, "model.api is host, so recommendations wait for a program that has the recommender", "task_queue", queue)
	} else {
		options.DisableWorkflowWorker, options.TaskQueueActivitiesPerSecond = true, cmp.Or(options.TaskQueueActivitiesPerSecond, modelBatchesPerSecond)
		model := sdk.New(c, schemas.ModelQueueOf(queue), options)
		model.RegisterActivity(acts.GenerateRecommendation)
		queues = append(queues, model)
	}

	for _, queue := range queues {
		if err := queue.Start(); err != nil {
			w.Stop()
			return nil, err
		}
		w.queues = append(w.queues, queue)
	}
	w.stopChores = startChores(ctx, a, others, o.Kind)
	return w, nil
}

func (w *Worker) complete(o Options) sdk.Options {
	host, _ := os.Hostname()
	options := o.SDK
	// Commands know a standing worker by how its identity begins.
	options.Identity = string(o.Kind) + "@" + cmp.Or(options.Identity, fmt.Sprintf("%s:%d", host, os.Getpid()))
	if options.Tuner == nil {
		options.MaxConcurrentActivityExecutionSize = cmp.Or(options.MaxConcurrentActivityExecutionSize, activitySlots)
	}
	options.MaxHeartbeatThrottleInterval = cmp.Or(options.MaxHeartbeatThrottleInterval, activities.HeartbeatTimeout/5)
	options.WorkerStopTimeout = cmp.Or(options.WorkerStopTimeout, grace[o.Kind])
	// Parsing a large file can keep a workflow task from the processor for over a second.
	options.DeadlockDetectionTimeout = cmp.Or(options.DeadlockDetectionTimeout, 8*time.Second)
	options.OnFatalError = func(err error) {
		if w.failed <- err; o.SDK.OnFatalError != nil {
			o.SDK.OnFatalError(err)
		}
	}
	return options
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
