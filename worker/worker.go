// Package worker assembles a replenish worker. A program can embed one with Run; the replenish
// command runs the same code. There is a whole program in examples/go/worker.
package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"time"

	"go.temporal.io/sdk/client"
	sdk "go.temporal.io/sdk/worker"

	"github.com/replenish/replenish/activities"
	"github.com/replenish/replenish/internal/app"
	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/temporal/cluster"
	"github.com/replenish/replenish/workflows"
)

// Options say what a worker serves.
type Options struct {
	// Client and Namespace are the Temporal cluster. The namespace defaults to "default".
	Client    client.Client
	Namespace string
	// ConfigFile and DataDir default to replenish.yaml and .replenish.
	ConfigFile, DataDir string
	// Log defaults to slog.Default.
	Log *slog.Logger
}

// Run serves the configured sources until ctx ends, then finishes the work in hand and returns.
func Run(ctx context.Context, o Options) error {
	c, err := config.Load(cmp.Or(o.ConfigFile, config.DefaultFile))
	if err != nil {
		return err
	}
	a, err := app.Open(ctx, c, cmp.Or(o.DataDir, config.DefaultData), cmp.Or(o.Log, slog.Default()))
	if err != nil {
		return err
	}
	if err := a.PrepareToStand(ctx); err != nil {
		return errors.Join(err, a.Close())
	}
	w, err := Start(ctx, a, o.Client, cmp.Or(o.Namespace, client.DefaultNamespace), Standing)
	if err == nil {
		err = w.Wait(ctx)
		w.Stop()
	}
	return errors.Join(err, a.Close())
}

// Kind says how long a worker expects to live.
type Kind string

// The kinds. They begin the worker's identity in Temporal.
const (
	// Standing workers stay up, and look after holds and alerts between runs.
	Standing Kind = "replenish-worker"
	// Passing workers last as long as one command.
	Passing Kind = "replenish-command"
)

// How long a stopping worker lets its activities finish. Any that do not are retried elsewhere, so
// it is kept inside the ten seconds that a container gets.
var grace = map[Kind]time.Duration{Standing: 5 * time.Second, Passing: 2 * time.Second}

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
// has lost its workflow. It is for this module's own commands; other programs use Run.
func Start(ctx context.Context, a *app.App, c client.Client, namespace string, kind Kind) (*Worker, error) {
	if err := cluster.Prepare(ctx, c, namespace, a.Ledger.ID(), a.Log); err != nil {
		return nil, err
	}
	host, _ := os.Hostname()
	others := &others{client: c, ledger: a.Ledger}
	acts := &activities.Activities{Pipeline: a.Pipeline, Workflows: others, Alerter: a.Alerter(), Log: a.Log}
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

	main := sdk.New(c, workflows.TaskQueue, options)
	workflows.Register(main)
	main.RegisterActivity(acts)

	options.DisableWorkflowWorker, options.TaskQueueActivitiesPerSecond = true, modelBatchesPerSecond
	model := sdk.New(c, workflows.ModelTaskQueue, options)
	model.RegisterActivity(acts.GenerateRecommendation)

	for _, queue := range []sdk.Worker{main, model} {
		if err := queue.Start(); err != nil {
			w.Stop()
			return nil, err
		}
		w.queues = append(w.queues, queue)
	}
	w.stopChores = startChores(ctx, acts, others, kind)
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
