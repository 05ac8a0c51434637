package pipeline

import (
	"cmp"
	"context"
	"errors"
	"math"
	"time"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/feed"
	"github.com/replenish/replenish/internal/gate"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/source"
	"github.com/replenish/replenish/schemas"
)

const (
	// smallRun is the most items that get a workflow each, so that each has a readable history.
	smallRun = 50
	// slicesAtOnce bounds one step of planning.
	slicesAtOnce = 50
)

// Position is how far a sweep's planning has got.
type Position struct {
	Source schemas.SourceName `json:"source"`
	Run    ledger.RunID       `json:"run"`
	// Reading is what is being sliced, or empty once everything has been.
	Reading SliceKind `json:"reading,omitempty"`
	Offset  int64     `json:"offset,omitempty"`
	// Total is the number of items, where the source can say in advance.
	Total   int          `json:"total,omitempty"`
	Edition feed.Edition `json:"edition,omitempty"`
	// Kept is the pass that has the file's bytes.
	Kept      ledger.PassID `json:"kept,omitempty"`
	Cursor    source.Cursor `json:"cursor,omitempty"`
	Stretches int           `json:"stretches,omitempty"`
	// Listed means that every stretch has been read, and Sliced counts those that have been cut up.
	Listed bool `json:"listed,omitempty"`
	Sliced int  `json:"sliced,omitempty"`
	// Doubt is why what was read is not believed.
	Doubt gate.Doubt `json:"doubt,omitzero"`
	// Failure is why the listing broke off. Truncated means that it may have been cut short.
	Failure   schemas.Fault `json:"failure,omitzero"`
	Truncated bool          `json:"truncated,omitempty"`
	// NoSKU counts listed rows that named no item.
	NoSKU int `json:"no_sku,omitempty"`
	// Gaps means that a batch closed without deciding, so an unread item may not be a missing one.
	Gaps bool `json:"gaps,omitempty"`
}

// Plan is the next slices of a sweep, and where that leaves it.
type Plan struct {
	Slices []Slice  `json:"slices,omitempty"`
	Next   Position `json:"next"`
	// Obsolete means that a newer sweep or a newer file has taken over.
	Obsolete bool `json:"obsolete,omitempty"`
}

// BeginRun checks the source and records a run, once for each key. A run over the whole source
// supersedes any that is unfinished, since it will read everything again.
func (p *Pipeline) BeginRun(ctx context.Context, key string, name schemas.SourceName, once config.Once, workflow schemas.WorkflowID) (Position, error) {
	s, err := p.settings(ctx, name)
	if err != nil {
		return Position{}, err
	}
	s = s.With(once)
	// The run takes its place in the order of reads before it reads the file.
	order, err := p.Ledger.Next(ctx)
	if err != nil {
		return Position{}, err
	}
	run := ledger.Run{ID: ledger.RunID(order), Source: name, WorkflowID: workflow, State: ledger.Running, StartedAt: p.Now(), Once: once}
	survey, err := p.Preflight(ctx, s)
	if _, ok := errors.AsType[InputError](err); ok {
		run.State, run.EndedAt, run.Problem = ledger.Stopped, run.StartedAt, schemas.Printable(err.Error())
		_, recordErr := p.Ledger.BeginRun(ctx, key, run, false)
		return Position{}, cmp.Or(recordErr, err)
	}
	if err != nil {
		return Position{}, err
	}

	at := Position{Source: name, Reading: OfListing}
	if survey.Export != nil {
		at.Reading, at.Total = OfFile, survey.Export.Table.Len()
	} else if s.Source.List == nil {
		at.Reading, at.Total = OfConfigured, len(s.Source.Items)
	}
	run.Expected = at.Total
	if at.Run, err = p.Ledger.BeginRun(ctx, key, run, !once.Partial); err != nil || survey.Export == nil {
		return at, err
	}
	id, file, err := p.keep(ctx, s, at.Run, survey)
	if err == nil {
		at.Kept, at.Edition, at.Total, at.Doubt = id, file.Edition, file.Total, file.Doubt
	}
	return at, err
}

// PlanBatches cuts the next slices. Ask for those of unread items only when every earlier slice
// has been decided.
func (p *Pipeline) PlanBatches(ctx context.Context, at Position) (plan Plan, err error) {
	s, err := p.settings(ctx, at.Source)
	if err == nil {
		s, err = p.forRun(ctx, s, at.Run)
	}
	switch {
	case err != nil:
	case at.Reading == OfListing:
		plan, err = p.planListing(ctx, s, at)
	case at.Reading == OfUnread:
		plan, err = p.planUnread(ctx, s, at)
	default:
		plan, err = p.planCounted(ctx, s, at)
	}
	if errors.Is(err, errObsolete) || errors.Is(err, ErrPassLost) {
		return Plan{Next: at, Obsolete: true}, nil
	}
	for i := range plan.Slices {
		plan.Slices[i].Doubt = plan.Next.Doubt
	}
	// Configured items are no listing, and a partial or truncated one says nothing of what it omits.
	if plan.Next.Reading == OfUnread && (at.Reading == OfConfigured || (!plan.Next.Failure.Found() && (s.Source.Partial || plan.Next.Truncated))) {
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

// planCounted slices a file or the configured items, whose number is known.
func (p *Pipeline) planCounted(ctx context.Context, s config.Settings, at Position) (Plan, error) {
	size := batchSize(s, at.Total)
	itemAt := func(i int) schemas.Item { return s.Source.Items[i] }
	if at.Reading == OfFile {
		export, err := p.keptExport(ctx, s, at.Kept, at.Edition)
		if err != nil {
			return Plan{}, err
		}
		itemAt = export.Table.Item
	} else if len(s.Source.Items) != at.Total {
		return Plan{}, errObsolete
	}
	var plan Plan
	for ; int(at.Offset) < at.Total && len(plan.Slices) < slicesAtOnce; at.Offset += int64(size) {
		slice := Slice{Run: at.Run, Of: at.Reading, Offset: at.Offset, Count: min(size, at.Total-int(at.Offset)), Edition: at.Edition, Listing: at.Kept}
		plan.add(slice, itemAt(int(at.Offset)))
	}
	if int(at.Offset) >= at.Total {
		at.Reading, at.Offset = OfUnread, 0
	}
	plan.Next = at
	return plan, nil
}

func (plan *Plan) add(slice Slice, first schemas.Item) {
	if slice.Count == 1 {
		slice.Only = &first
	}
	plan.Slices = append(plan.Slices, slice)
}

// planListing reads on in a listing and, once all of it has been read, slices a stretch of it.
func (p *Pipeline) planListing(ctx context.Context, s config.Settings, at Position) (plan Plan, err error) {
	if !at.Listed {
		if at, err = p.readOn(ctx, s, at); err != nil || !at.Listed {
			return Plan{Next: at}, err
		}
	}
	id, stretch, err := p.stretch(ctx, at.Run, at.Sliced)
	if err != nil {
		return Plan{}, err
	}
	rows, size := len(stretch.Observations), batchSize(s, at.Total)
	for ; int(at.Offset) < rows && len(plan.Slices) < slicesAtOnce; at.Offset += int64(size) {
		slice := Slice{Run: at.Run, Of: OfListing, Listing: id, Offset: at.Offset, Count: min(size, rows-int(at.Offset))}
		plan.add(slice, stretch.Observations[at.Offset].Item)
	}
	if int(at.Offset) >= rows {
		if at.Offset, at.Sliced = 0, at.Sliced+1; at.Sliced == at.Stretches {
			at.Reading = OfUnread
		}
	}
	plan.Next = at
	return plan, nil
}

// planUnread slices the items that the source had before and this sweep has not met. They are
// missing only if the listing was whole and every batch of it was decided.
func (p *Pipeline) planUnread(ctx context.Context, s config.Settings, at Position) (Plan, error) {
	fault := at.Failure
	if !fault.Found() && !at.Gaps {
		fault = schemas.Faultf(schemas.ItemMissing, "The source listed this item before and now omits it, which is not zero stock.")
	}
	limit := min(batchSize(s, math.MaxInt)*slicesAtOnce, 100_000)
	items, ids, err := p.Ledger.Unread(ctx, s.Name, at.Run, ledger.ItemID(at.Offset), math.MaxInt64, limit)
	if err != nil {
		return Plan{}, err
	}
	var plan Plan
	for first, size := 0, batchSize(s, len(items)); first < len(items); first += size {
		count := min(size, len(items)-first)
		plan.add(Slice{Run: at.Run, Of: OfUnread, Offset: at.Offset, Count: count, Through: ids[first+count-1], Fault: fault}, items[first])
		at.Offset = int64(ids[first+count-1])
	}
	if len(items) < limit {
		at.Reading = ""
	}
	plan.Next = at
	return plan, nil
}

// Ending is how a run ended.
type Ending struct {
	State ledger.RunState `json:"state"`
	// Problem says why it stopped, or why its listing broke off.
	Problem string `json:"problem,omitempty"`
	// Successor is the sweep that superseded it.
	Successor schemas.WorkflowID `json:"successor,omitempty"`
	At        time.Time          `json:"at"`
}

// EndRun closes a run as the sweep saw it, unless a newer run has already superseded it.
func (p *Pipeline) EndRun(ctx context.Context, at Position, state ledger.RunState, problem string) (Ending, error) {
	if err := p.Ledger.EndRun(ctx, at.Run, state, problem, p.Now()); err != nil {
		return Ending{}, err
	}
	dropped, err := p.Ledger.DropPasses(ctx, at.Source, listingKey)
	if err != nil {
		return Ending{}, err
	}
	for _, id := range dropped {
		p.cache.drop(id)
	}
	run, err := p.Ledger.Run(ctx, at.Run)
	if err != nil {
		return Ending{}, lost(err)
	}
	ending := Ending{State: run.State, Problem: run.Problem, At: run.EndedAt}
	if run.State == ledger.Superseded {
		next, err := p.Ledger.RunAfter(ctx, at.Source, at.Run)
		if err != nil && !errors.Is(err, ledger.ErrNotFound) {
			return Ending{}, err
		}
		ending.Successor = next.WorkflowID
	}
	return ending, nil
}
