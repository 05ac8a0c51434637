// Package worker assembles a replenish worker. A program can embed one with Run; the replenish
// command runs the same code. There is a whole program in examples/go/worker.
package worker

import (
	"cmp"
	"context"
	"errors"
	"log/slog"

	"go.temporal.io/sdk/client"

	"github.com/replenish/replenish/internal/app"
	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/temporal/work"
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
	if err := a.PrepareToServe(ctx); err != nil {
		return errors.Join(err, a.Close())
	}
	w, err := work.Start(ctx, a, o.Client, cmp.Or(o.Namespace, client.DefaultNamespace), work.LongLived)
	if err == nil {
		err = w.Wait(ctx)
		w.Stop()
	}
	return errors.Join(err, a.Close())
}
