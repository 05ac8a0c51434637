package pipeline

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/source"
	"github.com/replenish/replenish/schemas"
)

// Fetched is FetchSnapshot's summary.
type Fetched struct {
	Pass  Pass `json:"pass"`
	Items int  `json:"items"`
	// Obsolete means that nothing was read: a newer sweep or a newer file has taken over.
	Obsolete bool                   `json:"obsolete,omitempty"`
	Faults   map[schemas.Reason]int `json:"faults,omitempty"`
	// UsesModel sends the next stage to the model's task queue.
	UsesModel bool          `json:"uses_model,omitempty"`
	First     []FetchedItem `json:"first,omitempty"`
}

// FetchedItem is one item as the source gave it.
type FetchedItem struct {
	Item     string            `json:"item"`
	Snapshot *schemas.Snapshot `json:"snapshot,omitempty"`
	Fault    schemas.Fault     `json:"fault,omitzero"`
}

// fetched is FetchSnapshot's output. The later stages use the settings and policies recorded
// here, so one pass never mixes two versions of either.
type fetched struct {
	Batch        Batch                `json:"batch"`
	Settings     config.Settings      `json:"settings"`
	ReadOrder    ledger.Sequence      `json:"read_order"`
	Observations []source.Observation `json:"observations"`
	Replies      []source.Reply       `json:"replies"`
	// Policies are the distinct policies, and PolicyOf each observation's place among them.
	Policies []schemas.Policy `json:"policies"`
	PolicyOf []int            `json:"policy_of"`
}

func (b Batch) run() ledger.RunID {
	if b.Slice == nil {
		return 0
	}
	return b.Slice.Run
}

// errObsolete means that a slice's run, file or listing has been replaced.
var errObsolete = errors.New("obsolete")

// FetchSnapshot reads the batch's items over MCP and retains the replies. Attempts with the same
// key continue one pass.
func (p *Pipeline) FetchSnapshot(ctx context.Context, key string, batch Batch) (Fetched, error) {
	settings, err := p.settings(ctx, batch.Source)
	if err != nil {
		return Fetched{}, err
	}
	id, err := p.Ledger.BeginPass(ctx, key, batch.Source, batch.run(), p.Now())
	if err != nil {
		return Fetched{}, err
	}
	pass := Pass{ID: id, Source: batch.Source}
	// A slice that is taken up again may have been decided already.
	if result, err := p.Ledger.PassResult(ctx, id); err != nil || result != "" {
		return Fetched{Pass: pass}, lost(err)
	}
	f, err := fetchedPart.once(ctx, p, id, func() (*fetched, []ledger.Part, error) {
		settings, err := p.forRun(ctx, settings, batch.run())
		if err != nil {
			return nil, nil, err
		}
		return p.fetch(ctx, id, batch, settings)
	})
	obsolete := errors.Is(err, errObsolete)
	if err != nil && !obsolete {
		return Fetched{}, err
	}
	if obsolete || len(f.Observations) == 0 {
		return Fetched{Pass: pass, Obsolete: obsolete}, p.abandon(ctx, pass)
	}

	summary := Fetched{Pass: pass, Items: len(f.Observations), Faults: map[schemas.Reason]int{}, UsesModel: f.Settings.Model != nil}
	for _, o := range f.Observations {
		if o.Fault.Found() && !o.Expanded {
			summary.Faults[o.Fault.Reason]++
		}
		if len(summary.First) < shown && !o.Expanded {
			summary.First = append(summary.First, FetchedItem{o.Item.String(), o.Snapshot, o.Fault})
		}
	}
	return summary, nil
}

func (p *Pipeline) settings(ctx context.Context, name schemas.SourceName) (config.Settings, error) {
	settings, err := p.Ledger.Settings(ctx, name)
	if errors.Is(err, config.ErrUnknownSource) {
		err = InputError{err}
	}
	return settings, err
}

// forRun adds what was said for one run, if this is part of one. It fails with errObsolete once that has ended.
func (p *Pipeline) forRun(ctx context.Context, s config.Settings, id ledger.RunID) (config.Settings, error) {
	if id == 0 {
		return s, nil
	}
	run, err := p.Ledger.Run(ctx, id)
	if errors.Is(err, ledger.ErrNotFound) || (err == nil && run.State != ledger.Running) {
		return s, errObsolete
	}
	return s.With(run.Once), err
}

func (p *Pipeline) abandon(ctx context.Context, pass Pass) error {
	p.cache.drop(pass.ID)
	return p.Ledger.Update(ctx, pass.Source, func(tx *ledger.Tx) error {
		// An attempt that has been given up on must not drop what its successor has since decided.
		if result, err := tx.PassResult(ctx, pass.ID); err != nil || result != "" {
			return lost(err)
		}
		return tx.DropPass(ctx, pass.ID)
	})
}

// fetchDraft is what a failed attempt leaves for the next.
type fetchDraft struct {
	patience
	ReadOrder ledger.Sequence      `json:"read_order"`
	Done      []source.Observation `json:"done"`
	Pending   []schemas.Item       `json:"pending"`
}

func (p *Pipeline) fetch(ctx context.Context, id ledger.PassID, batch Batch, settings config.Settings) (*fetched, []ledger.Part, error) {
	started := p.Now()
	draft := fetchDraft{ReadOrder: ledger.Sequence(id)}
	replies, err := resume(ctx, p, id, fetchedPart, &draft)
	if err != nil {
		return nil, nil, err
	}
	var got reading
	if draft.Pending != nil {
		// A shared listing from before the failure is no use to a retry.
		got, err = p.readItems(ctx, settings, draft.Pending, freshness{})
	} else {
		got, err = p.readBatch(ctx, id, batch, settings)
	}
	if err != nil {
		return nil, nil, err
	}
	if got.order != 0 {
		draft.ReadOrder = min(draft.ReadOrder, got.order)
	}
	replies = append(replies, got.Replies...)

	draft.Pending = nil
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
		if delay, ok := draft.again(p.Now().Sub(started), asked, settings.RetryFor); ok {
			return nil, nil, pause(ctx, p, id, fetchedPart, &draft, replies, RetryError{delay, failed[0].Fault.Detail})
		}
	}

	batch.Items, settings.Source.Items, settings.Source.Partial = nil, nil, settings.Source.Partial || got.partial
	f := &fetched{Batch: batch, Settings: settings, ReadOrder: draft.ReadOrder, Observations: append(draft.Done, failed...), Replies: headsOf(replies)}
	if draft.Failures > 0 {
		f.Observations = distinct(f.Observations)
	}
	if err := p.joinPolicies(ctx, f, got.table); err != nil {
		return nil, nil, err
	}
	evidence, err := retain(ledger.Evidence, replies)
	return f, evidence, err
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

// facts starts each item's facts from what was fetched.
func (f *fetched) facts() []schemas.Facts {
	reads := readsOf(f.Replies)
	facts := make([]schemas.Facts, len(f.Observations))
	for i, o := range f.Observations {
		facts[i] = schemas.Facts{Item: o.Item, SourceFault: o.Fault, Snapshot: o.Snapshot, Read: reads.of(o.Replies), Policy: f.Policies[f.PolicyOf[i]]}
	}
	return facts
}
