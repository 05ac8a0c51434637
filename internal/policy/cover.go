package policy

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/shopspring/decimal"

	"github.com/replenish/replenish/schemas"
)

// yearDays is as far ahead as a stock-out is dated.
const yearDays = 365

// PlanDay is the day that an item's stock was counted on.
func PlanDay(f *schemas.Facts) schemas.Date {
	if f.Timing != nil {
		return f.Timing.Day
	}
	return schemas.DateOf(f.Snapshot.AsOf.Local())
}

// dailyRate is what an item uses in a day, or 0 if nothing says.
func dailyRate(f *schemas.Facts) float64 {
	if f.Projection != nil {
		return float(f.Projection.Weekly) / 7
	}
	return max(0, float(f.Policy.DailyDemand))
}

// Cover is how many days an item lasts with no further order, and the day on which it runs out if that
// is within a year. With no rate of demand, they are known only for an item that has run out already.
func Cover(f *schemas.Facts) (days schemas.Number, stockOut schemas.Date) {
	lasts, known := lasts(f, nil)
	if !known {
		return "", 0
	}
	if lasts <= yearDays || f.Projection != nil && f.Projection.StockOut.Given() {
		stockOut = PlanDay(f) + schemas.Date(lasts)
	}
	return schemas.Number(strconv.Itoa(lasts)), stockOut
}

// RunsOutBefore is the day on which an item runs out while one of these further lines is still to come,
// if it does, though each comes when it is due.
func RunsOutBefore(f *schemas.Facts, taken []schemas.Line) schemas.Date {
	var out schemas.Date
	for _, with := range [][]schemas.Line{nil, taken} { // the first is cheap, and mostly enough
		lasts, known := lasts(f, with)
		if out = PlanDay(f) + schemas.Date(lasts); !known || !slices.ContainsFunc(taken, func(line schemas.Line) bool { return line.Due > out }) {
			return 0
		}
	}
	return out
}

func lasts(f *schemas.Facts, taken []schemas.Line) (days int, known bool) {
	rate := dailyRate(f)
	if p := f.Projection; p != nil {
		out := p.StockOut
		if taken != nil {
			s := SituationOf(f)
			s.Lines = append(s.Lines, taken...)
			need, _ := Assess(s) // it was assessed to be projected
			out = need.StockOut
		}
		if out.Given() {
			return int(out - f.Timing.Day), true
		}
		return max(yearDays+1, wholeDays(approximate(pooledPosition(f)), rate)), rate > 0
	}
	if s := f.Snapshot; rate == 0 && float(cmp.Or(s.StockUnits, s.Position)) > float(s.Committed) {
		return 0, false
	}
	stock, lines := stockAndLines(f)
	lead, given := LeadDays(f)
	if !given {
		lead = AssumedLeadDays
	}
	start, left := PlanDay(f), approximate(stock)
	// As in a forecast's plan, what has no date comes after the lead time.
	due := func(line schemas.Line) int { return int(cmp.Or(line.Due, start+schemas.Date(lead)) - start) }
	for _, line := range slices.SortedFunc(slices.Values(slices.Concat(lines, taken)), func(a, b schemas.Line) int { return due(a) - due(b) }) {
		if due(line) > wholeDays(left, rate) {
			break
		}
		left += float(line.Quantity)
	}
	return wholeDays(left, rate), rate > 0 || left <= 0
}

func wholeDays(stock, rate float64) int {
	if stock <= 0 {
		return 0
	}
	return int(min(math.Floor(stock/rate*(1+dust)), farDays))
}

const (
	// overFactor and overDays say when cover is far past need.
	overFactor = 2
	overDays   = 90
	// spareDeviations keeps the chance small that a location misses what it has given away.
	spareDeviations = 3
)

// Surplus is what an item has on hand beyond its needs, and whether that makes it overstock: more than
// twice what it needs and, where the rate is known, enough for 90 days.
func Surplus(f *schemas.Facts) (spare schemas.Number, over bool) {
	s := f.Snapshot
	keep, known := kept(f)
	if free := float(s.StockUnits) - float(s.Committed); !known || free <= keep {
		return "", false
	}
	free := decimal.Min(s.StockUnits.Decimal().Sub(s.Committed.Decimal()), Position(s))
	beyond := free.Sub(decimal.NewFromFloat(keep))
	if free.IsInteger() {
		beyond = beyond.Floor()
	}
	if !beyond.IsPositive() {
		return "", false
	}
	// One delivery of the least that can be bought is no mistake.
	least := max(float(f.Policy.MinimumOrder), float(f.Policy.Multiple), float(f.Policy.OrderQuantity))
	have := approximate(free)
	return schemas.NumberOf(beyond), have > overFactor*keep && have > keep+least && have >= overDays*dailyRate(f)
}

// kept is the most that an item needs to have on hand.
func kept(f *schemas.Facts) (float64, bool) {
	if f.FromForecast() && !f.Demand.Sold() {
		return 0, true
	}
	if f.FromForecast() && f.Projection == nil {
		return 0, false
	}
	lead, given := LeadDays(f)
	if !given {
		lead = AssumedLeadDays
	}
	horizon := min(max(0, lead)+2*max(DefaultReviewDays, ReviewDays(f.Policy.Levels)), 3*MaxDays)
	if f.FromForecast() {
		forecast, demand, mean := f.Demand.Forecast, make([]float64, horizon), 0.0
		forecast.ByDay(f.Timing.Day, demand)
		Lift(demand, f.Timing.Day, f.Uplifts)
		for _, day := range demand {
			mean += day
		}
		variance := float64(mean*max(1, forecast.Noise)) + float64(mean*mean*forecast.DoubtAt(float64(int(f.Timing.Day-forecast.Start)+horizon)))
		return math.Ceil(mean + float64(spareDeviations*math.Sqrt(variance))), true
	}
	levels := typedLevels(f)
	point, lot := float(levels.ReorderPoint), float(levels.OrderQuantity)
	keep := max(math.Ceil(dailyRate(f)*float64(horizon)), float(levels.OrderUpTo))
	switch {
	case levels.OrderUpTo.Given():
		return keep, true
	case lot > 0:
		return max(keep, point+lot), true
	}
	// Exports write a reorder point of 0 where nobody has set one.
	keep = max(keep, 2*point)
	return keep, keep > 0
}

// TopUp is how much of an item that has enough could be ordered early, to bring some units if it can:
// no more than the next order would, and within its minimum and multiple. It is 0 if it has no room.
func TopUp(f *schemas.Facts, wanted decimal.Decimal) decimal.Decimal {
	position, levels := Reckon(f)
	var room decimal.Decimal
	switch {
	case f.FromForecast():
		room = decimal.Max(f.Projection.ReviewDemand.Decimal(), f.Projection.Weekly.Decimal()).Ceil()
	case levels.OrderUpTo.Given():
		room = levels.OrderUpTo.Decimal().Sub(position)
	default:
		room = decimal.Max(levels.OrderQuantity.Decimal(), levels.ReorderPoint.Decimal())
	}
	return Plan(position, needing(decimal.Min(room, wanted.Ceil()), position, levels)).Quantity
}
