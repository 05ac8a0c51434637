//go:build all && unix

package cluster

import (
	"fmt"
	"net/http"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"

	"github.com/replenish/replenish/schemas"
	"github.com/replenish/replenish/tests/harness"
	"github.com/replenish/replenish/workflows"
)

// machine is a folder of its own that shares only the servers.
func machine(t *testing.T, temporal *harness.Temporal, config string) *harness.Folder {
	f := harness.NewFolder(t)
	f.Env = append(f.Env, "TEMPORAL_ADDRESS="+temporal.Address)
	f.Write("replenish.yaml", config)
	return f
}

func TestAScheduledRunSurvivesAWorker(t *testing.T) {
	const items = 6000
	postgres, temporal, shop := harness.StartPostgres(t), harness.StartTemporal(t), harness.NewFolder(t)
	export := harness.Catalogue(items - 1)
	_, inventory := shop.Listening("inventory", shop.Write("stock.csv", export+"UNCOUNTED,,,10,60\n"), "--as-of", "saved")
	address := postgres.NewDatabase()
	config := fmt.Sprintf(`ledger: %s
sources:
  erp: {url: "%s/mcp", list: {tool: list_stock}, get: {tool: get_stock}, batch_size: 250}
schedules: [{source: erp, cron: "@every 5s"}]
`, address, inventory)

	// All three race to migrate the ledger, bind the namespace and register the search attributes.
	doomedAt, survivorAt := harness.FreeAddress(t), harness.FreeAddress(t)
	doomed := machine(t, temporal, config).Start("worker", "--listen", doomedAt)
	survivor := machine(t, temporal, config).Start("worker", "--listen", survivorAt)
	front := machine(t, temporal, config)
	s := front.Serve()
	survivor.AwaitHealth("http://"+survivorAt, http.StatusOK)
	doomed.AwaitHealth("http://"+doomedAt, http.StatusOK)
	registered := harness.TemporalCommand(t, temporal.Address, "operator", "search-attribute", "list").Stdout
	for _, key := range workflows.SearchAttributes {
		require.Contains(t, registered, key.GetName())
	}

	l, w := front.Ledger(address, "erp"), harness.Dial(t, temporal.Address)
	decided := func(worker string) bool {
		_, metrics := harness.HTTP(t, http.MethodGet, "http://"+worker+"/metrics", "")
		return strings.Contains(metrics, "replenish_decisions_total")
	}
	doomed.Until("it had a share of a run under way", func() bool { return decided(doomedAt) && l.Underway() })
	doomed.Kill()
	require.NoError(t, w.ScheduleClient().GetHandle(t.Context(), "replenish/erp").Pause(t.Context(), client.SchedulePauseOptions{}))
	s.Until("the run finished", l.Finished)
	run, _ := l.Latest()
	require.Contains(t, run.WorkflowID, "sweep/erp/scheduled")
	require.True(t, decided(survivorAt))
	l.RequireIntact(items)
	require.Len(t, s.Decisions("outcome=accept_for_preparation"), items/20)

	holder := s.Await("UNCOUNTED", schemas.QuantityMissing).WorkflowID
	s.Until("the hold could be found by its reason", func() bool {
		found := w.List(`ReplenishSource = "erp" AND ReplenishState = "parked" AND ReplenishHoldReasons = "quantity_missing" AND ReplenishHeldSkus = "UNCOUNTED"`)
		return len(found) == 1 && found[0].GetExecution().GetWorkflowId() == string(holder)
	})

	// The upgrade that the manual describes: every process is replaced while the hold is parked.
	require.Zero(t, survivor.Stop(syscall.SIGTERM).Code)
	require.Zero(t, s.Stop(syscall.SIGTERM).Code)
	s = front.Serve()
	shop.Write("stock.csv", export+"UNCOUNTED,,3,10,60\n")
	signalled := harness.TemporalCommand(t, temporal.Address, "workflow", "signal", "--workflow-id", "stock/erp", "--name", "fresh-snapshot",
		"--input", `{"items": [{"sku": "UNCOUNTED"}]}`)
	require.Zero(t, signalled.Code, signalled.Stderr)
	require.Equal(t, holder, s.Await("UNCOUNTED", schemas.BelowReorderPoint).WorkflowID)
	require.NotZero(t, w.Count(holder, enums.EVENT_TYPE_WORKFLOW_EXECUTION_SIGNALED))
	require.Contains(t, front.OK("status"), "paused")
}

func TestANamespaceServesOneLedger(t *testing.T) {
	temporal, erp := harness.StartTemporal(t), harness.NewERP(t, map[string]string{"A": harness.Low})
	// With no worker up, a command does the work itself.
	first := machine(t, temporal, erp.Config())
	require.Equal(t, schemas.BelowReorderPoint, first.Decisions("run")[0].Reason)
	require.NoFileExists(t, first.Path+"/.replenish/temporal.db")

	other := machine(t, temporal, erp.Config())
	for _, command := range []string{"worker", "run"} {
		refused := other.Call(command)
		require.Equal(t, 2, refused.Code)
		require.Contains(t, refused.Stderr, "bound to another ledger")
	}

	other.Env = append(other.Env, "TEMPORAL_NAMESPACE=second")
	require.Contains(t, other.Call("worker").Stderr, "temporal operator namespace create --namespace second")
	require.Zero(t, harness.TemporalCommand(t, temporal.Address, "operator", "namespace", "create", "--namespace", "second").Code)
	require.Equal(t, schemas.BelowReorderPoint, other.Decisions("run")[0].Reason)
}

func TestAWorkerSaysWhatItCannotReach(t *testing.T) {
	f, nowhere := harness.NewFolder(t), harness.FreeAddress(t)
	require.Contains(t, f.Call("worker").Stderr, "set TEMPORAL_ADDRESS")

	f.Env = append(f.Env, "TEMPORAL_ADDRESS="+nowhere, "TEMPORAL_API_KEY=hush-key", "PGPASSWORD=hush-password")
	noTemporal := f.Call("worker")
	f.Write("replenish.yaml", "ledger: postgres://replenish@"+nowhere+"/ledger\n")
	for words, result := range map[string]harness.Result{"cannot reach Temporal at " + nowhere: noTemporal, "cannot open the ledger": f.Call("worker")} {
		require.Equal(t, 1, result.Code)
		require.Contains(t, result.Stderr, words)
		require.NotContains(t, result.Stderr, "hush")
	}
}
