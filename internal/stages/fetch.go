package stages

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/ledger/health"
	"github.com/replenish/replenish/internal/source"
	"github.com/replenish/replenish/internal/stages/checkpoint"
	"github.com/replenish/replenish/internal/stages/learn"
	"github.com/replenish/replenish/internal/stages/read"
	"github.com/replenish/replenish/internal/stockfile"
	"github.com/replenish/replenish/schemas"
)

// FetchSnapshot reads the batch's items over MCP and retains the replies. Attempts with the same
// key continue one pass.
func (p *Stages) FetchSnapshot(ctx context.Context, key string, batch schemas.Batch) (schemas.Fetched, error) {
	settings, err := p.Settings(ctx, batch.Source, 0)
	if err != nil {
		return schemas.Fetched{}, err
	}
	if due, err := p.DueForBatch(ctx, settings, batch); err != nil || due {
		return schemas.Fetched{Unfitted: due}, err
	}
	id, err := p.Ledger.BeginPass(ctx, key, batch.Source, batch.Run(), p.Now())
	if err != nil {
		return schemas.Fetched{}, err
	}
	pass := schemas.Pass{ID: id, Source: batch.Source}
	// A slice that is taken up again may have been decided already.
	if result, err := p.Ledger.PassResult(ctx, id); err != nil || result != "" {
		return schemas.Fetched{Pass: pass}, checkpoint.Lost(err)
	}
	_, done, err := fetchedPart.Done(ctx, p.Checkpoints, id)
	if err == nil && !done {
		err = p.fetch(ctx, id, batch)
	}
	var f *fetched
	if err == nil {
		f, err = p.fetchedBy(ctx, pass)
	}
	obsolete := errors.Is(err, read.ErrObsolete)
	if err != nil && !obsolete {
		return schemas.Fetched{}, err
	}
	if obsolete || len(f.Observations) == 0 {
		return schemas.Fetched{Pass: pass, Obsolete: obsolete}, p.abandon(ctx, pass)
	}

	summary := schemas.Fetched{Pass: pass, Items: len(f.Observations), Faults: map[schemas.Reason]int{}, UsesModel: f.Settings.Model != nil}
	summary.Offline = !summary.UsesModel && f.Settings.Source.Evidence == nil
	for _, o := range f.Observations {
		if o.Fault.Found() && !o.Expanded {
			summary.Faults[o.Fault.Reason]++
		}
		if len(summary.First) < shown && !o.Expanded {
			summary.First = append(summary.First, schemas.FetchedItem{Item: o.Item.String(), Snapshot: o.Snapshot, Fault: o.Fault})
		}
	}
	return summary, nil
}

func (p *Stages) abandon(ctx context.Context, pass schemas.Pass) error {
	p.Checkpoints.Release(pass.ID)
	return p.Ledger.Update(ctx, pass.Source, func(tx *ledger.Tx) error {
		// An attempt that has been given up on must not drop what its successor has since decided.
		if result, err := tx.PassResult(ctx, pass.ID); err != nil || result != "" {
			return checkpoint.Lost(err)
		}
		return tx.DropPass(ctx, pass.ID)
	})
}

// fetchDraft is what a failed attempt leaves for the next.
type fetchDraft struct {
	checkpoint.Patience
	ReadOrder ledger.Sequence      `json:"read_order"`
	Done      []source.Observation `json:"done"`
	Pending   []schemas.Item       `json:"pending"`
}

func (p *Stages) fetch(ctx context.Context, id schemas.PassID, batch schemas.Batch) error {
	settings, err := p.Settings(ctx, batch.Source, batch.Run())
	if err != nil {
		return err
	}
	started := p.Now()
	draft := fetchDraft{ReadOrder: ledger.Sequence(id)}
	replies, err := checkpoint.Resume(ctx, p.Checkpoints, id, fetchedPart, &draft)
	if err != nil {
		return err
	}
	orders, ordersErr := p.ReadOrders(ctx, settings, read.Wanted(id, batch, settings))
	if failure, _ := errors.AsType[source.RowsError](ordersErr); failure.Reason == schemas.SourceUnavailable {
		if delay, ok := draft.Again(p.Now().Sub(started), 0, settings.RetryFor); ok {
			return checkpoint.Pause(ctx, p.Checkpoints, id, fetchedPart, &draft, replies, checkpoint.RetryError{After: delay, Detail: failure.Detail})
		}
	}
	var got read.Reading
	if draft.Pending != nil {
		got, err = p.Again(ctx, settings, draft.Pending)
	} else {
		got, err = p.Batch(ctx, id, batch, settings)
	}
	if err != nil {
		return err
	}
	if got.Order != 0 {
		draft.ReadOrder = min(draft.ReadOrder, got.Order)
	}
	replies = append(replies, got.Replies...)

	draft.Pending, draft.Done = nil, slices.Grow(draft.Done, len(got.Observations))
	var failed []source.Observation
	var asked time.Duration
	for _, o := range got.Observations {
		if o.Transient {
			failed, draft.Pending, asked = append(failed, o), append(draft.Pending, o.Item), max(asked, o.RetryAfter)
		} else {
			draft.Done = append(draft.Done, o)
		}
	}
	if len(failed) > 0 {
		if delay, ok := draft.Again(p.Now().Sub(started), asked, settings.RetryFor); ok {
			return checkpoint.Pause(ctx, p.Checkpoints, id, fetchedPart, &draft, replies, checkpoint.RetryError{After: delay, Detail: failed[0].Fault.Detail})
		}
	}

	batch.Items, settings.Source.Items, settings.Source.Partial = nil, nil, settings.Source.Partial || got.Partial
	f := &fetched{Batch: batch, Settings: settings, ReadOrder: draft.ReadOrder, Observations: append(draft.Done, failed...), Replies: headsOf(replies)}
	if draft.Failures > 0 {
		f.Observations = distinct(f.Observations)
	}
	if f.Observed = f.Observations; got.Verbatim && draft.Failures == 0 {
		f.Observed, f.Verbatim = nil, len(got.Replies)
	}
	if err := p.Health.Fetched(ctx, settings, batch, started, f.Observations); err != nil {
		return err
	}
	layers, err := p.joinPolicies(ctx, f, got.Table)
	if err != nil {
		return err
	}
	further, err := p.joinChanges(ctx, id, f, layers.Policies)
	if err != nil {
		return err
	}
	replies = append(replies, further...)
	if settings.Learns() {
		if f.Shares, err = p.Join(ctx, settings, f.facts(), got.Table, orders, ordersErr); err != nil {
			return err
		}
		if err := p.RecordOrders(ctx, settings, orders, health.Read{Began: started, Err: ordersErr, Items: len(f.Observations)}); err != nil {
			return err
		}
	}
	evidence, err := checkpoint.Retain(batch.Source, ledger.Evidence, replies)
	if err != nil {
		return err
	}
	levels, err := layers.Retain()
	if err != nil {
		return err
	}
	_, err = fetchedPart.Save(ctx, p.Checkpoints, id, f, append(evidence, levels)...)
	return err
}

// distinct keeps each item's first observation. A retried SKU can expand into a location that an
// earlier attempt already read.
func distinct(observations []source.Observation) []source.Observation {
	seen := map[schemas.Item]bool{}
	return slices.DeleteFunc(observations, func(o source.Observation) bool {
		repeated := seen[o.Item]
		seen[o.Item] = true
		return repeated
	})
}

// joinPolicies gives each fetched item its policy, and returns what those came from.
func (p *Stages) joinPolicies(ctx context.Context, f *fetched, stock *stockfile.Table) (*read.Layers, error) {
	began := p.Now()
	file, fileErr := p.Sources.Policies(ctx, f.Settings)
	suppliers, suppliersErr := p.Sources.Suppliers(ctx, f.Settings)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	settings := f.Settings
	files := health.Files(settings)
	for input, err := range map[schemas.Input]error{schemas.PolicyInput: fileErr, schemas.SuppliersInput: suppliersErr} {
		if files[input] == "" {
			continue
		}
		if err := p.Health.Record(ctx, settings, health.Read{Input: input, Began: began, Err: err, Items: len(f.Observations)}); err != nil {
			return nil, err
		}
	}
	if settings.Learns() {
		settings.Policy.LeadTimeDays = "" // the join applies the default, after what closed lines show
	}
	layers := &read.Layers{Settings: settings, Suppliers: suppliers, Policies: file, Stock: stock, Now: learn.Local(p.Now(), settings)}
	changes, err := p.LevelChanges(ctx, settings.Name)
	if err != nil {
		return nil, err
	}
	question := read.ScopeQuestion(f.Settings, stock, file)
	places := map[schemas.Policy]int{}
	if f.PolicyOf = make([]int, len(f.Observations)); file != nil {
		f.Policies = make([]schemas.Policy, 0, min(file.Len(), len(f.Observations)))
	}
	for i, o := range f.Observations {
		item := layers.PolicyWith(o, changes[o.Item])
		if fileErr != nil {
			item.Problem = "The policy file cannot be read: " + fileErr.Error()
		} else if suppliersErr != nil {
			item.Problem = "The suppliers file cannot be read: " + suppliersErr.Error()
		} else if question != nil && o.Location != "" {
			item.Problem = "Unclear scope: " + question.Error() + "."
		}
		if i > 0 && item == f.Policies[f.PolicyOf[i-1]] {
			f.PolicyOf[i] = f.PolicyOf[i-1]
			continue
		}
		if item.Origin.Line != 0 { // few others can have its line of the policy file
			f.PolicyOf[i], f.Policies = len(f.Policies), append(f.Policies, item)
			continue
		}
		place, known := places[item]
		if !known {
			place, places[item], f.Policies = len(f.Policies), len(f.Policies), append(f.Policies, item)
		}
		f.PolicyOf[i] = place
	}
	return layers, ctx.Err()
}
