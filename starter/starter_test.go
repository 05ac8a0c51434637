package starter_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/schemas"
	"github.com/replenish/replenish/starter"
)

// With no client, a call that reached Temporal would panic.
func TestMistakesAreRefusedBeforeAnythingIsSent(t *testing.T) {
	c, ctx := starter.New(nil), t.Context()
	_, err := c.Run(ctx, "a/b")
	require.ErrorContains(t, err, "cannot name a source")
	require.ErrorContains(t, c.Notify(ctx, "erp", schemas.Item{SKU: "A"}, schemas.Item{}), "is not an item")

	good := starter.Schedule{Source: "erp", Cron: "0 * * * *"}
	require.ErrorContains(t, c.SyncSchedules(ctx, []starter.Schedule{good, {Cron: good.Cron}}), "cannot name a source")
	require.ErrorContains(t, c.SyncSchedules(ctx, []starter.Schedule{good, {Source: "erp", Cron: good.Cron, Overlap: "all"}}), "buffer_one")
	require.ErrorContains(t, c.SyncSchedules(ctx, []starter.Schedule{good, {Source: "erp"}}), "cron")
}
