package backtest_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/forecast"
	"github.com/replenish/replenish/internal/stages/backtest"
	"github.com/replenish/replenish/schemas"
)

var first = schemas.NewDate(2024, 1, 1)

func steady(weeks int) []float32 { return slices.Repeat([]float32{70}, weeks) }

func noisy(weeks int) []float32 {
	random, values := rand.New(rand.NewPCG(1, 2)), make([]float32, weeks)
	for i := range values {
		values[i] = float32(30 + random.IntN(81))
	}
	return values
}

// replay plays the same sales under each of some levels, with a week's lead time.
func replay(t *testing.T, period schemas.Period, values []float32, levels ...schemas.Levels) (*backtest.Result, error) {
	h := forecast.History{Period: period}
	var items []backtest.Item
	for i, l := range levels {
		item := schemas.Item{SKU: schemas.SKU(fmt.Sprint("S", i))}
		h.Series = append(h.Series, forecast.Series{Item: item, First: first, Values: values})
		items = append(items, backtest.Item{Series: i, Facts: &schemas.Facts{Item: item, Policy: schemas.Policy{Levels: l}, Timing: &schemas.Timing{LeadDays: "7"}}})
	}
	return backtest.Replay(t.Context(), h, items, backtest.Options{})
}

func compared(t *testing.T, values []float32, levels ...schemas.Levels) backtest.Comparison {
	t.Helper()
	r, err := replay(t, schemas.Weekly, values, levels...)
	require.NoError(t, err)
	return r.Comparisons[0]
}

func TestTypedLevelsScoreWhatCanBeWorkedOutByHand(t *testing.T) {
	c := compared(t, steady(104), schemas.Levels{ReorderPoint: "140", UnitCost: "2"}, schemas.Levels{ReorderPoint: "100"})
	// Each week 70 come and last exactly, so the days end with 60, 50 and so on to none.
	assert.Equal(t, backtest.Score{FillRate: 1, AverageStock: 30, StockValue: 60, Orders: 52}, c.Items[0].Baseline)
	assert.Equal(t, 52.0*70, c.Items[0].Demand)
	// With lost sales, a position of 100 has to serve two weeks.
	assert.Equal(t, 26.0*40, c.Items[1].Baseline.LostUnits)
	assert.Equal(t, backtest.MoreService, c.Items[1].Verdict)
	assert.Equal(t, "S1", string(c.ServedBetter(5)[0].SKU))
	assert.Equal(t, 1, c.Costed)
	assert.False(t, c.ByValue)

	require.Len(t, c.Steps, 52)
	lost := 0.0
	for _, step := range c.Steps {
		lost += step.Baseline.LostUnits
	}
	assert.Equal(t, c.Baseline.LostUnits, lost)
}

func TestLevelsThatAreExactlyRightAreNotBeaten(t *testing.T) {
	c := compared(t, steady(104), schemas.Levels{ReorderPoint: "140"})
	assert.Contains(t, []backtest.Verdict{backtest.Worse, backtest.Same}, c.Verdict)
}

func TestATradeIsNamedAndMatched(t *testing.T) {
	c := compared(t, noisy(104), schemas.Levels{ReorderPoint: "400", OrderUpTo: "600", ServiceLevel: "0.5"})
	assert.Equal(t, backtest.LessStock, c.Verdict)
	require.NotNil(t, c.Match)
	assert.True(t, c.Match.Reached)
	assert.Equal(t, 1.0, c.Match.FillRate)
	assert.Less(t, c.Match.AverageStock, c.Baseline.AverageStock)
	assert.Greater(t, c.Match.AverageStock, c.Forecast.AverageStock)
}

func TestNoOrderSeesALaterSale(t *testing.T) {
	calm := noisy(104)
	surge := slices.Clone(calm)
	for week := 90; week < 104; week++ {
		surge[week] *= 5
	}
	before, after := compared(t, calm, schemas.Levels{}), compared(t, surge, schemas.Levels{})
	assert.Equal(t, backtest.Rule, before.Against)
	assert.Equal(t, before.Steps[:90-52], after.Steps[:90-52])
	assert.Greater(t, after.Steps[90-52].Forecast.LostUnits, 0.0, "nothing foretold it")
}

func TestUnknownWeeksAreNotScoredAndStockStillMoves(t *testing.T) {
	values := steady(104)
	for week := 70; week < 80; week++ {
		values[week] = forecast.Unknown
	}
	c := compared(t, values, schemas.Levels{ReorderPoint: "140"})
	assert.Equal(t, 42.0*70, c.Demand)
	assert.Equal(t, 30.0, c.Baseline.AverageStock)
}

func TestMinimumsBindBothWays(t *testing.T) {
	c := compared(t, steady(104), schemas.Levels{ReorderPoint: "140", MinimumOrder: "700"})
	assert.InDelta(t, 5, c.Baseline.Orders, 1)
	assert.InDelta(t, 5, c.Forecast.Orders, 1)
}

func TestAnUnsetReorderPointIsNoStrawMan(t *testing.T) {
	r, err := replay(t, schemas.Weekly, steady(60), schemas.Levels{ReorderPoint: "0"}, schemas.Levels{ReorderPoint: "0", OrderUpTo: "700"})
	require.NoError(t, err)
	require.Len(t, r.Comparisons, 2)
	assert.Greater(t, r.Comparisons[0].Baseline.FillRate, 0.85)
	assert.Equal(t, backtest.Rule, r.Comparisons[1].Against)
}

func TestAShortHistoryIsToldHowMuchWouldDo(t *testing.T) {
	for period, weeks := range map[schemas.Period]float64{schemas.Daily: 1.0 / 7, schemas.Weekly: 1, schemas.Monthly: 365.0 / 12 / 7} {
		_, err := replay(t, period, steady(int(10/weeks)), schemas.Levels{})
		require.ErrorContains(t, err, "at least")
		var needed float64
		_, scanErr := fmt.Sscanf(err.Error()[len(err.Error())-len("00 weeks of them"):], "%g weeks", &needed)
		require.NoError(t, scanErr)
		r, err := replay(t, period, steady(int(needed/weeks+0.99)), schemas.Levels{})
		require.NoError(t, err, period)
		assert.GreaterOrEqual(t, r.From-r.WarmUp, schemas.Date(14))
		assert.GreaterOrEqual(t, r.Until-r.From, schemas.Date(28))
		assert.GreaterOrEqual(t, r.WarmUp-first, schemas.Date(56))
	}
}
