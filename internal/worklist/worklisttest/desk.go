// Package worklisttest gives tests a real ledger that the real stages fill, on a clock they set.
package worklisttest

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/app"
	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/schemas"
)

// Start is when every desk's clock starts.
var Start = time.Date(2026, 10, 12, 12, 0, 0, 0, time.UTC)

// Planner signs takes and snoozes.
var Planner = worklist.Signature{Who: "planner"}

// Desk is a planner's worklist, and the exports that feed it.
type Desk struct {
	*worklist.Worklist
	Config *config.Config
	// Source is the one that Export and Run are about.
	Source schemas.SourceName
	// Flags are given with each export.
	Flags config.Flags

	t       testing.TB
	dir     string
	app     *app.App
	elapsed atomic.Int64
}

// New returns a desk with an empty SQLite ledger.
func New(t testing.TB) *Desk { return At(t, "") }

// At returns a desk on the PostgreSQL ledger at an address.
func At(t testing.TB, address string) *Desk {
	d := &Desk{Config: config.Empty(), Source: config.DefaultSource, t: t, dir: t.TempDir()}
	l, err := ledger.Open(t.Context(), filepath.Join(d.dir, "data"), address)
	require.NoError(t, err)
	now := func() time.Time { return Start.Add(time.Duration(d.elapsed.Load())) }
	d.app = app.Assemble(d.Config, l, now)
	d.Worklist, d.app.Dir = d.app.Worklist, filepath.Join(d.dir, "data")
	t.Cleanup(func() {
		require.NoError(t, d.app.Sources.Close())
		require.NoError(t, l.Close())
	})
	return d
}

// App is the work behind the desk.
func (d *Desk) App() *app.App { return d.app }

// Wait moves the clock on.
func (d *Desk) Wait(duration time.Duration) { d.elapsed.Add(int64(duration)) }

// Export saves CSV lines as the source's stock, as it stood some time ago.
func (d *Desk) Export(age time.Duration, lines ...string) {
	d.t.Helper()
	flags, data := d.Flags, []byte(strings.Join(lines, "\n")+"\n")
	flags.File, flags.AsOf, flags.AsOfDigest = d.File(data), d.Now().Add(-age).Format(time.RFC3339), schemas.DigestOf(data)
	settings, err := d.Config.Resolve(d.Source, flags)
	require.NoError(d.t, err)
	require.NoError(d.t, d.Ledger.SaveSettings(d.t.Context(), settings))
}

// File saves a file, and returns its path.
func (d *Desk) File(data []byte) string {
	d.t.Helper()
	path := filepath.Join(d.dir, rand.Text()+".csv")
	require.NoError(d.t, os.WriteFile(path, data, 0o600))
	// A file that has only just been written is given time to settle.
	settled := time.Now().Add(-time.Hour)
	require.NoError(d.t, os.Chtimes(path, settled, settled))
	return path
}

// Trade has exports come with sales and purchase orders, each a CSV file's text that is saved now.
func (d *Desk) Trade(sales, orders string) {
	d.t.Helper()
	d.Flags.Demand, d.Flags.Orders, d.Flags.TimeZone = map[config.Channel]string{"": d.File([]byte(sales))}, d.File([]byte(orders)), "UTC"
	for _, path := range []string{d.Flags.Demand[""], d.Flags.Orders} {
		require.NoError(d.t, os.Chtimes(path, d.Now(), d.Now()))
	}
}

// Run exports fresh stock and sweeps it.
func (d *Desk) Run(lines ...string) {
	d.t.Helper()
	d.Export(0, lines...)
	d.Sweep()
}

// Sweep does what the Sweep workflow does, a batch at a time. It believes whatever it reads.
func (d *Desk) Sweep() {
	d.t.Helper()
	ctx := d.t.Context()
	at, err := d.app.Sweeps.BeginRun(ctx, rand.Text(), d.Source, schemas.Once{BatchSize: config.DefaultBatchSize, Confirm: true}, "sweep")
	require.NoError(d.t, err)
	for at.Reading != "" {
		plan, err := d.app.Sweeps.PlanBatches(ctx, at)
		require.NoError(d.t, err)
		require.False(d.t, plan.Obsolete)
		if plan.Unfitted {
			_, readErr := d.app.Learner.ReadDemand(ctx, schemas.FitInput{Source: d.Source, At: plan.Next})
			_, fitErr := d.app.Learner.FitForecasts(ctx, schemas.FitInput{Source: d.Source, At: plan.Next})
			require.NoError(d.t, errors.Join(readErr, fitErr))
		}
		for _, slice := range plan.Slices {
			require.NoError(d.t, d.pass(ctx, schemas.Batch{Source: d.Source, Occasion: schemas.BySweep, Slice: &slice}))
		}
		at = plan.Next
	}
	_, err = d.app.Sweeps.EndRun(ctx, at, schemas.Finished, "")
	require.NoError(d.t, err)
}

// Notify does what a fresh-snapshot signal does. No items means every held item.
func (d *Desk) Notify(ctx context.Context, source schemas.SourceName, items []schemas.Item) error {
	if items == nil {
		held, err := ledger.Collect(d.List(ctx, ledger.Filter{Source: source, Outcome: schemas.Hold}))
		if err != nil {
			return err
		}
		for _, e := range held {
			items = append(items, e.Item)
		}
	}
	return d.pass(ctx, schemas.Batch{Source: source, Occasion: schemas.BySignal, Items: items})
}

func (d *Desk) pass(ctx context.Context, batch schemas.Batch) error {
	key := rand.Text()
	fetched, err := d.app.Stages.FetchSnapshot(ctx, key, batch)
	if err != nil || fetched.Items == 0 {
		return err
	}
	if _, err := d.app.Stages.GenerateRecommendation(ctx, fetched.Pass); err != nil {
		return err
	}
	if _, err := d.app.Stages.ValidateRecommendation(ctx, fetched.Pass); err != nil {
		return err
	}
	if _, err := d.app.Stages.ResolveEvidence(ctx, fetched.Pass); err != nil {
		return err
	}
	_, err = d.app.Stages.Decide(ctx, fetched.Pass, schemas.WorkflowID("replenish/"+string(batch.Source)+"/"+key[:8]))
	return err
}

// Entry returns the source's one entry for a SKU.
func (d *Desk) Entry(sku schemas.SKU) worklist.Entry {
	d.t.Helper()
	e, err := d.FindOne(d.t.Context(), worklist.Name{Source: d.Source, SKU: sku})
	require.NoError(d.t, err)
	return e
}

// Entries returns what a filter picks.
func (d *Desk) Entries(f ledger.Filter) []worklist.Entry {
	d.t.Helper()
	entries, err := ledger.Collect(d.List(d.t.Context(), f))
	require.NoError(d.t, err)
	return entries
}

// MustTake takes a quantity of an item or, with none, what is open.
func (d *Desk) MustTake(sku schemas.SKU, quantity schemas.Number) ledger.Take {
	d.t.Helper()
	receipt, err := d.Take(d.t.Context(), d.Entry(sku), worklist.Taking{Terms: worklist.Terms{Quantity: quantity}, Signature: Planner})
	require.NoError(d.t, err)
	return receipt.Take
}

// MustSnooze hides an item for a time.
func (d *Desk) MustSnooze(sku schemas.SKU, duration time.Duration) {
	d.t.Helper()
	require.NoError(d.t, d.Snooze(d.t.Context(), d.Entry(sku), d.Now().Add(duration), Planner))
}

// MustForget forgets items.
func (d *Desk) MustForget(entries ...worklist.Entry) {
	d.t.Helper()
	result, err := d.Forget(d.t.Context(), entries, Planner)
	require.NoError(d.t, err)
	require.Equal(d.t, len(entries), result.Done())
}

// Terms has exports come with a suppliers file of these lines.
func (d *Desk) Terms(lines ...string) {
	d.Flags.SuppliersFile = d.File([]byte(strings.Join(lines, "\n") + "\n"))
}
