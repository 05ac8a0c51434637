package workflows

import (
	"cmp"
	"hash/crc32"
	"slices"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/replenish/replenish/schemas"
)

// The first timer, which doubles up to the source's max_age, and the shortest there is.
const (
	firstCheck    = time.Minute
	shortestCheck = 2 * time.Second
)

// parking is a Replenish workflow between passes. The ledger says which items it holds; this has
// only their summary, the signals not yet answered, and the timer.
type parking struct {
	in      schemas.ReplenishInput
	report  schemas.Report
	holding schemas.Holding
	// stale means that holding must be counted again before it is relied on.
	stale bool
	inbox *inbox
	// sweep is waiting to hear of the first pass.
	sweep *workflow.Execution

	timer     workflow.Future
	stopTimer workflow.CancelFunc
}

func newParking(ctx workflow.Context, in schemas.ReplenishInput) *parking {
	p := &parking{in: in, report: schemas.Report{Workflow: selfID(ctx), Decisions: schemas.Tally{}}, stale: in.Batch == nil, inbox: newInbox(ctx)}
	if in.Batch != nil && in.Batch.Slice != nil {
		p.sweep = workflow.GetInfo(ctx).ParentWorkflowExecution
	}
	// It fails only for a handler of the wrong shape.
	_ = workflow.SetQueryHandlerWithOptions(ctx, schemas.HoldingQuery, func() (schemas.Parked, error) {
		return schemas.Parked{Holding: p.holding, NextCheck: p.in.NextCheck}, nil
	}, workflow.QueryHandlerOptions{Description: "What is parked here, why, and when it is read again"})
	return p
}

func selfID(ctx workflow.Context) schemas.WorkflowID {
	return schemas.WorkflowID(workflow.GetInfo(ctx).WorkflowExecution.ID)
}

// record takes in a pass, and tells the workflows that it took holds from, so that one left with
// nothing ends now and not at its next timer.
func (p *parking) record(ctx workflow.Context, done pass) {
	p.report.Decisions.Add(done.decided.Decisions)
	p.report.Model.Add(done.generated.Model)
	p.report.Obsolete = done.fetched.Obsolete
	p.holding, p.stale = done.decided.Holding, done.fetched.Items == 0 && !done.fetched.Obsolete
	p.inbox.everything = p.inbox.everything || done.decided.ReadAgain

	var told []workflow.Future
	for _, holder := range done.decided.Displaced {
		told = append(told, workflow.SignalExternalWorkflow(ctx, string(holder), "", holdsTakenOver, nil))
	}
	for _, future := range told {
		_ = future.Get(ctx, nil) // a holder that has closed needs no telling
	}
}

// park waits for a reason to read again, and returns what to read. It returns no batch when the
// workflow is to end: with no error if nothing is held, else to continue as new or as cancelled.
func (p *parking) park(ctx workflow.Context) (*schemas.Batch, error) {
	takenOver := workflow.GetSignalChannel(ctx, holdsTakenOver)
	for {
		for takenOver.ReceiveAsync(nil) {
			p.stale = true
		}
		// Nothing blocks between this drain and a return, so no signal is lost to the workflow's end.
		p.inbox.drain(ctx)

		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case p.sweep != nil && (p.holding.Count > 0 || !p.inbox.empty()):
			// The sweep may have closed, and then has no use for the news.
			_ = workflow.SignalExternalWorkflow(ctx, p.sweep.ID, p.sweep.RunID, firstPassDone, p.report).Get(ctx, nil)
			p.sweep = nil
		case p.timer != nil && p.timer.IsReady() && !p.inbox.everything:
			p.timer, p.in.NextCheck = nil, time.Time{}
			return p.next(ctx, schemas.Batch{Occasion: schemas.ByTimer, HeldBy: p.report.Workflow})
		case !p.inbox.empty():
			return p.next(ctx, p.signalled())
		case p.stale:
			p.stale = false
			if err := workflow.ExecuteActivity(step(ctx, prioritySweep, "Count what is still held here"), act.CountHolds, p.in.Source).Get(ctx, &p.holding); err != nil {
				return nil, err
			}
		case p.holding.Count == 0:
			p.show(ctx, Done)
			return nil, nil
		case historyIsLong(ctx):
			return nil, p.continueAsNew(ctx, nil)
		default:
			p.setTimer(ctx)
			p.show(ctx, Parked)
			workflow.NewSelector(ctx).
				AddReceive(p.inbox.signals, func(workflow.ReceiveChannel, bool) {}).
				AddReceive(takenOver, func(workflow.ReceiveChannel, bool) {}).
				AddFuture(p.timer, func(workflow.Future) {}).
				Select(ctx)
		}
	}
}

// signalled takes a batch from the inbox. Named items are read whether or not they are still held
// here, so a wake-up that races their release is not lost.
func (p *parking) signalled() schemas.Batch {
	batch := schemas.Batch{Occasion: schemas.BySignal, Items: p.inbox.take()}
	if p.inbox.everything {
		batch.HeldBy, p.inbox.everything = p.report.Workflow, false
		if p.timer != nil {
			p.stopTimer()
		}
		p.timer, p.in.Backoff, p.in.NextCheck = nil, 0, time.Time{}
	}
	return batch
}

// next hands a batch to this run or, if its history is long and the batch is all that is waiting,
// to a new one.
func (p *parking) next(ctx workflow.Context, batch schemas.Batch) (*schemas.Batch, error) {
	batch.Source = p.in.Source
	if historyIsLong(ctx) && p.inbox.empty() {
		return nil, p.continueAsNew(ctx, &batch)
	}
	return &batch, nil
}

func (p *parking) continueAsNew(ctx workflow.Context, batch *schemas.Batch) error {
	p.in.Batch = batch
	return workflow.NewContinueAsNewError(ctx, Replenish, p.in)
}

// setTimer starts the timer unless it is running. Signals for some items do not restart it, or a
// busy item would keep its neighbours from ever being checked.
func (p *parking) setTimer(ctx workflow.Context) {
	if p.timer != nil {
		return
	}
	if p.in.NextCheck.IsZero() {
		p.in.Backoff = max(shortestCheck, min(cmp.Or(2*p.in.Backoff, firstCheck), p.holding.MaxAge.Std()))
		p.in.NextCheck = workflow.Now(ctx).Add(p.spread(p.in.Backoff))
	}
	ctx, p.stopTimer = workflow.WithCancel(ctx)
	wait := p.in.NextCheck.Sub(workflow.Now(ctx))
	p.timer = workflow.NewTimerWithOptions(ctx, wait, workflow.TimerOptions{Summary: timerSummary(p.holding, wait)})
}

// spread lengthens a large batch's wait by up to as much again, by its ID. A stale export parks all
// its batches at once, and they would otherwise all wake at once and crowd out signals.
func (p *parking) spread(wait time.Duration) time.Duration {
	if p.holding.Count < largeBatch {
		return wait
	}
	share := time.Duration(crc32.ChecksumIEEE([]byte(p.report.Workflow)) % 1000)
	return max(wait, min(wait+wait/1000*share, p.holding.MaxAge.Std()))
}

// show tells Temporal UI what is held, why and since when.
func (p *parking) show(ctx workflow.Context, state State) {
	workflow.SetCurrentDetails(ctx, holdingDetails(p.holding, p.in.NextCheck))
	var reasons []string
	for _, cause := range p.holding.Reasons {
		reasons = append(reasons, string(cause.Reason))
	}
	slices.Sort(reasons)
	var skus []string
	for _, sku := range p.holding.SKUs {
		skus = append(skus, string(sku))
	}
	shown := workflow.GetTypedSearchAttributes(ctx)
	updates := slices.Concat(relist(shown, ReasonsKey, reasons), relist(shown, HeldKey, skus))
	if shownState, _ := shown.GetKeyword(StateKey); shownState == string(state) && len(updates) == 0 {
		return
	}
	updates = append(updates, StateKey.ValueSet(string(state)))
	if err := workflow.UpsertTypedSearchAttributes(ctx, updates...); err != nil {
		workflow.GetLogger(ctx).Warn("search attributes were not updated", "error", err)
	}
}

// relist gives the update, if any, that makes a list attribute show these values.
func relist(shown temporal.SearchAttributes, key temporal.SearchAttributeKeyKeywordList, values []string) []temporal.SearchAttributeUpdate {
	switch was, _ := shown.GetKeywordList(key); {
	case slices.Equal(was, values):
		return nil
	case len(values) == 0:
		return []temporal.SearchAttributeUpdate{key.ValueUnset()}
	default:
		return []temporal.SearchAttributeUpdate{key.ValueSet(values)}
	}
}
