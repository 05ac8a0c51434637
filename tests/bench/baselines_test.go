//go:build bench

package bench

import (
	"context"
	"fmt"
	"log/slog"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"
	"golang.org/x/sync/errgroup"

	"github.com/replenish/replenish/internal/app"
	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/temporal/embedded"
	"github.com/replenish/replenish/schemas"
	"github.com/replenish/replenish/tests/harness"
)

var silent = slog.New(slog.DiscardHandler)

// plainLoop is the product's own stages, with the same ledger and fsync, one batch after another.
func plainLoop(b *testing.B, f *harness.Folder) usage {
	ctx, start := b.Context(), time.Now()
	a, err := app.Open(ctx, config.Empty(), filepath.Join(f.Path, config.DefaultData), silent)
	require.NoError(b, err)
	settings, err := a.Config.Resolve(config.DefaultSource, config.Flags{File: filepath.Join(f.Path, "stock.csv"), AsOf: config.AsOfSaved})
	require.NoError(b, err)
	require.NoError(b, a.Ledger.SaveSettings(ctx, settings))

	p, decided := a.Stages, 0
	at, err := a.Sweeps.BeginRun(ctx, "run", settings.Name, schemas.Once{}, "loop")
	require.NoError(b, err)
	for at.Reading != "" {
		plan, err := a.Sweeps.PlanBatches(ctx, at)
		require.NoError(b, err)
		for _, slice := range plan.Slices {
			fetched, err := p.FetchSnapshot(ctx, fmt.Sprint(slice.Offset), schemas.Batch{Source: settings.Name, Occasion: schemas.BySweep, Slice: &slice})
			require.NoError(b, err)
			_, err = p.GenerateRecommendation(ctx, fetched.Pass)
			require.NoError(b, err)
			_, err = p.ValidateRecommendation(ctx, fetched.Pass)
			require.NoError(b, err)
			_, err = p.ResolveEvidence(ctx, fetched.Pass)
			require.NoError(b, err)
			_, err = p.Decide(ctx, fetched.Pass, "loop")
			require.NoError(b, err)
			decided += fetched.Items
		}
		at = plan.Next
	}
	require.NoError(b, a.Close())
	require.Equal(b, items, decided)
	return usage{wall: time.Since(start)}
}

func fiveEmptyActivities(ctx workflow.Context) error {
	ctx = workflow.WithStartToCloseTimeout(ctx, time.Minute)
	for range 5 {
		if err := workflow.ExecuteActivity(ctx, "nothing").Get(ctx, nil); err != nil {
			return err
		}
	}
	return nil
}

// emptyActivities is the most that a workflow per item could do on the same embedded server, with
// as many going at once as a sweep has. The server's start is not counted.
func emptyActivities(b *testing.B, count int) (perSecond float64) {
	server, err := embedded.Start(embedded.Options{Dir: b.TempDir(), Log: silent})
	require.NoError(b, err)
	defer server.Stop()
	c := dial(b, server.Address)
	w := worker.New(c, "empty", worker.Options{})
	w.RegisterWorkflow(fiveEmptyActivities)
	w.RegisterActivityWithOptions(func(context.Context) error { return nil }, activity.RegisterOptions{Name: "nothing"})
	require.NoError(b, w.Start())
	defer w.Stop()

	start := time.Now()
	group, ctx := errgroup.WithContext(b.Context())
	group.SetLimit(16)
	for range count {
		group.Go(func() error {
			run, err := c.ExecuteWorkflow(ctx, client.StartWorkflowOptions{TaskQueue: "empty"}, fiveEmptyActivities)
			if err != nil {
				return err
			}
			return run.Get(ctx, nil)
		})
	}
	require.NoError(b, group.Wait())
	return float64(count) / time.Since(start).Seconds()
}

func dial(b *testing.B, address string) client.Client {
	c, err := client.Dial(client.Options{HostPort: address, Logger: log.NewStructuredLogger(silent)})
	require.NoError(b, err)
	b.Cleanup(c.Close)
	return c
}
