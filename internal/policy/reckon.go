package policy

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/replenish/replenish/schemas"
)

// DefaultReviewDays is how long it is until the next chance to order, if nobody says.
const DefaultReviewDays = 7

// Reckon gives the position and the levels that an item's order is worked out from. A forecast's need
// is put as a reorder point that far above the position, so minimums, multiples and lots apply to
// it as to any other order.
func Reckon(f *schemas.Facts) (decimal.Decimal, schemas.Levels) {
	position := pooledPosition(f)
	if !f.FromForecast() {
		if beyond := Beyond(f); len(beyond) > 0 {
			position = position.Sub(Outstanding(beyond))
		}
		return position, typedLevels(f)
	}
	if f.Projection == nil {
		return position, schemas.Levels{}
	}
	return position, needing(f.Projection.Need.Decimal(), position, f.Policy.Levels)
}

func needing(need, position decimal.Decimal, levels schemas.Levels) schemas.Levels {
	levels.ReorderPoint, levels.OrderUpTo, levels.Trigger = schemas.NumberOf(position.Add(need)), "", schemas.Below
	return levels
}

// Outstanding is what lines have still to bring.
func Outstanding(lines []schemas.Line) (total decimal.Decimal) {
	for _, line := range lines {
		total = total.Add(line.Quantity.Decimal())
	}
	return total
}

// Beyond returns the lines that do not count towards a typed level: those due after an order placed
// at the next review would come.
func Beyond(f *schemas.Facts) (late []schemas.Line) {
	if f.Orders == nil || f.Timing == nil || !f.Timing.LeadDays.Given() {
		return nil
	}
	horizon := f.Timing.Day + schemas.Date(days(f.Timing.LeadDays)+ReviewDays(f.Policy.Levels))
	for _, line := range OpenLines(f) {
		if line.Due > horizon {
			late = append(late, line)
		}
	}
	return late
}

// TooLate returns the first line to pull forward, for an item that is short only because lines come too late.
func TooLate(f *schemas.Facts) (schemas.Line, bool) {
	if f.FromForecast() {
		line := cmp.Or(f.Projection, &schemas.Projection{}).TooLate
		return line, line.Quantity.Given()
	}
	late := Beyond(f)
	if len(late) == 0 {
		return schemas.Line{}, false
	}
	if all, levels := pooledPosition(f), typedLevels(f); Triggered(all, levels) || !Triggered(all.Sub(Outstanding(late)), levels) {
		return schemas.Line{}, false
	}
	return slices.MinFunc(late, func(a, b schemas.Line) int { return cmp.Compare(a.Due, b.Due) }), true
}

// ReviewDays is the whole days until the next chance to order.
func ReviewDays(levels schemas.Levels) int {
	if !levels.ReviewDays.Given() {
		return DefaultReviewDays
	}
	return days(levels.ReviewDays)
}

// LeadDays is the whole days that an item's orders take, if anything says.
func LeadDays(f *schemas.Facts) (int, bool) {
	lead := f.Policy.LeadTimeDays
	if f.Timing != nil {
		lead = f.Timing.LeadDays
	}
	return days(lead), lead.Given()
}

// days rounds up, and keeps an absurd figure from overflowing.
func days(n schemas.Number) int { return int(math.Ceil(max(-1, min(float(n), 100_000)))) }

// SituationOf gathers what an order from the forecast depends on. The facts must have a forecast and timing.
func SituationOf(f *schemas.Facts) *Situation {
	p := &f.Policy
	situation := &Situation{
		Forecast: *f.Demand.Forecast, Supply: f.Timing.Supply, Start: f.Timing.Day, Uplifts: f.Uplifts,
		LeadDays: days(f.Timing.LeadDays), ReviewDays: ReviewDays(p.Levels),
		ServiceLevel: p.ServiceLevel, HoldingCost: p.HoldingCost, ShortageCost: p.ShortageCost, Unmet: p.Unmet,
	}
	situation.Stock, situation.Lines = stockAndLines(f)
	return situation
}

// ProjectionOf follows an item's stock through its lines and its forecast. It is nil unless the
// facts have all that takes.
func ProjectionOf(f *schemas.Facts) *schemas.Projection {
	if f.Snapshot == nil || f.Demand == nil || !f.Demand.Sold() || f.Timing == nil || !f.Timing.LeadDays.Given() {
		return nil
	}
	need, err := Assess(SituationOf(f))
	if err != nil {
		return nil
	}
	return &schemas.Projection{
		Need: schemas.NumberOf(need.Quantity), ServiceLevel: figures(need.ServiceLevel, 4), Weekly: figures(need.Weekly, 3),
		Arrival: need.Arrival, LeftThen: figures(need.StockAtArrival, 3), ReviewDemand: figures(need.ReviewDemand, 3),
		StockOut: need.StockOut, TooLate: *cmp.Or(need.TooLate, &schemas.Line{}),
	}
}

// figures rounds to so many significant figures, and to no more than four places.
func figures(x float64, n int) schemas.Number {
	rounded := strconv.FormatFloat(x, 'g', n, 64)
	if x > 0 && !strings.Contains(rounded, "e") && len(rounded) <= len("0.0000") {
		return schemas.Number(rounded) // it is spelled as a Number already
	}
	return schemas.NumberOf(decimal.RequireFromString(rounded).Round(4))
}

// Describe names a line, such as "the 60 of PO-7, due 2026-01-12".
func Describe(line schemas.Line) string {
	words := "the " + string(line.Quantity)
	if line.Ref != "" {
		words += " of " + schemas.Printable(schemas.Clip(line.Ref, 60))
	}
	if line.Due.Given() {
		words += ", due " + line.Due.String()
	}
	return words
}
