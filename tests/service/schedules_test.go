package service

import (
	"encoding/json"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"

	"github.com/replenish/replenish/internal/source/sourcetest"
	"github.com/replenish/replenish/schemas"
	"github.com/replenish/replenish/tests/harness"
)

func scheduleIDs(t *testing.T, w harness.Workflows) (ids []string) {
	t.Helper()
	all, err := w.ScheduleClient().List(t.Context(), client.ScheduleListOptions{})
	require.NoError(t, err)
	for all.HasNext() {
		entry, err := all.Next()
		require.NoError(t, err)
		if entry.ID != schemas.UpkeepID {
			ids = append(ids, entry.ID)
		}
	}
	slices.Sort(ids)
	return ids
}

func TestSchedulesFollowTheConfiguration(t *testing.T) {
	t.Parallel()
	f, erp := harness.NewFolder(t), harness.NewERP(t, map[string]string{"A": harness.Low})
	f.Write("replenish.yaml", erp.Config()+`schedules:
  - {source: erp, cron: "0 6 1 1 *"}
  - {source: erp, cron: "0 7 1 1 *"}
`)
	s := f.Serve()
	w := harness.Dial(t, s.Temporal)
	describe := func() (*client.ScheduleDescription, time.Duration) {
		d, err := w.ScheduleClient().GetHandle(t.Context(), "replenish/erp").Describe(t.Context())
		require.NoError(t, err)
		return d, d.Schedule.Action.(*client.ScheduleWorkflowAction).WorkflowExecutionTimeout
	}
	d, timeout := describe()
	require.Equal(t, "UTC", d.Schedule.Spec.TimeZoneName)
	require.Equal(t, client.SchedulePolicies{Overlap: enums.SCHEDULE_OVERLAP_POLICY_SKIP, CatchupWindow: 10 * time.Minute}, *d.Schedule.Policy)
	require.Equal(t, 50*time.Minute, timeout)

	require.NoError(t, w.ScheduleClient().GetHandle(t.Context(), "replenish/erp").Pause(t.Context(), client.SchedulePauseOptions{Note: "stocktake"}))
	_, err := w.ScheduleClient().Create(t.Context(), client.ScheduleOptions{ID: "theirs", Action: &client.ScheduleWorkflowAction{Workflow: "Other", TaskQueue: "other"}})
	require.NoError(t, err)
	s.Until("all three were listed", func() bool {
		return slices.Equal(scheduleIDs(t, w), []string{"replenish/erp", "replenish/erp/2", "theirs"})
	})
	s.Until("the pause was taken", func() bool { d, _ := describe(); return d.Schedule.State.Paused })
	require.Zero(t, s.Interrupt().Code)
	require.Contains(t, f.Call("status").Stderr, "replenish serve is not running")

	f.Write("replenish.yaml", erp.Config()+`schedules:
  - {source: erp, cron: "30 9 1 1 *", time_zone: Asia/Tokyo, overlap: buffer_one, catch_up: 2h, timeout: 5m}
`)
	s = f.Serve()
	w = harness.Dial(t, s.Temporal)
	s.Until("the second schedule was gone", func() bool { return slices.Equal(scheduleIDs(t, w), []string{"replenish/erp", "theirs"}) })
	s.Until("the first was updated", func() bool { d, timeout = describe(); return d.Schedule.Spec.TimeZoneName == "Asia/Tokyo" })
	require.Equal(t, client.SchedulePolicies{Overlap: enums.SCHEDULE_OVERLAP_POLICY_BUFFER_ONE, CatchupWindow: 2 * time.Hour}, *d.Schedule.Policy)
	require.Equal(t, 5*time.Minute, timeout)
	require.True(t, d.Schedule.State.Paused)
	require.Equal(t, "stocktake", d.Schedule.State.Note)

	var status struct {
		Paused  bool
		NextRun time.Time `json:"next_run"`
	}
	s.Until("status showed the pause", func() bool {
		require.NoError(t, json.Unmarshal([]byte(f.OK("status", "--format", "json")), &status))
		return status.Paused
	})
	require.Zero(t, status.NextRun)
	require.NoError(t, w.ScheduleClient().GetHandle(t.Context(), "replenish/erp").Unpause(t.Context(), client.ScheduleUnpauseOptions{}))
	s.Until("status showed the next run", func() bool { return statusOf(t, f).NextRun.UTC().Format("01-02 15:04") == "01-01 00:30" })
}

func TestABrokenSourceLeavesAConstantNumberOfWorkflows(t *testing.T) {
	t.Parallel()
	f, erp := harness.NewFolder(t), harness.NewERP(t, map[string]string{"A": harness.Low, "B": harness.Plenty})
	f.Write("replenish.yaml", erp.Config()+"schedules: [{source: erp, cron: '@every 1s'}]\n")
	s := f.Serve()
	s.Await("A", schemas.BelowReorderPoint)
	s.Await("B", schemas.StockSufficient)

	erp.Trouble(func(sourcetest.Call) (sourcetest.Answer, bool) { return sourcetest.ToolError("down for repair"), true })
	first := s.Await("A", schemas.SourceToolError)
	l, w := f.Ledger("", "erp"), harness.Dial(t, s.Temporal)
	before := len(l.AllRuns())
	s.Until("five more runs began, which holds must not delay", func() bool { return len(l.AllRuns()) >= before+5 })
	require.NoError(t, w.ScheduleClient().GetHandle(t.Context(), "replenish/erp").Pause(t.Context(), client.SchedulePauseOptions{}))

	s.Until("Intake and a workflow for each item were all that was open", func() bool { return len(w.List(`ExecutionStatus = "Running"`)) == 3 })
	// One that ended only at its next timer would pile up under frequent runs.
	require.Zero(t, w.Count(first.WorkflowID, enums.EVENT_TYPE_TIMER_FIRED))
	last := s.Await("A", schemas.SourceToolError)
	require.NotEqual(t, first.WorkflowID, last.WorkflowID)
	require.Equal(t, first.HeldSince, last.HeldSince)
	require.Contains(t, f.OK("status"), "source_tool_error")
}
