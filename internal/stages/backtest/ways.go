package backtest

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat"

	"github.com/replenish/replenish/internal/policy"
	"github.com/replenish/replenish/schemas"
)

// typed reports whether levels would ever order. Exports write a reorder point of 0 where nobody has set one.
func typed(l schemas.Levels) bool {
	return l.ReorderPoint.Given() && (float(l.ReorderPoint) > 0 || float(l.OrderUpTo) > 0 || float(l.OrderQuantity) > 0)
}

// baseline orders from the typed levels, or for an item with none by the rule.
func baseline(g *game) orderer {
	if g.against == Rule {
		return g.byRule
	}
	return func(f *schemas.Facts) {
		if float(f.Policy.ReorderPoint) == 0 { // in life, an order that is waiting takes it below zero
			f.Policy.Trigger = schemas.AtOrBelow
		}
	}
}

// ruleSteps is how many weeks or months the rule looks back.
var ruleSteps = map[schemas.Period]int{schemas.Weekly: 13, schemas.Monthly: 6}

// byRule orders up to the recent mean over the lead time and a review, plus the usual safety stock.
func (g *game) byRule(f *schemas.Facts) {
	var rates []float64
	start, stepDays := g.starts[g.at(f.Timing.Day)], 365/float64(g.forecasts[0].Year())
	for back := range ruleSteps[g.step] {
		if units, days := g.sold(g.step.Add(start, -back-1), g.step.Add(start, -back)); days > 0 {
			rates = append(rates, units/float64(days)*stepDays)
		}
	}
	var mean, deviation float64
	if len(rates) > 1 {
		mean, deviation = stat.MeanStdDev(rates, nil)
	} else if len(rates) == 1 {
		mean = rates[0]
	}
	steps := float64(g.lead+g.review) / stepDays
	safety := mathext.NormalQuantile(cmp.Or(float(f.Policy.ServiceLevel), policy.DefaultServiceLevel)) * deviation * math.Sqrt(steps)
	level := max(0, mean*steps+safety)
	if g.forecasts[g.at(start)].Whole {
		level = math.Ceil(level)
	}
	f.Policy.ReorderPoint, f.Policy.OrderUpTo, f.Policy.Trigger = number(level), "", schemas.Below
}

// byForecast orders as a run with --levels forecast does. A service level, if given, replaces the item's own and its costs.
func byForecast(level schemas.Number) func(*game) orderer {
	return func(g *game) orderer {
		return func(f *schemas.Facts) {
			f.Policy.Basis, f.Demand = schemas.ForecastLevels, &schemas.Demand{Forecast: g.forecasts[g.at(f.Timing.Day)]}
			if level.Given() {
				f.Policy.ServiceLevel, f.Policy.HoldingCost, f.Policy.ShortageCost = level, "", ""
			}
			f.Projection = policy.ProjectionOf(f)
		}
	}
}
