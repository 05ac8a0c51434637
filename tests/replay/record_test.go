package replay

import (
	"cmp"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/history/v1"
	"go.temporal.io/api/temporalproto"
	"go.temporal.io/api/workflowservice/v1"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/recommend/modeltest"
	"github.com/replenish/replenish/schemas"
	"github.com/replenish/replenish/tests/harness"
)

var record = flag.String("record", "", "keep what TestRecord makes, in this new folder of testdata")

// TestRecord takes each workflow down its main paths, and writes out the histories and the ledger.
func TestRecord(t *testing.T) {
	out := t.TempDir()
	if *record != "" {
		out = filepath.Join("testdata", *record)
		require.NoDirExists(t, out, "what a version stored is never recorded again")
	}
	require.NoError(t, os.MkdirAll(filepath.Join(out, "histories"), 0o755))

	model := modeltest.New(t, modeltest.Agree)
	chat := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer chat.Close()
	f := newShop(t, fmt.Sprintf("model: {name: stand-in, base_url: %q}\nalerts: {url_env: ALERT_URL}\n", model.URL))
	f.Env = append(f.Env, "ALERT_URL="+chat.URL)
	f.Write("stock.csv", "sku,stock_units\nTAKEN,1\nPARKED,\nRELEASED,\n")
	served := f.Serve()
	f.OK("run")
	f.OK("take", "TAKEN", "--ref", "PO-1", "--who", "planner")
	f.Write("stock.csv", "sku,stock_units\nTAKEN,1\nPARKED,\nRELEASED,50\n")
	f.OK("notify", "RELEASED", "TAKEN")

	// A batch takes the hold over, and its timer finds the cause changed.
	f.OK("run", "--batch-size", "10", "--max-age", "4s")
	f.Write("stock.csv", "sku,stock_units\nTAKEN,1\nPARKED,-1\nRELEASED,50\n")
	served.Until("the timer had fired", func() bool { return harness.Reasons(f.Decisions("list"))["PARKED"] == schemas.NegativeStock })
	f.OK("notify")

	require.GreaterOrEqual(t, writeHistories(t, served.Temporal, filepath.Join(out, "histories")), 8)
	require.Zero(t, served.Interrupt().Code)
	f.OK("prune", "--before", "2000-01-01") // gives free pages back
	require.NoError(t, cmp.Or(
		os.WriteFile(filepath.Join(out, "current.jsonl"), []byte(f.OK("list", "--format", "json")), 0o644),
		os.WriteFile(filepath.Join(out, ledger.FileName), []byte(f.Read(filepath.Join(config.DefaultData, ledger.FileName))), 0o644),
	))
}

func writeHistories(t *testing.T, address, dir string) int {
	c := harness.Dial(t, address)
	listed, err := c.ListWorkflow(t.Context(), &workflowservice.ListWorkflowExecutionsRequest{})
	require.NoError(t, err)
	host, err := os.Hostname()
	require.NoError(t, err)
	anonymous := strings.NewReplacer("@"+host, "@host", `"`+host+":", `"host:`)

	for i, info := range listed.GetExecutions() {
		var whole history.History
		events := c.GetWorkflowHistory(t.Context(), info.GetExecution().GetWorkflowId(), info.GetExecution().GetRunId(), false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT)
		for events.HasNext() {
			event, err := events.Next()
			require.NoError(t, err)
			whole.Events = append(whole.Events, event)
		}
		text, err := temporalproto.CustomJSONMarshalOptions{}.Marshal(&whole)
		require.NoError(t, err)
		name := strings.ToLower(fmt.Sprintf("%s-%d-%s.json", info.GetType().GetName(), i, info.GetStatus()))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(anonymous.Replace(string(text))+"\n"), 0o644))
	}
	return len(listed.GetExecutions())
}
