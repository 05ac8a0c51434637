// Package shop is where the Example functions run.
package shop

import (
	"context"
	"log/slog"
	"os"
	"sync"
	"testing"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"

	"github.com/replenish/replenish/internal/temporal/embedded"
)

// Run runs a package's tests in a new folder, with TEMPORAL_ADDRESS naming a real server. The source
// erp has one item to order, one with enough stock, and one that is held. Beside runs meanwhile.
func Run(m *testing.M, beside func(context.Context, client.Client) error) {
	dir, err := os.MkdirTemp("", "shop")
	must(err)
	defer func() { _ = os.RemoveAll(dir) }()
	must(os.Chdir(dir))
	must(os.WriteFile("stock.csv", []byte("sku,stock_units\nSKU-17,4\nSKU-18,40\nSKU-19,\n"), 0o600))
	must(os.WriteFile("replenish.yaml", []byte("policy: {reorder_point: 10}\nsources: {erp: {file: stock.csv, as_of: saved}}\n"), 0o600))

	slog.SetDefault(slog.New(slog.DiscardHandler))
	c, address, stopTemporal := Temporal(dir)
	defer stopTemporal()
	must(os.Setenv("TEMPORAL_ADDRESS", address))

	ctx, stop := context.WithCancel(context.Background())
	var running sync.WaitGroup
	if beside != nil {
		running.Go(func() { must(beside(ctx, c)) })
	}
	m.Run()
	stop()
	running.Wait()
}

// Temporal starts a real server that keeps its file in a folder, and connects to it.
func Temporal(dir string) (c client.Client, address string, stop func()) {
	quiet := slog.New(slog.DiscardHandler)
	server, err := embedded.Start(embedded.Options{Dir: dir, Schedules: true, Log: quiet})
	must(err)
	c, err = client.Dial(client.Options{HostPort: server.Address, Logger: log.NewStructuredLogger(quiet)})
	must(err)
	return c, server.Address, func() { c.Close(); server.Stop() }
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}
