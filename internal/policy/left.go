package policy

import (
	"github.com/replenish/replenish/schemas"
)

// Left is what remains to order of a decision, given lines that have been ordered and that its
// snapshot does not show, and the day of the planner's last order. It is not supplied when that is nothing.
func Left(d *schemas.Decision, taken []schemas.Line, lastOrdered schemas.Date) schemas.Number {
	if d.Outcome != schemas.Accept {
		return d.Quantity
	}
	position, levels := Reckon(&d.Facts)
	covered := Outstanding(taken)
	if d.FromForecast() {
		s := SituationOf(&d.Facts)
		lines := len(s.Lines)
		for _, line := range taken {
			// One ordered from this plan is its order, and so counts in full whatever a supplier may do.
			if line.Ordered < s.Start || line.Due > line.Ordered+schemas.Date(s.LeadDays+s.ReviewDays) {
				s.Lines, covered = append(s.Lines, line), covered.Sub(line.Quantity.Decimal())
			}
		}
		if canWait(*s, &d.Policy, lastOrdered) {
			return ""
		}
		if len(s.Lines) > lines {
			need, _ := Assess(s) // it was assessed to be accepted
			levels = needing(need.Quantity, position, levels)
		}
	}
	if len(taken) == 0 {
		return d.Quantity
	}
	if order := Plan(position.Add(covered), levels); order.Quantity.IsPositive() {
		return schemas.NumberOf(order.Quantity)
	}
	return ""
}

// canWait reports whether an item that was ordered on an earlier day of this review period is expected
// to last until the next regular order comes. It would otherwise be offered a day's demand every day.
func canWait(s Situation, p *schemas.Policy, lastOrdered schemas.Date) bool {
	until := int(NextReview(p, lastOrdered) - s.Start)
	// A plan that reaches past the next order day is that day's regular order.
	if !lastOrdered.Given() || lastOrdered >= s.Start || until <= 0 || p.Terms.SetsReview && until < s.ReviewDays {
		return false
	}
	s.ReviewDays, s.ServiceLevel, s.HoldingCost, s.ShortageCost = until, "0.5", "", ""
	need, err := Assess(&s)
	// Lumpy demand is most often none in a few days, which is no reason to leave a shelf empty.
	return err == nil && !need.Quantity.IsPositive() && (need.StockAtArrival > 0 || need.ReviewDemand < 1)
}
