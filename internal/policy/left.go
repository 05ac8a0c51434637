package policy

import (
	"time"

	"github.com/shopspring/decimal"

	"github.com/replenish/replenish/schemas"
)

// Line is a quantity that has been ordered, and that a decision's snapshot does not show.
type Line struct {
	Quantity decimal.Decimal
	Due      time.Time
}

// Left is what remains to order of a decision, given such lines: what the rule would order if they
// were already on order. It is not supplied when that is nothing.
func Left(d *schemas.Decision, lines []Line) schemas.Number {
	if d.Outcome != schemas.Accept || len(lines) == 0 {
		return d.Quantity
	}
	position := Position(d.Snapshot)
	for _, line := range lines {
		position = position.Add(line.Quantity)
	}
	if order := Plan(position, d.Policy.Levels); order.Quantity.IsPositive() {
		return schemas.NumberOf(order.Quantity)
	}
	return ""
}
