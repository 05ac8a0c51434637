package activities

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/testsuite"

	"github.com/replenish/replenish/internal/app"
	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/schemas"
)

const erp = schemas.SourceName("erp")

var saved = time.Date(2020, 3, 2, 9, 0, 0, 0, time.UTC)

// rig is the activities over a real ledger and a file of sku,location,stock_units. It records what
// they ask of other workflows.
type rig struct {
	*Activities
	app  *app.App
	t    *testing.T
	env  *testsuite.TestActivityEnvironment
	file string

	wakes    [][]schemas.Item
	reparked int
}

func newRig(t *testing.T, rows ...string) *rig {
	r := &rig{t: t, env: newEnvironment(), file: filepath.Join(t.TempDir(), "stock.csv")}
	r.export(saved, rows...)
	c := config.Empty()
	settings, err := c.Resolve(erp, config.Flags{File: r.file, AsOf: config.AsOfSaved, ReorderPoint: "10"})
	require.NoError(t, err)
	l, err := ledger.Open(t.Context(), t.TempDir(), "")
	require.NoError(t, err)
	require.NoError(t, l.SaveSettings(t.Context(), settings))
	now := func() time.Time { return saved.Add(time.Minute) }
	r.app = app.Assemble(c, l, now)
	r.Activities = &Activities{Stages: r.app.Stages, Sweeps: r.app.Sweeps, Workflows: r, Log: slog.New(slog.DiscardHandler)}
	r.env.RegisterActivity(r.Activities)
	t.Cleanup(func() {
		assert.NoError(t, r.app.Sources.Close())
		assert.NoError(t, l.Close())
	})
	return r
}

func (r *rig) export(at time.Time, rows ...string) {
	require.NoError(r.t, os.WriteFile(r.file, []byte("sku,location,stock_units\n"+strings.Join(rows, "\n")), 0o600))
	require.NoError(r.t, os.Chtimes(r.file, at, at))
}

func (r *rig) Wake(_ context.Context, _ schemas.SourceName, _ schemas.WorkflowID, items []schemas.Item) error {
	r.wakes = append(r.wakes, items)
	return nil
}

func (r *rig) Repark(context.Context, schemas.SourceName) error {
	r.reparked++
	return nil
}

func (r *rig) Digest(context.Context) error { return assert.AnError }

// call runs an activity. Each call is a new activity to Temporal, not a retry.
func call[In, Out any](r *rig, activity func(context.Context, In) (Out, error), in In) (out Out) {
	r.t.Helper()
	result, err := r.env.ExecuteActivity(activity, in)
	require.NoError(r.t, err)
	require.NoError(r.t, result.Get(&out))
	return out
}

// begin starts a run, and returns its one batch.
func (r *rig) begin() (schemas.Bookmark, schemas.Batch) {
	plan := call(r, r.PlanBatches, r.beginRun())
	return plan.Next, schemas.Batch{Source: erp, Occasion: schemas.BySweep, Slice: &plan.Slices[0]}
}

func (r *rig) finish(pass schemas.Pass) schemas.Decided {
	call(r, r.GenerateRecommendation, pass)
	call(r, r.ValidateRecommendation, pass)
	call(r, r.ResolveEvidence, pass)
	return call(r, r.Decide, pass)
}

func (r *rig) sweep() {
	_, batch := r.begin()
	r.finish(call(r, r.FetchSnapshot, batch).Pass)
}

// everywhere is a SKU's rows at many locations.
func everywhere(sku, stock string, locations int) (rows []string) {
	for i := range locations {
		rows = append(rows, fmt.Sprintf("%s,L%d,%s", sku, i, stock))
	}
	return rows
}

func (r *rig) beginRun() (at schemas.Bookmark) {
	result, err := r.env.ExecuteActivity(r.BeginRun, erp, schemas.Once{BatchSize: config.MaxBatchSize})
	require.NoError(r.t, err)
	require.NoError(r.t, result.Get(&at))
	return at
}
