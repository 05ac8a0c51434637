package policy_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/replenish/replenish/internal/policy"
)

func TestUrgencyRanksLeastCoverFirst(t *testing.T) {
	assert.IsIncreasing(t, []float64{
		policy.Urgency(dec("-2"), levels{ReorderPoint: "0"}),
		policy.Urgency(dec("0"), levels{ReorderPoint: "0", DailyDemand: "0"}),
		policy.Urgency(dec("90"), levels{ReorderPoint: "100", DailyDemand: "300"}),
		policy.Urgency(dec("100"), levels{ReorderPoint: "1000"}),
		policy.Urgency(dec("5"), levels{ReorderPoint: "10"}),
		policy.Urgency(dec("1"), levels{ReorderPoint: "100", DailyDemand: "0.01"}),
	})
	assert.InDelta(t, 2.5, policy.Urgency(dec("10"), levels{ReorderPoint: "99", DailyDemand: "4"}), 1e-9, "days of cover")
}

func TestUrgent(t *testing.T) {
	known := levels{ReorderPoint: "100", DailyDemand: "2", LeadTimeDays: "3"}
	assert.True(t, policy.Urgent(dec("5.9"), known))
	assert.False(t, policy.Urgent(dec("6.1"), known))

	unknown := levels{ReorderPoint: "100", DailyDemand: "2"}
	assert.True(t, policy.Urgent(dec("50"), unknown))
	assert.False(t, policy.Urgent(dec("50.1"), unknown))
}
