package policy_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/replenish/replenish/internal/policy"
	"github.com/replenish/replenish/schemas"
)

// Every case has a position of 4 and a reorder point of 10.
func TestAllows(t *testing.T) {
	for name, c := range map[string]struct {
		levels   levels
		band     schemas.Number
		allowed  []string
		rejected map[string]string
	}{
		"both ends of the band": {levels{OrderUpTo: "24"}, "0.5", []string{"10", "20", "20.5", "30"}, map[string]string{"9.999": "outside 10 to 30", "30.001": "outside"}},
		"no band":               {levels{}, "0", []string{"6"}, map[string]string{"6.001": "outside 6 to 6"}},
		"the reorder point":     {levels{}, "0.5", []string{"6", "9"}, map[string]string{"5.999": "too low"}},
		"an inclusive trigger":  {levels{Trigger: schemas.AtOrBelow}, "0.5", []string{"6.001"}, map[string]string{"6": "too low"}},
		"the minimum":           {levels{OrderUpTo: "24", MinimumOrder: "15"}, "0.5", []string{"15"}, map[string]string{"14.999": "minimum order of 15"}},
		"a multiple":            {levels{Multiple: "0.3"}, "0.5", []string{"6.3", "9"}, map[string]string{"7": "multiple of 0.3"}},
		"whole lots":            {levels{OrderQuantity: "3"}, "0.5", []string{"9"}, map[string]string{"7": "multiple of 3"}},
		"the multiple over lot": {levels{OrderQuantity: "10", Multiple: "2"}, "0.5", []string{"12"}, map[string]string{"11": "multiple of 2"}},
		"a baseline off a lot":  {levels{OrderQuantity: "4", MinimumOrder: "11"}, "0.5", []string{"11", "12"}, map[string]string{"13": "multiple of 4"}},
		"a band that reaches 0": {levels{}, "2", []string{"18"}, map[string]string{"0": "too low", "-1": "below"}},
	} {
		c.levels.ReorderPoint = "10"
		p := schemas.Policy{Levels: c.levels, QuantityBand: c.band}
		for _, quantity := range c.allowed {
			assert.NoError(t, policy.Allows(dec(quantity), dec("4"), p), name)
		}
		for quantity, why := range c.rejected {
			assert.ErrorContains(t, policy.Allows(dec(quantity), dec("4"), p), why, name)
		}
		assert.NoError(t, policy.Allows(dec("0"), dec("11"), p), name)
		assert.Error(t, policy.Allows(dec("12"), dec("11"), p), "%s: enough stock allows no order", name)
	}
}
