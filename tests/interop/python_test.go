//go:build all

package interop

import (
	"bufio"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/source"
	"github.com/replenish/replenish/schemas"
)

// newest is the edition that each version of the Python SDK agrees to when none is pinned.
var newest = map[string]string{"mcp1": "2025-11-25", "mcp2": "2026-07-28"}

func python(t *testing.T, sdk, script string, args ...string) []string {
	t.Helper()
	return append([]string{installed(t, sdk+"/bin/python"), "-B", fmt.Sprintf("testdata/%s_%s.py", script, sdk)}, args...)
}

func pythonURL(t *testing.T, sdk string) string {
	t.Helper()
	command := python(t, sdk, "server", "http")
	server := exec.CommandContext(t.Context(), command[0], command[1:]...)
	server.Stderr = t.Output()
	output, err := server.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() }) // It has been killed, which is an error to Wait.
	url, err := bufio.NewReader(output).ReadString('\n')
	require.NoError(t, err)
	return strings.TrimSpace(url)
}

func TestOurClientReadsPythonServers(t *testing.T) {
	for sdk, latest := range newest {
		t.Run(sdk, func(t *testing.T) {
			for transport, cfg := range map[string]config.Source{"stdio": {Command: python(t, sdk, "server", "stdio")}, "http": {URL: pythonURL(t, sdk)}} {
				cfg.Timeout, cfg.AsOf = schemas.Duration(2*time.Minute), config.AsOfRead
				for _, cfg.Edition = range []string{"", "2025-06-18", "2025-11-25"} {
					t.Run(transport+"/"+cmp.Or(cfg.Edition, "unpinned"), func(t *testing.T) { readEverything(t, cfg, cmp.Or(cfg.Edition, latest)) })
				}
				for shape, tool := range map[string]config.Tool{
					"wrapped": {Tool: "wrapped", Args: "{}", Rows: ".result[]"},
					"blocks":  {Tool: "blocks", Args: "{}", Rows: ".[] | {sku: .code, stock_units: .qty}", Text: config.TextBlocks},
				} {
					t.Run(transport+"/"+shape, func(t *testing.T) {
						cfg.Edition, cfg.List = "", &tool
						listEverything(t, connect(t, cfg))
					})
				}
			}
		})
	}
}

func connect(t *testing.T, cfg config.Source) *source.Client {
	t.Helper()
	client, err := source.New("python", cfg, source.Options{})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, client.Close()) })
	return client
}

func listEverything(t *testing.T, client *source.Client) {
	t.Helper()
	page, err := client.List(t.Context(), "", 0)
	require.NoError(t, err)
	require.Empty(t, page.Fault)
	units := map[schemas.SKU]schemas.Number{}
	for _, o := range page.Observations {
		require.Empty(t, o.Fault)
		units[o.SKU] = o.Snapshot.StockUnits
	}
	assert.Equal(t, map[schemas.SKU]schemas.Number{"007": "4", "BIG": "9007199254740993", "Ü-1": "0"}, units)
}

func readEverything(t *testing.T, cfg config.Source, edition string) {
	t.Helper()
	cfg.Get, cfg.List, cfg.Evidence = &config.Tool{Tool: "get_stock"}, &config.Tool{Tool: "list_stock"}, &config.Tool{Tool: "get_evidence"}
	client := connect(t, cfg)
	description, err := client.Describe(t.Context())
	require.NoError(t, err)
	assert.Contains(t, description.Server, "python-stock")
	listEverything(t, client)

	reading, err := client.Get(t.Context(), []schemas.Item{{SKU: "007"}, {SKU: "7"}})
	require.NoError(t, err)
	known, unknown := reading.Observations[0], reading.Observations[1]
	require.Empty(t, known.Fault)
	assert.Equal(t, schemas.Snapshot{
		Item: known.Item, StockUnits: "4", EvidenceID: "007-r1", AsOf: time.Date(2026, 10, 12, 11, 55, 0, 0, time.UTC), AsOfFrom: schemas.TimeFromSource,
	}, *known.Snapshot)
	assert.Equal(t, schemas.SourceToolError, unknown.Fault.Reason)
	assert.Equal(t, edition, reading.Replies[0].Edition)
	assert.Len(t, reading.Replies[0].Schemas, 2, "the result was also checked against Pydantic's schema")

	lookups, _, err := client.Resolve(t.Context(), []source.Citation{{ID: "007-r1", Item: known.Item}, {ID: "made-up", Item: known.Item}})
	require.NoError(t, err)
	assert.Equal(t, []*schemas.Snapshot{known.Snapshot, nil}, []*schemas.Snapshot{lookups[0].Record, lookups[1].Record})
}

func TestPythonClientsReadOurServer(t *testing.T) {
	self, err := os.Executable()
	require.NoError(t, err)
	for sdk, edition := range newest {
		for transport, target := range map[string][]string{"stdio": {self, serveStdio}, "http": {ourURL(t)}} {
			t.Run(sdk+"/"+transport, func(t *testing.T) {
				command := python(t, sdk, "client", target...)
				client := exec.CommandContext(t.Context(), command[0], command[1:]...)
				client.Stderr = t.Output()
				seen, err := client.Output()
				require.NoError(t, err)
				assert.JSONEq(t, `{
					"edition": "`+edition+`",
					"typed_and_read_only": ["get_evidence", "get_stock", "list_stock"],
					"stock_units": 4.25, "text_is_a_copy": true, "evidence_is_the_record": true,
					"listed": {"007": 4.25, "B": null, "C": 0},
					"unknown_sku_is_an_error": true, "bad_limit_is_an_error": true}`, string(seen))
			})
		}
	}
}
