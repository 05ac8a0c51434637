package service

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"

	"github.com/replenish/replenish/schemas"
	"github.com/replenish/replenish/tests/harness"
)

// serveERP serves a live source that has been run once.
func serveERP(t *testing.T, stock map[string]string) (*harness.Folder, *harness.ERP, harness.Served, harness.Workflows) {
	t.Helper()
	f, erp := harness.NewFolder(t), harness.NewERP(t, stock)
	f.Write("replenish.yaml", erp.Config())
	s := f.Serve()
	f.OK("run")
	return f, erp, s, harness.Dial(t, s.Temporal)
}

func naming(skus ...string) (signal schemas.FreshSnapshot) {
	for _, sku := range skus {
		signal.Items = append(signal.Items, schemas.Item{SKU: schemas.SKU(sku)})
	}
	return signal
}

func TestEachSignalRereadsHeldAndSettledItems(t *testing.T) {
	t.Parallel()
	ways := []string{"webhook", "notify", "signal", "signal-with-start"}
	stock := map[string]string{"unnamed": harness.Plenty, "any-held": harness.Blank}
	for _, way := range ways {
		stock["held-"+way], stock["settled-"+way] = harness.Blank, harness.Plenty
	}
	f, erp, s, w := serveERP(t, stock)
	erp.Set(harness.Low, "unnamed")

	for _, way := range ways {
		held, settled := "held-"+way, "settled-"+way
		holder := s.Await(held, schemas.QuantityMissing).WorkflowID
		erp.Set(harness.Low, held, settled)
		switch way {
		case "webhook":
			s.Webhook("erp", fmt.Sprintf(`{"items": [{"sku": %q}, {"sku": %q}]}`, held, settled))
		case "notify":
			require.Equal(t, map[string]schemas.Reason{held: schemas.BelowReorderPoint, settled: schemas.BelowReorderPoint},
				harness.Reasons(f.Decisions("notify", held, settled)))
		case "signal":
			require.NoError(t, w.SignalWorkflow(t.Context(), "stock/erp", "", "fresh-snapshot", naming(held, settled)))
		case "signal-with-start":
			require.NoError(t, w.TerminateWorkflow(t.Context(), "stock/erp", "", "so that there is none to signal"))
			_, err := w.SignalWithStartWorkflow(t.Context(), "stock/erp", "fresh-snapshot", naming(held, settled),
				client.StartWorkflowOptions{TaskQueue: "replenish"}, "Intake", map[string]string{"source": "erp"})
			require.NoError(t, err)
		}
		s.Await(settled, schemas.BelowReorderPoint)
		s.Await(held, schemas.BelowReorderPoint)
		require.NotZero(t, w.Count(holder, enums.EVENT_TYPE_WORKFLOW_EXECUTION_SIGNALED), "%s: a timer released it", way)
	}

	holder := s.Await("any-held", schemas.QuantityMissing).WorkflowID
	erp.Set(harness.Low, "any-held")
	s.Webhook("erp", "")
	s.Await("any-held", schemas.BelowReorderPoint)
	require.NotZero(t, w.Count(holder, enums.EVENT_TYPE_WORKFLOW_EXECUTION_SIGNALED))
	require.Equal(t, schemas.StockSufficient, s.Decisions("sku=unnamed")[0].Reason)
}

func TestAHoldIsReleasedWithNoSignal(t *testing.T) {
	t.Parallel()
	f, erp := harness.NewFolder(t), harness.NewERP(t, map[string]string{"A": harness.Blank})
	f.Write("replenish.yaml", erp.Config()+"    max_age: 4s\n")
	held := f.Decisions("run")[0]
	require.Equal(t, schemas.QuantityMissing, held.Reason)
	erp.Set(harness.Low, "A")
	require.Equal(t, held.WorkflowID, f.Serve().Await("A", schemas.BelowReorderPoint).WorkflowID)
}

func stockFile(held, settled string) string {
	return "sku,stock_units\nheld," + held + "\nsettled," + settled + "\n"
}

func TestAResourceNotificationRereadsHeldAndSettledItems(t *testing.T) {
	t.Parallel()
	f := harness.NewFolder(t)
	_, url := f.Listening("inventory", f.Write("stock.csv", stockFile("", "30")), "--as-of", "saved")
	f.Write("replenish.yaml", `policy: {reorder_point: 10}
sources:
  erp: {url: "`+url+`/mcp", list: {tool: list_stock}, get: {tool: get_stock}, evidence: {tool: get_evidence}, watch: "stock://changes"}
`)
	s := f.Serve()
	s.Await("held", schemas.QuantityMissing)
	s.Await("settled", schemas.StockSufficient)

	f.Write("stock.csv", stockFile("3", "3"))
	s.Await("settled", schemas.BelowReorderPoint)
	s.Await("held", schemas.BelowReorderPoint)
}

func TestAChangedFileOrPolicyRereadsHeldAndSettledItems(t *testing.T) {
	t.Parallel()
	f := harness.NewFolder(t)
	s := f.Serve()
	// A file that run is given while serve is up is watched from then on.
	f.OK("run", f.Write("stock.csv", stockFile("", "30")), "--as-of", "saved", "--policy", f.Write("policy.csv", "sku,reorder_point\nsettled,10\n"))
	s.Await("held", schemas.QuantityMissing)

	f.Write("stock.csv", stockFile("3", "3"))
	s.Await("settled", schemas.BelowReorderPoint)
	s.Await("held", schemas.NoPolicy)

	f.Write("policy.csv", "sku,reorder_point\nsettled,2\nheld,10\n")
	s.Await("settled", schemas.StockSufficient)
	s.Await("held", schemas.BelowReorderPoint)
}

func TestARestartSweepsOnlyWhatChangedMeanwhile(t *testing.T) {
	t.Parallel()
	f := harness.NewFolder(t)
	f.Write("replenish.yaml", "policy: {reorder_point: 10}\nsources: {same: {file: same.csv, as_of: saved}, changed: {file: changed.csv, as_of: saved}}\n")
	f.Write("same.csv", "sku,stock_units\nA,3\n")
	f.Write("changed.csv", "sku,stock_units\nB,30\n")
	f.OK("run")
	// As a copy that keeps its original's time may be, it is dated before the run.
	saved, err := os.Stat(filepath.Join(f.Path, "changed.csv"))
	require.NoError(t, err)
	f.Write("changed.csv", "sku,stock_units\nB,3\n")
	require.NoError(t, os.Chtimes(filepath.Join(f.Path, "changed.csv"), saved.ModTime(), saved.ModTime().Add(1)))

	f.Serve().Await("B", schemas.BelowReorderPoint)
	require.Len(t, f.Ledger("", "same").AllRuns(), 1)
}

func TestAHalfWrittenFileIsNotDecidedOn(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("only Linux can tell that a stalled writer still has the file open")
	}
	f := harness.NewFolder(t)
	f.Write("replenish.yaml", "policy: {reorder_point: 10}\nsources: {shop: {file: stock.csv, as_of: saved}, other: {file: other.csv, as_of: saved}}\n")
	f.Write("stock.csv", "sku,stock_units\nA,30\nB,30\n")
	f.Write("other.csv", "sku,stock_units\nC,30\n")
	s, l := f.Serve(), f.Ledger("", "shop")
	s.Until("the first run finished", l.Finished)

	export, err := os.Create(filepath.Join(f.Path, "stock.csv"))
	require.NoError(t, err)
	_, err = export.WriteString("sku,stock_units\nA,3")
	require.NoError(t, err)
	s.Webhook("shop", `{"items": [{"sku": "A"}]}`)
	// Two later changes to another file, each decided, show that the half was there to be noticed.
	f.Write("other.csv", "sku,stock_units\nC,3\n")
	s.Await("C", schemas.BelowReorderPoint)
	f.Write("other.csv", "sku,stock_units\nC,31\n")
	s.Await("C", schemas.StockSufficient)
	require.Empty(t, s.Decisions("source=shop&outcome=accept_for_preparation"))
	require.Len(t, l.AllRuns(), 1)

	_, err = export.WriteString("5\nB,4\n")
	require.NoError(t, err)
	require.NoError(t, export.Close())
	s.Await("B", schemas.BelowReorderPoint)
	s.Await("A", schemas.StockSufficient)
	require.NotContains(t, f.OK("explain", "A"), "below_reorder_point")
}

func TestAFileThatIsRewrittenAllTheTimeIsDecidedToItsEnd(t *testing.T) {
	t.Parallel()
	const items = 10_000
	f := harness.NewFolder(t)
	f.Write("replenish.yaml", "sources: {shop: {file: stock.csv, as_of: saved}}\n")
	version := 0
	rewrite := func() {
		version++
		f.Write("stock.csv", harness.Catalogue(items)+fmt.Sprintf("LAST,,%d,10,60\n", 100+version))
	}
	rewrite()
	s := f.Serve()
	s.Until("the last item was decided", func() bool {
		rewrite()
		return len(s.Decisions("sku=LAST")) > 0
	})
	s.Until("the newest version was decided", func() bool {
		return s.Decisions("sku=LAST")[0].Snapshot.StockUnits == schemas.Number(fmt.Sprint(100+version))
	})
}

func TestAPartialRunLeavesTheSourceOnItsOwnFile(t *testing.T) {
	t.Parallel()
	f := harness.NewFolder(t)
	f.OK("run", f.Write("stock.csv", "sku,stock_units\nA,30\nB,30\nC,30\n"), "--as-of", "saved", "--reorder-point", "10")
	require.Len(t, f.Decisions("run", f.Write("part.csv", "sku,stock_units\nA,3\n"), "--partial", "--as-of", "now"), 1)

	s := f.Serve()
	f.Write("stock.csv", "sku,stock_units\nA,31\nB,4\n")
	s.Await("B", schemas.BelowReorderPoint)
	s.Await("C", schemas.ItemMissing)
}

func TestABurstIsMergedAndNothingInItIsLost(t *testing.T) {
	t.Parallel()
	const burst = 200
	_, erp, s, w := serveERP(t, map[string]string{"first": harness.Plenty})
	var sending sync.WaitGroup
	for n := range burst {
		sku := fmt.Sprint("SKU-", n)
		erp.Set(harness.Low, sku)
		sending.Go(func() {
			status, reply := harness.HTTP(t, http.MethodPost, s.URL+"/v1/sources/erp/stock-changed", fmt.Sprintf(`{"items": [{"sku": %q}, {"sku": "first"}]}`, sku))
			assert.Equal(t, http.StatusAccepted, status, reply)
		})
	}
	sending.Wait()
	s.Until("every item was decided", func() bool { return len(s.Decisions("outcome=accept_for_preparation")) == burst })
	require.Less(t, w.Count("stock/erp", enums.EVENT_TYPE_CHILD_WORKFLOW_EXECUTION_STARTED), burst/5)
}

func TestBadSignalsHarmNothing(t *testing.T) {
	t.Parallel()
	_, erp, s, w := serveERP(t, map[string]string{"held": harness.Blank, "settled": harness.Plenty})
	holder := s.Await("held", schemas.QuantityMissing).WorkflowID

	for body, want := range map[string]int{
		`{"items": [`:                http.StatusBadRequest,
		`{"skus": ["held"]}`:         http.StatusBadRequest,
		`{"items": [{"sku": ""}]}`:   http.StatusBadRequest,
		strings.Repeat(" ", 1<<20+1): http.StatusRequestEntityTooLarge,
		`{"items": [` + strings.Repeat(`{"sku": "A"},`, 10_000) + `{"sku": "A"}]}`: http.StatusRequestEntityTooLarge,
	} {
		status, reply := harness.HTTP(t, http.MethodPost, s.URL+"/v1/sources/erp/stock-changed", body)
		require.Equal(t, want, status, reply)
	}
	status, _ := harness.HTTP(t, http.MethodPost, s.URL+"/v1/sources/nobody/stock-changed", "")
	require.Equal(t, http.StatusNotFound, status)

	for _, id := range []string{"stock/erp", string(holder)} {
		for _, payload := range []any{"words", 7, []byte{0xff}, map[string]any{"items": "held"}, naming(""), naming(strings.Repeat("x", 1<<20))} {
			require.NoError(t, w.SignalWorkflow(t.Context(), id, "", "fresh-snapshot", payload))
		}
		require.NoError(t, w.SignalWorkflow(t.Context(), id, "", "no-such-signal", nil))
		require.Error(t, w.SignalWorkflow(t.Context(), id, "", "fresh-snapshot", naming(strings.Repeat("x", 2<<20))))
	}

	erp.Set(harness.Low, "held", "settled")
	require.NoError(t, w.SignalWorkflow(t.Context(), "stock/erp", "", "fresh-snapshot", naming("held", "held", "settled")))
	require.Equal(t, holder, s.Await("held", schemas.BelowReorderPoint).WorkflowID)
	s.Await("settled", schemas.BelowReorderPoint)
	require.Len(t, s.Decisions(""), 2)
	require.Zero(t, w.Count("stock/erp", enums.EVENT_TYPE_WORKFLOW_TASK_FAILED))
}

// The server hands out tasks by these keys, of which the lowest goes first.
func TestSignalsOutrankSweeps(t *testing.T) {
	t.Parallel()
	f, _, s, w := serveERP(t, map[string]string{"A": harness.Low})
	priorities := func(id schemas.WorkflowID) (keys []int32) {
		for _, event := range w.History(string(id), "") {
			if scheduled := event.GetActivityTaskScheduledEventAttributes(); scheduled != nil {
				keys = append(keys, scheduled.GetPriority().GetPriorityKey())
			}
		}
		return keys
	}
	swept := priorities(s.Await("A", schemas.BelowReorderPoint).WorkflowID)
	signalled := priorities(f.Decisions("notify", "A")[0].WorkflowID)
	require.Positive(t, slices.Min(signalled))
	require.Less(t, slices.Max(signalled), slices.Min(swept))
}
