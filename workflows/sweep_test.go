package workflows

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/replenish/replenish/schemas"
)

// sweeper is a Sweep over a faked source. Each child takes a minute over its first pass; those at
// odd offsets then stay parked for an hour.
type sweeper struct {
	rig
	batches, size, perPlan int
	// obsoleteFrom is the first batch to find the run replaced, and recorded the ledger's word on that.
	obsoleteFrom int
	recorded     schemas.Ending
	// beginning and planning run in those activities.
	beginning, planning func()

	begun               int
	starts              []int64
	busy, busiest, done int
	// unreadAt is when the sweep looked for unread items.
	unreadAt, endedAt time.Duration
	ends              []schemas.End
}

func newSweeper(t *testing.T, batches, size int) *sweeper {
	s := &sweeper{rig: newRig(t), batches: batches, size: size, perPlan: 5, obsoleteFrom: batches, beginning: func() {}, planning: func() {}}
	fake(s.rig, "BeginRun", func(source schemas.SourceName) (schemas.Bookmark, error) {
		s.begun++
		s.beginning()
		return schemas.Bookmark{Source: source, Run: 9, Reading: schemas.OfFile}, nil
	})
	fake(s.rig, "PlanBatches", s.plan)
	fake(s.rig, "EndRun", func(end schemas.End) (schemas.Ending, error) {
		if s.ends, s.endedAt = append(s.ends, end), s.elapsed(); s.recorded.State != "" {
			return s.recorded, nil
		}
		return schemas.Ending{State: end.State}, nil
	})
	s.fakeReplenish(s.child)
	return s
}

func (s *sweeper) plan(at schemas.Bookmark) (plan schemas.Plan, _ error) {
	s.planning()
	if at.Reading == schemas.OfUnread {
		s.unreadAt, at.Reading = s.elapsed(), ""
		return schemas.Plan{Next: at}, nil
	}
	for ; int(at.Offset) < s.batches && len(plan.Slices) < s.perPlan; at.Offset++ {
		plan.Slices = append(plan.Slices, schemas.Slice{Run: at.Run, Offset: at.Offset, Count: s.size})
	}
	if int(at.Offset) == s.batches {
		at.Reading = schemas.OfUnread
	}
	plan.Next = at
	return plan, nil
}

func (s *sweeper) child(ctx workflow.Context, in schemas.ReplenishInput) (schemas.Report, error) {
	offset := in.Batch.Slice.Offset
	s.starts, s.busy = append(s.starts, offset), s.busy+1
	s.busiest = max(s.busiest, s.busy)
	if err := workflow.Sleep(ctx, time.Minute); err != nil {
		return schemas.Report{}, err
	}
	s.busy--
	if int(offset) >= s.obsoleteFrom {
		return schemas.Report{Obsolete: true}, nil
	}
	report := schemas.Report{Workflow: selfID(ctx), Decisions: schemas.Tally{schemas.EvidenceStale: s.size}}
	if offset%2 == 1 {
		workflow.SignalExternalWorkflow(ctx, workflow.GetInfo(ctx).ParentWorkflowExecution.ID, "", firstPassDone, report)
		if err := workflow.Sleep(ctx, time.Hour); err != nil {
			return schemas.Report{}, err
		}
	}
	s.done++
	return report, nil
}

func (s *sweeper) run() { s.ExecuteWorkflow(Sweep, schemas.SweepInput{Source: "erp"}) }

func (s *sweeper) result() (result schemas.SweepResult) {
	s.t.Helper()
	require.NoError(s.t, s.GetWorkflowResult(&result))
	return result
}

func TestASweepKeepsABoundedWindowAndNeverWaitsForAHold(t *testing.T) {
	for size, window := range map[int]int{largeBatch: largeBatchWindow, largeBatch - 1: smallBatchWindow} {
		s := newSweeper(t, 3*window, size)
		s.run()

		assert.Equal(t, window, s.busiest)
		assert.Equal(t, schemas.Tally{schemas.EvidenceStale: 3 * window * size}, s.result().Decisions)
		assert.Equal(t, 3*time.Minute, s.unreadAt.Truncate(time.Minute), "only once every batch has decided")
		assert.Equal(t, 3*time.Minute, s.endedAt.Truncate(time.Minute))
		assert.Equal(t, schemas.Finished, s.result().State)
	}
}

func TestATerminatedChild(t *testing.T) {
	for name, c := range map[string]struct {
		at      []time.Duration
		starts  []int64
		decided int
		gaps    bool
	}{
		"is started again":                   {[]time.Duration{10 * time.Second}, []int64{0, 1, 1, 2, 3, 4}, 500, false},
		"twice is let go, and leaves a gap":  {[]time.Duration{10 * time.Second, 20 * time.Second}, []int64{0, 1, 1, 2, 3, 4}, 400, true},
		"that has parked is not the sweep's": {[]time.Duration{90 * time.Second}, []int64{0, 1, 2, 3, 4}, 500, false},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSweeper(t, 5, 100)
			for _, elapsed := range c.at {
				// The environment closes a child that is cancelled from outside at once, as a termination does.
				s.at(elapsed, func() { s.CancelWorkflowByID("replenish/erp/100-items/run-9.2", "") })
			}
			s.run()

			assert.ElementsMatch(t, c.starts, s.starts)
			assert.Equal(t, c.decided, s.result().Decisions.Of(schemas.Hold))
			assert.Equal(t, c.gaps, s.result().Bookmark.Gaps)
		})
	}
}

func TestCancellingASweepLeavesItsChildrenAlone(t *testing.T) {
	s := newSweeper(t, 20, 100)
	s.at(90*time.Second, s.CancelWorkflow)
	s.run()

	assert.True(t, temporal.IsCanceledError(s.GetWorkflowError()))
	require.Len(t, s.ends, 1)
	assert.Equal(t, schemas.Stopped, s.ends[0].State)
	assert.Len(t, s.starts, 2*largeBatchWindow)
	assert.Equal(t, len(s.starts), s.done)
}

func TestASweepCancelledAsItBeginsStillClosesItsRun(t *testing.T) {
	s := newSweeper(t, 2, 100)
	s.beginning = s.CancelWorkflow
	s.run()

	assert.True(t, temporal.IsCanceledError(s.GetWorkflowError()))
	require.Len(t, s.ends, 1)
	assert.Equal(t, schemas.RunID(9), s.ends[0].At.Run)
	assert.Empty(t, s.starts)
}

func TestACancelledSweepDoesNotContinueAsNew(t *testing.T) {
	s := newSweeper(t, 2, 100)
	s.SetContinueAsNewSuggested(true)
	s.beginning = s.CancelWorkflow
	s.run()

	assert.True(t, temporal.IsCanceledError(s.GetWorkflowError()))
}

func TestASweepContinuesAsNewOnceItsChildrenHaveReported(t *testing.T) {
	first := newSweeper(t, 8, 100)
	first.planning = func() { first.SetCurrentHistoryLength(historyBudget + 1) }
	first.run()
	assert.Empty(t, first.ends)

	second := newSweeper(t, 8, 100)
	second.ExecuteWorkflow(Sweep, continued[schemas.SweepInput](first.rig))
	assert.Zero(t, second.begun, "it is the same run")
	assert.ElementsMatch(t, []int64{0, 1, 2, 3, 4, 5, 6, 7}, append(first.starts, second.starts...))
	assert.Equal(t, 800, second.result().Decisions.Of(schemas.Hold))
	assert.Equal(t, 8, second.result().Batches)
}

func TestASupersededSweepStopsAndNamesItsSuccessor(t *testing.T) {
	s := newSweeper(t, 20, 100)
	s.obsoleteFrom, s.recorded = 0, schemas.Ending{State: schemas.Superseded, Successor: "sweep/erp/newer"}
	s.run()

	assert.Equal(t, schemas.WorkflowID("sweep/erp/newer"), s.result().Successor)
	assert.Len(t, s.starts, largeBatchWindow)
}

func TestASweepOfAFileThatChangedStartsAgain(t *testing.T) {
	s := newSweeper(t, 20, 100)
	s.obsoleteFrom = 4
	s.run()

	assert.Equal(t, schemas.SweepInput{Source: "erp"}, continued[schemas.SweepInput](s.rig))
	require.Len(t, s.ends, 1)
	assert.Equal(t, schemas.Stopped, s.ends[0].State)
}
