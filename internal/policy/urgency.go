package policy

import (
	"strconv"

	"github.com/shopspring/decimal"

	"github.com/replenish/replenish/schemas"
)

// assumedCoverDays lets the two measures of urgency share one scale: where demand is unknown, a
// reorder point is taken to cover a week.
const assumedCoverDays = 7

// Urgency ranks an item, lowest first: days of cover where demand is known, else position over
// reorder point. It only orders lists, so it may be inexact.
func Urgency(position decimal.Decimal, levels schemas.Levels) float64 {
	units := approximate(position)
	if demand := levels.DailyDemand.Decimal(); demand.IsPositive() {
		return units / approximate(demand)
	}
	if point := levels.ReorderPoint.Decimal(); point.IsPositive() {
		return units / approximate(point) * assumedCoverDays
	}
	return units * assumedCoverDays
}

// Urgent reports whether stock is likely to run out before an order could arrive: cover shorter
// than the lead time where both are known, else a position of half the reorder point or less.
func Urgent(position decimal.Decimal, levels schemas.Levels) bool {
	if demand := levels.DailyDemand.Decimal(); demand.IsPositive() && levels.LeadTimeDays.Given() {
		return position.LessThanOrEqual(demand.Mul(levels.LeadTimeDays.Decimal()))
	}
	return position.Add(position).LessThanOrEqual(levels.ReorderPoint.Decimal())
}

func approximate(value decimal.Decimal) float64 {
	number, _ := strconv.ParseFloat(value.String(), 64)
	return number
}
