package policy

import (
	"errors"
	"fmt"

	"github.com/replenish/replenish/schemas"
)

// Override lays one set of levels over another. A layer that says how to size an order, by level
// or by lot, replaces the weaker layer's way of doing so.
func Override(weak, strong schemas.Levels) schemas.Levels {
	// A cost goes with its own currency, and a purchase unit with its own size.
	if strong.UnitCost.Given() || strong.PurchaseUnitCost.Given() {
		weak.UnitCost, weak.PurchaseUnitCost, weak.Currency = "", "", ""
	}
	if strong.PurchaseUnit != "" && strong.PurchaseUnit != weak.PurchaseUnit && weak.PurchaseUnit != "" {
		weak.PurchaseUnitSize, weak.PurchaseUnitCost = "", ""
	}
	sized := false
	for _, field := range schemas.Fields {
		sized = sized || field.Sizes && field.Says(*field.In(&strong))
	}
	for _, field := range schemas.Fields {
		if value := *field.In(&strong); value != "" || sized && field.Sizes {
			*field.In(&weak) = value
		}
	}
	return weak
}

// ValidateFields says why some field cannot have its value, whether or not it is in force.
func ValidateFields(levels schemas.Levels) error {
	for _, field := range schemas.Fields {
		if err := field.Check(*field.In(&levels)); err != nil {
			return err
		}
	}
	if levels.ForecastProblem != "" {
		return errors.New(levels.ForecastProblem)
	}
	return nil
}

// Validate says why an item's levels cannot be used.
func Validate(levels schemas.Levels) error {
	if err := ValidateFields(levels.InForce()); err != nil {
		return err
	}
	switch {
	case !levels.OrderUpTo.Given():
		return nil
	case levels.OrderQuantity.Decimal().IsPositive():
		return errors.New("order_up_to and order_quantity are both set; keep one")
	case levels.OrderUpTo.Decimal().LessThan(levels.ReorderPoint.Decimal()):
		return fmt.Errorf("order_up_to (%s) is below reorder_point (%s)", levels.OrderUpTo, levels.ReorderPoint)
	}
	return nil
}
