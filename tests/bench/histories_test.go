//go:build bench

package bench

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/workflowservice/v1"
	"google.golang.org/protobuf/proto"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/temporal/embedded"
	"github.com/replenish/replenish/tests/harness"
)

// histories sums up every workflow in a data folder.
type histories struct{ actions, events, bytes int }

func (h histories) String() string {
	return fmt.Sprintf("%d events, %d KiB (Temporal warns at 10,240 and 10 MiB)", h.events, h.bytes>>10)
}

// actions are the events that stand for something a workflow asks the cluster to do.
var actions = map[enums.EventType]bool{
	enums.EVENT_TYPE_WORKFLOW_EXECUTION_STARTED:               true,
	enums.EVENT_TYPE_START_CHILD_WORKFLOW_EXECUTION_INITIATED: true,
	enums.EVENT_TYPE_ACTIVITY_TASK_SCHEDULED:                  true,
	enums.EVENT_TYPE_TIMER_STARTED:                            true,
	enums.EVENT_TYPE_WORKFLOW_EXECUTION_SIGNALED:              true,
	enums.EVENT_TYPE_UPSERT_WORKFLOW_SEARCH_ATTRIBUTES:        true,
}

func readHistories(b *testing.B, f *harness.Folder) (all histories) {
	server, err := embedded.Start(embedded.Options{Dir: filepath.Join(f.Path, config.DefaultData), Log: silent})
	require.NoError(b, err)
	defer server.Stop()
	c := dial(b, server.Address)
	for request := (&workflowservice.ListWorkflowExecutionsRequest{}); ; {
		page, err := c.ListWorkflow(b.Context(), request)
		require.NoError(b, err)
		for _, info := range page.GetExecutions() {
			events, bytes := 0, 0
			history := c.GetWorkflowHistory(b.Context(), info.GetExecution().GetWorkflowId(), info.GetExecution().GetRunId(), false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT)
			for history.HasNext() {
				event, err := history.Next()
				require.NoError(b, err)
				if events, bytes = events+1, bytes+proto.Size(event); actions[event.GetEventType()] {
					all.actions++
				}
			}
			all.events, all.bytes = max(all.events, events), max(all.bytes, bytes)
		}
		if request.NextPageToken = page.GetNextPageToken(); len(request.NextPageToken) == 0 {
			return all
		}
	}
}
