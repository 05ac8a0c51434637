package policy

import (
	"strconv"

	"github.com/shopspring/decimal"

	"github.com/replenish/replenish/schemas"
)

const (
	// AssumedLeadDays stands in for a lead time that is not known.
	AssumedLeadDays = 7
	// assumedCoverDays lets the two measures of cover share one scale: where demand is unknown, a
	// reorder point is taken to cover a week.
	assumedCoverDays = 7
	// farDays is more days than any ranking needs to tell apart.
	farDays = 1e6
)

// Urgency ranks an item, lowest first: by days of cover less the lead time. Either may be a guess,
// so an urgent item goes before any other whatever they say. It only orders lists, so it may be inexact.
func Urgency(position decimal.Decimal, levels schemas.Levels) float64 {
	spare := coverDays(position, levels) - AssumedLeadDays
	if levels.LeadTimeDays.Given() {
		spare += AssumedLeadDays - approximate(levels.LeadTimeDays.Decimal())
	}
	return rank(spare, Urgent(position, levels))
}

func rank(spareDays float64, urgent bool) float64 {
	if urgent {
		return min(spareDays, farDays)
	}
	return 3*farDays + max(spareDays, -farDays)
}

// Rank gives an item's Urgency, and whether it is urgent: from its projection if it has one. One that is
// not to be ordered is urgent only if customers are waiting, or it runs out before its lines come.
func Rank(f *schemas.Facts, ordering bool) (urgency float64, urgent bool) {
	position, levels := Reckon(f)
	owed := Owed(f.Snapshot)
	if p := f.Projection; p != nil {
		spare := float64(farDays)
		if p.StockOut.Given() {
			spare = float64(p.StockOut - p.Arrival)
		}
		urgent = owed.Given() || p.Urgent() && (ordering || f.Snapshot.OnOrder.Decimal().IsPositive())
		return rank(spare, urgent), urgent
	}
	if f.Timing != nil {
		levels.LeadTimeDays = f.Timing.LeadDays
	}
	if owed.Given() {
		position = owed.Decimal().Neg() // what is on order serves nobody until it comes
	}
	return Urgency(position, levels), owed.Given() || ordering && Urgent(position, levels)
}

// ChaseFrom is the day from which one of an item's lines is to be chased: it is overdue, or comes after
// it is needed. It is not given if there will be none.
func ChaseFrom(f *schemas.Facts) (from schemas.Date) {
	if f.Orders == nil || f.Orders.Problem != "" || f.Timing == nil {
		return 0
	}
	_, late := TooLate(f)
	_, stockOut := Cover(f)
	for _, line := range OpenLines(f) {
		if late || stockOut.Given() && line.Due > stockOut {
			return f.Timing.Day
		}
		if line.Due.Given() && (!from.Given() || line.Due < from) {
			from = line.Due + 1
		}
	}
	return from
}

func coverDays(position decimal.Decimal, levels schemas.Levels) float64 {
	units := approximate(position)
	if demand := levels.DailyDemand.Decimal(); demand.IsPositive() {
		return units / approximate(demand)
	}
	if point := levels.ReorderPoint.Decimal(); point.IsPositive() {
		return units / approximate(point) * assumedCoverDays
	}
	return units * assumedCoverDays
}

// Urgent reports whether stock is likely to run out before an order could arrive: cover no longer
// than the lead time where both are known, else a position of half the reorder point or less.
func Urgent(position decimal.Decimal, levels schemas.Levels) bool {
	if demand := levels.DailyDemand.Decimal(); demand.IsPositive() && levels.LeadTimeDays.Given() {
		return position.LessThanOrEqual(demand.Mul(levels.LeadTimeDays.Decimal()))
	}
	return position.Add(position).LessThanOrEqual(levels.ReorderPoint.Decimal())
}

// Owed is what customers are still waiting for once everything on hand has gone to them. It is not
// supplied when there is nothing, or when on hand is unknown.
func Owed(s *schemas.Snapshot) schemas.Number {
	if !s.StockUnits.Given() || !s.Committed.Given() && !s.StockUnits.Negative() {
		return ""
	}
	if owed := s.Committed.Decimal().Sub(s.StockUnits.Decimal()); owed.IsPositive() {
		return schemas.NumberOf(owed)
	}
	return ""
}

func approximate(value decimal.Decimal) float64 {
	number, _ := strconv.ParseFloat(value.String(), 64)
	return number
}
