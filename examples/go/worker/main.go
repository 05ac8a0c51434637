// Worker runs replenish's worker inside a program of your own, until Ctrl-C. It needs a cluster in
// TEMPORAL_ADDRESS, and a replenish.yaml.
package main

import (
	"context"
	"log"
	"os"
	"os/signal"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/contrib/envconfig"

	"github.com/replenish/replenish/worker"
)

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	options := envconfig.MustLoadDefaultClientOptions()
	temporal, err := client.DialContext(ctx, options)
	if err != nil {
		return err
	}
	defer temporal.Close()
	return worker.Run(ctx, worker.Options{Client: temporal, Namespace: options.Namespace})
}
