package health

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/source"
	"github.com/replenish/replenish/schemas"
)

// refusalsOfASource is how many known items in a row a tool must fail on before the fault is the
// source's, and not each item's.
const refusalsOfASource = 3

// Read is one reading of an input that stands or falls as a whole.
type Read struct {
	Input schemas.Input
	Began time.Time
	Err   error
	// Run is the one that a failure stops, and Items how many it holds.
	Run   schemas.RunID
	Items int
}

// Record records a read.
func (r *Recorder) Record(ctx context.Context, s config.Settings, read Read) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if read.Err == nil {
		return r.succeed(ctx, input{s.Name, read.Input}, read.Began)
	}
	fault := schemas.Fault{Detail: read.Err.Error()}
	if failed, ok := errors.AsType[source.RowsError](read.Err); ok {
		fault = failed.Fault
	}
	f := failureOf(read.Began, fault)
	f.run, f.items = read.Run, read.Items
	return r.failRead(ctx, s, read.Input, f)
}

// Answered reports whether the source said something of an item, if only that it has none.
func Answered(o source.Observation) bool {
	return o.Snapshot != nil || !o.Fault.Reason.Is(schemas.SourceFailed) && o.Fault.Reason != schemas.SnapshotInvalid
}

// Fetched records what a pass read of the stock, once it has stopped trying. A sweep's failures are
// left to RunEnded, which sees them all.
func (r *Recorder) Fetched(ctx context.Context, s config.Settings, batch schemas.Batch, began time.Time, got []source.Observation) error {
	in := input{s.Name, schemas.StockInput}
	switch answered := slices.ContainsFunc(got, Answered); {
	case len(got) == 0, batch.Slice != nil && (batch.Slice.Of != schemas.OfConfigured || !answered):
		return nil
	case answered && slices.ContainsFunc(got, func(o source.Observation) bool { return o.Fault.Reason == schemas.SourceSuspect }):
		return r.end(ctx, in, began)
	case answered:
		return r.succeed(ctx, in, began)
	}
	f := failureOf(began, got[0].Fault)
	f.items = len(got)
	if !s.IsFile() && s.Source.Get != nil {
		if own, err := r.ownFaults(ctx, in, got); own || err != nil {
			return err
		}
	}
	return r.failRead(ctx, s, schemas.StockInput, f)
}

// ownFaults reports whether failed lookups may be those items' own trouble. Some servers report an unknown
// SKU as an error, and an item that failed while others were read is likely to fail again.
func (r *Recorder) ownFaults(ctx context.Context, in input, got []source.Observation) (bool, error) {
	items := make([]schemas.Item, len(got))
	for i, o := range got {
		items[i] = o.Item
	}
	conditions, conditionsErr := r.Ledger.Conditions(ctx, in.source)
	standings, err := r.Ledger.Standings(ctx, in.source, items)
	if err = errors.Join(conditionsErr, err); err != nil {
		return false, err
	}
	sound := later(r.lastGood(in, conditions[in.name]), conditions[in.name].SweptAt)

	r.mu.Lock()
	defer r.mu.Unlock()
	if r.refused == nil {
		r.refused = map[schemas.SourceName]map[schemas.Item]bool{}
	}
	if r.refused[in.source] == nil {
		r.refused[in.source] = map[schemas.Item]bool{}
	}
	refused := r.refused[in.source]
	for _, o := range got {
		switch last := standings[o.Item]; {
		case last != nil && last.Reason == o.Fault.Reason && !last.DecidedAt.After(sound):
		case o.Fault.Reason == schemas.SourceUnavailable:
			return false, nil
		case last != nil && last.Listed && len(refused) < refusalsOfASource:
			refused[o.Item] = true
		}
	}
	return len(refused) < refusalsOfASource, nil
}
