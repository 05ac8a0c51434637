package policy_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/replenish/replenish/internal/policy"
	"github.com/replenish/replenish/schemas"
)

func TestUrgencyRanksByCoverLessLeadTime(t *testing.T) {
	assert.IsIncreasing(t, []float64{
		policy.Urgency(dec("30"), levels{ReorderPoint: "70", DailyDemand: "1", LeadTimeDays: "60"}),
		policy.Urgency(dec("-2"), levels{ReorderPoint: "0"}),
		policy.Urgency(dec("0"), levels{ReorderPoint: "0", DailyDemand: "0"}),
		policy.Urgency(dec("100"), levels{ReorderPoint: "1000"}),
		policy.Urgency(dec("5"), levels{ReorderPoint: "10"}),
		policy.Urgency(dec("1"), levels{ReorderPoint: "100", DailyDemand: "0.01"}),
		// These are not urgent.
		policy.Urgency(dec("9"), levels{ReorderPoint: "10", LeadTimeDays: "90"}),
		policy.Urgency(dec("90"), levels{ReorderPoint: "100", DailyDemand: "300"}),
		policy.Urgency(dec("61"), levels{ReorderPoint: "70", DailyDemand: "1", LeadTimeDays: "60"}),
		policy.Urgency(dec("5"), levels{ReorderPoint: "10", DailyDemand: "1", LeadTimeDays: "2"}),
	})
}

func TestOwed(t *testing.T) {
	for stock, want := range map[[2]schemas.Number]schemas.Number{
		{"0", "15"}: "15", {"5", "20"}: "15", {"-3", ""}: "3", {"5", "5"}: "", {"0", ""}: "", {"", "4"}: "",
	} {
		assert.Equal(t, want, policy.Owed(&schemas.Snapshot{StockUnits: stock[0], Committed: stock[1], OnOrder: "100"}), stock)
	}
}

func TestUrgent(t *testing.T) {
	known := levels{ReorderPoint: "100", DailyDemand: "2", LeadTimeDays: "3"}
	assert.True(t, policy.Urgent(dec("5.9"), known))
	assert.False(t, policy.Urgent(dec("6.1"), known))

	unknown := levels{ReorderPoint: "100", DailyDemand: "2"}
	assert.True(t, policy.Urgent(dec("50"), unknown))
	assert.False(t, policy.Urgent(dec("50.1"), unknown))
}
