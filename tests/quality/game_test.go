package quality

import (
	"fmt"
	"math"
	"testing"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/forecast"
	"github.com/replenish/replenish/internal/policy"
	"github.com/replenish/replenish/schemas"
)

// A player is one item in a game. A week goes: order, then arrivals, then demand. What is not met is lost.
type player struct {
	forecast.Series
	// lead is the weeks promised, and actual each turn's, where nil is an order that never comes.
	lead   int
	actual []*int
	// holding is for a unit left at a week's end, and shortage for a unit lost.
	holding, shortage float64
	// service, if given, is planned for in place of the costs.
	service schemas.Number
	// tell, if set, changes what the product believes before it orders.
	tell func(p *player, week int, s *policy.Situation)

	stock  float64
	orders []order
	costs  []float64
	short  []bool
}

type order struct {
	units            float64
	ordered, arrives int
}

const never = math.MaxInt32

func (p *player) demand(week int) float64 {
	if forecast.IsUnknown(p.Values[week]) {
		return 0
	}
	return float64(p.Values[week])
}

// weekly is the mean demand of the 13 weeks before one.
func (p *player) weekly(before int) (units float64) {
	for week := before - 13; week < before; week++ {
		units += p.demand(week)
	}
	return units / 13
}

func (p *player) day(week int) schemas.Date { return schemas.Weekly.Add(p.First, week) }

type planner func(players []*player, week int) []float64

// play runs some weeks from the first, ordering in the first rounds of them.
func play(players []*player, plan planner, first, weeks, rounds int) {
	for turn := range weeks {
		week, orders := first+turn, make([]float64, len(players))
		if turn < rounds {
			orders = plan(players, week)
		}
		for i, p := range players {
			if orders[i] > 0 {
				placed := order{orders[i], week, week + p.lead}
				if p.actual != nil {
					if placed.arrives = never; p.actual[turn] != nil {
						placed.arrives = week + *p.actual[turn]
					}
				}
				p.orders = append(p.orders, placed)
			}
			for _, o := range p.orders {
				if o.arrives == week {
					p.stock += o.units
				}
			}
			sold := min(p.stock, p.demand(week))
			p.stock -= sold
			p.costs = append(p.costs, p.holding*p.stock+p.shortage*(p.demand(week)-sold))
			p.short = append(p.short, sold < p.demand(week))
		}
	}
}

func number(x float64) schemas.Number { return schemas.NumberOf(decimal.NewFromFloat(x).Round(4)) }

// product plans as a run does: one fit over all the items, and supply learned from their orders.
// Demand does not depend on the orders, so it keeps each week's forecasts for later games.
func product(t *testing.T) planner {
	fitted := map[int][]schemas.Forecast{}
	return func(players []*player, week int) []float64 {
		today, h := players[0].day(week), forecast.History{Period: schemas.Weekly}
		var deliveries []forecast.Delivery
		open := make([][]schemas.Line, len(players))
		for i, p := range players {
			h.Series = append(h.Series, p.Series)
			for _, o := range p.orders {
				d := forecast.Delivery{Item: p.Item, Supplier: string(p.Item.SKU), Ordered: p.day(o.ordered), Due: p.day(o.ordered + p.lead)}
				if o.arrives < week {
					d.Received = p.day(o.arrives)
				} else {
					open[i] = append(open[i], schemas.Line{Quantity: schemas.Number(fmt.Sprint(int(o.units))), Due: d.Due, Ordered: d.Ordered})
				}
				deliveries = append(deliveries, d)
			}
		}
		if fitted[week] == nil {
			var err error
			fitted[week], err = forecast.Fit(t.Context(), h.Until(today), nil)
			require.NoError(t, err)
		}
		supplies, orders := forecast.LearnSupply(deliveries, today), make([]float64, len(players))
		for i, p := range players {
			s := policy.Situation{
				Forecast: fitted[week][i], Stock: decimal.NewFromFloat(p.stock), Lines: open[i], Start: today, ReviewDays: 7, ServiceLevel: p.service,
			}
			if !p.service.Given() {
				s.HoldingCost, s.ShortageCost = number(p.holding*365/7), number(p.shortage)
			}
			s.LeadDays, s.Supply = supplies.For(p.Item, string(p.Item.SKU), 7*p.lead)
			if p.tell != nil {
				p.tell(p, week, &s)
			}
			need, err := policy.Assess(&s)
			if err != nil {
				t.Fatal(p.Item, err)
			}
			orders[i] = need.Quantity.InexactFloat64()
		}
		return orders
	}
}

// seasonalAverage is VN2's benchmark: four weeks of a 13-week average, under the catalogue's seasonality.
func seasonalAverage(players []*player, week int) []float64 {
	numbers := make([]int, week+4)
	for n := range numbers {
		_, numbers[n] = players[0].day(n).Time().ISOWeek()
	}
	var season [54]mean
	for n := range week {
		var all mean
		for _, p := range players {
			if !forecast.IsUnknown(p.Values[n]) {
				all.add(p.demand(n))
			}
		}
		season[numbers[n]].add(all.value())
	}
	ahead, orders := 0.0, make([]float64, len(players))
	for _, n := range numbers[week:] {
		ahead += season[n].value()
	}
	for i, p := range players {
		var recent mean
		for n := week - 13; n < week; n++ {
			if !forecast.IsUnknown(p.Values[n]) {
				recent.add(p.demand(n) / season[numbers[n]].value())
			}
		}
		position := p.stock
		for _, o := range p.orders {
			if o.arrives >= week {
				position += o.units
			}
		}
		orders[i] = max(0, math.RoundToEven(recent.value()*ahead-position))
	}
	return orders
}

type mean struct{ sum, n float64 }

func (m *mean) add(x float64) { m.sum, m.n = m.sum+x, m.n+1 }

func (m mean) value() float64 { return m.sum / max(1, m.n) }

func sum[T float32 | float64](values []T) (total float64) {
	for _, x := range values {
		total += float64(x)
	}
	return total
}

// benchPlayers are InventoryBench's instances of one length. The first five weeks are history.
func benchPlayers(instances []instance, length int) (players []*player) {
	for _, row := range instances {
		if len(row.Demand) == length {
			s := forecast.Series{Item: schemas.Item{SKU: schemas.SKU(row.Name)}, First: schemas.NewDate(2019, 1, 7), Values: row.Demand}
			players = append(players, &player{Series: s, lead: row.Lead, actual: row.ActualLeads, holding: 1, shortage: row.Profit})
		}
	}
	return players
}

// benchScore is an instance's profit over the most that is possible, and at least 0.
func benchScore(p *player) float64 { return max(0, 1-sum(p.costs)/(p.shortage*sum(p.Values[5:]))) }

// vn2Window plays the competition's eight weeks from a week of its history.
func vn2Window(h forecast.History, plan planner, first int, service schemas.Number) (players []*player, cost float64) {
	for _, s := range h.Series {
		p := &player{Series: s, lead: 2, holding: 0.2, shortage: 1, service: service}
		p.stock = math.Ceil(2 * p.weekly(first))
		players = append(players, p)
	}
	play(players, plan, first, 8, 6)
	for _, p := range players {
		cost += sum(p.costs[2:])
	}
	return players, cost
}
