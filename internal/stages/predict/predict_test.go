package predict_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/demand"
	"github.com/replenish/replenish/internal/stages/learn"
	"github.com/replenish/replenish/internal/stages/predict"
	"github.com/replenish/replenish/internal/table"
	"github.com/replenish/replenish/schemas"
)

// monday starts the week in which the tests run, on its Wednesday.
var monday = schemas.NewDate(2026, 3, 2)

// days gives an item, which is a SKU and its location, so many a day from ten weeks back until a day.
func days(item string, units int, until schemas.Date) (rows string) {
	for day := monday - 70; day < until; day++ {
		rows += fmt.Sprintf("%s,%s,%d\n", item, day, units)
	}
	return rows
}

func ask(t *testing.T, q predict.Question, total bool, files ...string) (*predict.Report, error) {
	t.Helper()
	channels := map[config.Channel]*demand.Sales{}
	for i, rows := range files {
		sales, err := demand.ParseSales(t.Context(), table.Contents{File: table.File{Path: "sales.csv"}, Data: "sku,location,date,quantity\n" + rows}, demand.Options{})
		require.NoError(t, err)
		channels[config.Channel(fmt.Sprint(i))] = sales
	}
	return predict.FromSales(t.Context(), channels, monday+2, total, q)
}

func TestEveryItemReadHasARecord(t *testing.T) {
	rows := days("A,", 10, monday+2) + days("BAD,", 1, monday) + fmt.Sprintf("BAD,,%s,some\nNEW,,%s,4\nLATER,,%s,2\n", monday-3, monday+1, monday+30)
	r, err := ask(t, predict.Question{Period: schemas.Weekly, Periods: 3}, false, rows)
	require.NoError(t, err)
	records := map[schemas.SKU]predict.Record{}
	for _, e := range r.Entries {
		records[e.SKU] = r.Record(e)
	}
	require.Len(t, records, 4)
	assert.Equal(t, schemas.Number("720"), records["A"].UnitsRead, "the week that is not over was read too")
	require.Len(t, records["A"].Forecast, 3)
	assert.Equal(t, monday, records["A"].Forecast[0].Start)
	assert.InDelta(t, 70, records["A"].Forecast[0].Mean, 5)
	assert.Contains(t, records["BAD"].Cause, "line 144")
	for _, sku := range []schemas.SKU{"BAD", "NEW", "LATER"} {
		assert.NotEmpty(t, records[sku].Cause, sku)
		assert.NotNil(t, records[sku].Forecast, "it is a list, even when it is empty")
		assert.Empty(t, records[sku].Forecast, sku)
	}
}

func TestChannelsAndLocationsAddUp(t *testing.T) {
	shop, web := days("A,north", 10, monday)+days("A,south", 5, monday), days("A,north", 2, monday)
	for total, want := range map[bool][]float64{false: {12, 5}, true: {17}} {
		r, err := ask(t, predict.Question{}, total, shop, web)
		require.NoError(t, err)
		require.Len(t, r.Entries, len(want))
		for i, e := range r.Entries {
			assert.InEpsilon(t, want[i], r.Record(e).Forecast[0].Mean, 0.08)
			assert.Equal(t, schemas.Number(fmt.Sprint(70*want[i])), e.Units)
		}
	}
}

func TestATableLinesUpAHistoryThatIsBehind(t *testing.T) {
	r, err := ask(t, predict.Question{Periods: 2}, false, days("A,", 10, monday), days("B,", 10, monday-5))
	require.NoError(t, err)
	assert.Equal(t, []schemas.Date{monday, monday + 1}, r.Starts())
	assert.Equal(t, monday-5, r.Record(r.Entries[1]).Forecast[0].Start)
	assert.Equal(t, monday, r.Aligned(r.Entries[1]).Forecast[0].Start)
}

func TestNamedSKUsAreFittedWithTheRest(t *testing.T) {
	rows := days("A,", 10, monday) + days("B,", 3, monday)
	all, err := ask(t, predict.Question{}, false, rows)
	require.NoError(t, err)
	one, err := ask(t, predict.Question{SKUs: []schemas.SKU{"B"}}, false, rows)
	require.NoError(t, err)
	assert.Equal(t, all.Entries[1:], one.Entries)
	_, err = ask(t, predict.Question{SKUs: []schemas.SKU{"B", "b"}}, false, rows)
	assert.ErrorContains(t, err, `no SKU "b"`)
}

func TestLevelsCoverTheLeadTimeAndAReview(t *testing.T) {
	r, err := ask(t, predict.Question{}, false, days("A,", 10, monday)+days("NEVER,", 0, monday))
	require.NoError(t, err)
	_, err = r.Suggest(learn.Assumed{})
	require.ErrorIs(t, err, predict.ErrNoLeadTime)
	levels, err := r.Suggest(learn.Assumed{LeadDays: "14"})
	require.NoError(t, err)
	a := levels.Suggestions[0]
	assert.InDelta(t, 235, a.Min.Decimal().InexactFloat64(), 25)
	assert.InDelta(t, 70, a.Max.Decimal().Sub(a.Min.Decimal()).InexactFloat64(), 5)
	assert.Equal(t, "It has never sold.", levels.Suggestions[1].Cause)
	rows, err := levels.Rows()
	require.NoError(t, err)
	assert.Len(t, rows, 1)
}
