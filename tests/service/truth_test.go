package service

import (
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"

	"github.com/replenish/replenish/internal/present"
	"github.com/replenish/replenish/internal/source/sourcetest"
	"github.com/replenish/replenish/schemas"
	"github.com/replenish/replenish/tests/harness"
)

func statusOf(t *testing.T, f *harness.Folder) (status present.SourceStatus) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(f.OK("status", "--format", "json")), &status))
	return status
}

func healthOf(t *testing.T, s harness.Served) schemas.SourceHealth {
	t.Helper()
	var page schemas.Health
	require.NoError(t, json.Unmarshal([]byte(s.Get("/v1/decisions?limit=1")), &page))
	return page.Sources[0]
}

// allSay waits until the API gives the only source a state and a trouble with these words or, with none, no
// trouble. It then requires the page, status, the metrics and the MCP server to agree.
func allSay(t *testing.T, f *harness.Folder, s harness.Served, state schemas.SourceState, words string) present.SourceStatus {
	t.Helper()
	var health schemas.SourceHealth
	s.Until("the source was "+string(state)+" "+words, func() bool {
		health = healthOf(t, s)
		said := slices.ContainsFunc(health.Troubles, func(t schemas.Trouble) bool { return strings.Contains(t.Problem, words) })
		return health.State == state && said == (words != "") && !health.Running
	})
	page := html.UnescapeString(s.Get("/"))
	require.Equal(t, words != "", strings.Contains(page, `class="trouble"`))
	require.Contains(t, page, words)
	require.Contains(t, s.Get("/metrics"), fmt.Sprintf("replenish_source_state{source=%q,state=%q} 1\n", health.Source, state))

	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), &mcp.StreamableClientTransport{Endpoint: s.URL + "/mcp"}, nil)
	require.NoError(t, err)
	defer func() { _ = session.Close() }()
	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "list_holds", Arguments: map[string]any{}})
	require.NoError(t, err)
	require.Contains(t, sourcetest.JSON(result.StructuredContent), fmt.Sprintf(`"state":%q`, state))

	status := statusOf(t, f)
	require.Equal(t, state, status.State)
	require.Len(t, status.Troubles, len(health.Troubles))
	return status
}

// logged returns the lines of a log that have a message.
func logged(t *testing.T, stderr, message string) (lines []map[string]any) {
	t.Helper()
	for text := range strings.Lines(stderr) {
		var line map[string]any
		if require.NoError(t, json.Unmarshal([]byte(text), &line), text); line["msg"] == message {
			lines = append(lines, line)
		}
	}
	return lines
}

func outage(sourcetest.Call) (sourcetest.Answer, bool) {
	return sourcetest.Status(http.StatusServiceUnavailable), true
}

func sixty() map[string]string {
	stock := map[string]string{}
	for n := range 60 {
		stock[fmt.Sprint("S", n)] = harness.Plenty
	}
	return stock
}

func TestASourceThatIsDownAtFirstAndAgainLater(t *testing.T) {
	t.Parallel()
	f, erp, chat := harness.NewFolder(t), harness.NewERP(t, sixty()), newChat(t)
	f.Write("replenish.yaml", erp.Config()+"retry_for: 1s\nalerts: {url_env: ALERT_URL}\nschedules: [{source: erp, cron: '0 0 1 1 *'}]\n")
	f.Env = append(f.Env, "ALERT_URL="+chat.URL)
	erp.Trouble(outage)
	s := f.Serve()
	require.Equal(t, 1, f.Call("run").Code)
	require.Zero(t, allSay(t, f, s, schemas.SourceFailing, "HTTP 503").LastGoodRead)
	s.Until("the alert was posted", func() bool { return len(chat.received()) >= 2 })
	require.Contains(t, chat.received()[1], "HTTP 503")

	erp.Trouble(nil)
	good := allSay(t, f, s, schemas.SourceOK, "")
	require.Equal(t, 60, good.Items, "nobody ran it again")

	erp.Trouble(outage)
	require.Equal(t, 1, f.Call("run").Code)
	down := allSay(t, f, s, schemas.SourceFailing, "HTTP 503")
	require.True(t, down.Silent)
	require.Equal(t, []time.Time{good.StockAsOf, good.LastGoodRead, good.LastGoodRun}, []time.Time{down.StockAsOf, down.LastGoodRead, down.LastGoodRun})
	metrics := s.Get("/metrics")
	require.Contains(t, metrics, `replenish_source_silent{source="erp"} 1`)
	require.Contains(t, metrics, fmt.Sprintln(`replenish_source_last_good_read_timestamp_seconds{source="erp"}`, float64(good.LastGoodRead.UnixMilli())/1000))

	calls := len(erp.Calls("tools/call"))
	s.Until("it was tried again", func() bool { return len(erp.Calls("tools/call")) > calls })
	log := s.Interrupt().Stderr
	require.Len(t, f.Ledger("", "erp").AllRuns(), 3, "a try that fails is no run")
	troubles := logged(t, log, "a source is in trouble")
	require.Len(t, troubles, 2)
	require.EqualValues(t, 60, troubles[1]["items"])
	require.Len(t, logged(t, log, "a run ended"), 3)
	require.Len(t, logged(t, log, "a source's trouble is over"), 1)
	require.NotContains(t, log, "PlanBatches", "each attempt")

	// With nothing to run it again, a read of the holds is enough to show that it is back.
	erp.Trouble(nil)
	f.OK("notify")
	back := f.OK("status")
	require.NotContains(t, back, "HTTP 503")
	require.Contains(t, back, "failed, but that is over")
	require.Equal(t, schemas.SourceOK, statusOf(t, f).State)
}

func TestASignalAloneShowsAnOutageAndItsEnd(t *testing.T) {
	t.Parallel()
	f, erp := harness.NewFolder(t), harness.NewERP(t, sixty())
	f.Write("replenish.yaml", erp.Config()+"retry_for: 1s\n")
	s := f.Serve()
	f.OK("run")
	f.OK("notify", "MISTYPED")
	allSay(t, f, s, schemas.SourceHeld, "")
	f.OK("forget", "MISTYPED")

	erp.Trouble(outage)
	s.Webhook("erp", `{"items": [{"sku": "S1"}]}`)
	require.False(t, allSay(t, f, s, schemas.SourceFailing, "HTTP 503").Silent, "it may only be restarting")
	s.Await("S1", schemas.SourceUnavailable)
	erp.Trouble(nil)
	s.Webhook("erp", `{}`)
	allSay(t, f, s, schemas.SourceOK, "")
}

func TestAnExportThatIsMovedAndPutBack(t *testing.T) {
	t.Parallel()
	f := harness.NewFolder(t)
	f.OK("run", f.Write("stock.csv", harness.Catalogue(60)), "--as-of", "saved")
	s := f.Serve()
	here, away := filepath.Join(f.Path, "stock.csv"), filepath.Join(f.Path, "away.csv")
	require.NoError(t, os.Rename(here, away))
	allSay(t, f, s, schemas.SourceFailing, "There is no file")
	require.NoError(t, os.Rename(away, here))
	allSay(t, f, s, schemas.SourceOK, "")

	// A run that finds it gone is made up for, though the file comes back unchanged.
	require.NoError(t, os.Rename(here, away))
	sweep, err := harness.Dial(t, s.Temporal).ExecuteWorkflow(t.Context(), client.StartWorkflowOptions{TaskQueue: schemas.TaskQueue}, schemas.SweepWorkflow, schemas.SweepInput{Source: "default"})
	require.NoError(t, err)
	require.Error(t, sweep.Get(t.Context(), nil))
	require.Len(t, allSay(t, f, s, schemas.SourceFailing, "There is no file").Troubles, 1)
	require.NoError(t, os.Rename(away, here))
	s.Until("it was run again", func() bool { return statusOf(t, f).LastRun.State == schemas.Finished })
	allSay(t, f, s, schemas.SourceOK, "")
}

func TestAWatchedSourceThatGoesDown(t *testing.T) {
	t.Parallel()
	f := harness.NewFolder(t)
	f.Write("stock.csv", harness.Catalogue(60))
	inventory, url := f.Listening("inventory", "stock.csv", "--as-of", "saved")
	f.Write("replenish.yaml", "sources: {erp: {url: '"+url+"/mcp', list: {tool: list_stock}, watch: 'stock://changes'}}\n")
	s := f.Serve()
	allSay(t, f, s, schemas.SourceOK, "")
	inventory.Kill()
	allSay(t, f, s, schemas.SourceFailing, "It cannot be watched")
	f.Start("inventory", "stock.csv", "--as-of", "saved", "--listen", strings.TrimPrefix(url, "http://"))
	s.Until("it was read again", func() bool { return len(f.Ledger("", "erp").AllRuns()) > 1 })
	allSay(t, f, s, schemas.SourceOK, "")
}

func TestAScheduleThatIsPausedOrDeleted(t *testing.T) {
	t.Parallel()
	f, erp := harness.NewFolder(t), harness.NewERP(t, sixty())
	f.Write("replenish.yaml", erp.Config()+"schedules: [{source: erp, cron: '0 0 1 1 *'}]\n")
	s := f.Serve()
	f.OK("run")
	schedule := harness.Dial(t, s.Temporal).ScheduleClient().GetHandle(t.Context(), "replenish/erp")
	require.NoError(t, schedule.Pause(t.Context(), client.SchedulePauseOptions{Note: "<b>stocktake</b>"}))
	require.Equal(t, "paused", allSay(t, f, s, schemas.SourceOK, "<b>stocktake</b>").NextRunWords())
	require.NotContains(t, s.Get("/"), "<b>stocktake")
	require.NoError(t, schedule.Unpause(t.Context(), client.ScheduleUnpauseOptions{}))
	require.NotZero(t, allSay(t, f, s, schemas.SourceOK, "").NextRun)

	require.NoError(t, schedule.Delete(t.Context()))
	deleted := allSay(t, f, s, schemas.SourceOK, "Temporal has no schedule replenish/erp")
	require.Zero(t, deleted.NextRun)
	require.Contains(t, deleted.Troubles[0].Remedy, "Restart replenish serve")
	require.Zero(t, s.Interrupt().Code)
	require.NotZero(t, allSay(t, f, f.Serve(), schemas.SourceOK, "").NextRun)
}

func TestASweepThatIsTerminatedOrTimesOut(t *testing.T) {
	t.Parallel()
	f, erp := harness.NewFolder(t), harness.NewERP(t, sixty())
	f.Write("replenish.yaml", erp.Config()+"retry_for: 1h\nschedules: [{source: erp, cron: '0 0 1 1 *', timeout: 10s}]\n")
	erp.Trouble(outage)
	s := f.Serve()
	w := harness.Dial(t, s.Temporal)
	require.NoError(t, w.ScheduleClient().GetHandle(t.Context(), "replenish/erp").Trigger(t.Context(), client.ScheduleTriggerOptions{}))
	late := allSay(t, f, s, schemas.SourceFailing, "past its timeout of 10s")
	require.Equal(t, schemas.TimedOut, late.LastRun.State)
	require.Contains(t, late.Troubles[0].Remedy, "Raise the schedule's timeout")

	// This one is waiting on a call, and so has no chance to say how it ended.
	erp.Trouble(func(call sourcetest.Call) (sourcetest.Answer, bool) { <-call.Done; return outage(call) })
	require.NoError(t, w.ScheduleClient().GetHandle(t.Context(), "replenish/erp").Trigger(t.Context(), client.ScheduleTriggerOptions{Overlap: enums.SCHEDULE_OVERLAP_POLICY_ALLOW_ALL}))
	s.Until("it timed out too", func() bool {
		last := statusOf(t, f).LastRun
		return last.WorkflowID != late.LastRun.WorkflowID && last.State == schemas.TimedOut
	})

	run := f.Start("run")
	s.Until("the run began", func() bool { return healthOf(t, s).Running })
	require.NoError(t, w.TerminateWorkflow(t.Context(), string(statusOf(t, f).LastRun.WorkflowID), "", "enough"))
	require.Equal(t, 1, run.Wait().Code)
	require.Contains(t, allSay(t, f, s, schemas.SourceFailing, "was terminated").LastRunWords(), "terminated")

	erp.Trouble(nil)
	f.OK("run")
	allSay(t, f, s, schemas.SourceOK, "")
}

func TestServeLogsATakeWhoeverMakesIt(t *testing.T) {
	t.Parallel()
	f := harness.NewFolder(t)
	f.OK("run", f.Write("stock.csv", "sku,stock_units,reorder_point\nBEFORE,1,10\n\"A\"\"}\",1,10\n"), "--as-of", "saved")
	f.OK("take", "BEFORE")
	s := f.Serve()
	f.OK("take", `A"}`, "--quantity", "12", "--ref", "PO-7")
	s.Says("a take was recorded")
	f.OK("take", `A"}`, "--cancel")
	takes := logged(t, s.Interrupt().Stderr, "a take was recorded")
	require.Len(t, takes, 2)
	require.Subset(t, takes[0], map[string]any{"did": "take", "sku": `A"}`, "quantity": "12", "ref": "PO-7", "source": "default"})
	require.Equal(t, "cancel", takes[1]["did"])
}
