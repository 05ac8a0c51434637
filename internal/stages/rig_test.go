package stages_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/app"
	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/ledger/verify"
	"github.com/replenish/replenish/internal/source/sourcetest"
	"github.com/replenish/replenish/internal/stages"
	"github.com/replenish/replenish/internal/stages/checkpoint"
	"github.com/replenish/replenish/internal/sweep"
	"github.com/replenish/replenish/schemas"
)

const (
	erp    schemas.SourceName = "erp"
	holder schemas.WorkflowID = "holder"
)

var noon = time.Date(2026, 10, 12, 12, 0, 0, 0, time.UTC)

// rig is the stages on a real ledger, with a clock that the test moves and a scripted source.
type rig struct {
	*stages.Stages
	sweeps *sweep.Planner
	t      testing.TB
	ctx    context.Context
	dir    string
	config *config.Config
	clock  atomic.Int64
	keys   int
	// fits counts the Fit workflows.
	fits int
	// once is what each run is told.
	once schemas.Once
	// retries are the delays that stages have asked for.
	retries []time.Duration

	server *sourcetest.Server
	mu     sync.Mutex
	stock  map[string]func() sourcetest.Answer
}

func newRig(t testing.TB) *rig {
	t.Helper()
	r := &rig{t: t, ctx: t.Context(), dir: t.TempDir(), config: config.Empty(), stock: map[string]func() sourcetest.Answer{}}
	r.clock.Store(noon.UnixNano())
	l, err := ledger.Open(r.ctx, r.dir, "")
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, l.Close()) })
	r.open(l)
	r.config.Policy.ReorderPoint = "10"
	return r
}

// restart is a new process on the same ledger.
func (r *rig) restart() { r.open(r.Ledger) }

func (r *rig) open(l *ledger.Ledger) {
	a := app.Assemble(r.config, l, func() time.Time { return time.Unix(0, r.clock.Load()).UTC() })
	r.t.Cleanup(func() { _ = a.Sources.Close() })
	r.Stages, r.sweeps = a.Stages, a.Sweeps
}

func (r *rig) wait(d time.Duration) { r.clock.Add(int64(d)) }

func (r *rig) save(flags config.Flags) config.Settings {
	r.t.Helper()
	settings, err := r.config.Resolve(erp, flags)
	require.NoError(r.t, err)
	require.NoError(r.t, r.Ledger.SaveSettings(r.ctx, settings))
	return settings
}

// live makes the source a server with these tools, or with get_stock and the given items.
func (r *rig) live(source config.Source, tools map[string]sourcetest.Tool) {
	if tools == nil {
		tools = map[string]sourcetest.Tool{}
	}
	tools["get_stock"] = sourcetest.Tool{Answer: func(call sourcetest.Call) sourcetest.Answer {
		r.mu.Lock()
		answer := r.stock[call.Text("sku")]
		r.mu.Unlock()
		if answer == nil {
			return sourcetest.ToolError("unknown SKU")
		}
		return answer()
	}}
	r.server = &sourcetest.Server{Tools: tools}
	if source.URL = r.server.Start(r.t); source.List == nil {
		source.Get = &config.Tool{Tool: "get_stock"}
	}
	r.config.Sources = map[schemas.SourceName]config.Source{erp: source}
	r.save(config.Flags{})
}

func record(sku string, units int, asOf time.Time, more string) string {
	return fmt.Sprintf(`{"sku":%q,"stock_units":%d,"as_of":%q,"evidence_id":"%s-%d-%d"%s}`, sku, units, asOf.Format(time.RFC3339), sku, units, asOf.Unix(), more)
}

// has gives the source a record of an item, counted so long ago.
func (r *rig) has(sku string, units int, age time.Duration, more ...string) {
	answer := sourcetest.Structured(record(sku, units, r.Now().Add(-age), append(more, "")[0]))
	r.answers(sku, func() sourcetest.Answer { return answer })
}

func (r *rig) answers(sku string, answer func() sourcetest.Answer) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.stock[sku] = answer
}

// file writes a file that was saved a minute before the rig's present.
func (r *rig) file(name, text string) string {
	r.t.Helper()
	path := filepath.Join(r.dir, name)
	require.NoError(r.t, os.WriteFile(path, []byte(text), 0o600))
	require.NoError(r.t, os.Chtimes(path, r.Now(), r.Now().Add(-time.Minute)))
	return path
}

func (r *rig) key() string {
	r.keys++
	return fmt.Sprint("key-", r.keys)
}

// retried runs a stage as Temporal would: again and again, after each delay that it asks for.
func retried[T any](r *rig, stage func() (T, error)) T {
	r.t.Helper()
	for {
		result, err := stage()
		retry, again := errors.AsType[checkpoint.RetryError](err)
		if !again {
			require.NoError(r.t, err)
			return result
		}
		r.retries = append(r.retries, retry.After)
		r.wait(retry.After)
	}
}

func (r *rig) fetch(batch schemas.Batch) schemas.Fetched {
	r.t.Helper()
	batch.Source = erp
	key := r.key()
	fetched := retried(r, func() (schemas.Fetched, error) { return r.FetchSnapshot(r.ctx, key, batch) })
	if fetched.Unfitted {
		_ = r.fit(schemas.Bookmark{})
		batch.Fitted = true
		return r.fetch(batch)
	}
	return fetched
}

func (r *rig) fit(at schemas.Bookmark) error {
	r.fits++
	_, err := r.ReadDemand(r.ctx, schemas.FitInput{Source: erp, At: at})
	if err == nil {
		_, err = r.FitForecasts(r.ctx, schemas.FitInput{Source: erp, At: at})
	}
	return err
}

// finish takes a fetched batch through the other four stages.
func (r *rig) finish(f schemas.Fetched, workflow schemas.WorkflowID) schemas.Decided {
	r.t.Helper()
	if f.Items == 0 {
		return schemas.Decided{}
	}
	retried(r, func() (schemas.Generated, error) { return r.GenerateRecommendation(r.ctx, f.Pass) })
	retried(r, func() (schemas.Validated, error) { return r.ValidateRecommendation(r.ctx, f.Pass) })
	retried(r, func() (schemas.Resolved, error) { return r.ResolveEvidence(r.ctx, f.Pass) })
	return retried(r, func() (schemas.Decided, error) { return r.Decide(r.ctx, f.Pass, workflow) })
}

func items(skus ...string) (named []schemas.Item) {
	for _, sku := range skus {
		named = append(named, schemas.Item{SKU: schemas.SKU(sku)})
	}
	return named
}

func signalFor(skus ...string) schemas.Batch {
	return schemas.Batch{Occasion: schemas.BySignal, Items: items(skus...)}
}

func (r *rig) signal(skus ...string) schemas.Decided {
	r.t.Helper()
	return r.finish(r.fetch(signalFor(skus...)), holder)
}

var timerBatch = schemas.Batch{Occasion: schemas.ByTimer, HeldBy: holder}

func (r *rig) timer() schemas.Decided {
	r.t.Helper()
	return r.finish(r.fetch(timerBatch), holder)
}

// sweep does in a plain loop what the Sweep workflow does.
func (r *rig) sweep() schemas.Bookmark {
	r.t.Helper()
	at, err := r.sweeps.BeginRun(r.ctx, r.key(), erp, r.once, "sweep")
	require.NoError(r.t, err)
	for at.Reading != "" {
		plan := retried(r, func() (schemas.Plan, error) { return r.sweeps.PlanBatches(r.ctx, at) })
		require.False(r.t, plan.Obsolete)
		if plan.Unfitted {
			require.NoError(r.t, r.fit(plan.Next))
		}
		for _, slice := range plan.Slices {
			r.finish(r.fetch(schemas.Batch{Occasion: schemas.BySweep, Slice: &slice}), holder)
		}
		at = plan.Next
	}
	_, err = r.sweeps.EndRun(r.ctx, at, schemas.Finished, at.Failure.Detail)
	require.NoError(r.t, err)
	return at
}

// current gives each listed item's reason.
func (r *rig) current() map[string]schemas.Reason {
	r.t.Helper()
	reasons := map[string]schemas.Reason{}
	for row, err := range r.Ledger.List(r.ctx, ledger.Filter{}) {
		require.NoError(r.t, err)
		reasons[row.Item.String()] = row.Reason
	}
	return reasons
}

func (r *rig) decision(sku string) *schemas.Decision {
	r.t.Helper()
	standings, err := r.Ledger.Standings(r.ctx, erp, items(sku))
	require.NoError(r.t, err)
	require.Len(r.t, standings, 1)
	d, err := r.Ledger.Decision(r.ctx, standings[items(sku)[0]].Decision)
	require.NoError(r.t, err)
	return d
}

func (r *rig) decisionsOf(run schemas.RunID) (decisions []schemas.Decision) {
	r.t.Helper()
	for line, err := range r.Ledger.RunRecords(r.ctx, run) {
		require.NoError(r.t, err)
		var d schemas.Decision
		require.NoError(r.t, json.Unmarshal(line, &d))
		decisions = append(decisions, d)
	}
	return decisions
}

// verified requires every stored decision to recompute, and returns how many there are.
func (r *rig) verified() int {
	r.t.Helper()
	var differences []verify.Difference
	checked, err := verify.Verify(r.ctx, r.Ledger, func(d verify.Difference) { differences = append(differences, d) })
	require.NoError(r.t, err)
	require.Empty(r.t, differences)
	return checked
}

type reasons = map[string]schemas.Reason
