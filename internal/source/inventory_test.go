package source_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/server/stockmcp"
	"github.com/replenish/replenish/internal/source"
	"github.com/replenish/replenish/internal/stockfile"
	"github.com/replenish/replenish/schemas"
)

func ownServer(t testing.TB, csv string) *mcp.Server {
	t.Helper()
	path := filepath.Join(t.TempDir(), "stock.csv")
	require.NoError(t, os.WriteFile(path, []byte(csv), 0o600))
	require.NoError(t, os.Chtimes(path, time.Time{}, time.Unix(1e9, 0)))
	table, err := stockfile.Read(t.Context(), path, stockfile.Options{})
	require.NoError(t, err)
	stock := &stockmcp.Stock{Table: table, Stamp: stockmcp.Stamp{AsOf: noon, From: schemas.TimeFromUser}, Source: name}
	return stockmcp.NewServer("test", func(context.Context) (*stockmcp.Stock, error) { return stock, nil }).Server
}

func TestTheDefaultsFitOurOwnServer(t *testing.T) {
	t.Parallel()
	server := ownServer(t, "SKU,Location,Qty\n007,North,9.99999999999999999\nB,North,0\nB,South,\n")
	cfg := config.Source{Get: &config.Tool{Tool: "get_stock"}, List: &config.Tool{Tool: "list_stock"}, Evidence: &config.Tool{Tool: "get_evidence"}}
	client := connect(t, cfg, source.Options{Server: server})
	first := list(t, client, "", 2)
	assert.Equal(t, map[string]string{"007@North": "9.99999999999999999", "B@North": "0"}, outcomes(t, first.Reading))
	assert.Equal(t, map[string]string{"B@South": ""}, outcomes(t, list(t, client, first.Next, 2).Reading))
	assert.Equal(t, map[string]string{"B@North": "0", "Z": "source_tool_error"}, outcomes(t, get(t, client, "B@North", "Z")))

	read := first.Observations[0].Snapshot
	lookups, _, err := client.Resolve(t.Context(), []source.Citation{{ID: read.EvidenceID, Item: read.Item}})
	require.NoError(t, err)
	assert.Equal(t, read, lookups[0].Record)

	batched := connect(t, config.Source{Get: &config.Tool{Tool: "list_stock", Batch: 100}}, source.Options{Server: server})
	assert.Equal(t, map[string]string{"B": "item_missing", "B@North": "0", "B@South": "", "Z": "item_missing"}, outcomes(t, get(t, batched, "B", "Z")))
}

func TestWatchHearsOurOwnServerUntilClosed(t *testing.T) {
	t.Parallel()
	server := ownServer(t, "SKU,Qty\nA,1\n")
	client := connect(t, config.Source{List: &config.Tool{Tool: "list_stock"}, Watch: stockmcp.ChangesURI}, source.Options{Server: server})
	changed := make(chan struct{})
	go func() {
		defer close(changed)
		client.Watch(t.Context(), func() { changed <- struct{}{} }, func(schemas.Fault) {})
	}()
	<-changed
	require.NoError(t, server.ResourceUpdated(t.Context(), &mcp.ResourceUpdatedNotificationParams{URI: stockmcp.ChangesURI}))
	_, watching := <-changed
	assert.True(t, watching)
	require.NoError(t, client.Close())
	_, watching = <-changed
	assert.False(t, watching)
}

// BenchmarkList reads 100,000 rows from our own server in process, as a run of a file does. In
// playback the server's results are recorded once, which leaves it only their encoding to do.
func BenchmarkList(b *testing.B) {
	const rows = 100_000
	var csv strings.Builder
	csv.WriteString("SKU,Name,On hand,On order,Min,Max\n")
	for i := range rows {
		fmt.Fprintf(&csv, "SKU-%06d,Item number %d,%d,%d,10,50\n", i, i, i%200, i%7)
	}
	for _, part := range []string{"playback", "live"} {
		b.Run(part, func(b *testing.B) {
			server := ownServer(b, csv.String())
			if part == "playback" {
				server.AddReceivingMiddleware(playback())
			}
			client := connect(b, config.Source{List: &config.Tool{Tool: "list_stock"}}, source.Options{Server: server})
			sweep := func() {
				seen := 0
				for cursor := source.Cursor(""); seen == 0 || cursor != ""; {
					page, err := client.List(b.Context(), cursor, config.DefaultBatchSize)
					require.NoError(b, err)
					require.Empty(b, page.Fault)
					cursor, seen = page.Next, seen+len(page.Observations)
				}
				require.Equal(b, rows, seen)
			}
			sweep()
			b.ReportAllocs()
			for b.Loop() {
				sweep()
			}
		})
	}
}

func playback() mcp.Middleware {
	recorded := map[string]mcp.Result{}
	return func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (result mcp.Result, err error) {
			call, ok := request.(*mcp.CallToolRequest)
			if !ok {
				return next(ctx, method, request)
			}
			key := string(call.Params.Arguments)
			if recorded[key] == nil {
				recorded[key], err = next(ctx, method, request)
			}
			return recorded[key], err
		}
	}
}
