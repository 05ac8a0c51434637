package stages_test

import (
	"errors"
	"net/http"
	"os"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/source/sourcetest"
	"github.com/replenish/replenish/schemas"
)

func (r *rig) condition(input schemas.Input) ledger.Condition {
	r.t.Helper()
	conditions, err := r.Ledger.Conditions(r.ctx, erp)
	require.NoError(r.t, err)
	return conditions[input]
}

func (r *rig) troubled(input schemas.Input) bool { return r.condition(input).Troubled() }

// fourItems is a source with no listing, a minute after its first run.
func fourItems(t *testing.T) (r *rig, all func(sourcetest.Answer)) {
	r = newRig(t)
	skus := []string{"A", "B", "C", "D"}
	r.live(config.Source{Items: items(skus...)}, nil)
	for _, sku := range skus {
		r.has(sku, 3, 0)
	}
	r.sweep()
	r.wait(time.Minute)
	return r, func(answer sourcetest.Answer) {
		for _, sku := range skus {
			r.answers(sku, func() sourcetest.Answer { return answer })
		}
	}
}

func TestAGoodSignalWritesNothingUntilItMatters(t *testing.T) {
	r, all := fourItems(t)
	swept := r.condition(schemas.StockInput)
	r.signal("A")
	assert.Equal(t, swept, r.condition(schemas.StockInput))
	require.NoError(t, r.Health.Flush(r.ctx))
	assert.Equal(t, r.Now(), r.condition(schemas.StockInput).GoodAt)

	r.wait(time.Minute)
	r.signal("A")
	good := r.Now()
	r.wait(time.Minute)
	all(sourcetest.Status(http.StatusServiceUnavailable))
	r.signal("B")
	down := r.condition(schemas.StockInput)
	assert.True(t, down.Troubled())
	assert.Equal(t, good, down.GoodAt)

	r.restart()
	r.wait(time.Minute)
	r.timer()
	assert.Equal(t, down, r.condition(schemas.StockInput))
	r.has("B", 3, 0)
	r.timer()
	assert.False(t, r.troubled(schemas.StockInput))
}

func TestOneItemsFaultIsNotTheSources(t *testing.T) {
	r, all := fourItems(t)
	r.signal("X", "Y", "Z")
	assert.False(t, r.troubled(schemas.StockInput), "this server gives an error for a SKU that it does not know")

	r.answers("D", func() sourcetest.Answer { return sourcetest.Status(http.StatusInternalServerError) })
	r.sweep()
	r.wait(time.Minute)
	r.signal("D")
	assert.False(t, r.troubled(schemas.StockInput), "it failed while the others were read")

	all(sourcetest.ToolError("the database is down"))
	r.signal("A")
	r.signal("B")
	assert.False(t, r.troubled(schemas.StockInput))
	r.signal("C")
	assert.Contains(t, r.condition(schemas.StockInput).Problem, "the database is down")
}

func TestARunInWhichNoItemWasAnsweredIsNoGoodRun(t *testing.T) {
	r, all := fourItems(t)
	before := r.condition(schemas.StockInput)
	all(sourcetest.ToolError("the database is down"))
	run := r.sweep().Run
	c := r.condition(schemas.StockInput)
	assert.True(t, c.Troubled())
	assert.Equal(t, []any{run, before.SweptAt, before.GoodAt}, []any{c.Run, c.SweptAt, c.GoodAt})
}

func TestAListingThatStaysBrokenIsNotMendedByLookups(t *testing.T) {
	r := newRig(t)
	var broken atomic.Bool
	r.live(config.Source{List: &config.Tool{Tool: "list"}, Get: &config.Tool{Tool: "get_stock"}}, map[string]sourcetest.Tool{
		"list": {Answer: func(sourcetest.Call) sourcetest.Answer {
			if broken.Load() {
				return sourcetest.ToolError("no such view")
			}
			return sourcetest.Structured(`{"items":[` + record("A", 3, noon, "") + `]}`)
		}},
	})
	r.has("A", 3, 0)
	r.sweep()
	probe := func() bool {
		r.wait(time.Second)
		sound, _, err := r.sweeps.Probe(r.ctx, r.save(config.Flags{}))
		require.NoError(t, err)
		return sound
	}

	broken.Store(true)
	r.wait(time.Minute)
	run := r.sweep().Run
	r.timer()
	assert.False(t, probe())
	r.signal("A")
	assert.False(t, r.troubled(schemas.StockInput))
	assert.True(t, r.troubled(schemas.ListingInput))
	assert.Equal(t, run, r.condition(schemas.ListingInput).Run)

	broken.Store(false)
	assert.True(t, probe())
	assert.False(t, r.troubled(schemas.ListingInput))
}

func TestSalesAndOrdersHaveConditionsOfTheirOwn(t *testing.T) {
	r := newRig(t)
	const sales = "date,sku,quantity\n2026-09-01,A,3\n2026-10-10,A,4\n"
	flags := config.Flags{File: r.file("stock.csv", "sku,on hand\nA,3\n"), AsOf: config.AsOfSaved}
	flags.Demand, flags.Orders = map[config.Channel]string{"": r.file("sales.csv", sales)}, r.file("orders.csv", "sku,quantity ordered,due\nA,5,2026-11-01\n")
	r.save(flags)
	r.sweep()

	r.wait(time.Minute)
	r.file("sales.csv", "what,is,this\n1,2,3\n")
	require.NoError(t, os.Rename(flags.Orders, flags.Orders+".away"))
	r.signal("A")
	r.signal("A")
	assert.Equal(t, []bool{false, true, true}, []bool{r.troubled(schemas.StockInput), r.troubled("sales"), r.troubled(schemas.OrdersInput)})

	at, err := r.sweeps.BeginRun(r.ctx, r.key(), erp, r.once, "sweep")
	require.NoError(t, err)
	_, err = r.sweeps.PlanBatches(r.ctx, at)
	_, refused := errors.AsType[config.InputError](err)
	assert.True(t, refused)
	assert.Equal(t, at.Run, r.condition(schemas.OrdersInput).Run)

	r.wait(time.Minute)
	r.file("sales.csv", sales)
	require.NoError(t, os.Rename(flags.Orders+".away", flags.Orders))
	r.signal("A")
	assert.Equal(t, []bool{false, false}, []bool{r.troubled("sales"), r.troubled(schemas.OrdersInput)})
}

func TestASuppliersFileThatIsSpoiledStopsARunAndIsToBlame(t *testing.T) {
	r := newRig(t)
	const terms = "supplier,lead time\nAcme,7\n"
	r.save(config.Flags{File: r.file("stock.csv", "sku,on hand,reorder point\nA,3,5\n"), AsOf: config.AsOfSaved, SuppliersFile: r.file("terms.csv", terms)})
	r.sweep()

	r.wait(time.Minute)
	r.file("terms.csv", "what,is,this\n1,2,3\n")
	_, err := r.sweeps.BeginRun(r.ctx, r.key(), erp, r.once, "sweep")
	require.Error(t, err)
	assert.Equal(t, []bool{false, true}, []bool{r.troubled(schemas.StockInput), r.troubled(schemas.SuppliersInput)})
	assert.NotZero(t, r.condition(schemas.SuppliersInput).Run)

	r.wait(time.Minute)
	r.file("terms.csv", terms)
	r.signal("A")
	assert.False(t, r.troubled(schemas.SuppliersInput))
}
