package policy

import (
	"cmp"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/replenish/replenish/schemas"
)

// expect walks through the days with demand as expected, and each line on its usual day, counted
// by the chance that it comes. The opening stock includes the day's receipts.
func (f *futures) expect(receipts []receipt, days int, visit func(day int, opening, received, demand float64) bool) {
	coming := make([]delivery, len(receipts))
	for i, r := range receipts {
		coming[i] = delivery{r.odds.usual(), r.units * r.odds.total()}
	}
	slices.SortStableFunc(coming, func(a, b delivery) int { return cmp.Compare(a.day, b.day) })
	stock := f.stock
	for day := range days {
		received := 0.0
		for ; len(coming) > 0 && coming[0].day == day; coming = coming[1:] {
			received += coming[0].units
		}
		stock += received
		demand := f.demand[day+1] - f.demand[day]
		if !visit(day, stock, received, demand) {
			return
		}
		stock = f.after(stock, demand)
	}
}

// after is the stock that some demand leaves. Lost sales do not come back, but what is owed stays owed.
func (f *futures) after(stock, demand float64) float64 {
	if !f.lost {
		return stock - demand
	}
	return max(stock-demand, min(0, stock))
}

// ProjectedDay is one day of a plan, if demand is as expected.
type ProjectedDay struct {
	Date schemas.Date
	// Received is from open lines, each counted by the chance that it comes. Ordered is today's order.
	Received, Ordered float64
	Demand            float64
	// Stock is what is left at the day's end.
	Stock float64
}

// Project returns the stock for each of some days, with an order of a quantity placed today.
func Project(s *Situation, quantity decimal.Decimal, days int) ([]ProjectedDay, error) {
	if err := s.Validate(); err != nil {
		return nil, err
	}
	days = max(0, min(days, 3*MaxDays))
	f, arrival, units := s.futures(&watch{}, days), s.orderOdds().usual(), approximate(quantity)
	plan := make([]ProjectedDay, 0, days)
	receipts := append(s.receipts(), receipt{units: units, odds: odds{{arrival, 1}}})
	f.expect(receipts, days, func(day int, opening, received, demand float64) bool {
		next := ProjectedDay{Date: s.Start + schemas.Date(day), Received: received, Demand: demand, Stock: f.after(opening, demand)}
		if day == arrival {
			next.Received, next.Ordered = max(0, received-units), units
		}
		plan = append(plan, next)
		return true
	})
	return plan, nil
}

// MinMax suggests levels for a system that orders up to Max when its position is below Min. Min
// lasts through the lead time and one review at the service level, and Max is a review's demand
// more. The stock and the lines play no part.
func MinMax(s *Situation) (low, high decimal.Decimal, err error) {
	if err := s.Validate(); err != nil {
		return low, high, err
	}
	// One watch from today until the next order comes, weighed as a single review period.
	order := s.orderOdds().scale(1)
	w := watch{begins: odds{{0, 1}}, waiting: make([]float64, order[len(order)-1].day+s.ReviewDays+1)}
	for _, o := range order {
		for day := range o.day + s.ReviewDays {
			w.waiting[day] += o.chance
		}
	}
	today := newWatch(s.orderOdds(), s.ReviewDays)
	f := s.futures(&today, w.end())
	f.stock, f.goal.once = 0, true
	units, arrival := f.need(&w, nil, w.end()), order.usual()
	if units == 0 {
		return decimal.Zero, decimal.Zero, nil
	}
	return s.round(units), s.round(units + f.demand[arrival+s.ReviewDays] - f.demand[arrival]), nil
}
