package policy

import (
	"fmt"

	"github.com/shopspring/decimal"

	"github.com/replenish/replenish/schemas"
)

// Band returns the least and the most that a model may order, around the rule's quantity.
func Band(baseline decimal.Decimal, band schemas.Number) (low, high decimal.Decimal) {
	reach := baseline.Mul(band.Decimal())
	return baseline.Sub(reach), baseline.Add(reach)
}

// Step is the pack size that an adjusted quantity must respect, or zero for none.
func Step(levels schemas.Levels) decimal.Decimal {
	if multiple := levels.Multiple.Decimal(); multiple.IsPositive() {
		return multiple
	}
	return levels.OrderQuantity.Decimal()
}

// Allows says why a quantity may not replace the rule's own for this position.
func Allows(quantity, position decimal.Decimal, p schemas.Policy) error {
	baseline := Plan(position, p.Levels).Quantity
	if quantity.Equal(baseline) {
		return nil
	}
	low, high := Band(baseline, p.QuantityBand)
	switch step := Step(p.Levels); {
	case quantity.LessThan(low) || quantity.GreaterThan(high):
		return fmt.Errorf("%s is outside %s to %s, the band around the rule's %s", quantity, low, high, baseline)
	case quantity.LessThan(p.MinimumOrder.Decimal()):
		return fmt.Errorf("%s is below the minimum order of %s", quantity, p.MinimumOrder)
	case Triggered(position.Add(quantity), p.Levels):
		return fmt.Errorf("%s would leave the position too low, at %s", quantity, position.Add(quantity))
	case step.IsPositive() && !remainder(quantity, step).IsZero():
		return fmt.Errorf("%s is not a multiple of %s", quantity, step)
	}
	return nil
}
