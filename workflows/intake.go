package workflows

import (
	"cmp"
	"fmt"
	"time"

	"go.temporal.io/sdk/workflow"

	"github.com/replenish/replenish/schemas"
)

// A lone signal is passed on at once. While signals keep coming, Intake waits between rounds,
// doubling from the first of these to the second, so that a burst becomes a few batches.
const (
	firstMerge   = 100 * time.Millisecond
	longestMerge = 2 * time.Second
)

// Intake takes a source's fresh-snapshot signals, merges bursts, wakes the workflows that hold
// those items, and starts one for the rest.
func Intake(ctx workflow.Context, in schemas.IntakeInput) error {
	inbox := newInbox(ctx)
	if in.Waiting != nil {
		inbox.everything = in.Waiting.Everything
		inbox.add(in.Waiting.Items)
	}
	workflow.SetCurrentDetails(ctx, intakeDetails(in.Source))

	for ctx.Err() == nil {
		// Nothing blocks between this drain and a continue-as-new, so no signal is lost to it.
		inbox.drain(ctx)
		switch {
		case historyIsLong(ctx) && len(firstBatch(inbox.items)) == len(inbox.items):
			in.Waiting = &schemas.Wake{Items: inbox.items, Everything: inbox.everything}
			return workflow.NewContinueAsNewError(ctx, Intake, in)
		case inbox.empty():
			in.Merge = 0
			workflow.NewSelector(ctx).
				AddReceive(inbox.signals, func(workflow.ReceiveChannel, bool) {}).
				AddReceive(ctx.Done(), func(workflow.ReceiveChannel, bool) {}).
				Select(ctx)
		default:
			if err := dispatch(ctx, in.Source, inbox); err != nil {
				return err
			}
			if backlog := len(inbox.items) > 0; !backlog && (in.Merge > 0 || inbox.signals.Len() > 0) {
				in.Merge = min(cmp.Or(2*in.Merge, firstMerge), longestMerge)
				_ = workflow.NewTimerWithOptions(ctx, in.Merge, workflow.TimerOptions{Summary: "Let a burst of signals gather"}).Get(ctx, nil)
			}
		}
	}
	return ctx.Err()
}

// dispatch passes on a signal for everything and one batch of items, so neither starves the other.
func dispatch(ctx workflow.Context, source schemas.SourceName, inbox *inbox) error {
	if inbox.everything {
		inbox.everything = false
		wakeAll := step(ctx, prioritySignal, "Wake every parked workflow")
		if err := workflow.ExecuteActivity(wakeAll, act.WakeHolders, schemas.Wake{Source: source, Everything: true}).Get(ctx, nil); err != nil || inbox.empty() {
			return err
		}
	}
	wake := schemas.Wake{Source: source, Items: inbox.take()}
	var woken schemas.Woken
	find := step(ctx, prioritySignal, "Find who holds "+describe(wake.Items))
	if err := workflow.ExecuteActivity(find, act.WakeHolders, wake).Get(ctx, &woken); err != nil || len(woken.Rest) == 0 {
		return err
	}

	var only *schemas.Item
	if len(woken.Rest) == 1 {
		only = &woken.Rest[0]
	}
	id := replenishID(source, only, len(woken.Rest), fmt.Sprintf("signal-%d", woken.Order))
	batch := &schemas.Batch{Source: source, Occasion: schemas.BySignal, Items: woken.Rest}
	child := startReplenish(ctx, id, only, "New stock for "+describe(woken.Rest), schemas.ReplenishInput{Source: source, Batch: batch})
	// Until it has started, a child would be lost to this workflow's continue-as-new.
	return child.GetChildWorkflowExecution().Get(ctx, nil)
}
