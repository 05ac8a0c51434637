package present

import (
	"context"

	"github.com/shopspring/decimal"

	"github.com/replenish/replenish/internal/forecast"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/policy"
	"github.com/replenish/replenish/internal/stages/learn"
	"github.com/replenish/replenish/schemas"
)

// Course is what a decision's chart draws: the sales behind it, and the demand and the stock ahead.
type Course struct {
	// Step is a week or a month. Sold begins on First, and is forecast.Unknown where demand was not seen.
	Step  schemas.Period
	First schemas.Date
	Sold  []float32
	// Bands follow on from Sold.
	Bands []forecast.Band
	// Opening is the stock as the plan starts. Days go on from there, with the lines, the takes and an order
	// of Order, and Without is the same with no order. They are empty if no stock could be projected.
	Opening       float64
	Order         schemas.Number
	Days, Without []policy.ProjectedDay
}

// How far a course looks ahead.
var stepsAhead = map[schemas.Period]int{schemas.Weekly: 26, schemas.Monthly: 12}

const leastDaysAhead = 28

// courseOf is nil for a decision that has no forecast. The sales are the latest fit's, as far as the decision knew them.
func (x *Explanation) courseOf(ctx context.Context, l *ledger.Ledger) (*Course, error) {
	d := x.Decision
	if d.Demand == nil || !d.Demand.Sold() || d.Demand.Forecast.Validate() != nil {
		return nil, nil //nolint:nilerr // the decision says what is wrong with it
	}
	f := d.Demand.Forecast
	c := &Course{Step: f.Step(), First: f.Start}
	past, err := learn.PastOf(ctx, l, d.Source, d.Item)
	if err != nil {
		return nil, err
	}
	if known := min(len(past.Sold), c.Step.Between(past.First, f.Start)); past.Step == c.Step && known > 0 {
		c.First, c.Sold = past.First, past.Sold[:known]
	}
	for n := range stepsAhead[c.Step] {
		c.Bands = append(c.Bands, bandOf(&d.Facts, c.Step.Add(f.Start, n), c.Step.Add(f.Start, n+1)))
	}
	if d.Projection != nil && d.Outcome != schemas.Hold {
		err = x.project(c)
	}
	return c, err
}

// project looks two reviews past the order's arrival, or as far as shows the lines come and the stock run out.
func (x *Explanation) project(c *Course) (err error) {
	d := x.Decision
	s := policy.SituationOf(&d.Facts)
	s.Lines, c.Opening, c.Order = append(s.Lines, x.takenLines()...), s.Stock.InexactFloat64(), d.Quantity
	if x.Current() {
		c.Order = x.Entry.Left(x.Entry.At)
	}
	last := max(d.Projection.Arrival+schemas.Date(2*s.ReviewDays), s.Start+leastDaysAhead)
	far := max(last, s.Start+schemas.Date(7*stepsAhead[schemas.Weekly]))
	for _, line := range append(s.Lines, schemas.Line{Due: d.Projection.StockOut}) {
		if line.Due <= far {
			last = max(last, line.Due+7)
		}
	}
	if c.Days, err = policy.Project(s, c.Order.Decimal(), int(last-s.Start)); err == nil && c.Order.Given() {
		c.Without, err = policy.Project(s, decimal.Zero, len(c.Days))
	}
	return err
}
