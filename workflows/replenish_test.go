package workflows

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/mock"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"github.com/replenish/replenish/activities"
	"github.com/replenish/replenish/schemas"
)

// holder is a Replenish workflow over faked stages.
type holder struct {
	rig
	// held is what the ledger would say is parked here.
	held    int
	offline bool
	// stages notes how each of the middle stages was run.
	stages []string
	reads  []schemas.Batch
	times  []time.Duration
	// deciding runs in each Decide, given the number of the pass from 1.
	deciding func(pass int, decided *schemas.Decided) error
}

func newHolder(t *testing.T) *holder {
	h := &holder{rig: newRig(t), held: 1, deciding: func(int, *schemas.Decided) error { return nil }}
	holding := func() schemas.Holding {
		return schemas.Holding{Count: h.held, MaxAge: schemas.Duration(30 * time.Minute)}
	}
	fake(h.rig, "FetchSnapshot", func(batch schemas.Batch) (schemas.Fetched, error) {
		h.reads, h.times = append(h.reads, batch), append(h.times, h.elapsed().Truncate(time.Second))
		if batch.HeldBy != "" {
			return schemas.Fetched{Items: h.held + len(batch.Items)}, nil
		}
		return schemas.Fetched{Items: len(batch.Items), Offline: h.offline}, nil
	})
	for _, stage := range []string{"GenerateRecommendation", "ValidateRecommendation", "ResolveEvidence"} {
		h.RegisterActivityWithOptions(func(ctx context.Context, _ schemas.Pass) (none struct{}, _ error) {
			if !activity.GetInfo(ctx).IsLocalActivity {
				h.stages = append(h.stages, stage)
			} else if h.stages = append(h.stages, "local"); stage == "ResolveEvidence" {
				return none, errors.New("the worker is stopping")
			}
			return none, nil
		}, activity.RegisterOptions{Name: stage})
	}
	fake(h.rig, "Decide", func(schemas.Pass) (decided schemas.Decided, err error) {
		err = h.deciding(len(h.reads), &decided)
		decided.Holding = holding()
		return decided, err
	})
	fake(h.rig, "CountHolds", func(schemas.SourceName) (schemas.Holding, error) { return holding(), nil })
	return h
}

func (h *holder) run() {
	h.ExecuteWorkflow(Replenish, schemas.ReplenishInput{Source: "erp", Batch: &schemas.Batch{Source: "erp", Occasion: schemas.BySignal, Items: items("A")}})
}

// releaseIn has a pass release everything.
func (h *holder) releaseIn(last int) {
	h.deciding = func(pass int, _ *schemas.Decided) error {
		if pass == last {
			h.held = 0
		}
		return nil
	}
}

func minutes(counts ...time.Duration) []time.Duration {
	for i := range counts {
		counts[i] *= time.Minute
	}
	return counts
}

func TestTheTimerBacksOffFromAMinuteToMaxAge(t *testing.T) {
	h := newHolder(t)
	h.releaseIn(8)
	h.run()

	require.NoError(t, h.GetWorkflowError())
	assert.Equal(t, minutes(0, 1, 3, 7, 15, 31, 61, 91), h.times)
	for _, batch := range h.reads[1:] {
		assert.Equal(t, schemas.ByTimer, batch.Occasion)
		assert.NotEmpty(t, batch.HeldBy)
	}
}

func TestLargeBatchesParkedTogetherWakeApart(t *testing.T) {
	woken := map[time.Duration]bool{}
	for batch := range 5 {
		h := newHolder(t)
		h.held = 2000
		h.SetStartWorkflowOptions(client.StartWorkflowOptions{ID: fmt.Sprint("replenish/erp/2000-items/run-1.", batch)})
		h.releaseIn(2)
		h.run()
		assert.InDelta(t, 90, h.times[1].Seconds(), 30)
		woken[h.times[1]] = true
	}
	assert.Greater(t, len(woken), 3)
}

func TestSignalsForSomeItemsDoNotRestartTheTimer(t *testing.T) {
	h := newHolder(t)
	for elapsed := 10 * time.Second; elapsed < 8*time.Minute; elapsed += 20 * time.Second {
		h.at(elapsed, func() { h.signal(naming("BUSY")) })
	}
	h.at(9*time.Minute, h.CancelWorkflow)
	h.run()

	assert.True(t, temporal.IsCanceledError(h.GetWorkflowError()))
	var timed []time.Duration
	for i, batch := range h.reads {
		if batch.Occasion == schemas.ByTimer {
			timed = append(timed, h.times[i])
		} else {
			assert.Empty(t, batch.HeldBy, "a signal reads only what it names")
		}
	}
	assert.Equal(t, minutes(1, 3, 7), timed)
}

func TestASignalForEverythingStartsTheBackoffAgain(t *testing.T) {
	h := newHolder(t)
	h.at(10*time.Minute, func() { h.signal(nil) })
	h.releaseIn(7)
	h.run()

	assert.Equal(t, minutes(0, 1, 3, 7, 10, 11, 13), h.times)
	assert.Equal(t, schemas.BySignal, h.reads[4].Occasion)
	assert.NotEmpty(t, h.reads[4].HeldBy)
}

func TestATakeoverEndsAHolderAtOnceIfNothingIsLeft(t *testing.T) {
	h := newHolder(t)
	h.held = 2
	for _, elapsed := range []time.Duration{10 * time.Second, 20 * time.Second} {
		h.at(elapsed, func() {
			h.held--
			h.SignalWorkflow(holdsTakenOver, nil)
		})
	}
	h.run()

	require.NoError(t, h.GetWorkflowError())
	assert.Equal(t, 20*time.Second, h.elapsed())
	assert.Len(t, h.reads, 1, "the source is not read to find that out")
}

func TestAPassTellsThoseItTookHoldsFrom(t *testing.T) {
	h := newHolder(t)
	h.held = 0
	h.deciding = func(_ int, decided *schemas.Decided) error {
		decided.Displaced = []schemas.WorkflowID{"closed", "parked"}
		return nil
	}
	h.OnSignalExternalWorkflow(mock.Anything, "closed", "", holdsTakenOver, nil).Return(assert.AnError).Once()
	h.OnSignalExternalWorkflow(mock.Anything, "parked", "", holdsTakenOver, nil).Return(nil).Once()
	h.run()

	require.NoError(t, h.GetWorkflowError())
	h.AssertExpectations(t)
}

func TestAWorkflowStartedAgainTakesUpItsHolds(t *testing.T) {
	h := newHolder(t)
	h.releaseIn(1)
	h.ExecuteWorkflow(Replenish, schemas.ReplenishInput{Source: "erp"})

	require.NoError(t, h.GetWorkflowError())
	assert.Equal(t, minutes(1), h.times)
}

func TestABatchOfNothingEndsCleanly(t *testing.T) {
	h := newHolder(t)
	h.held = 0
	h.ExecuteWorkflow(Replenish, schemas.ReplenishInput{Source: "erp", Batch: &schemas.Batch{Source: "erp"}})
	require.NoError(t, h.GetWorkflowError())
}

func TestASliceThatWasAlreadyDecidedKeepsItsHoldsParked(t *testing.T) {
	h := newHolder(t)
	h.releaseIn(2)
	h.ExecuteWorkflow(Replenish, schemas.ReplenishInput{Source: "erp", Batch: &schemas.Batch{Source: "erp", Slice: &schemas.Slice{Count: 2}}})

	require.NoError(t, h.GetWorkflowError())
	assert.Equal(t, minutes(0, 1), h.times)
}

func TestALostPassStartsAgain(t *testing.T) {
	h := newHolder(t)
	h.held = 0
	h.deciding = func(pass int, _ *schemas.Decided) error {
		if pass == 1 {
			return temporal.NewNonRetryableApplicationError("gone", activities.PassLost, nil)
		}
		return nil
	}
	h.run()

	require.NoError(t, h.GetWorkflowError())
	require.Len(t, h.reads, 2)
	assert.Equal(t, h.reads[0], h.reads[1])
}

func TestNoWakeUpIsLostToAPassInFlight(t *testing.T) {
	for name, c := range map[string]struct {
		held int
		wake func(*holder, *schemas.Decided)
	}{
		"a signal, as the item is held":         {1, func(h *holder, _ *schemas.Decided) { h.race(naming("A")) }},
		"a signal, as the workflow would close": {0, func(h *holder, _ *schemas.Decided) { h.race(naming("A")) }},
		"a signal for everything":               {1, func(h *holder, _ *schemas.Decided) { h.race(nil) }},
		"a signal that found nothing held yet":  {1, func(_ *holder, decided *schemas.Decided) { decided.ReadAgain = true }},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHolder(t)
			h.deciding = func(pass int, decided *schemas.Decided) error {
				if h.held = 0; pass == 1 {
					h.held = c.held
					c.wake(h, decided)
				}
				return nil
			}
			h.run()

			require.NoError(t, h.GetWorkflowError())
			assert.Equal(t, minutes(0, 0), h.times)
		})
	}
}

func TestASignalSurvivesAHoldersContinueAsNew(t *testing.T) {
	h := newHolder(t)
	h.SetCurrentHistoryLength(historyBudget + 1)
	h.deciding = func(int, *schemas.Decided) error {
		h.race(naming("B"))
		h.race(nil)
		return nil
	}
	h.run()

	next := continued[schemas.ReplenishInput](h.rig)
	assert.Equal(t, items("B"), next.Batch.Items)
	assert.NotEmpty(t, next.Batch.HeldBy)
}

func TestTheTimerSurvivesAContinueAsNew(t *testing.T) {
	first := newHolder(t)
	first.at(4*time.Minute, func() {
		first.SetContinueAsNewSuggested(true)
		first.SignalWorkflow(holdsTakenOver, nil)
	})
	first.run()

	second := newHolder(t)
	second.SetStartTime(first.Now())
	second.releaseIn(2)
	second.ExecuteWorkflow(Replenish, continued[schemas.ReplenishInput](first.rig))
	assert.Equal(t, minutes(0, 1, 3, 7, 15), append(first.times, second.times...))
}

func TestAHolderDropsMalformedSignals(t *testing.T) {
	h := newHolder(t)
	for i, payload := range append(malformed, naming(""), naming("A\x00"), naming(schemas.SKU(strings.Repeat("x", schemas.MaxKeyLength+1)))) {
		h.at(time.Duration(i+30)*time.Second, func() { h.signal(payload) })
	}
	h.releaseIn(2)
	h.run()

	require.NoError(t, h.GetWorkflowError())
	assert.Equal(t, minutes(0, 1), h.times, "they neither prompt a read nor stop the timer")
}

func TestAMalformedSignalDoesNotSpoilTheNext(t *testing.T) {
	h := newHolder(t)
	h.at(20*time.Second, func() { h.signal(halfReadable, nil) })
	h.at(40*time.Second, func() { h.signal(halfReadable, map[string]any{"items": []map[string]any{{"sku": "B"}}}) })
	h.releaseIn(3)
	h.run()

	require.Len(t, h.reads, 3)
	assert.Empty(t, h.reads[1].Items)
	assert.NotEmpty(t, h.reads[1].HeldBy, "no payload means everything")
	assert.Equal(t, items("B"), h.reads[2].Items)
}

func manyItems(count, width int) []schemas.Item {
	many := make([]schemas.Item, count)
	for i := range many {
		many[i].SKU = schemas.SKU(fmt.Sprintf("%0*d", width, i))
	}
	return many
}

func TestAnOversizedSignalIsReadInBatchesBeforeContinuingAsNew(t *testing.T) {
	for name, many := range map[string][]schemas.Item{"count": manyItems(signalBatchItems+1, 4), "bytes": manyItems(400, schemas.MaxKeyLength)} {
		t.Run(name, func(t *testing.T) {
			h := newHolder(t)
			h.at(20*time.Second, func() {
				h.SetContinueAsNewSuggested(true)
				h.signal(schemas.FreshSnapshot{Items: slices.Concat(many, many)})
			})
			h.run()

			require.Len(t, h.reads, 2)
			assert.Equal(t, many, append(h.reads[1].Items, continued[schemas.ReplenishInput](h.rig).Batch.Items...))
		})
	}
}

func TestAParkedWorkflowSaysWhatItHolds(t *testing.T) {
	h := newHolder(t)
	h.releaseIn(2)
	var parked schemas.Parked
	h.at(time.Second, func() {
		answer, err := h.QueryWorkflow(schemas.HoldingQuery)
		require.NoError(t, err)
		require.NoError(t, answer.Get(&parked))
	})
	h.run()
	assert.Equal(t, 1, parked.Count)
	assert.WithinDuration(t, noon.Add(time.Minute), parked.NextCheck, time.Second)
}

func TestABatchWaitsForItsForecasts(t *testing.T) {
	h := newHolder(t)
	h.held = 0
	var fitted []bool
	fake(h.rig, "ReadDemand", func(schemas.FitInput) (schemas.DemandRead, error) {
		return schemas.DemandRead{}, temporal.NewNonRetryableApplicationError("not sales", activities.BadInput, nil)
	})
	h.RegisterWorkflow(Fit)
	h.RegisterActivityWithOptions(func(_ context.Context, batch schemas.Batch) (schemas.Fetched, error) {
		if fitted = append(fitted, batch.Fitted); !batch.Fitted {
			return schemas.Fetched{Unfitted: true}, nil
		}
		return schemas.Fetched{Items: 1}, nil
	}, activity.RegisterOptions{Name: "FetchSnapshot", DisableAlreadyRegisteredCheck: true})
	h.run()
	require.NoError(t, h.GetWorkflowError(), "sales that are refused do not fail the batch")
	assert.Equal(t, []bool{false, true}, fitted)
}

func TestStagesThatOnlyComputeAreLocalBesideManyHolds(t *testing.T) {
	whole := []string{"GenerateRecommendation", "ValidateRecommendation", "ResolveEvidence"}
	for offline, second := range map[bool][]string{false: whole, true: {"local", "local", "local", "ResolveEvidence"}} {
		h := newHolder(t)
		h.held, h.offline = largeBatch, offline
		h.at(time.Second, func() { h.held = 0; h.signal(naming("A")) })
		h.run()
		require.NoError(t, h.GetWorkflowError())
		assert.Equal(t, slices.Concat(whole, second), h.stages)
	}
}
