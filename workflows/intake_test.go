package workflows

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/replenish/replenish/schemas"
)

// intake is an Intake workflow, to which only the SKU HELD is parked anywhere.
type intake struct {
	rig
	wakes []schemas.Wake
	times []time.Duration
	// started are the workflows for the rest, by ID.
	started map[string][]schemas.Item
	// waking runs in each WakeHolders, given its number from 1.
	waking func(int)
}

func newIntake(t *testing.T) *intake {
	in := &intake{rig: newRig(t), started: map[string][]schemas.Item{}, waking: func(int) {}}
	fake(in.rig, "WakeHolders", func(wake schemas.Wake) (schemas.Woken, error) {
		in.wakes, in.times = append(in.wakes, wake), append(in.times, in.elapsed())
		in.waking(len(in.wakes))
		rest := slices.DeleteFunc(slices.Clone(wake.Items), func(item schemas.Item) bool { return item.SKU == "HELD" })
		return schemas.Woken{Rest: rest, Order: int64(len(in.wakes))}, nil
	})
	in.fakeReplenish(func(ctx workflow.Context, input schemas.ReplenishInput) (schemas.Report, error) {
		in.started[string(selfID(ctx))] = input.Batch.Items
		return schemas.Report{}, nil
	})
	in.at(time.Hour, in.CancelWorkflow)
	return in
}

func (in *intake) run() { in.ExecuteWorkflow(Intake, schemas.IntakeInput{Source: "erp"}) }

func (in *intake) named() (all []schemas.Item) {
	for _, wake := range in.wakes {
		all = append(all, wake.Items...)
	}
	return all
}

func TestIntakePassesALoneSignalOnAtOnce(t *testing.T) {
	in := newIntake(t)
	in.at(time.Minute, func() { in.signal(naming("HELD", "NEW", "NEW")) })
	in.at(2*time.Minute, func() { in.signal(naming("HELD")) })
	in.at(3*time.Minute, func() { in.signal(nil) })
	in.run()

	assert.True(t, temporal.IsCanceledError(in.GetWorkflowError()))
	assert.Equal(t, minutes(1, 2, 3), in.times)
	assert.Equal(t, []schemas.Wake{
		{Source: "erp", Items: items("HELD", "NEW")}, {Source: "erp", Items: items("HELD")}, {Source: "erp", Everything: true},
	}, in.wakes)
	assert.Equal(t, map[string][]schemas.Item{"replenish/erp/NEW/signal-1": items("NEW")}, in.started)
}

func TestIntakeMergesABurst(t *testing.T) {
	in, burst := newIntake(t), manyItems(101, 3)
	send := func(i int) { in.signal(schemas.FreshSnapshot{Items: burst[i : i+1]}) }
	in.at(time.Second, func() { send(0) })
	in.waking = func(n int) {
		if n == 1 {
			send(1)
		}
	}
	for i := 2; i < len(burst); i++ {
		in.at(time.Second+time.Duration(i)*90*time.Millisecond, func() { send(i) })
	}
	in.at(time.Minute, func() { in.signal(naming("LATER")) })
	in.run()

	assert.ElementsMatch(t, append(burst, items("LATER")...), in.named())
	assert.Less(t, len(in.wakes), 15)
	assert.Equal(t, time.Minute, in.times[len(in.times)-1], "after the burst, a lone signal does not wait")
}

func TestSignalsForEverythingDoNotStarveANamedItem(t *testing.T) {
	in := newIntake(t)
	in.at(time.Second, func() { in.signal(naming("NEW"), nil) })
	in.waking = func(n int) {
		if n < 10 {
			in.race(nil)
		}
	}
	in.run()

	assert.Equal(t, items("NEW"), in.wakes[1].Items)
}

func TestIntakeOutlivesMalformedSignals(t *testing.T) {
	in := newIntake(t)
	in.at(time.Minute, func() { in.signal(malformed...) })
	in.at(2*time.Minute, func() { in.signal(append(malformed, nil)...) })
	in.at(3*time.Minute, func() { in.signal(naming("", "NEW")) })
	in.run()

	assert.Equal(t, []schemas.Wake{{Source: "erp", Everything: true}, {Source: "erp", Items: items("NEW")}}, in.wakes)
}

func TestSignalsSurviveIntakesContinueAsNew(t *testing.T) {
	first, many := newIntake(t), manyItems(2*signalBatchItems+1, 4)
	first.at(time.Second, func() {
		first.SetCurrentHistoryLength(historyBudget + 1)
		first.signal(schemas.FreshSnapshot{Items: many})
	})
	first.waking = func(n int) {
		if n == 2 {
			first.race(naming("LATE"))
			first.race(nil)
		}
	}
	first.run()
	assert.Len(t, first.started, 2, "what would not fit the next run's input is passed on first")

	second := newIntake(t)
	second.ExecuteWorkflow(Intake, continued[schemas.IntakeInput](first.rig))
	assert.Equal(t, append(many, items("LATE")...), append(first.named(), second.named()...))
	require.NotEmpty(t, second.wakes)
	assert.True(t, second.wakes[0].Everything)
}
