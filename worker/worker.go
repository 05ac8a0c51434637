// Package worker assembles a replenish worker. A program can embed one with Run; the replenish
// command runs the same code. There is a whole program in examples/go/worker.
package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"

	"go.temporal.io/sdk/client"
	sdk "go.temporal.io/sdk/worker"

	"github.com/replenish/replenish/internal/app"
	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/recommend"
	"github.com/replenish/replenish/internal/temporal/work"
	"github.com/replenish/replenish/schemas"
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
	// TaskQueue defaults to the configuration's task_queue, and then to "replenish". Model calls go to
	// the same name with "-model". Set it in the configuration if replenish's commands are used too.
	TaskQueue string
	// Worker has the SDK's options, interceptors among them, for both queues. What it leaves at zero
	// gets replenish's defaults. An Identity is put after "replenish-worker@".
	Worker sdk.Options
	// Recommender is asked in place of a model. The configuration must say model: {name: NAME, api: host}.
	Recommender Recommender
}

// Recommender recommends for one item. The gate checks its answer like a model's, and the ledger
// retains it. An error is retried for retry_for, and then holds the item. It is called concurrently.
//
// An answer is reused while the item's values and the model's name stay the same, so give the model
// another name when the recommender changes its mind.
type Recommender func(context.Context, schemas.Question) (schemas.Recommendation, error)

// Run serves the configured sources until ctx ends, then finishes the work in hand and returns.
func Run(ctx context.Context, o Options) error {
	c, err := config.Load(cmp.Or(o.ConfigFile, config.DefaultFile))
	if err != nil {
		return err
	}
	if err := o.apply(c); err != nil {
		return err
	}
	a, err := app.Open(ctx, c, cmp.Or(o.DataDir, config.DefaultData), cmp.Or(o.Log, slog.Default()))
	if err != nil {
		return err
	}
	a.Sources.Host = recommend.Host(o.Recommender)
	if err := a.PrepareToServe(ctx); err != nil {
		return errors.Join(err, a.Close())
	}
	w, err := work.Start(ctx, a, o.Client, work.Options{Namespace: cmp.Or(o.Namespace, client.DefaultNamespace), Kind: work.LongLived, SDK: o.Worker})
	if err == nil {
		err = w.Wait(ctx)
		w.Stop()
	}
	return errors.Join(err, a.Close())
}

// apply refuses options that other processes, which have only the configuration, would work against.
func (o Options) apply(c *config.Config) error {
	switch {
	case o.Client == nil:
		return errors.New("worker.Options needs a Client")
	case o.Recommender != nil && (c.Model == nil || c.Model.API != config.Host):
		return fmt.Errorf("the Recommender would not be asked: put model: {name: NAME, api: host} in %s", c.Path)
	case o.TaskQueue != "" && c.TaskQueue != schemas.TaskQueue && c.TaskQueue != o.TaskQueue:
		return fmt.Errorf("the TaskQueue is %s, but %s has task_queue: %s", o.TaskQueue, c.Path, c.TaskQueue)
	}
	c.TaskQueue = cmp.Or(o.TaskQueue, c.TaskQueue)
	return nil
}
