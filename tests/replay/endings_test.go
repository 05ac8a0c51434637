package replay

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/history/v1"
	"go.temporal.io/api/temporalproto"
	"go.temporal.io/sdk/client"

	"github.com/replenish/replenish/schemas"
	"github.com/replenish/replenish/tests/harness"
)

// TestRecordEndings has each workflow continue as new, be cancelled and meet a failed activity. It
// takes minutes, so it runs only to record.
func TestRecordEndings(t *testing.T) {
	if *record == "" {
		t.Skip("give -record")
	}
	out := filepath.Join("testdata", *record, "histories")
	require.NoDirExists(t, out, "what a version stored is never recorded again")
	require.NoError(t, os.MkdirAll(out, 0o755))

	stock := map[string]string{"PARKED": harness.Blank}
	for n := range 300 {
		stock[fmt.Sprint("SKU-", n)] = harness.Plenty
	}
	erp, f := harness.NewERP(t, stock), harness.NewFolder(t)
	f.Write("replenish.yaml", erp.Config()+"    batch_size: 1\n")
	served := f.Serve()
	c := harness.Dial(t, served.Temporal)
	ended := func(workflow, status string) bool {
		return len(c.List(fmt.Sprintf("WorkflowType = %q AND ExecutionStatus = %q", workflow, status))) > 0
	}
	start := func(id string, workflow, input any) {
		_, err := c.ExecuteWorkflow(t.Context(), client.StartWorkflowOptions{ID: id, TaskQueue: schemas.TaskQueue}, workflow, input)
		require.NoError(t, err)
	}

	f.OK("run")
	for !ended("Replenish", "ContinuedAsNew") || !ended("Intake", "ContinuedAsNew") {
		f.OK("notify", "PARKED")
	}

	start("sweep/erp/cancelled", "Sweep", map[string]string{"source": "erp"})
	served.Until("the sweep had begun", func() bool {
		return c.Count("sweep/erp/cancelled", enums.EVENT_TYPE_CHILD_WORKFLOW_EXECUTION_COMPLETED) > 2
	})
	holder := served.Await("PARKED", schemas.QuantityMissing).WorkflowID
	for _, id := range []string{"sweep/erp/cancelled", string(holder), schemas.IntakeID("erp")} {
		require.NoError(t, c.CancelWorkflow(t.Context(), id, ""))
	}

	unknown := map[string]any{"source": "unknown", "waiting": map[string]bool{"everything": true}, "batch": map[string]string{"source": "unknown"}}
	for _, workflow := range []string{"Sweep", "Replenish", "Intake"} {
		start(strings.ToLower(workflow)+"/unknown", workflow, unknown)
		for _, status := range []string{"ContinuedAsNew", "Canceled", "Failed"} {
			served.Until(workflow+" had "+status, func() bool { return ended(workflow, status) })
			run := c.List(fmt.Sprintf("WorkflowType = %q AND ExecutionStatus = %q", workflow, status))[0].GetExecution()
			name := filepath.Join(out, strings.ToLower(workflow+"-"+status))
			writeZipped(t, name, c.History(run.GetWorkflowId(), run.GetRunId()))
			if status == "ContinuedAsNew" {
				events := c.History(run.GetWorkflowId(), run.GetRunId())
				next := events[len(events)-1].GetWorkflowExecutionContinuedAsNewEventAttributes().GetNewExecutionRunId()
				writeZipped(t, name+"-next", c.History(run.GetWorkflowId(), next))
			}
		}
	}
	assert.Zero(t, served.Interrupt().Code)
}

var stackTrace = regexp.MustCompile(`"stackTrace":\s*"(\\.|[^"\\])*"`)

func writeZipped(t *testing.T, name string, events []*history.HistoryEvent) {
	text, err := temporalproto.CustomJSONMarshalOptions{}.Marshal(&history.History{Events: events})
	require.NoError(t, err)
	host, err := os.Hostname()
	require.NoError(t, err)
	anonymous := strings.NewReplacer("@"+host, "@host", `"`+host+":", `"host:`).Replace(stackTrace.ReplaceAllString(string(text), `"stackTrace":""`))
	var zipped bytes.Buffer
	writer := gzip.NewWriter(&zipped)
	_, err = writer.Write([]byte(anonymous))
	require.NoError(t, err)
	require.NoError(t, writer.Close())
	require.NoError(t, os.WriteFile(name+".json.gz", zipped.Bytes(), 0o644))
}
