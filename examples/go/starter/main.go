// Starter schedules the source erp, runs it once, and reports new stock for one of its items. It
// needs a cluster in TEMPORAL_ADDRESS, or replenish serve at its default address.
package main

import (
	"context"
	"fmt"
	"log"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/contrib/envconfig"

	"github.com/replenish/replenish/schemas"
	"github.com/replenish/replenish/starter"
)

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	temporal, err := client.DialContext(ctx, envconfig.MustLoadDefaultClientOptions())
	if err != nil {
		return err
	}
	defer temporal.Close()
	replenish := starter.New(temporal)

	mornings := starter.Schedule{Source: "erp", Cron: "0 6 * * *", TimeZone: "Europe/Berlin", Overlap: starter.OverlapBuffer}
	if err := replenish.SyncSchedules(ctx, []starter.Schedule{mornings}); err != nil {
		return err
	}
	result, err := replenish.Run(ctx, "erp")
	if err != nil {
		return err
	}
	fmt.Println(result.Decisions.Of(schemas.Accept), "to order,", result.Decisions.Of(schemas.Hold), "held")

	return replenish.Notify(ctx, "erp", schemas.Item{SKU: "SKU-17"})
}
