package workflows

import (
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

// window watches a sweep's children until each has made its first pass. One that parks says so by
// signal; one that closes, even by termination, is seen to close, so none keeps its place for ever.
type window struct {
	size     int
	open     map[schemas.WorkflowID]bool
	selector workflow.Selector
	// heard is what the last selection brought.
	heard    Report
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

func (w *window) add(ctx workflow.Context, id string, child workflow.Future) {
	w.open[schemas.WorkflowID(id)] = true
	w.selector.AddFuture(child, func(closed workflow.Future) {
		w.reported = closed.Get(ctx, &w.heard) == nil
		w.heard.Workflow = schemas.WorkflowID(id)
	})
}

// next waits for one more child, or for cancellation. It reports false for a child that closed
// with nothing to report.
func (w *window) next(ctx workflow.Context) (Report, bool) {
	for ctx.Err() == nil {
		w.heard = Report{}
		w.selector.Select(ctx)
		if w.open[w.heard.Workflow] {
			delete(w.open, w.heard.Workflow)
			return w.heard, w.reported
		}
	}
	return Report{}, false
}
