//go:build all

package interop

import (
	"fmt"
	"net/http"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/tests/harness"
)

// planned has an item ordered from its forecast, one from typed levels, one with a late order and one held.
func planned(t *testing.T) *harness.Folder {
	f, today := harness.NewFolder(t), time.Now().UTC()
	sales := "date,sku,quantity\n"
	for day := 1; day <= 140; day++ {
		sales += fmt.Sprintf("%s,TEA,%d\n", today.AddDate(0, 0, -day).Format(time.DateOnly), 8+day%5)
	}
	f.Write("sales.csv", sales)
	f.Write("orders.csv", "sku,quantity,due,ref\nPIN,40,"+today.AddDate(0, 0, -3).Format(time.DateOnly)+",PO-9\n")
	f.Write("stock.csv", "sku,stock_units,reorder_point,order_up_to\nTEA,25,,\nNUT,2,10,30\nPIN,20,10,30\nGAP,,10,30\n")
	f.Write("replenish.yaml", "mcp: {takes: true}\n")
	f.OK("run", "stock.csv", "--as-of", "saved", "--demand", "sales.csv", "--orders", "orders.csv", "--lead-time", "14d")
	return f
}

func TestPythonClientsAskAboutDecisions(t *testing.T) {
	f := planned(t)
	stdio := []string{harness.Binary(t), "mcp", "--config", filepath.Join(f.Path, "replenish.yaml"), "--data", filepath.Join(f.Path, ".replenish")}
	served := f.Serve()
	for sdk := range newest {
		for transport, target := range map[string][]string{"stdio": stdio, "http": {served.URL + "/mcp"}} {
			t.Run(sdk+"/"+transport, func(t *testing.T) {
				assistant := exec.CommandContext(t.Context(), installed(t, sdk+"/bin/python"), append([]string{"-B", "testdata/assistant.py"}, target...)...)
				assistant.Stderr = t.Output()
				seen, err := assistant.Output()
				require.NoError(t, err)
				assert.JSONEq(t, `{
					"read_only": ["explain_item", "forecast_item", "list_holds", "list_to_chase", "list_to_order"],
					"to_order": ["NUT", "TEA"], "source": "held", "held": ["GAP"], "to_chase": ["PO-9"],
					"about_70_a_week": [true, true, true], "runs_out_first": true, "took": 1, "unknown_sku_is_an_error": true}`, string(seen))
			})
		}
	}
}

func TestTheDecisionServerConforms(t *testing.T) {
	conforms(t, planned(t).Serve().URL+"/mcp")
}

func TestTheDecisionServerHasTheAPIsGuard(t *testing.T) {
	f := harness.NewFolder(t)
	f.Env = append(f.Env, "REPLENISH_TOKEN=secret")
	url, token := f.Serve().URL+"/mcp", []string{"Authorization", "Bearer secret"}
	for want, headers := range map[int][]string{
		http.StatusOK: token, http.StatusUnauthorized: nil, http.StatusForbidden: slices.Concat(token, []string{"Origin", "https://shop.example"}),
	} {
		status, reply := harness.HTTP(t, http.MethodPost, url, `{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}`, append(headers, "Accept", "application/json, text/event-stream")...)
		assert.Equal(t, want, status, reply)
		assert.NotContains(t, reply, "record_take")
	}
}
