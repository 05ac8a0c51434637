package stages_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/source/sourcetest"
	"github.com/replenish/replenish/internal/stages/checkpoint"
	"github.com/replenish/replenish/schemas"
	"github.com/replenish/replenish/tests/harness"
)

func (r *rig) export(text string, flags config.Flags) config.Settings {
	r.wait(time.Second)
	flags.File, flags.AsOf = r.file("stock.csv", text), config.AsOfSaved
	return r.save(flags)
}

func (r *rig) plan() schemas.Plan {
	r.t.Helper()
	at, err := r.sweeps.BeginRun(r.ctx, r.key(), erp, r.once, schemas.WorkflowID(r.key()))
	require.NoError(r.t, err)
	return retried(r, func() (schemas.Plan, error) { return r.sweeps.PlanBatches(r.ctx, at) })
}

func sliceBatch(slice schemas.Slice) schemas.Batch {
	return schemas.Batch{Occasion: schemas.BySweep, Slice: &slice}
}

func TestOnlyASmallRunHasAWorkflowPerItem(t *testing.T) {
	for _, c := range []struct{ items, batchSize, slices int }{{8, 0, 8}, {9, 0, 1}, {12_000, 0, 6}, {24_000, 0, 8}, {2001, 0, 2}, {50, 20, 3}} {
		r := newRig(t)
		r.export(harness.Catalogue(c.items), config.Flags{})
		r.once.BatchSize = c.batchSize
		assert.Len(t, r.plan().Slices, c.slices, c)
	}
}

func TestAVanishedRowIsHeldUnlessTheRunIsPartial(t *testing.T) {
	r := newRig(t)
	r.export("sku,stock_units\nA,4\nB,50\nC,\n", config.Flags{})
	r.sweep()

	r.export("sku,stock_units\nA,5\n", config.Flags{})
	r.once.Partial = true
	r.sweep()
	r.once.Partial = false
	r.timer()
	assert.Equal(t, reasons{"A": schemas.BelowReorderPoint, "B": schemas.StockSufficient, "C": schemas.QuantityMissing}, r.current())

	r.export("sku,stock_units\nA,5\nC,1\n", config.Flags{})
	assert.Len(t, r.decisionsOf(r.sweep().Run), 3)
	assert.Equal(t, reasons{"A": schemas.BelowReorderPoint, "B": schemas.ItemMissing, "C": schemas.BelowReorderPoint}, r.current())
	r.verified()
}

func TestPreflightStopsWhatWouldSpoilARun(t *testing.T) {
	r := newRig(t)
	r.export("sku,location,stock_units\nA,n,4\nA,s,4\nB,n,1\n", config.Flags{})
	r.sweep()
	for text, want := range map[string]string{
		"":                                       "--partial",
		"sku,location,stock_units\nA,n,1\nA,s,1": "--scope",
	} {
		_, err := r.sweeps.Preflight(r.ctx, r.export(text, config.Flags{PolicyFile: r.file("policy.csv", "sku,min\nA,5\n")}))
		require.ErrorAs(t, err, &config.InputError{})
		assert.Contains(t, err.Error(), want)
	}
}

func TestPolicyLayers(t *testing.T) {
	r := newRig(t)
	r.config.Policy.OrderUpTo = "100"
	policy := r.file("policy.csv", "sku,reorder_point,order_quantity,supplier\nfile,30,25,Acme\n")
	r.export("sku,stock_units,reorder_point\ndefault,4,\nrow,15,20\nfile,25,20\n", config.Flags{PolicyFile: policy})
	r.sweep()
	for sku, want := range map[string]schemas.Number{"default": "96", "row": "85", "file": "25"} {
		assert.Equal(t, want, r.decision(sku).Quantity, sku)
	}
	assert.Equal(t, schemas.Origin{Defaults: true, StockRow: true, File: "policy.csv", Line: 2}, r.decision("file").Policy.Origin)
}

func TestChangingTheScopeLeavesNoPhantomHolds(t *testing.T) {
	r := newRig(t)
	const stock = "sku,location,stock_units\nA,n,6\nA,s,6\n"
	each := reasons{"A at n": schemas.BelowReorderPoint, "A at s": schemas.BelowReorderPoint}
	for _, step := range []struct {
		scope config.Scope
		want  reasons
	}{{config.ScopeLocation, each}, {config.ScopeTotal, reasons{"A": schemas.StockSufficient}}, {config.ScopeLocation, each}} {
		r.export(stock, config.Flags{Scope: step.scope})
		assert.Len(t, r.decisionsOf(r.sweep().Run), len(step.want))
		assert.Equal(t, step.want, r.current())
	}
	r.verified()
}

func TestASignalForOneLocationReadsTheTotal(t *testing.T) {
	r := newRig(t)
	r.export("sku,location,stock_units\nA,n,6\nA,s,6\n", config.Flags{Scope: config.ScopeTotal})
	r.sweep()
	r.export("sku,location,stock_units\nA,n,1\nA,s,6\n", config.Flags{Scope: config.ScopeTotal})
	r.finish(r.fetch(schemas.Batch{Occasion: schemas.BySignal, Items: []schemas.Item{{SKU: "A", Location: "n"}}}), holder)
	assert.Equal(t, reasons{"A": schemas.BelowReorderPoint}, r.current())
}

func TestAStatedTimeHoldsOnlyForThoseBytes(t *testing.T) {
	r := newRig(t)
	text := "sku,stock_units\nA,4\n"
	r.save(config.Flags{File: r.file("stock.csv", text), AsOf: noon.Format(time.RFC3339), AsOfDigest: schemas.DigestOf([]byte(text))})
	r.sweep()
	require.Equal(t, reasons{"A": schemas.BelowReorderPoint}, r.current())

	r.wait(time.Second)
	r.file("stock.csv", "sku,stock_units\nA,50\n")
	r.signal("A")
	assert.Equal(t, reasons{"A": schemas.SnapshotInvalid}, r.current())
}

func TestASweepReadsOneVersionOfAFile(t *testing.T) {
	r := newRig(t)
	r.export("sku,stock_units\nA,4\nB,4\nC,4\n", config.Flags{})
	slices := r.plan().Slices
	r.export("sku,stock_units\nC,50\nB,50\nA,50\n", config.Flags{})
	r.signal("B")

	r.finish(r.fetch(sliceBatch(slices[0])), holder)
	r.finish(r.fetch(sliceBatch(slices[1])), holder)
	assert.Equal(t, reasons{"A": schemas.BelowReorderPoint, "B": schemas.StockSufficient}, r.current())

	r.restart()
	r.finish(r.fetch(sliceBatch(slices[2])), holder)
	assert.Equal(t, schemas.BelowReorderPoint, r.decision("C").Reason, "another process finishes the same version")
	r.verified()
}

func TestANewerRunSupersedesAnUnfinishedOne(t *testing.T) {
	r := newRig(t)
	r.export("sku,stock_units\nA,4\n", config.Flags{})
	older, newer := r.plan(), r.plan()
	assert.True(t, r.fetch(sliceBatch(older.Slices[0])).Obsolete)
	ending, err := r.sweeps.EndRun(r.ctx, older.Next, schemas.Stopped, "")
	require.NoError(t, err)
	run, err := r.Ledger.Run(r.ctx, newer.Next.Run)
	require.NoError(t, err)
	assert.Equal(t, schemas.Superseded, ending.State)
	assert.Equal(t, run.WorkflowID, ending.Successor)
}

// pager is a source that can only list, two rows a page.
type pager struct {
	mu       sync.Mutex
	rows     []string
	failFrom int
}

func (p *pager) set(failFrom int, rows ...string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.failFrom, p.rows = failFrom, rows
}

func (r *rig) listOnly(batchSize int) *pager {
	p := &pager{}
	r.config.RetryFor = schemas.Duration(time.Second)
	r.live(config.Source{List: &config.Tool{Tool: "list_stock"}, AsOf: config.AsOfRead, BatchSize: batchSize}, map[string]sourcetest.Tool{
		"list_stock": {Answer: func(call sourcetest.Call) sourcetest.Answer {
			p.mu.Lock()
			defer p.mu.Unlock()
			from, _ := strconv.Atoi(call.Text("cursor"))
			if from >= p.failFrom {
				return busy()
			}
			to, next := min(from+2, len(p.rows)), "null"
			if to < len(p.rows) {
				next = fmt.Sprintf(`"%d"`, to)
			}
			return sourcetest.Structured(`{"items":[` + strings.Join(p.rows[from:to], ",") + `],"next_cursor":` + next + `}`)
		}},
	})
	return p
}

const never = 99

func row(sku string, units int) string { return fmt.Sprintf(`{"sku":%q,"stock_units":%d}`, sku, units) }

func TestEachPageOfAListingIsReadOnce(t *testing.T) {
	for _, batchSize := range []int{0, 2, 3} {
		r := newRig(t)
		r.listOnly(batchSize).set(never, row("A", 1), row("B", 50), row("C", 1), row("D", 50), row("E", 1))
		assert.Len(t, r.decisionsOf(r.sweep().Run), 5)
		assert.Len(t, r.server.Calls("tools/call"), 3)
		assert.Equal(t, 5, r.verified())
	}
}

func TestOnlyACompleteListingShowsThatAnItemIsMissing(t *testing.T) {
	r := newRig(t)
	p := r.listOnly(0)
	p.set(never, row("A", 1), row("B", 50), row("C", 1))
	r.sweep()

	p.set(2, row("A", 1), row("B", 50), row("C", 1))
	assert.True(t, r.sweep().Failure.Found())
	assert.Equal(t, reasons{"A": schemas.BelowReorderPoint, "B": schemas.StockSufficient, "C": schemas.SourceUnavailable}, r.current())

	p.set(never, row("A", 1), row("B", 50))
	r.sweep()
	assert.Equal(t, schemas.ItemMissing, r.decision("C").Reason)
	r.verified()
}

func TestAnItemListedInTwoBatchesHasOneDecision(t *testing.T) {
	named := record("A", 1, noon, "")
	for _, c := range []struct {
		first, second string
		want          schemas.Reason
	}{
		{row("A", 1), row("A", 50), schemas.EvidenceConflict},
		{row("A", 6), row("A", 6), schemas.EvidenceConflict}, // perhaps two lots
		{named, named, schemas.BelowReorderPoint},
	} {
		r := newRig(t)
		r.listOnly(2).set(never, c.first, row("B", 50), c.second)
		decisions := r.decisionsOf(r.sweep().Run)
		assert.Len(t, decisions, 2)
		assert.Equal(t, reasons{"A": c.want, "B": schemas.StockSufficient}, harness.Reasons(decisions))
		assert.Equal(t, c.want, r.decision("A").Reason)
		r.verified()
	}
}

func TestParkedBatchesShareOneListing(t *testing.T) {
	r := newRig(t)
	p := r.listOnly(0)
	p.set(never, row("A", -1), row("B", -1))
	r.finish(r.fetch(signalFor("A")), "first")
	r.finish(r.fetch(signalFor("B")), "second")
	require.Len(t, r.server.Calls("tools/call"), 2, "a signal always reads afresh")

	p.set(never, row("A", 1), row("B", 1))
	r.wait(time.Minute)
	for _, parked := range []schemas.WorkflowID{"first", "second"} {
		r.finish(r.fetch(schemas.Batch{Occasion: schemas.ByTimer, HeldBy: parked}), parked)
	}
	assert.Len(t, r.server.Calls("tools/call"), 3)
	assert.Equal(t, reasons{"A": schemas.BelowReorderPoint, "B": schemas.BelowReorderPoint}, r.current())
}

func TestAnotherWorkerDecidesASliceOfAFileFromItsRetainedReplies(t *testing.T) {
	const stock = "sku,location,name,stock_units,on_order,unit_cost,as_of\nA,North,Größe <7>,3,,0.50,2026-10-12T13:55:00+02:00\n" +
		"A,South,,40,2,,2026-10-12T11:50:00Z\nB,North,,many,,,2026-10-12T11:50:00Z\nC,North,,1,,,2026-10-12T11:50:00Z\nC,North,,2,,,2026-10-12T11:50:00Z\n"
	// These rows are too many bytes for one reply.
	wordy := []byte("sku,stock_units,name,note\n")
	for n := range 5000 {
		wordy = fmt.Appendf(wordy, "W%d,%d,%s,%[3]s\n", n, n%20, strings.Repeat("<", 190))
	}
	for _, c := range []struct {
		stock   string
		scope   config.Scope
		replies int
	}{{stock, config.ScopeLocation, 1}, {stock, config.ScopeTotal, 1}, {string(wordy), "", 2}} {
		decide := func(restart bool) (records []string) {
			r := newRig(t)
			r.once.BatchSize = 5000
			r.export(c.stock, config.Flags{Scope: c.scope})
			fetched := r.fetch(sliceBatch(r.plan().Slices[0]))
			replies, err := checkpoint.Citable(r.ctx, r.Ledger, fetched.Pass.ID)
			require.NoError(t, err)
			require.Len(t, replies, c.replies)
			if restart {
				r.restart()
			}
			r.finish(fetched, holder)
			for record, err := range r.Ledger.PassRecords(r.ctx, fetched.Pass.ID) {
				require.NoError(t, err)
				records = append(records, string(record.JSON))
			}
			return records
		}
		want := decide(false)
		require.NotEmpty(t, want)
		assert.True(t, slices.Equal(want, decide(true)), "the records differ")
	}
}
