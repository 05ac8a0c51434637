package backtest

import (
	"context"
	"maps"
	"math"
	"slices"
	"sort"

	"github.com/replenish/replenish/internal/policy"
	"github.com/replenish/replenish/schemas"
)

func compare(ctx context.Context, against Baseline, games []*game, w window) (Comparison, error) {
	c := Comparison{Against: against}
	theirs, err := playAll(ctx, games, baseline)
	if err != nil {
		return c, err
	}
	ours, err := playAll(ctx, games, byForecast(""))
	if err != nil {
		return c, err
	}
	costs, starts := c.price(games), w.starts[w.scored:]
	steps := len(starts) - 1
	// pair scores some of the items, over some of the steps.
	pair := func(first, last, from, until int) (p Pair) {
		p.Demand, p.Baseline = score(theirs[first:last], costs[first:last], starts, from, until)
		_, p.Forecast = score(ours[first:last], costs[first:last], starts, from, until)
		return p
	}
	c.Pair = pair(0, len(games), 0, steps)
	c.Verdict = verdictOf(c.Pair, c.Stock)
	for step := range steps {
		c.Steps = append(c.Steps, Step{starts[step], pair(0, len(games), step, step+1)})
	}
	for i, g := range games {
		p := pair(i, i+1, 0, steps)
		c.Items = append(c.Items, ItemResult{g.Facts.SKU, g.Facts.Location, g.Name, verdictOf(p, func(s Score) float64 { return s.AverageStock }), p})
	}
	if c.Verdict == MoreService || c.Verdict == LessStock {
		c.Match, err = match(ctx, games, c.Baseline.FillRate, costs, starts)
	}
	return c, err
}

// price gives each item's unit cost, or 0. Currencies cannot be added, so only the commonest counts.
func (c *Comparison) price(games []*game) []float64 {
	prices, counts := make([]policy.Price, len(games)), map[string]int{}
	for i, g := range games {
		if prices[i] = policy.PriceOf(&g.Facts.Policy.Levels); prices[i].Cost.Given() {
			counts[prices[i].Currency]++
		}
	}
	for _, currency := range slices.Sorted(maps.Keys(counts)) {
		if counts[currency] > c.Costed {
			c.Currency, c.Costed = currency, counts[currency]
		}
	}
	c.ByValue = 2*c.Costed > len(games)
	costs := make([]float64, len(games))
	for i, price := range prices {
		if price.Currency == c.Currency {
			costs[i] = float(price.Of("1"))
		}
	}
	return costs
}

// score adds up the steps from one, and before another. Orders are counted only for the whole.
func score(tallies []tally, costs []float64, starts []schemas.Date, from, until int) (demand float64, s Score) {
	days := float64(starts[until] - starts[from])
	for i, t := range tallies {
		for _, step := range t.steps[from:until] {
			demand, s.LostUnits = demand+step.demand, s.LostUnits+step.lost
			s.AverageStock, s.StockValue = s.AverageStock+step.held/days, s.StockValue+step.held/days*costs[i]
		}
		if until-from == len(t.steps) {
			s.Orders += t.orders
		}
	}
	if s.FillRate = 1; demand > 0 {
		s.FillRate = round(1-s.LostUnits/demand, 4)
	}
	s.LostUnits, s.AverageStock, s.StockValue = round(s.LostUnits, 2), round(s.AverageStock, 2), round(s.StockValue, 2)
	return round(demand, 2), s
}

func round(x float64, places int) float64 {
	return math.Round(x*math.Pow10(places)) / math.Pow10(places)
}

// Differences within these are none: a tenth of a point of fill rate, and a hundredth of the stock.
const (
	sameFill  = 0.001
	sameStock = 0.01
)

func verdictOf(p Pair, stock func(Score) float64) Verdict {
	fill, saved := p.Forecast.FillRate-p.Baseline.FillRate, stock(p.Baseline)-stock(p.Forecast)
	fuller, emptier := fill > sameFill, fill < -sameFill
	leaner, fatter := saved > sameStock*stock(p.Baseline), saved < -sameStock*stock(p.Baseline)
	switch {
	case fuller && fatter:
		return MoreService
	case emptier && leaner:
		return LessStock
	case fuller || leaner:
		return Better
	case emptier || fatter:
		return Worse
	}
	return Same
}

var serviceLevels = []schemas.Number{"0.2", "0.35", "0.5", "0.6", "0.7", "0.75", "0.8", "0.85", "0.9", "0.93", "0.95", "0.97", "0.98", "0.99"}

// match bisects the service levels for the lowest that reaches a fill rate.
func match(ctx context.Context, games []*game, fill float64, costs []float64, starts []schemas.Date) (_ *Match, err error) {
	scores := make([]Score, len(serviceLevels))
	lowest := sort.Search(len(serviceLevels), func(i int) bool {
		var tallies []tally
		if tallies, err = playAll(ctx, games, byForecast(serviceLevels[i])); err == nil {
			_, scores[i] = score(tallies, costs, starts, 0, len(starts)-1)
		}
		return scores[i].FillRate >= fill
	})
	best := min(lowest, len(serviceLevels)-1)
	return &Match{serviceLevels[best], best == lowest, scores[best]}, err
}
