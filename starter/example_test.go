package starter_test

import (
	"context"
	"fmt"
	"log"
	"log/slog"
	"os"
	"testing"

	"go.temporal.io/sdk/client"
	sdklog "go.temporal.io/sdk/log"

	"github.com/replenish/replenish/schemas"
	"github.com/replenish/replenish/starter"
	"github.com/replenish/replenish/tests/harness/shop"
	"github.com/replenish/replenish/worker"
)

func TestMain(m *testing.M) {
	shop.Run(m, func(ctx context.Context, c client.Client) error { return worker.Run(ctx, worker.Options{Client: c}) })
}

func dial() client.Client {
	temporal, err := client.Dial(client.Options{HostPort: os.Getenv("TEMPORAL_ADDRESS"), Logger: sdklog.NewStructuredLogger(slog.Default())})
	if err != nil {
		log.Fatal(err)
	}
	return temporal
}

func ExampleClient_Run() {
	temporal := dial()
	defer temporal.Close()

	result, err := starter.New(temporal).Run(context.Background(), "erp")
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(result.Decisions.Of(schemas.Accept), "to order,", result.Decisions.Of(schemas.Hold), "held")
	// Output: 1 to order, 1 held
}

func ExampleClient_Notify() {
	temporal := dial()
	defer temporal.Close()

	// The worker reads the item again. The signal itself is never evidence.
	err := starter.New(temporal).Notify(context.Background(), "erp", schemas.Item{SKU: "SKU-17"})
	fmt.Println(err)
	// Output: <nil>
}

func ExampleClient_SyncSchedules() {
	temporal := dial()
	defer temporal.Close()

	mornings := starter.Schedule{Source: "erp", Cron: "0 6 * * *", TimeZone: "Europe/Berlin"}
	err := starter.New(temporal).SyncSchedules(context.Background(), []starter.Schedule{mornings})
	fmt.Println(err)
	// Output: <nil>
}
