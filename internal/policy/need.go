package policy

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"sync"

	"github.com/shopspring/decimal"

	"github.com/replenish/replenish/schemas"
)

// Situation is everything that an order from a forecast depends on.
type Situation struct {
	Forecast schemas.Forecast
	Uplifts  []schemas.Uplift
	// Stock is what is on hand less what is committed. Below zero it is owed, whatever Unmet says.
	Stock  decimal.Decimal
	Lines  []schemas.Line
	Supply schemas.Supply
	// Start is the plan's first day. An order placed on it is promised LeadDays later.
	Start      schemas.Date
	LeadDays   int
	ReviewDays int
	// ServiceLevel is the chance of not running out in a review period. Both costs, if given, replace it.
	ServiceLevel schemas.Number
	// HoldingCost is for a unit held a year, and ShortageCost for a unit short.
	HoldingCost, ShortageCost schemas.Number
	Unmet                     schemas.Unmet
}

// The limits and defaults of a Situation.
const (
	// MaxDays bounds the lead time, and the review.
	MaxDays             = 1000
	DefaultServiceLevel = 0.95
	// minRisk is the least chance of running out that a plan aims for.
	minRisk = 0.0005
)

// Validate says why no order can be worked out.
func (s *Situation) Validate() error {
	switch level := float(s.ServiceLevel); {
	case !s.Start.Given():
		return errors.New("the plan has no first day")
	case s.LeadDays < 0 || s.LeadDays > MaxDays:
		return fmt.Errorf("lead_time_days is %d, not from 0 to %d", s.LeadDays, MaxDays)
	case s.ReviewDays < 1 || s.ReviewDays > MaxDays:
		return fmt.Errorf("review_days is %d, not from 1 to %d", s.ReviewDays, MaxDays)
	case s.ServiceLevel.Given() && (level <= 0 || level >= 1):
		return fmt.Errorf("service_level is %s, not a chance between 0 and 1 such as 0.95", s.ServiceLevel)
	case s.HoldingCost.Negative() || s.ShortageCost.Negative():
		return errors.New("holding_cost and shortage_cost cannot be negative")
	case s.Unmet != "" && s.Unmet != schemas.Lost && s.Unmet != schemas.Backorder:
		return fmt.Errorf("unmet is %q, not lost or backorder", s.Unmet)
	}
	return cmp.Or(s.Forecast.Validate(), s.Supply.Validate())
}

// Need is the order that a situation calls for, and the figures that explain it.
type Need struct {
	// Quantity is before any minimum, multiple or lot. Zero means that there is enough.
	Quantity decimal.Decimal
	// ServiceLevel is the one stated, or the one that the costs set.
	ServiceLevel float64
	// Weekly is the demand expected in a week, on average until the next order could arrive.
	Weekly float64
	// Arrival is the day on which an order placed today usually comes.
	Arrival schemas.Date
	// StockAtArrival is what is left as that day starts, with the lines due by then, if demand is as expected.
	StockAtArrival float64
	// ReviewDemand is the demand expected in the review period from Arrival.
	ReviewDemand float64
	// StockOut is the first day whose expected demand cannot be met without an order. It is not
	// given if that is more than a year away and after the review period.
	StockOut schemas.Date
	// Urgent is set when StockOut is before Arrival.
	Urgent bool
	// TooLate is a line of the Situation that would leave nothing to order if it came by Arrival.
	TooLate *schemas.Line
}

// Assess works out the order that carries an item from that order's arrival until the next one's.
// The same situation gives the same Need on every processor.
func Assess(s *Situation) (Need, error) {
	if err := s.Validate(); err != nil {
		return Need{}, err
	}
	order, receipts := s.orderOdds(), s.receipts()
	w, arrival := newWatch(order, s.ReviewDays), order.usual()
	next := arrival + s.ReviewDays
	f := s.futures(&w, max(365, next, w.end()))
	defer spare.Put(f)
	need := Need{
		Quantity:     s.quantity(f, &w, receipts),
		ServiceLevel: 1 - f.goal.risk,
		Weekly:       f.demand[max(7, next)] / float64(max(7, next)) * 7,
		Arrival:      s.Start + schemas.Date(arrival),
		ReviewDemand: f.demand[next] - f.demand[arrival],
	}
	f.expect(receipts, max(365, next), func(day int, opening, _, demand float64) bool {
		if day == arrival {
			need.StockAtArrival = opening
		}
		if !need.StockOut.Given() && opening < demand*(1-dust) {
			need.StockOut, need.Urgent = s.Start+schemas.Date(day), day < arrival
		}
		return day < arrival || !need.StockOut.Given()
	})
	if need.Quantity.IsPositive() {
		need.TooLate = s.tooLate(f, &w, arrival, approximate(need.Quantity))
	}
	return need, nil
}

// dust is the share of a quantity that may be only an error of rounding.
const dust = 1e-9

// spare has futures that are done with, for their arrays.
var spare = sync.Pool{New: func() any { return new(futures) }}

func (s *Situation) futures(w *watch, days int) *futures {
	f := spare.Get().(*futures)
	demand := append(f.demand[:0], make([]float64, days+1)...)
	s.Forecast.ByDay(s.Start, demand[1:])
	Lift(demand[1:], s.Start, s.Uplifts)
	for day := range days {
		demand[day+1] += demand[day]
	}
	*f = futures{
		forecast: &s.Forecast, noise: newNoise(&s.Forecast), demand: demand, age: int(s.Start - s.Forecast.Start),
		stock: approximate(s.Stock), lost: s.Unmet != schemas.Backorder, goal: s.goal(w), gaps: f.gaps,
	}
	return f
}

func (s *Situation) quantity(f *futures, w *watch, receipts []receipt) decimal.Decimal {
	stock := f.stock
	for _, r := range receipts {
		if r.odds.sure() && r.odds[0].day <= w.begins[0].day {
			stock += r.units
		}
	}
	// By Vysochanskij and Petunin's inequality, this much meets the goal for any distribution with one peak.
	mean := f.demand[w.end()]
	variance := float64(mean*max(1, s.Forecast.Noise)) + float64(mean*mean*s.Forecast.DoubtAt(float64(f.age+w.end())))
	if stock >= mean+math.Sqrt(variance*(4.0/9/min(f.goal.risk, 1.0/6)-1)) {
		return decimal.Zero
	}
	units := f.need(w, before(w.end(), receipts), s.ReviewDays)
	if units <= mean*dust {
		return decimal.Zero
	}
	return s.round(units / (1 - s.Supply.Short))
}

// round goes up to a whole unit, or for other histories to four significant digits.
func (s *Situation) round(units float64) decimal.Decimal {
	switch whole := math.Ceil(units * (1 - dust)); {
	case s.Forecast.Whole && whole < 1e15:
		return decimal.NewFromInt(int64(whole)) // far quicker
	case s.Forecast.Whole:
		return decimal.NewFromFloat(whole)
	}
	return decimal.RequireFromString(strconv.FormatFloat(units, 'e', 3, 64))
}

// tooLate tries the first line after the arrival that is large enough to replace the order.
func (s *Situation) tooLate(f *futures, w *watch, arrival int, units float64) *schemas.Line {
	first := -1
	for i, line := range s.Lines {
		if line.Due.Given() && s.due(line) > max(arrival, s.LeadDays) && float(line.Quantity) >= units &&
			(first < 0 || sooner(line, s.Lines[first])) {
			first = i
		}
	}
	if first < 0 {
		return nil
	}
	pulled := *s
	pulled.Lines = slices.Clone(s.Lines)
	pulled.Lines[first].Due = s.Start + schemas.Date(min(arrival, s.LeadDays))
	if pulled.quantity(f, w, pulled.receipts()).IsPositive() {
		return nil
	}
	return &s.Lines[first]
}

func sooner(a, b schemas.Line) bool {
	return cmp.Or(cmp.Compare(a.Due, b.Due), cmp.Compare(a.Ref, b.Ref), cmp.Compare(a.Quantity, b.Quantity), cmp.Compare(a.Ordered, b.Ordered)) < 0
}
