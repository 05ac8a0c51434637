//go:build all

package interop

import (
	"context"
	"log"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/server/stockmcp"
	"github.com/replenish/replenish/internal/stockfile"
	"github.com/replenish/replenish/schemas"
)

const serveStdio = "serve-stdio"

// TestMain lets the Python clients start this program as our server.
func TestMain(m *testing.M) {
	if len(os.Args) != 2 || os.Args[1] != serveStdio {
		os.Exit(m.Run())
	}
	server, err := ourServer(context.Background())
	if err == nil {
		err = server.Run(context.Background(), &mcp.StdioTransport{})
	}
	if err != nil {
		log.Fatal(err)
	}
}

func ourServer(ctx context.Context) (*stockmcp.Server, error) {
	table, err := stockfile.Read(ctx, filepath.Join("testdata", "stock.csv"), stockfile.Options{})
	if err != nil {
		return nil, err
	}
	stock := &stockmcp.Stock{Table: table, Source: "interop", Stamp: stockmcp.Stamp{AsOf: time.Now(), From: schemas.TimeFromUser}}
	return stockmcp.NewServer("test", func(context.Context) (*stockmcp.Stock, error) { return stock, nil }), nil
}

// ourURL serves our server on loopback until the test ends.
func ourURL(t *testing.T) string {
	t.Helper()
	server, err := ourServer(t.Context())
	require.NoError(t, err)
	web := httptest.NewServer(server.Handler())
	t.Cleanup(web.Close)
	return web.URL + "/mcp"
}

// installed finds a program that install.sh put in place.
func installed(t *testing.T, path string) string {
	t.Helper()
	const advice = "run tests/interop/install.sh DIR, and set REPLENISH_TOOLS=DIR"
	tools := os.Getenv("REPLENISH_TOOLS")
	require.NotEmpty(t, tools, advice)
	require.FileExists(t, filepath.Join(tools, path), advice)
	return filepath.Join(tools, path)
}
