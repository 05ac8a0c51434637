package policy

import (
	"github.com/shopspring/decimal"

	"github.com/replenish/replenish/schemas"
)

// Raise is how far promotions lift an item's typed levels: by the further demand that they bring before
// an order placed at the next review could come. With no daily demand, the reorder point is taken to be the
// demand of those days.
func Raise(f *schemas.Facts) decimal.Decimal {
	if len(f.Uplifts) == 0 || f.Timing == nil || !f.Policy.ReorderPoint.Given() {
		return decimal.Zero
	}
	lead, given := LeadDays(f)
	if !given {
		lead = AssumedLeadDays
	}
	horizon := schemas.Date(max(1, lead+ReviewDays(f.Policy.Levels)))
	var extraDays decimal.Decimal
	for _, u := range f.Uplifts {
		days := min(u.Until+1, f.Timing.Day+horizon) - max(u.From, f.Timing.Day)
		extraDays = extraDays.Add(u.Share.Decimal().Mul(decimal.NewFromInt32(int32(max(0, days)))))
	}
	if daily := f.Policy.DailyDemand.Decimal(); daily.IsPositive() {
		return daily.Mul(extraDays).Ceil()
	}
	return f.Policy.ReorderPoint.Decimal().Mul(extraDays).Div(decimal.NewFromInt32(int32(horizon))).Ceil()
}

// typedLevels are an item's levels, as its promotions leave them.
func typedLevels(f *schemas.Facts) schemas.Levels {
	levels := f.Policy.Levels
	if len(f.Uplifts) == 0 {
		return levels
	}
	raise := Raise(f)
	for _, level := range []*schemas.Number{&levels.ReorderPoint, &levels.OrderUpTo} {
		if level.Given() {
			*level = schemas.NumberOf(decimal.Max(decimal.Zero, level.Decimal().Add(raise)))
		}
	}
	return levels
}

// Lift scales the demand of each day from a date by the promotions that it falls in.
func Lift(demand []float64, from schemas.Date, uplifts []schemas.Uplift) {
	for _, u := range uplifts {
		factor := 1 + float(u.Share)
		for day := max(0, int(u.From-from)); day < len(demand) && day <= int(u.Until-from); day++ {
			demand[day] = float64(demand[day] * factor)
		}
	}
}
