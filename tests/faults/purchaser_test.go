//go:build all && unix

package faults

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/client"
	"github.com/replenish/replenish/schemas"
	"github.com/replenish/replenish/tests/harness"
)

func TestThePurchaserOrdersEachRecommendationOnce(t *testing.T) {
	programs := t.TempDir()
	build := exec.Command("go", "build", "-o", programs, "./examples/go/purchaser")
	build.Dir = harness.Root()
	output, err := build.CombinedOutput()
	require.NoError(t, err, "%s", output)

	t.Run("SQLite", func(t *testing.T) { purchase(t, filepath.Join(programs, "purchaser"), "") })
	t.Run("PostgreSQL", func(t *testing.T) {
		purchase(t, filepath.Join(programs, "purchaser"), "ledger: "+harness.StartPostgres(t).NewDatabase()+"\n")
	})
}

// purchase has the purchaser follow two sources. In each round more items run low, and serve
// and the purchaser are killed while they are being taken.
func purchase(t *testing.T, program, ledger string) {
	const items, rounds, perRound = 1200, 4, 100
	f, sources := harness.NewFolder(t), []string{"north", "south"}
	f.Write("replenish.yaml", ledger+"sources: {north: {file: north.csv, as_of: saved, batch_size: 100}, south: {file: south.csv, as_of: saved, batch_size: 100}}\n")
	export := func(round int) {
		stock := "sku,stock_units,reorder_point,order_up_to\n"
		for n := range items {
			units := 50 + round
			if n%(items/perRound) < round {
				units = 3
			}
			stock += fmt.Sprintf("SKU-%d,%d,10,60\n", n, units)
		}
		for _, source := range sources {
			f.Write(source+".csv", stock)
		}
	}
	address, ui, temporal := harness.FreeAddress(t), harness.FreeAddress(t), harness.FreeAddress(t)
	serve := func() *harness.Process {
		p := f.Start("serve", "--listen", address, "--ui-listen", ui, "--temporal-listen", temporal)
		p.AwaitHealth("http://"+address, http.StatusOK)
		return p
	}
	purchaser := func() *harness.Process {
		return harness.Start(t, exec.Command(program, "http://"+address, filepath.Join(f.Path, "orders")))
	}
	orders := func() []string {
		paths, err := filepath.Glob(filepath.Join(f.Path, "orders", "PO-*.json"))
		require.NoError(t, err)
		return paths
	}

	export(0)
	server, buyer, api := serve(), purchaser(), client.Client{URL: "http://" + address}
	start, err := api.Changes(t.Context(), "")
	require.NoError(t, err)
	for round := 1; round <= rounds; round++ {
		before := len(orders())
		export(round)
		buyer.Until("it was ordering again", func() bool { return len(orders()) > before })
		if server.Kill(); round%2 == 0 {
			buyer.Kill()
			buyer = purchaser()
		}
		server = serve()
	}
	want := len(sources) * rounds * perRound
	buyer.Until("it had ordered everything", func() bool { return len(orders()) >= want })

	ordered := map[schemas.TakeID]string{}
	for _, path := range orders() {
		var take schemas.Take
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		require.NoError(t, json.Unmarshal(text, &take))
		assert.EqualValues(t, "57", take.Quantity)
		ordered[take.ID] = string(take.Source) + " " + string(take.SKU)
	}
	taken, lives := map[schemas.TakeID]string{}, map[string]string{}
	for page := (client.Changes{Next: start.Next, More: true}); page.More; {
		page, err = api.Changes(t.Context(), page.Next)
		require.NoError(t, err)
		for _, change := range page.Changes {
			item := string(change.Source) + " " + string(change.SKU)
			if lives[item] += " " + string(change.Type); change.Take != nil {
				taken[change.Take.ID] = item
			}
		}
	}
	assert.Equal(t, taken, ordered)
	assert.Len(t, lives, want)
	for item, life := range lives {
		assert.Equal(t, "opened taken", strings.TrimSpace(life), item)
	}
	open, err := api.Decisions(t.Context(), client.Filter{Open: true})
	require.NoError(t, err)
	assert.Empty(t, open.Decisions)
}
