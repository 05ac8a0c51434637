package commands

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

	"github.com/replenish/replenish/internal/stages/backtest"
	"github.com/replenish/replenish/internal/stages/predict"
	"github.com/replenish/replenish/schemas"
	"github.com/replenish/replenish/tests/harness"
)

var today = schemas.DateOf(time.Now().UTC())

// weeks sells about so many a week of A and of B, in the weeks from one and before another, counted from today.
func weeks(units, from, until int) string {
	rows := "sku,date,quantity\n"
	for week := from; week < until; week++ {
		rows += fmt.Sprintf("A,%s,%d\nB,%[1]s,%[2]d\n", today+schemas.Date(7*week), units+week%3+1)
	}
	return rows
}

func jsonLines[T any](t *testing.T, text string) (all []T) {
	t.Helper()
	for line := range strings.Lines(text) {
		var one T
		require.NoError(t, json.Unmarshal([]byte(line), &one))
		all = append(all, one)
	}
	return all
}

func refused(t *testing.T, f *harness.Folder, says string, args ...string) {
	t.Helper()
	result := f.Call(args...)
	assert.Equal(t, 2, result.Code, result.Stderr)
	assert.Contains(t, result.Stderr, says)
}

func TestFilesAreForecastAndBacktestedWithNothingStored(t *testing.T) {
	t.Parallel()
	f := harness.NewFolder(t)
	f.Write("sales.csv", weeks(70, -40, 0)+fmt.Sprintf("=BAD,%s,lots\n", today-7))
	f.Write("stock.csv", "sku,stock_units,min,max,cost\nA,9,400,900,2\nB,9,,,\nC,9,,,\n")
	records := jsonLines[predict.Record](t, f.OK("forecast", "--demand", "sales.csv", "--periods", "2", "--format", "json"))
	require.Len(t, records, 3)
	assert.Contains(t, records[0].Cause, "line 82")
	assert.Equal(t, today, records[1].Forecast[0].Start)
	assert.InDelta(t, 70, records[1].Forecast[1].Mean, 4)
	assert.Contains(t, f.OK("forecast", "--demand", "sales.csv", "--format", "csv"), "\n'=BAD,")
	assert.Contains(t, f.OK("forecast", "--demand", "sales.csv"), "No forecast: 1 item")
	refused(t, f, "would replace", "forecast", "--demand", "sales.csv", "-o", "sales.csv")
	refused(t, f, "--lead-time", "forecast", "--demand", "sales.csv", "--min-max")
	refused(t, f, "no run has been given sales", "backtest")

	trial := []string{"backtest", "stock.csv", "--demand", "sales.csv"}
	refused(t, f, "2 items with no lead time", trial...)
	r := jsonLines[backtest.Result](t, f.OK(append(trial, "--lead-time", "1w", "--service-level", "0.975", "--format", "json")...))[0]
	require.Len(t, r.Comparisons, 2)
	assert.Equal(t, backtest.Better, r.Comparisons[0].Verdict)
	assert.InDelta(t, 2*r.Comparisons[0].Baseline.AverageStock, r.Comparisons[0].Baseline.StockValue, 0.02)
	assert.Equal(t, []backtest.LeftOut{{Why: backtest.NoSales, Items: 1}}, r.LeftOut)
	assert.NoDirExists(t, filepath.Join(f.Path, ".replenish"))
}

func TestSuggestedLevelsAreReadBackWithTheRestOfThePolicy(t *testing.T) {
	t.Parallel()
	f := harness.NewFolder(t)
	f.Write("sales.csv", weeks(70, -40, 0))
	f.Write("stock.csv", "sku,stock_units\nA,0\nB,0\nC,0\n")
	f.Write("levels.csv", "sku,min,max,order quantity,supplier,lead time,unit cost\nA,5,,25,Acme,21,1.1250\nB,5,9,,Acme,,\nC,5,9,,Acme,,\n")
	ran := f.Call("run", "stock.csv", "--as-of", "saved", "--demand", "sales.csv", "--policy", "levels.csv", "--lead-time", "7d")
	assert.Contains(t, ran.Stderr, "--levels forecast")
	assert.Contains(t, f.OK("backtest", "--items", "1"), "This is a sample: 1 of 2 items")
	refused(t, f, "would replace", "forecast", "--min-max", "-o", "levels.csv")
	suggested := jsonLines[predict.Suggestion](t, f.OK("forecast", "--min-max", "--format", "json"))
	require.Len(t, suggested, 2)
	assert.InDelta(t, 310, suggested[0].Min.Decimal().InexactFloat64(), 30)
	assert.InDelta(t, 160, suggested[1].Min.Decimal().InexactFloat64(), 20)

	for _, name := range []string{"suggested.csv", "suggested.xlsx"} {
		f.OK("forecast", "--min-max", "-o", name)
		decisions := f.Decisions("run", "--policy", name)
		require.Len(t, decisions, 3)
		for _, d := range decisions {
			require.Equal(t, schemas.Accept, d.Outcome, d.Detail)
			switch p := d.Policy; d.SKU {
			case "A":
				assert.Equal(t, []any{suggested[0].Min, suggested[0].Max, schemas.Number("25"), "Acme", schemas.Number("1.125")}, []any{p.ReorderPoint, p.OrderUpTo, p.Multiple, p.Supplier, p.UnitCost})
			case "C":
				assert.Equal(t, schemas.Number("9"), d.Quantity, "it has no sales, and keeps its levels")
			}
		}
	}
}

func TestSalesNeverCountTwiceWhateverTheirChannelIsCalled(t *testing.T) {
	t.Parallel()
	f := harness.NewFolder(t)
	weekly := func() float64 {
		return jsonLines[predict.Record](t, f.OK("forecast", "A", "--format", "json"))[0].Forecast[0].Mean
	}
	f.Write("stock.csv", "sku,stock_units\nA,0\nB,0\n")
	f.OK("run", "stock.csv", "--as-of", "saved", "--lead-time", "7d", "--demand", f.Write("sales.csv", weeks(70, -40, -1)))

	// Another channel's export is saved over the first, is refused, and is then named as the refusal says.
	f.Write("sales.csv", weeks(10, -40, 0))
	refused(t, f, "--demand NAME=FILE", "run")
	f.OK("run", "--demand", "web=sales.csv")
	assert.InDelta(t, 80, weekly(), 6)

	// The first gets a name too. Only its overlap shows that it is the same.
	refused(t, f, "keep giving it as --demand FILE", "run", "--demand", "shop="+f.Write("shop.csv", weeks(70, -1, 0)), "--demand", "fair="+f.Write("fair.csv", weeks(3, -9, 0)))
	f.OK("run", "--demand", "shop="+f.Write("shop.csv", weeks(70, -5, 0)))
	assert.InDelta(t, 80, weekly(), 6)
	assert.Contains(t, f.OK("status"), fmt.Sprintf("shop: %s to %s by week, 2 items", today-280, today-1))
	refused(t, f, "say which these are", "run", "--demand", "fair.csv")

	refused(t, f, "shop, web", "forget", "--sales")
	assert.Contains(t, f.OK("forget", "--sales", "web"), "Forgot the stored sales (web: ")
	assert.InDelta(t, 70, weekly(), 5)
	require.NoError(t, os.Remove(filepath.Join(f.Path, "sales.csv")))
	refused(t, f, "--demand web=none", "run")
	f.OK("run", "--demand", "web=none")
	assert.NotContains(t, f.OK("status"), "web")
	f.OK("verify")
}
