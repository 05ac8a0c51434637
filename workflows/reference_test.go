package workflows

import (
	"fmt"
	"log/slog"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/activities"
	"github.com/replenish/replenish/internal/app"
	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/recommend/modeltest"
	"github.com/replenish/replenish/internal/source/sourcetest"
	"github.com/replenish/replenish/schemas"
)

const demoSKU = "SKU-DEMO-17"

func demoRecord(id string) sourcetest.Answer {
	const format = `{"sku":%q,"stock_units":%d,"as_of":"2026-10-12T%s:00Z","evidence_id":%q}`
	return sourcetest.Structured(map[string]string{
		"DEMO-STOCK-r1":      fmt.Sprintf(format, demoSKU, 30, "09:00", id),
		"DEMO-STOCK-r2":      fmt.Sprintf(format, demoSKU, 4, "11:55", id),
		"DEMO-OTHER-ITEM-r2": fmt.Sprintf(format, "SKU-DEMO-99", 4, "11:55", id),
	}[id])
}

// reference is the reference example, through the real activities.
type reference struct {
	rig
	ledger     *ledger.Ledger
	stock      atomic.Value
	lookupDown atomic.Bool
}

func newReference(t *testing.T, stock string, model modeltest.Script) *reference {
	r := &reference{rig: newRig(t)}
	r.stock.Store(stock)
	server := sourcetest.Server{Tools: map[string]sourcetest.Tool{
		"get_stock": {Answer: func(sourcetest.Call) sourcetest.Answer { return demoRecord(r.stock.Load().(string)) }},
		"get_evidence": {Answer: func(call sourcetest.Call) sourcetest.Answer {
			if r.lookupDown.Load() {
				return sourcetest.Status(http.StatusServiceUnavailable)
			}
			return demoRecord(call.Text("evidence_id"))
		}},
	}}
	c := config.Empty()
	c.Sources = map[schemas.SourceName]config.Source{"erp": {
		URL: server.Start(t), Items: items(demoSKU), Get: &config.Tool{Tool: "get_stock"}, Evidence: &config.Tool{Tool: "get_evidence"},
	}}
	c.Policy.ReorderPoint, c.RetryFor, c.Model = "10", schemas.Duration(time.Second), new(modeltest.New(t, model).Config(config.Chat))
	settings, err := c.Resolve("erp", config.Flags{})
	require.NoError(t, err)
	r.ledger, err = ledger.Open(t.Context(), t.TempDir(), "")
	require.NoError(t, err)
	require.NoError(t, r.ledger.SaveSettings(t.Context(), settings))
	a := app.Assemble(c, r.ledger, r.Now)
	t.Cleanup(func() {
		assert.NoError(t, a.Sources.Close())
		assert.NoError(t, r.ledger.Close())
	})
	r.RegisterActivity(&activities.Activities{Stages: a.Stages, Log: slog.New(slog.DiscardHandler)})
	return r
}

// decisions runs the workflow and returns what it decided, oldest first.
func (r *reference) decisions() (all []*schemas.Decision) {
	r.ExecuteWorkflow(Replenish, schemas.ReplenishInput{Source: "erp", Batch: &schemas.Batch{Source: "erp", Occasion: schemas.BySignal, Items: items(demoSKU)}})
	for pass, err := range r.ledger.DecidedPasses(r.t.Context()) {
		require.NoError(r.t, err)
		d, err := r.ledger.Decision(r.t.Context(), schemas.NewDecisionID(int64(pass), 0))
		require.NoError(r.t, err)
		all = append(all, d)
	}
	return all
}

func TestStaleStockIsHeldUntilASignalBringsFresh(t *testing.T) {
	r := newReference(t, "DEMO-STOCK-r1", modeltest.Agree)
	// The first signal claims fresh stock, while the source still has the old.
	claim := map[string]any{"items": []map[string]any{{"sku": demoSKU, "stock_units": 4, "as_of": noon, "evidence_id": "DEMO-STOCK-r2"}}}
	r.at(5*time.Minute, func() { r.signal(claim) })
	r.at(10*time.Minute, func() {
		r.stock.Store("DEMO-STOCK-r2")
		r.signal(naming(demoSKU))
	})
	all := r.decisions()

	require.NoError(t, r.GetWorkflowError())
	require.Len(t, all, 3, "the timer's checks in between retain nothing")
	for _, held := range all[:2] {
		assert.Equal(t, schemas.EvidenceStale, held.Reason)
		assert.Equal(t, schemas.AdviseNothing, held.Recommendation.Decision)
		assert.Equal(t, schemas.EvidenceID("DEMO-STOCK-r1"), held.EvidenceID)
		assert.Equal(t, &noon, held.HeldSince)
	}
	assert.Equal(t, 180*time.Minute, all[0].DecidedAt.Sub(all[0].Snapshot.AsOf))

	accepted := all[2]
	assert.Equal(t, schemas.Accept, accepted.Outcome)
	assert.Equal(t, schemas.Number("6"), accepted.Quantity)
	assert.Equal(t, schemas.EvidenceID("DEMO-STOCK-r2"), accepted.EvidenceID)
	assert.Equal(t, noon.Add(10*time.Minute), accepted.DecidedAt)
	assert.Equal(t, all[0].WorkflowID, accepted.WorkflowID)
	assert.Nil(t, accepted.HeldSince)
}

func TestAnotherItemsEvidenceIsHeld(t *testing.T) {
	var asked atomic.Int32
	r := newReference(t, "DEMO-STOCK-r2", func(request modeltest.Request) modeltest.Reply {
		if asked.Add(1) == 1 {
			request.EvidenceID = "DEMO-OTHER-ITEM-r2"
		}
		return modeltest.Agree(request)
	})
	r.at(20*time.Minute, r.CancelWorkflow)
	all := r.decisions()

	require.Len(t, all, 1)
	assert.Equal(t, schemas.EvidenceItemMismatch, all[0].Reason)
	assert.EqualValues(t, 1, asked.Load(), "no timer asks until an answer passes")
}

func TestALookupThatIsDownIsHeldUntilItIsBack(t *testing.T) {
	r := newReference(t, "DEMO-STOCK-r2", modeltest.Agree)
	r.lookupDown.Store(true)
	r.at(5*time.Minute, func() { r.lookupDown.Store(false) })
	all := r.decisions()

	require.NoError(t, r.GetWorkflowError())
	require.Len(t, all, 2)
	assert.Equal(t, schemas.EvidenceUnresolved, all[0].Reason)
	assert.Equal(t, schemas.Number("4"), all[0].Snapshot.StockUnits)
	assert.False(t, all[0].Quantity.Given())
	assert.Equal(t, schemas.Accept, all[1].Outcome)
}
