// Package replay proves that this version takes over from earlier ones. Each folder in testdata is
// what one version left behind: workflow histories, parked ones included, and a small ledger.
package replay

import (
	"compress/gzip"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/schemas"
	"github.com/replenish/replenish/tests/harness"
	"github.com/replenish/replenish/workflows"
)

func glob(t *testing.T, pattern string) []string {
	t.Helper()
	paths, err := filepath.Glob(pattern)
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	return paths
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}

func TestHistoriesReplay(t *testing.T) {
	replayer := worker.NewWorkflowReplayer()
	workflows.Register(replayer)
	types := map[string]bool{}
	for _, path := range glob(t, "testdata/*/histories/*.json*") {
		var text io.Reader = strings.NewReader(read(t, path))
		if strings.HasSuffix(path, ".gz") {
			unzipped, err := gzip.NewReader(text)
			require.NoError(t, err)
			text = unzipped
		}
		history, err := client.HistoryFromJSON(text, client.HistoryJSONOptions{})
		require.NoError(t, err)
		started := history.GetEvents()[0].GetWorkflowExecutionStartedEventAttributes()
		types[started.GetWorkflowType().GetName()] = true
		options := worker.ReplayWorkflowHistoryOptions{OriginalExecution: workflow.Execution{ID: started.GetWorkflowId(), RunID: started.GetOriginalExecutionRunId()}}
		assert.NoError(t, replayer.ReplayWorkflowHistoryWithOptions(log.NewStructuredLogger(slog.New(slog.DiscardHandler)), history, options), path)
	}
	assert.Equal(t, map[string]bool{"Sweep": true, "Replenish": true, "Intake": true, "Digest": true, "Fit": true}, types)
}

func TestStoredLedgersOpenWhole(t *testing.T) {
	for _, path := range glob(t, "testdata/*/"+ledger.FileName) {
		f := newShop(t, "")
		f.Write(filepath.Join(config.DefaultData, ledger.FileName), read(t, path))
		f.OK("verify")
		stored := harness.ParseDecisions(t, read(t, filepath.Join(filepath.Dir(path), "current.jsonl")))
		assert.ElementsMatch(t, stored, f.Decisions("list"))
		assert.Contains(t, f.OK("explain", "TAKEN"), "PO-1")

		// Its holds are parked again, in a Temporal that has never heard of them, and then released.
		stock := "sku,stock_units,on_order\n"
		for _, d := range stored {
			stock += string(d.SKU) + ",4," + string(d.Snapshot.OnOrder) + "\n"
		}
		// One ledger remembers a max_age of four seconds, which a busy machine can miss.
		var released []schemas.Decision
		harness.Eventually(t, "the stock was read in time", func() bool {
			f.Write("stock.csv", stock)
			released = f.Decisions("notify", "PARKED")
			require.Len(t, released, 1)
			return released[0].Reason != schemas.EvidenceStale
		})
		assert.Equal(t, schemas.Accept, released[0].Outcome, released[0].Detail)
		for _, d := range stored {
			if d.SKU == "PARKED" {
				assert.Equal(t, d.WorkflowID, released[0].WorkflowID)
			}
		}
		f.OK("verify")
	}
}

// newShop is a folder whose source is a command, so that its ledger holds no path.
func newShop(t *testing.T, more string) *harness.Folder {
	f := harness.NewFolder(t)
	f.Write("replenish.yaml", `policy: {reorder_point: 10}
sources:
  shop:
    command: ['`+harness.Binary(t)+`', inventory, stock.csv, --as-of, saved]
    list: {tool: list_stock}
    get: {tool: get_stock}
    evidence: {tool: get_evidence}
`+more)
	return f
}

func TestAListExportedByTheFirstReleaseIsTakenOnce(t *testing.T) {
	f := newShop(t, "")
	f.Write(filepath.Join(config.DefaultData, ledger.FileName), read(t, "testdata/takes-1/"+ledger.FileName))
	list := f.Write("open.csv", read(t, "testdata/takes-1/open.csv"))
	assert.Equal(t, 7, strings.Count(f.OK("take", "--from", list), "Took "))
	again := f.Call("take", "--from", list)
	assert.Equal(t, 1, again.Code)
	assert.Empty(t, again.Stdout)
	assert.Empty(t, f.Decisions("list", "--open"))
	f.OK("verify")
}
