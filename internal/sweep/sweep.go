// Package sweep plans a run over a whole source: it checks the files, reads a listing, cuts batches,
// and finds the items that have gone missing. There is no Temporal in it.
package sweep

import (
	"cmp"
	"context"
	"errors"
	"math"
	"sync"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/stages/checkpoint"
	"github.com/replenish/replenish/internal/stages/learn"
	"github.com/replenish/replenish/internal/stages/read"
	"github.com/replenish/replenish/schemas"
)

const (
	// smallRun is the most items that get a workflow each, so that each has a readable history.
	// A workflow costs as much as some 2,000 items in one.
	smallRun = 8
	// largestBatch bounds the memory of a batch whose size nobody has chosen.
	largestBatch = config.MaxBatchSize
	// slicesAtOnce bounds one step of planning.
	slicesAtOnce = 50
)

// Planner does the work of the Sweep workflow. It is safe for concurrent use.
type Planner struct {
	*learn.Learner
	// weighed holds each source's last weighing, until the sweep that it was for takes it.
	weighed sync.Map
}

// BeginRun checks the source and records a run, once for each key. A run over the whole source
// supersedes any that is unfinished, since it will read everything again.
func (p *Planner) BeginRun(ctx context.Context, key string, name schemas.SourceName, once schemas.Once, workflow schemas.WorkflowID) (schemas.Bookmark, error) {
	s, err := p.Settings(ctx, name, 0)
	if err != nil {
		return schemas.Bookmark{}, err
	}
	s = s.With(once)
	// The run takes its place in the order of reads before it reads the file.
	order, err := p.Ledger.Next(ctx)
	if err != nil {
		return schemas.Bookmark{}, err
	}
	run := ledger.Run{ID: schemas.RunID(order), Source: name, WorkflowID: workflow, State: schemas.Running, StartedAt: p.Now(), Once: once}
	survey, err := p.preflight(ctx, s, p.weighOnce)
	if _, ok := errors.AsType[config.InputError](err); ok {
		run.State, run.EndedAt, run.Problem = schemas.Stopped, run.StartedAt, schemas.Printable(err.Error())
		var recordErr error
		if run.ID, recordErr = p.Ledger.BeginRun(ctx, key, run, false); recordErr == nil {
			recordErr = p.recordRefusal(ctx, s, run, survey)
		}
		return schemas.Bookmark{}, cmp.Or(recordErr, err)
	}
	if err != nil {
		return schemas.Bookmark{}, err
	}

	at := schemas.Bookmark{Source: name, Reading: schemas.OfListing}
	if survey.Export != nil {
		at.Reading, at.Total = schemas.OfFile, survey.Export.Table.Len()
	} else if s.Source.List == nil {
		at.Reading, at.Total = schemas.OfConfigured, len(s.Source.Items)
	}
	run.Expected = at.Total
	if at.Run, err = p.Ledger.BeginRun(ctx, key, run, !once.Partial); err != nil || survey.Export == nil {
		return at, err
	}
	if at.Doubt = survey.Doubt; !once.Part {
		if err := p.Health.ReadWhole(ctx, name, run.StartedAt, at.Doubt); err != nil {
			return at, err
		}
	}
	return p.Keep(ctx, s, at, survey.offered, survey.contents)
}

// PlanBatches cuts the next slices. Ask for those of unread items only when every earlier slice
// has been decided.
func (p *Planner) PlanBatches(ctx context.Context, at schemas.Bookmark) (plan schemas.Plan, err error) {
	s, err := p.Settings(ctx, at.Source, at.Run)
	if err == nil && at.Reading == schemas.OfListing && !at.Listed {
		at, err = p.readOn(ctx, s, at)
	}
	unread := at.Reading == schemas.OfListing && !at.Listed
	if err == nil && !unread && !at.Fitted && s.Learns() {
		at.Fitted = true
		plan.Unfitted, err = p.dueForRun(ctx, s, at)
	}
	switch {
	case err != nil:
	case unread || plan.Unfitted:
		plan.Next = at
	case at.Reading == schemas.OfListing:
		plan, err = p.planListing(ctx, s, at)
	case at.Reading == schemas.OfUnread:
		plan, err = p.planUnread(ctx, s, at)
	default:
		plan, err = p.planCounted(ctx, s, at)
	}
	if errors.Is(err, read.ErrObsolete) || errors.Is(err, checkpoint.ErrPassLost) {
		return schemas.Plan{Next: at, Obsolete: true}, nil
	}
	for i := range plan.Slices {
		plan.Slices[i].Doubt = plan.Next.Doubt
	}
	// Configured items are no listing, and a partial or truncated one says nothing of what it omits.
	if plan.Next.Reading == schemas.OfUnread && (at.Reading == schemas.OfConfigured || (!plan.Next.Failure.Found() && (s.Source.Partial || plan.Next.Truncated))) {
		plan.Next.Reading = ""
	}
	return plan, err
}

func batchSize(s config.Settings, items int) int {
	if s.Source.BatchSize == 0 && items <= smallRun {
		return 1
	}
	return cmp.Or(s.Source.BatchSize, config.DefaultBatchSize)
}

// sizesFreely reports whether nobody has chosen a batch's size, and its items wait for no model.
func sizesFreely(s config.Settings) bool { return s.Source.BatchSize == 0 && s.Model == nil }

// grown is the size of batches that wait for nothing. Each costs Temporal as much as 1,000 items do, so a large
// source has larger ones, and still enough for every core.
func grown(size, items int) int { return max(size, min(items/8/1000*1000, largestBatch)) }

// pageSize is how many rows of a listing are read in one step, over however many calls.
func pageSize(s config.Settings) int {
	if sizesFreely(s) {
		return 5 * config.DefaultBatchSize
	}
	return batchSize(s, math.MaxInt)
}

// planCounted slices a file or the configured items, whose number is known.
func (p *Planner) planCounted(ctx context.Context, s config.Settings, at schemas.Bookmark) (schemas.Plan, error) {
	size := batchSize(s, at.Total)
	if at.Reading == schemas.OfFile && sizesFreely(s) {
		size = grown(size, at.Total)
	}
	itemAt := func(i int) schemas.Item { return s.Source.Items[i] }
	if at.Reading == schemas.OfFile {
		export, err := p.Kept(ctx, s, at.Kept, at.Fingerprint)
		if err != nil {
			return schemas.Plan{}, err
		}
		itemAt = export.Table.Item
	} else if len(s.Source.Items) != at.Total {
		return schemas.Plan{}, read.ErrObsolete
	}
	var plan schemas.Plan
	for ; int(at.Offset) < at.Total && len(plan.Slices) < slicesAtOnce; at.Offset += int64(size) {
		slice := schemas.Slice{Run: at.Run, Of: at.Reading, Offset: at.Offset, Count: min(size, at.Total-int(at.Offset)), Fingerprint: at.Fingerprint, Listing: at.Kept}
		addSlice(&plan, slice, itemAt(int(at.Offset)))
	}
	if int(at.Offset) >= at.Total {
		at.Reading, at.Offset = schemas.OfUnread, 0
	}
	plan.Next = at
	return plan, nil
}

func addSlice(plan *schemas.Plan, slice schemas.Slice, first schemas.Item) {
	if slice.Count == 1 {
		slice.Only = &first
	}
	plan.Slices = append(plan.Slices, slice)
}

// planListing slices the next page of a listing that has been read.
func (p *Planner) planListing(ctx context.Context, s config.Settings, at schemas.Bookmark) (plan schemas.Plan, err error) {
	id, page, err := p.Page(ctx, at.Run, at.Sliced)
	if err != nil {
		return schemas.Plan{}, err
	}
	rows, size := page.Len(), batchSize(s, at.Total)
	if sizesFreely(s) && size > 1 {
		if s.Source.Evidence == nil {
			size = grown(size, at.Total)
		}
		// A server seldom ends a page at a round number, and the few rows over are not worth a workflow.
		batches := max(1, (rows+size/2)/size)
		size = (rows + batches - 1) / batches
	}
	for ; int(at.Offset) < rows && len(plan.Slices) < slicesAtOnce; at.Offset += int64(size) {
		slice := schemas.Slice{Run: at.Run, Of: schemas.OfListing, Listing: id, Offset: at.Offset, Count: min(size, rows-int(at.Offset))}
		var only schemas.Item
		if slice.Count == 1 {
			first, err := p.Rows(ctx, id, page, int(at.Offset), 1)
			if err != nil {
				return schemas.Plan{}, err
			}
			only = first[0].Item
		}
		addSlice(&plan, slice, only)
	}
	if int(at.Offset) >= rows {
		if at.Offset, at.Sliced = 0, at.Sliced+1; at.Sliced == at.Pages {
			at.Reading = schemas.OfUnread
		}
	}
	plan.Next = at
	return plan, nil
}

// planUnread slices the items that the source had before and this sweep has not met. They are
// missing only if the listing was whole and every batch of it was decided.
func (p *Planner) planUnread(ctx context.Context, s config.Settings, at schemas.Bookmark) (schemas.Plan, error) {
	fault := at.Failure
	if !fault.Found() && !at.Gaps {
		fault = schemas.Faultf(schemas.ItemMissing, "The source listed this item before and now omits it, which is not zero stock.")
	}
	limit := min(batchSize(s, math.MaxInt)*slicesAtOnce, 100_000)
	items, ids, err := p.Ledger.Unread(ctx, s.Name, at.Run, ledger.ItemID(at.Offset), math.MaxInt64, limit)
	if err != nil {
		return schemas.Plan{}, err
	}
	var plan schemas.Plan
	for first, size := 0, batchSize(s, len(items)); first < len(items); first += size {
		count := min(size, len(items)-first)
		addSlice(&plan, schemas.Slice{Run: at.Run, Of: schemas.OfUnread, Offset: at.Offset, Count: count, Through: int64(ids[first+count-1]), Fault: fault}, items[first])
		at.Offset = int64(ids[first+count-1])
	}
	if len(items) < limit {
		at.Reading = ""
	}
	plan.Next = at
	return plan, nil
}

// EndRun closes a run as the sweep saw it, unless a newer run has already superseded it.
func (p *Planner) EndRun(ctx context.Context, at schemas.Bookmark, state schemas.RunState, problem string) (schemas.Ending, error) {
	if err := p.Ledger.EndRun(ctx, at.Run, state, problem, p.Now()); err != nil {
		return schemas.Ending{}, err
	}
	dropped, err := p.Ledger.DropPasses(ctx, at.Source, read.RunKey)
	if err != nil {
		return schemas.Ending{}, err
	}
	for _, id := range dropped {
		p.Checkpoints.Release(id)
	}
	run, err := p.Ledger.Run(ctx, at.Run)
	if err != nil {
		return schemas.Ending{}, checkpoint.Lost(err)
	}
	if err := p.recordEnd(ctx, run, at.Failure); err != nil {
		return schemas.Ending{}, err
	}
	ending := schemas.Ending{State: run.State, Problem: run.Problem, At: run.EndedAt}
	if run.State == schemas.Superseded {
		next, err := p.Ledger.RunAfter(ctx, at.Source, at.Run)
		if err != nil && !errors.Is(err, ledger.ErrNotFound) {
			return schemas.Ending{}, err
		}
		ending.Successor = next.WorkflowID
	}
	return ending, nil
}
