package backtest

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/replenish/replenish/internal/forecast"
	"github.com/replenish/replenish/internal/policy"
	"github.com/replenish/replenish/schemas"
)

// recentDays is how far back an average of recent demand looks.
const recentDays = 91

// game is one item's part of a replay: all that is the same for every way of ordering.
type game struct {
	Item
	window
	against Baseline
	// forecasts has the one that was made as each step began.
	forecasts []*schemas.Forecast
	// demand has each day's from first. One that is not known has the recent mean, so that stock still moves.
	first  schemas.Date
	demand []float64
	known  []bool
	// It is played from the first step at which it has sold, and scored once an order could have come.
	from, scoredFrom, until schemas.Date
	lead, review            int
	supply                  schemas.Supply
}

func newGame(item Item, period schemas.Period, s forecast.Series, forecasts []*schemas.Forecast, w window) *game {
	f := item.Facts
	g := &game{Item: item, window: w, against: Rule, forecasts: forecasts, first: s.First, review: policy.ReviewDays(f.Policy.Levels)}
	// A line that never comes would need somebody to cancel it, so deliveries are only ever early or late.
	g.supply = schemas.Supply{Delays: f.Timing.Supply.Delays, Chances: f.Timing.Supply.Chances}
	if g.lead, _ = policy.LeadDays(f); typed(f.Policy.Levels) {
		g.against = Typed
	}
	g.spread(period, s)
	g.from, g.until = w.end(), g.first+schemas.Date(len(g.demand))
	if step := slices.IndexFunc(forecasts, func(f *schemas.Forecast) bool { return f.Peak > 0 }); step >= 0 {
		g.from = w.starts[step]
	}
	g.scoredFrom = max(w.starts[w.scored], g.from+schemas.Date(cycleOf(f)))
	return g
}

// spread shares each period's sales evenly over its days, in whole units if it has them.
func (g *game) spread(period schemas.Period, s forecast.Series) {
	for n, value := range s.Values {
		begin := period.Add(s.First, n)
		days := int(period.Add(s.First, n+1) - begin)
		units, known := max(0, float64(value)), !forecast.IsUnknown(value)
		if !known {
			units = g.recent(begin) * float64(days)
		}
		given := 0.0
		for day := range days {
			due := units * float64(day+1) / float64(days)
			if known && units == math.Trunc(units) {
				due = math.Round(due)
			}
			g.demand, g.known, given = append(g.demand, due-given), append(g.known, known), due
		}
	}
}

// sold gives the units of the known days from one and before another, and how many those are.
func (g *game) sold(from, until schemas.Date) (units float64, days int) {
	for i := max(0, int(from-g.first)); i < min(len(g.demand), int(until-g.first)); i++ {
		if g.known[i] {
			units, days = units+g.demand[i], days+1
		}
	}
	return units, days
}

// recent is the demand of a day, on average over those just before one.
func (g *game) recent(day schemas.Date) float64 {
	units, days := g.sold(day-recentDays, day)
	return units / float64(max(1, days))
}

// opening is the stock that both ways start with: what typed levels keep on average, and no less than
// lasts until orders could be flowing. So the forecast has to work off any excess that it inherits.
func (g *game) opening() float64 {
	units := g.recent(g.from) * float64(g.lead+g.review)
	if p := &g.Facts.Policy; g.against == Typed {
		point := float(p.ReorderPoint)
		units = max(units, (point+max(float(p.OrderUpTo), point+float(p.OrderQuantity)))/2)
	}
	return math.Ceil(units)
}

// arrival draws the day on which an order comes. It is the same whichever way placed it.
func (g *game) arrival(ordered schemas.Date) schemas.Date {
	delay, chance := 0, rand.New(rand.NewPCG(seedOf(g.Facts.Item), uint64(ordered))).Float64()
	for i := 0; i < len(g.supply.Delays) && chance >= 0; i++ {
		delay, chance = g.supply.Delays[i], chance-g.supply.Chances[i]
	}
	return ordered + schemas.Date(max(0, g.lead+delay))
}

// An orderer completes the facts of a review with what its way of ordering goes by.
type orderer func(f *schemas.Facts)

// tally is what happened in each scored step.
type tally struct {
	steps  []totals
	orders int
}

// totals are over some days. held adds up the stock at the end of each.
type totals struct{ demand, lost, held float64 }

// play goes through the days. What is due comes first, then any review, then the day's demand.
func (g *game) play(way orderer) tally {
	t := tally{steps: make([]totals, len(g.starts)-1-g.scored)}
	stock, owing := g.opening(), g.Facts.Policy.Unmet == schemas.Backorder
	var lines []schemas.Line
	var arrivals []schemas.Date
	receive := func(day schemas.Date) {
		for i := len(lines) - 1; i >= 0; i-- {
			if arrivals[i] <= day {
				stock += float(lines[i].Quantity)
				lines, arrivals = slices.Delete(lines, i, i+1), slices.Delete(arrivals, i, i+1)
			}
		}
	}
	for day := g.from; day < g.until; day++ {
		scored := day >= g.scoredFrom
		if receive(day); int(day-g.from)%g.review == 0 {
			if quantity := g.order(way, day, stock, lines); quantity.IsPositive() {
				lines = append(lines, schemas.Line{Quantity: schemas.NumberOf(quantity), Ordered: day, Due: day + schemas.Date(g.lead)})
				arrivals = append(arrivals, g.arrival(day))
				if receive(day); scored {
					t.orders++
				}
			}
		}
		demand := g.demand[day-g.first]
		lost := max(0, demand-max(0, stock))
		if stock -= demand; !owing {
			stock = max(0, stock)
		}
		if scored {
			step := &t.steps[g.at(day)-g.scored]
			if step.held += max(0, stock); g.known[day-g.first] {
				step.demand, step.lost = step.demand+demand, step.lost+lost
			}
		}
	}
	return t
}

// order is what a run would accept on a day, with this stock and these lines.
func (g *game) order(way orderer, day schemas.Date, stock float64, lines []schemas.Line) decimal.Decimal {
	f := &schemas.Facts{
		Snapshot: &schemas.Snapshot{StockUnits: number(stock), OnOrder: schemas.NumberOf(policy.Outstanding(lines))},
		Policy:   schemas.Policy{Levels: g.Facts.Policy.Levels},
		Orders:   &schemas.Orders{Lines: lines},
		Timing:   &schemas.Timing{Day: day, LeadDays: g.Facts.Timing.LeadDays, Supply: g.supply},
	}
	way(f)
	return policy.Plan(policy.Reckon(f)).Quantity
}

func float(n schemas.Number) float64 { return n.Decimal().InexactFloat64() }

func number(units float64) schemas.Number {
	return schemas.NumberOf(decimal.NewFromFloatWithExponent(units, -4))
}
