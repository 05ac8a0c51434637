package worker_test

import (
	"context"
	"errors"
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

func TestMain(m *testing.M) { shop.Run(m, nil) }

// The worker serves the sources of replenish.yaml until its context ends.
func ExampleRun() {
	temporal, err := client.Dial(client.Options{HostPort: os.Getenv("TEMPORAL_ADDRESS"), Logger: sdklog.NewStructuredLogger(slog.Default())})
	if err != nil {
		log.Fatal(err)
	}
	defer temporal.Close()

	ctx, stop := context.WithCancel(context.Background())
	stopped := make(chan error)
	go func() { stopped <- worker.Run(ctx, worker.Options{Client: temporal}) }()

	result, err := starter.New(temporal).Run(ctx, "erp")
	stop()
	fmt.Println(result.Decisions.Of(schemas.Accept), "to order;", errors.Join(err, <-stopped))
	// Output: 1 to order; <nil>
}
