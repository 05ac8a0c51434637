package gate_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/gate"
	"github.com/replenish/replenish/internal/policy"
	"github.com/replenish/replenish/internal/recommend"
	"github.com/replenish/replenish/schemas"
)

var (
	demandReasons = []schemas.Reason{"orders_conflict", "demand_invalid", "demand_stale", "no_demand", "no_lead_time"}
	today         = schemas.DateOf(noon)
)

// selling has 140 on hand and no level, sells exactly 70 a week, and takes two weeks to come.
func selling(lines ...schemas.Line) *schemas.Facts {
	f := &current().units("140").Facts
	f.Policy.ReorderPoint, f.Snapshot.OnOrder = "", schemas.NumberOf(policy.Outstanding(lines))
	f.Orders, f.Timing = &schemas.Orders{Lines: lines, AsOf: noon, Summed: true}, &schemas.Timing{Day: today, LeadDays: "14"}
	f.Demand = &schemas.Demand{Forecast: &schemas.Forecast{Period: schemas.Weekly, Start: today, Means: []float64{70}, Whole: true, Peak: 70, Known: 30}}
	return f
}

func byRule(f *schemas.Facts) *schemas.Decision {
	if f.Projection = policy.ProjectionOf(f); gate.Plannable(f) {
		answer := recommend.Rules(f)
		f.Recommendation = &schemas.Proposal{Answer: answer, Validation: gate.Read(answer, f.Snapshot)}
		f.Evidence = &schemas.Resolution{Via: schemas.ViaLedger, Own: true}
	}
	return &schemas.Decision{Facts: *f, Verdict: gate.Judge(f)}
}

func TestWhatHoldsAnOrderFromAForecast(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*schemas.Facts)
		want   schemas.Reason
	}{
		"nothing":            {func(*schemas.Facts) {}, "below_reorder_point"},
		"a bad line":         {func(f *schemas.Facts) { f.Orders.Problem = "Line 3." }, "orders_conflict"},
		"another sum":        {func(f *schemas.Facts) { f.Snapshot.OnOrder = "5" }, "orders_conflict"},
		"yesterday's orders": {func(f *schemas.Facts) { f.Orders.AsOf = noon.Add(-25 * time.Hour) }, "below_reorder_point"},
		"older orders":       {func(f *schemas.Facts) { f.Orders.AsOf = noon.Add(-27 * time.Hour) }, "orders_conflict"},
		"a bad row":          {func(f *schemas.Facts) { f.Demand.Problem = "Line 3." }, "demand_invalid"},
		"a wild forecast":    {func(f *schemas.Facts) { f.Demand.Forecast.Means[0] = 7000 }, "demand_invalid"},
		"two weeks behind":   {func(f *schemas.Facts) { f.Demand.Forecast.Start -= 14 }, "below_reorder_point"},
		"further behind":     {func(f *schemas.Facts) { f.Demand.Forecast.Start -= 15 }, "demand_stale"},
		"no history yet":     {func(f *schemas.Facts) { f.Demand = &schemas.Demand{} }, "demand_stale"},
		"never sold":         {func(f *schemas.Facts) { f.Demand = &schemas.Demand{Period: schemas.Weekly, Until: today} }, "no_demand"},
		"not sold in old months": {func(f *schemas.Facts) {
			f.Demand = &schemas.Demand{Period: schemas.Monthly, Until: schemas.NewDate(2026, 8, 1)}
		}, "demand_stale"},
		"nor in recent ones": {func(f *schemas.Facts) {
			f.Demand = &schemas.Demand{Period: schemas.Monthly, Until: schemas.NewDate(2026, 9, 1)}
		}, "no_demand"},
		"no lead time":           {func(f *schemas.Facts) { f.Timing.LeadDays = "" }, "no_lead_time"},
		"an absurd lead time":    {func(f *schemas.Facts) { f.Timing.LeadDays = "99999999999999999999" }, "policy_invalid"},
		"a typed level":          {func(f *schemas.Facts) { f.Policy.ReorderPoint, f.Demand.Problem = "10", "Line 3." }, "stock_sufficient"},
		"one that is overridden": {func(f *schemas.Facts) { f.Policy.ReorderPoint, f.Policy.Basis = "10", schemas.ForecastLevels }, "below_reorder_point"},
	} {
		f := selling()
		c.change(f)
		assert.Equal(t, c.want, byRule(f).Reason, name)
	}
}

func TestMinimumsMultiplesAndLotsApplyToAForecastsNeed(t *testing.T) {
	need := byRule(selling()).Quantity.Decimal().IntPart()
	require.InDelta(t, 80, need, 10)
	for levels, want := range map[schemas.Levels]schemas.Number{
		{MinimumOrder: "200"}: "200", {Multiple: "48"}: "96", {Multiple: "48", Rounding: schemas.RoundDown}: "96", {OrderQuantity: "60"}: "120",
	} {
		f := selling()
		f.Policy.Levels = levels
		assert.Equal(t, want, byRule(f).Quantity, levels)
	}
}

func TestOnlyLinesThatComeInTimeCountTowardsATypedLevel(t *testing.T) {
	typed := func(due schemas.Date) *schemas.Decision {
		f := selling(schemas.Line{Quantity: "100", Due: due, Ref: "PO-2"})
		f.Policy.ReorderPoint = "150"
		return byRule(f)
	}
	assert.Equal(t, schemas.StockSufficient, typed(today+21).Reason)
	late := typed(today + 22)
	assert.Equal(t, schemas.Number("10"), late.Quantity)
	assert.Contains(t, late.Detail, "pull forward the 100 of PO-2, due 2026-11-03")
	assert.Equal(t, today, policy.ChaseFrom(&late.Facts))
}

func TestTakesAreLinesInTheProjection(t *testing.T) {
	d := byRule(selling())
	whole := schemas.Line{Quantity: d.Quantity, Ordered: today, Due: today + 14}
	assert.Empty(t, policy.Left(d, []schemas.Line{whole}, today))

	whole.Due = today + 120
	assert.Equal(t, d.Quantity, policy.Left(d, []schemas.Line{whole}, today), "it comes too late to help")

	// Three days on, an order of three days ago still lasts until the next regular one.
	f := selling()
	f.Snapshot.StockUnits = "110"
	earlier := schemas.Line{Quantity: d.Quantity, Ordered: today - 3, Due: today + 11}
	assert.Empty(t, policy.Left(byRule(f), []schemas.Line{earlier}, today-3))
	assert.NotEmpty(t, policy.Left(byRule(f), []schemas.Line{earlier}, today-7), "but a review is due")
	earlier.Quantity = "10"
	assert.NotEmpty(t, policy.Left(byRule(f), []schemas.Line{earlier}, today-3), "unless it was too small")

	f.Snapshot.StockUnits, f.Demand.Forecast.Noise = "0", 200
	assert.NotEmpty(t, policy.Left(byRule(f), nil, today-5), "or the shelf is empty, though two days most often see no sale")
}
