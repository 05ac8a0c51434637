package policy

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/replenish/replenish/schemas"
)

// Override lays one set of levels over another. A layer that says how to size an order, by level
// or by lot, replaces the weaker layer's way of doing so.
func Override(weak, strong schemas.Levels) schemas.Levels {
	if strong.OrderUpTo.Given() || strong.OrderQuantity.Decimal().IsPositive() {
		weak.OrderUpTo, weak.OrderQuantity = "", ""
	}
	return schemas.Levels{
		ReorderPoint:  cmp.Or(strong.ReorderPoint, weak.ReorderPoint),
		OrderUpTo:     cmp.Or(strong.OrderUpTo, weak.OrderUpTo),
		OrderQuantity: cmp.Or(strong.OrderQuantity, weak.OrderQuantity),
		MinimumOrder:  cmp.Or(strong.MinimumOrder, weak.MinimumOrder),
		Multiple:      cmp.Or(strong.Multiple, weak.Multiple),
		Trigger:       cmp.Or(strong.Trigger, weak.Trigger),
		Rounding:      cmp.Or(strong.Rounding, weak.Rounding),
		LeadTimeDays:  cmp.Or(strong.LeadTimeDays, weak.LeadTimeDays),
		DailyDemand:   cmp.Or(strong.DailyDemand, weak.DailyDemand),
	}
}

// Validate says why levels cannot be used. A lot or a multiple of 0 means none, as it does in the
// systems that export them.
func Validate(levels schemas.Levels) error {
	for _, field := range [...]struct {
		name  string
		value schemas.Number
	}{
		{"reorder_point", levels.ReorderPoint}, {"order_up_to", levels.OrderUpTo},
		{"order_quantity", levels.OrderQuantity}, {"minimum_order", levels.MinimumOrder},
		{"multiple", levels.Multiple}, {"lead_time_days", levels.LeadTimeDays}, {"daily_demand", levels.DailyDemand},
	} {
		if field.value.Negative() {
			return fmt.Errorf("%s is negative (%s)", field.name, field.value)
		}
	}
	switch {
	case levels.Trigger != "" && levels.Trigger != schemas.Below && levels.Trigger != schemas.AtOrBelow:
		return fmt.Errorf("trigger is %q, not below or at_or_below", levels.Trigger)
	case levels.Rounding != "" && levels.Rounding != schemas.RoundUp && levels.Rounding != schemas.RoundDown:
		return fmt.Errorf("rounding is %q, not up or down", levels.Rounding)
	case !levels.OrderUpTo.Given():
		return nil
	case levels.OrderQuantity.Decimal().IsPositive():
		return errors.New("order_up_to and order_quantity are both set; keep one")
	case levels.OrderUpTo.Decimal().LessThan(levels.ReorderPoint.Decimal()):
		return fmt.Errorf("order_up_to (%s) is below reorder_point (%s)", levels.OrderUpTo, levels.ReorderPoint)
	}
	return nil
}
