package workflows

import (
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/replenish/replenish/schemas"
)

// How many children may be in their first pass at once. Large batches are bounded by memory and
// cores, small ones by round trips.
const (
	largeBatchWindow = 4
	smallBatchWindow = 16
	largeBatch       = 100
)

// restarts is how often a child that closes before it has reported is started again, so that its
// items are still decided. One that is terminated twice was meant to be.
const restarts = 1

// window watches a sweep's children until each has made its first pass. One that parks says so by
// signal; one that closes, even by termination, is seen to close, so none keeps its place for ever.
type window struct {
	size     int
	open     map[schemas.WorkflowID]bool
	selector workflow.Selector
	// heard is what the last selection brought.
	heard    schemas.Report
	reported bool
}

func newWindow(ctx workflow.Context) *window {
	w := &window{size: largeBatchWindow, open: map[schemas.WorkflowID]bool{}, selector: workflow.NewSelector(ctx)}
	w.selector.AddReceive(ctx.Done(), func(workflow.ReceiveChannel, bool) {})
	w.selector.AddReceive(workflow.GetSignalChannel(ctx, firstPassDone), func(signals workflow.ReceiveChannel, _ bool) {
		w.reported = signals.ReceiveAsync(&w.heard)
	})
	return w
}

func (w *window) fit(batchSize int) {
	if w.size = largeBatchWindow; batchSize < largeBatch {
		w.size = smallBatchWindow
	}
}

func (w *window) add(ctx workflow.Context, id schemas.WorkflowID, restarts int, start func() workflow.Future) {
	w.open[id] = true
	w.selector.AddFuture(start(), func(closed workflow.Future) {
		err := closed.Get(ctx, &w.heard)
		if err != nil && w.open[id] && restarts > 0 {
			w.add(ctx, id, restarts-1, start)
			return
		}
		// Only a child that has decided, and has holds, can have been started again by someone else.
		w.heard.Workflow, w.reported = id, err == nil || temporal.IsWorkflowExecutionAlreadyStartedError(err)
	})
}

// next waits for one more child, or for cancellation. It reports false for a child that closed
// with nothing to report.
func (w *window) next(ctx workflow.Context) (schemas.Report, bool) {
	for ctx.Err() == nil {
		w.heard = schemas.Report{}
		w.selector.Select(ctx)
		if w.open[w.heard.Workflow] {
			delete(w.open, w.heard.Workflow)
			return w.heard, w.reported
		}
	}
	return schemas.Report{}, false
}
