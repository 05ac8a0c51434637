// Package policy is the reorder arithmetic, in exact decimals. It does no I/O and reads no clock.
package policy

import (
	"fmt"

	"github.com/shopspring/decimal"

	"github.com/replenish/replenish/schemas"
)

// RuleVersion is recorded with each decision. Raise it when the same facts could be decided
// differently, and keep the older rule so that verify can still recompute what it decided.
const RuleVersion = 1

var one = decimal.NewFromInt(1)

// Position is on hand + on order - committed, unless the source worked it out itself.
func Position(s *schemas.Snapshot) decimal.Decimal {
	if s.Position.Given() {
		return s.Position.Decimal()
	}
	position := s.StockUnits.Decimal()
	if s.OnOrder.Given() {
		position = position.Add(s.OnOrder.Decimal())
	}
	if s.Committed.Given() {
		position = position.Sub(s.Committed.Decimal())
	}
	return position
}

// Triggered reports whether a position calls for an order.
func Triggered(position decimal.Decimal, levels schemas.Levels) bool {
	order := position.Cmp(levels.ReorderPoint.Decimal())
	return order < 0 || (order == 0 && levels.Trigger == schemas.AtOrBelow)
}

// Order is what the rule would order, and how it got there.
type Order struct {
	Quantity decimal.Decimal
	// Steps can be followed by hand. There are none when nothing is ordered.
	Steps []string
}

// Plan works out the order for a position. The levels must have passed Validate.
// The result always clears the trigger, or the next run would order again.
func Plan(position decimal.Decimal, levels schemas.Levels) Order {
	var order Order
	if !Triggered(position, levels) {
		return order
	}
	step := func(quantity decimal.Decimal, format string, args ...any) {
		order.Quantity = quantity
		order.Steps = append(order.Steps, fmt.Sprintf(format, args...)+": "+quantity.String())
	}
	clears := func() bool { return !Triggered(position.Add(order.Quantity), levels) }

	shortfall := levels.ReorderPoint.Decimal().Sub(position)
	switch lot := levels.OrderQuantity.Decimal(); {
	case levels.OrderUpTo.Given():
		step(levels.OrderUpTo.Decimal().Sub(position), "Order-up-to level %s less position %s", levels.OrderUpTo, position)
	case lot.IsPositive():
		lots := floorTo(shortfall, lot)
		if Triggered(position.Add(lots), levels) {
			lots = lots.Add(lot)
		}
		step(lots, "The fewest lots of %s that clear the reorder point", lot)
	default:
		step(shortfall, "Reorder point %s less position %s", levels.ReorderPoint, position)
	}

	minimum := levels.MinimumOrder.Decimal()
	if order.Quantity.LessThan(minimum) {
		step(minimum, "Raised to the minimum order")
	}

	multiple := levels.Multiple.Decimal()
	if !multiple.IsPositive() {
		if !clears() {
			step(order.Quantity.Add(one), "One more unit, to rise above the reorder point")
		}
		return order
	}
	if floor := floorTo(order.Quantity, multiple); !floor.Equal(order.Quantity) {
		if levels.Rounding == schemas.RoundDown {
			step(floor, "Rounded down to a multiple of %s", multiple)
		} else {
			step(floor.Add(multiple), "Rounded up to a multiple of %s", multiple)
		}
	}
	for !clears() || order.Quantity.LessThan(minimum) {
		step(order.Quantity.Add(multiple), "One more multiple, to clear the reorder point and any minimum order")
	}
	return order
}

// floorTo rounds a quantity that is not negative down to a multiple, without dividing inexactly.
func floorTo(quantity, multiple decimal.Decimal) decimal.Decimal {
	return quantity.Sub(remainder(quantity, multiple))
}

func remainder(quantity, multiple decimal.Decimal) decimal.Decimal {
	_, rest := quantity.QuoRem(multiple, 0)
	return rest
}

// Sum spells out a snapshot's position.
func Sum(s *schemas.Snapshot) string {
	if s.Position.Given() {
		return fmt.Sprintf("position %s, as the source gives it", s.Position)
	}
	part := func(n schemas.Number, name string) string {
		if !n.Given() {
			return name + " (not supplied)"
		}
		return string(n) + " " + name
	}
	sum := part(s.StockUnits, "on hand") + " + " + part(s.OnOrder, "on order") + " - " + part(s.Committed, "committed")
	if !s.StockUnits.Given() {
		return sum + " = unknown"
	}
	return sum + " = " + Position(s).String()
}

// Against says how a position compares with the reorder point.
func Against(position decimal.Decimal, levels schemas.Levels) string {
	relation := "is not below"
	switch triggered, inclusive := Triggered(position, levels), levels.Trigger == schemas.AtOrBelow; {
	case triggered && inclusive:
		relation = "is at or below"
	case triggered:
		relation = "is below"
	case inclusive:
		relation = "is above"
	}
	return "Position " + position.String() + " " + relation + " the reorder point of " + string(levels.ReorderPoint)
}
