package stages_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/source/sourcetest"
	"github.com/replenish/replenish/internal/stages/checkpoint"
	"github.com/replenish/replenish/internal/stages/learn"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/schemas"
)

var today = schemas.DateOf(noon)

// weeks gives each item 70 a week, for 30 weeks that end so many weeks ago. An item is a SKU and its comma.
func weeks(ending int, items ...string) (rows string) {
	for _, item := range items {
		for week := range 30 {
			rows += fmt.Sprintf("%s,%s,%d\n", item, today-schemas.Date(7*(30+ending-week)), 68+week%5)
		}
	}
	return rows
}

// shop is a file source with no levels, two weeks' lead time, and these sales and orders.
func (r *rig) shop(stock, sales, orders string) config.Flags {
	r.config.Policy.ReorderPoint, r.once.BatchSize = "", 100
	flags := config.Flags{LeadTime: "14", FileFormat: config.FileFormat{TimeZone: "UTC"}}
	flags.Demand = map[config.Channel]string{"": r.file("sales.csv", sales)}
	if orders != "" {
		flags.Orders = r.file("orders.csv", orders)
	}
	r.export(stock, flags)
	return flags
}

const salesHead = "sku,date,quantity\n"

func (r *rig) units(sku string) float64 { return r.decision(sku).Quantity.Decimal().InexactFloat64() }

func TestOrdersComeFromSalesAndDatedLines(t *testing.T) {
	r := newRig(t)
	r.shop("sku,stock_units,reorder_point\nSHORT,140,\nFULL,900,\nSOON,140,\nLATE,140,\nTYPED,140,150\nNEVER,0,\nab-1,5,\n",
		salesHead+weeks(0, "SHORT", "FULL", "SOON", "LATE", "TYPED", "AB-1"),
		fmt.Sprintf("sku,quantity,due,ref\nSOON,200,%s,PO-1\nLATE,200,%s,PO-2\n", today+7, today+120))
	r.sweep()
	assert.Equal(t, reasons{
		"SHORT": schemas.BelowReorderPoint, "FULL": schemas.StockSufficient, "SOON": schemas.StockSufficient, "LATE": schemas.BelowReorderPoint,
		"TYPED": schemas.BelowReorderPoint, "NEVER": schemas.NoDemand, "ab-1": schemas.DemandInvalid,
	}, r.current())
	assert.InDelta(t, 85, r.units("SHORT"), 17)
	assert.Equal(t, schemas.Number("10"), r.decision("TYPED").Quantity)
	assert.Equal(t, schemas.Number("200"), r.decision("LATE").Snapshot.OnOrder)
	assert.Contains(t, r.decision("LATE").Detail, "pull forward the 200 of PO-2")
	chase, err := ledger.Collect(r.Ledger.List(r.ctx, ledger.Filter{Chase: true, Now: r.Now()}))
	require.NoError(t, err)
	require.Len(t, chase, 1)
	assert.Equal(t, schemas.SKU("LATE"), chase[0].SKU)
	r.verified()
}

func TestOnlyAChangedHistoryIsFitted(t *testing.T) {
	r := newRig(t)
	const stock = "sku,stock_units,category\nA,140,tea\nB,140,tea\n"
	flags := r.shop(stock, salesHead+weeks(0, "A", "B"), "")
	r.sweep()
	require.Equal(t, 1, r.fits)
	first := r.decision("A").Demand.Fit

	r.export(stock, flags)
	r.sweep()
	r.signal("A")
	assert.Equal(t, 1, r.fits, "nothing has changed, so the workflow is not started")

	r.file("sales.csv", salesHead+weeks(0, "B", "A"))
	r.export(stock+"NEW,1,cups\n", flags)
	r.sweep()
	assert.Equal(t, first, r.decision("A").Demand.Fit, "the same sales in another order, and an item with none")

	require.NoError(t, os.Remove(filepath.Join(r.dir, "sales.csv")))
	r.export(strings.Replace(stock, "tea", "cups", 1), flags)
	r.sweep()
	assert.Greater(t, r.decision("A").Demand.Fit, first, "a category has changed, and the history outlives its file")
	r.verified()
}

func TestOldSalesHoldUntilFreshOnesCome(t *testing.T) {
	r := newRig(t)
	r.shop("sku,stock_units,reorder_point\nA,140,\nTYPED,1,5\n", salesHead+weeks(10, "A", "TYPED"), "")
	r.sweep()
	assert.Equal(t, reasons{"A": schemas.DemandStale, "TYPED": schemas.BelowReorderPoint}, r.current())

	r.wait(time.Minute)
	r.file("sales.csv", salesHead+weeks(0, "X", "Y", "Z"))
	r.timer()
	r.timer()
	assert.Equal(t, schemas.DemandStale, r.decision("A").Reason)
	assert.Equal(t, 2, r.fits, "a file that was refused is not read at every timer")

	r.wait(time.Minute)
	r.file("sales.csv", salesHead+weeks(0, "A", "TYPED"))
	r.timer()
	assert.Equal(t, schemas.BelowReorderPoint, r.decision("A").Reason)
	r.verified()
}

func TestLocationsAreSummedOrKeptAsTheStockHasThem(t *testing.T) {
	const located = "sku,location,date,quantity\n"
	r := newRig(t)
	r.shop("sku,stock_units\nA,0\n", located+weeks(0, "A,n", "A,s"), "sku,location,quantity\nA,n,1\nA,s,2\n")
	r.sweep()
	assert.InDelta(t, 160, r.units("A"), 30)
	assert.Equal(t, schemas.Number("3"), r.decision("A").Snapshot.OnOrder)

	r = newRig(t)
	r.shop("sku,location,stock_units\nA,n,0\nA,s,900\nB,n,0\nC,n,0\nC,s,0\n", located+weeks(0, "A,n", "A,s", "B,n", "C,n", "C,s"),
		"sku,location,quantity\nA,s,5\nB,,500\nC,,500\n")
	r.sweep()
	assert.Equal(t, reasons{
		"A at n": schemas.BelowReorderPoint, "A at s": schemas.StockSufficient, "B at n": schemas.StockSufficient,
		"C at n": schemas.OrdersConflict, "C at s": schemas.OrdersConflict,
	}, r.current())
	r.verified()
}

func TestOrdersThatCannotBeBelievedHoldTheirItems(t *testing.T) {
	r := newRig(t)
	r.shop("sku,stock_units,on_order\nSAME,1,5\nOTHER,1,9\nBLANK,1,\nBAD,1,\n", salesHead+weeks(0, "SAME", "OTHER", "BLANK", "BAD"),
		"sku,quantity\nSAME,5\nOTHER,5\nBLANK,5\nBAD,some\n")
	r.sweep()
	assert.Equal(t, reasons{"SAME": schemas.BelowReorderPoint, "OTHER": schemas.OrdersConflict, "BLANK": schemas.BelowReorderPoint, "BAD": schemas.OrdersConflict}, r.current())

	r.wait(time.Second)
	r.file("orders.csv", "sku,quantity\nX,5\nY,5\n")
	r.signal("BLANK")
	assert.Contains(t, r.decision("BLANK").Detail, "only 0 of them are in the stock", "a signal does not use what a run would refuse")
	r.verified()
}

func TestALeadTimeIsLearnedAndOutlivesItsLines(t *testing.T) {
	r, orders := newRig(t), "sku,quantity,ordered,received,ref\n"
	for n := range schemas.Date(8) {
		orders += fmt.Sprintf("A,70,%s,%s,PO-%d\n", today-200+n*14, today-170+n*14, n)
	}
	r.shop("sku,stock_units\nA,140\n", salesHead+weeks(0, "A"), orders)
	for range 2 {
		r.sweep()
		timing := r.decision("A").Timing
		assert.Equal(t, schemas.Number("30"), timing.LeadDays)
		assert.True(t, timing.Learned)
		r.wait(time.Second)
		r.file("orders.csv", "sku,quantity\n")
	}
}

func TestATakeIsMatchedToItsLine(t *testing.T) {
	r := newRig(t)
	const stock = "sku,stock_units\nBYREF,140\nBYTERMS,140\nUNSEEN,140\n"
	flags := r.shop(stock, salesHead+weeks(0, "BYREF", "BYTERMS", "UNSEEN"), "sku,quantity\n")
	r.sweep()
	w := &worklist.Worklist{Ledger: r.Ledger, Now: r.Now}
	entry := func(sku schemas.SKU) worklist.Entry {
		e, err := w.FindOne(r.ctx, worklist.Name{SKU: sku})
		require.NoError(t, err)
		return e
	}
	for sku, ref := range map[schemas.SKU]string{"BYREF": "po-7", "BYTERMS": "", "UNSEEN": "PO-9"} {
		_, err := w.Take(r.ctx, entry(sku), worklist.Taking{Terms: worklist.Terms{Ref: ref}})
		require.NoError(t, err)
		assert.Empty(t, entry(sku).ToOrder)
	}

	r.wait(schemas.Day)
	quantity := r.decision("BYTERMS").Quantity
	r.file("orders.csv", fmt.Sprintf("sku,quantity,ordered,due,ref\nBYREF,90,%[1]s,%[2]s,PO-7\nBYTERMS,%[3]s,%[1]s,%[2]s,PO-8\n", today, today+14, quantity))
	r.export(strings.ReplaceAll(stock, "140", "130"), flags)
	r.sweep()
	for sku, open := range map[schemas.SKU]int{"BYREF": 0, "BYTERMS": 0, "UNSEEN": 1} {
		assert.Len(t, entry(sku).Takes, open, sku)
		assert.Empty(t, entry(sku).ToOrder, "%s was ordered yesterday", sku)
	}
	r.verified()
}

func TestSalesAndOrdersComeFromTools(t *testing.T) {
	r := newRig(t)
	r.config.Policy = config.Policy{Levels: schemas.Levels{LeadTimeDays: "14"}}
	r.config.RetryFor = schemas.Duration(time.Second)
	var since []string
	down := false
	tool := func(name string) *config.Input {
		return &config.Input{Tool: config.Tool{Tool: name, Args: "{since: $since}", Rows: ".rows[] | {sku, quantity: .n} + .when"}}
	}
	r.live(config.Source{Items: items("A"), Demand: tool("sales"), Orders: tool("orders"), FileFormat: config.FileFormat{TimeZone: "UTC"}}, map[string]sourcetest.Tool{
		"sales": {Answer: func(call sourcetest.Call) sourcetest.Answer {
			since = append(since, call.Text("since"))
			var rows []map[string]any
			for week := range schemas.Date(30) {
				if day := (today - 210 + 7*week).String(); day >= call.Text("since") {
					rows = append(rows, map[string]any{"sku": "A", "n": 70, "when": map[string]string{"date": day}, "customer": "Quillon Street"})
				}
			}
			text, _ := json.Marshal(map[string]any{"rows": rows})
			return sourcetest.Structured(string(text))
		}},
		"orders": {Answer: func(sourcetest.Call) sourcetest.Answer {
			if down {
				return busy()
			}
			return sourcetest.Structured(fmt.Sprintf(`{"rows":[{"sku":"A","n":30,"when":{"due":%q}}]}`, today+3))
		}},
	})
	r.has("A", 110, 0)
	r.sweep()
	r.sweep()
	assert.Equal(t, []string{"", (today - 35).String()}, since)
	assert.InDelta(t, 85, r.units("A"), 17)
	assert.Equal(t, schemas.Number("30"), r.decision("A").Snapshot.OnOrder)

	down = true
	r.signal("A")
	assert.Equal(t, schemas.OrdersConflict, r.decision("A").Reason)
	assert.NotEmpty(t, r.retries)
	down = false
	r.wait(time.Minute)
	r.timer()
	assert.Equal(t, schemas.BelowReorderPoint, r.decision("A").Reason)
	r.verified()
}

func TestAPlanForAPastDaySeesOnlyTheSalesKnownThen(t *testing.T) {
	r := newRig(t)
	// The stock was counted on the third day of the last week, whose sales so far look like a collapse.
	counted := noon.Add(-5 * schemas.Day).Format(time.RFC3339)
	flags := r.shop("sku,stock_units\nA,140\n", salesHead+weeks(1, "A")+fmt.Sprintf("A,%s,9\n", today-7), "")
	flags.MaxAge = schemas.Duration(30 * schemas.Day)
	r.export("sku,stock_units,as_of\nA,140,"+counted+"\n", flags)
	r.sweep()
	assert.Equal(t, today-7, r.decision("A").Demand.Forecast.Start)
	r.verified()

	r.wait(time.Second)
	r.export("sku,stock_units,as_of\nA,140,"+noon.Format(time.RFC3339)+"\n", flags)
	r.signal("A")
	assert.Equal(t, today, r.decision("A").Demand.Forecast.Start)
	past, err := learn.PastOf(r.ctx, r.Ledger, r.decision("A").Source, schemas.Item{SKU: "A"})
	require.NoError(t, err)
	assert.Equal(t, today-31*7, past.First)
	assert.Equal(t, []float32{72, 9}, past.Sold[29:])
	r.verified()
}

func TestOneChannelsWrongFileDoesNotKeepAnothersSalesOut(t *testing.T) {
	r := newRig(t)
	const stock = "sku,stock_units\nA,140\n"
	flags := r.shop(stock, salesHead+weeks(10, "A"), "")
	flags.Demand["fair"] = r.file("fair.csv", salesHead+fmt.Sprintf("A,%s,1\nA,%s,1\n", today-84, today-77))
	r.export(stock, flags)
	r.sweep()
	require.Equal(t, schemas.DemandStale, r.decision("A").Reason)

	r.wait(time.Minute)
	r.file("fair.csv", salesHead+weeks(0, "X", "Y"))
	r.file("sales.csv", salesHead+weeks(0, "A"))
	r.timer()
	assert.Equal(t, schemas.BelowReorderPoint, r.decision("A").Reason)
}

func TestAnotherWorkerFinishesAPassWithItsOwnForecastsOrReadsItAgain(t *testing.T) {
	r := newRig(t)
	r.shop("sku,stock_units\nA,140\nB,900\n", salesHead+weeks(0, "A", "B"), "sku,quantity\nA,5\n")
	r.sweep()
	before := r.decision("A")
	refit := func(sales string) {
		r.wait(time.Second)
		r.file("sales.csv", salesHead+weeks(0, "A", "B")+sales)
		require.NoError(t, r.fit(schemas.Bookmark{}))
		r.restart()
	}

	fetched := r.fetch(signalFor("A"))
	refit(weeks(0, "C"))
	r.finish(fetched, holder)
	after := r.decision("A")
	assert.NotEqual(t, before.ID, after.ID)
	assert.Equal(t, before.Demand, after.Demand)
	assert.Equal(t, before.Snapshot, after.Snapshot)
	assert.Equal(t, before.Quantity, after.Quantity)

	fetched = r.fetch(signalFor("A"))
	refit(weeks(0, "D"))
	refit(weeks(0, "E"))
	_, err := r.Decide(r.ctx, fetched.Pass, holder)
	require.ErrorIs(t, err, checkpoint.ErrPassLost)
	_, err = r.Ledger.PassResult(r.ctx, fetched.Pass.ID)
	assert.ErrorIs(t, err, ledger.ErrNotFound, "or fetching it again would find the same pass")
}
