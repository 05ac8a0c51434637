package harness

import (
	"log/slog"
	"testing"

	"github.com/stretchr/testify/require"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/history/v1"
	"go.temporal.io/api/workflow/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"

	"github.com/replenish/replenish/schemas"
)

// Workflows is a Temporal client of the test's own.
type Workflows struct {
	t testing.TB
	client.Client
}

// Dial connects to a server's default namespace until the test ends.
func Dial(t testing.TB, address string) Workflows {
	t.Helper()
	c, err := client.DialContext(t.Context(), client.Options{HostPort: address, Logger: log.NewStructuredLogger(slog.New(slog.DiscardHandler))})
	require.NoError(t, err)
	t.Cleanup(c.Close)
	return Workflows{t, c}
}

// List returns the runs that match a visibility query. That index lags a little.
func (w Workflows) List(query string) (runs []*workflow.WorkflowExecutionInfo) {
	w.t.Helper()
	for request := (&workflowservice.ListWorkflowExecutionsRequest{Query: query}); ; {
		page, err := w.ListWorkflow(w.t.Context(), request)
		require.NoError(w.t, err)
		runs = append(runs, page.GetExecutions()...)
		if request.NextPageToken = page.GetNextPageToken(); len(request.NextPageToken) == 0 {
			return runs
		}
	}
}

// Running reports whether a workflow is open.
func (w Workflows) Running(id schemas.WorkflowID) bool {
	described, _ := w.DescribeWorkflowExecution(w.t.Context(), string(id), "")
	return described.GetWorkflowExecutionInfo().GetStatus() == enums.WORKFLOW_EXECUTION_STATUS_RUNNING
}

// History returns a run's events so far. An empty run is the latest.
func (w Workflows) History(id, run string) (events []*history.HistoryEvent) {
	w.t.Helper()
	for all := w.GetWorkflowHistory(w.t.Context(), id, run, false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); all.HasNext(); {
		event, err := all.Next()
		require.NoError(w.t, err)
		events = append(events, event)
	}
	return events
}

// Count counts the events of one kind in a workflow's latest run.
func (w Workflows) Count(id schemas.WorkflowID, kind enums.EventType) (n int) {
	w.t.Helper()
	for _, event := range w.History(string(id), "") {
		if event.GetEventType() == kind {
			n++
		}
	}
	return n
}
