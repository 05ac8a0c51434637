package policy_test

import (
	"encoding/csv"
	"errors"
	"io/fs"
	"os"
	"slices"
	"testing"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/policy"
	"github.com/replenish/replenish/schemas"
)

type levels = schemas.Levels

var dec = decimal.RequireFromString

func TestPositionAndSum(t *testing.T) {
	for sum, c := range map[string]struct {
		snapshot schemas.Snapshot
		position string
	}{
		"0.1 on hand + 0.2 on order - 0.3 committed = 0":                     {schemas.Snapshot{StockUnits: "0.1", OnOrder: "0.2", Committed: "0.3"}, "0"},
		"4 on hand + on order (not supplied) - committed (not supplied) = 4": {schemas.Snapshot{StockUnits: "4"}, "4"},
		"4 on hand + 0 on order - 6 committed = -2":                          {schemas.Snapshot{StockUnits: "4", OnOrder: "0", Committed: "6"}, "-2"},
		"position 7, as the source gives it":                                 {schemas.Snapshot{StockUnits: "4", OnOrder: "9", Position: "7"}, "7"},
	} {
		assert.Equal(t, sum, policy.Sum(&c.snapshot))
		assert.Equal(t, c.position, policy.Position(&c.snapshot).String(), sum)
	}
	assert.Equal(t, "on hand (not supplied) + 5 on order - committed (not supplied) = unknown", policy.Sum(&schemas.Snapshot{OnOrder: "5"}))
}

func TestTrigger(t *testing.T) {
	for _, c := range []struct {
		position  string
		trigger   schemas.Trigger
		triggered bool
		relation  string
	}{
		{"9", "", true, "is below"},
		{"10", "", false, "is not below"},
		{"9.99999999999999999", schemas.Below, true, "is below"},
		{"10", schemas.Below, false, "is not below"},
		{"10", schemas.AtOrBelow, true, "is at or below"},
		{"10.00000000000000001", schemas.AtOrBelow, false, "is above"},
	} {
		l := levels{ReorderPoint: "10", Trigger: c.trigger}
		assert.Equal(t, c.triggered, policy.Triggered(dec(c.position), l), c)
		assert.Equal(t, "Position "+c.position+" "+c.relation+" the reorder point of 10", policy.Against(dec(c.position), l))
	}
}

func TestPlan(t *testing.T) {
	const inclusive, down = schemas.AtOrBelow, schemas.RoundDown
	for name, c := range map[string]struct {
		position string
		levels   levels
		want     string
	}{
		"enough stock ignores the minimum":   {"10", levels{MinimumOrder: "50"}, "0"},
		"the shortfall":                      {"4", levels{}, "6"},
		"a backorder adds to it":             {"-3", levels{}, "13"},
		"no multiple, no rounding":           {"8.75", levels{}, "1.25"},
		"up to a level":                      {"4", levels{OrderUpTo: "25"}, "21"},
		"the fewest lots":                    {"1", levels{OrderQuantity: "4"}, "12"},
		"lots that land on the point":        {"2", levels{OrderQuantity: "4"}, "8"},
		"lots that must pass the point":      {"2", levels{OrderQuantity: "4", Trigger: inclusive}, "12"},
		"zeros mean none":                    {"4", levels{OrderQuantity: "0", Multiple: "0"}, "6"},
		"the minimum, then the multiple":     {"9", levels{MinimumOrder: "13", Multiple: "6"}, "18"},
		"an exact multiple stays":            {"9.7", levels{Multiple: "0.1"}, "0.3"},
		"rounded up":                         {"4", levels{OrderUpTo: "25", Multiple: "5"}, "25"},
		"rounded down":                       {"4", levels{OrderUpTo: "25", Multiple: "5", Rounding: down}, "20"},
		"never down to zero":                 {"9", levels{Multiple: "12", Rounding: down}, "12"},
		"never down below the point":         {"3", levels{Multiple: "5", Rounding: down}, "10"},
		"never down below the minimum":       {"9", levels{MinimumOrder: "13", Multiple: "6", Rounding: down}, "18"},
		"one more unit":                      {"10", levels{Trigger: inclusive}, "1"},
		"one more multiple":                  {"5", levels{Multiple: "5", Trigger: inclusive}, "10"},
		"a level that is the point":          {"4", levels{OrderUpTo: "10", Trigger: inclusive}, "7"},
		"a remainder too small for division": {"-0.00000000000000000001", levels{Multiple: "5"}, "15"},
	} {
		c.levels.ReorderPoint = "10"
		assert.Equal(t, c.want, policy.Plan(dec(c.position), c.levels).Quantity.String(), name)
	}
}

func TestStepsCanBeFollowedByHand(t *testing.T) {
	l := levels{ReorderPoint: "10", OrderUpTo: "12", MinimumOrder: "13", Multiple: "6", Rounding: schemas.RoundDown}
	assert.Equal(t, []string{
		"Order-up-to level 12 less position 4: 8",
		"Raised to the minimum order: 13",
		"Rounded down to a multiple of 6: 12",
		"One more multiple, to clear the reorder point and any minimum order: 18",
	}, policy.Plan(dec("4"), l).Steps)
	assert.Empty(t, policy.Plan(dec("10"), l).Steps)
}

func TestQuantitiesThatOtherSystemsExpect(t *testing.T) {
	file, err := os.Open("../../../shared/data/order-quantities.csv")
	if errors.Is(err, fs.ErrNotExist) {
		t.Skip("the reference quantities are not beside this checkout")
	}
	require.NoError(t, err)
	defer func() { assert.NoError(t, file.Close()) }()
	rows, err := csv.NewReader(file).ReadAll()
	require.NoError(t, err)
	require.Greater(t, len(rows), 1)

	for _, row := range rows[1:] {
		text := func(name string) string { return row[slices.Index(rows[0], name)] }
		number := func(name string) schemas.Number { return schemas.Number(text(name)) }
		l := levels{
			ReorderPoint: number("reorder_point"), OrderUpTo: number("order_up_to"), OrderQuantity: number("order_quantity"),
			MinimumOrder: number("minimum_order"), Multiple: number("multiple"),
			Trigger: schemas.Trigger(text("trigger")), Rounding: schemas.Rounding(text("rounding")),
		}
		position := policy.Position(&schemas.Snapshot{StockUnits: number("stock_units"), OnOrder: number("on_order"), Committed: number("committed")})
		require.NoError(t, policy.Validate(l))
		assert.Equal(t, text("expected"), policy.Plan(position, l).Quantity.String(), text("origin"))
	}
}
