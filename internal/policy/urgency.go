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
	if Urgent(position, levels) {
		return min(spare, farDays)
	}
	return 3*farDays + max(spare, -farDays)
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
