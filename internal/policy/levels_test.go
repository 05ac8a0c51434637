package policy_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/replenish/replenish/internal/policy"
	"github.com/replenish/replenish/schemas"
)

func TestOverride(t *testing.T) {
	full := levels{
		ReorderPoint: "1", OrderUpTo: "2", MinimumOrder: "3", Multiple: "4", LeadTimeDays: "5", DailyDemand: "6",
		Trigger: schemas.AtOrBelow, Rounding: schemas.RoundDown,
	}
	zeros := levels{
		ReorderPoint: "0", OrderUpTo: "0", MinimumOrder: "0", Multiple: "0", LeadTimeDays: "0", DailyDemand: "0",
		Trigger: schemas.Below, Rounding: schemas.RoundUp,
	}
	for name, c := range map[string]struct{ weak, strong, want levels }{
		"blanks change nothing":       {full, levels{}, full},
		"zero is not blank":           {full, zeros, zeros},
		"a lot replaces a level":      {levels{OrderUpTo: "20"}, levels{OrderQuantity: "5"}, levels{OrderQuantity: "5"}},
		"a level replaces a lot":      {levels{OrderQuantity: "5"}, levels{OrderUpTo: "20"}, levels{OrderUpTo: "20"}},
		"a lot of 0 leaves the level": {levels{OrderUpTo: "20"}, levels{OrderQuantity: "0"}, levels{OrderUpTo: "20", OrderQuantity: "0"}},
	} {
		assert.Equal(t, c.want, policy.Override(c.weak, c.strong), name)
	}
}

func TestValidate(t *testing.T) {
	for _, usable := range []levels{
		{ReorderPoint: "0"},
		{ReorderPoint: "10", OrderUpTo: "10"},
		{ReorderPoint: "10", OrderUpTo: "20", OrderQuantity: "0", Multiple: "0"},
	} {
		assert.NoError(t, policy.Validate(usable))
	}
	for problem, l := range map[string]levels{
		"order_up_to (9.99) is below reorder_point (10)": {ReorderPoint: "10", OrderUpTo: "9.99"},
		"both set":                   {OrderUpTo: "20", OrderQuantity: "5"},
		`trigger is "auto"`:          {Trigger: "auto"},
		`rounding is "near"`:         {Rounding: "near"},
		"reorder_point is negative":  {ReorderPoint: "-1"},
		"order_up_to is negative":    {OrderUpTo: "-1"},
		"order_quantity is negative": {OrderQuantity: "-1"},
		"minimum_order is negative":  {MinimumOrder: "-1"},
		"multiple is negative":       {Multiple: "-0.5"},
		"lead_time_days is negative": {LeadTimeDays: "-1"},
		"daily_demand is negative":   {DailyDemand: "-1"},
	} {
		assert.ErrorContains(t, policy.Validate(l), problem)
	}
}
