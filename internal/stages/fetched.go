package stages

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"sync"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/source"
	"github.com/replenish/replenish/internal/stages/checkpoint"
	"github.com/replenish/replenish/internal/stages/learn"
	"github.com/replenish/replenish/schemas"
)

// fetched is FetchSnapshot's output. The later stages use the settings and policies recorded
// here, so one pass never mixes two versions of either.
type fetched struct {
	Batch     schemas.Batch   `json:"batch"`
	Settings  config.Settings `json:"settings"`
	ReadOrder ledger.Sequence `json:"read_order"`
	Replies   []source.Reply  `json:"replies"`
	// Observations are stored as Observed, unless they are just the rows of so many of the replies: Verbatim.
	Observations []source.Observation `json:"-"`
	Observed     []source.Observation `json:"observations,omitempty"`
	Verbatim     int                  `json:"verbatim,omitempty"`
	// Policies are the batch's, shared where they are alike, and PolicyOf each observation's place among them.
	Policies []schemas.Policy `json:"policies"`
	PolicyOf []int            `json:"policy_of"`
	// Shares are each observation's, for a source that has sales or purchase orders.
	Shares []learn.Share `json:"shares,omitempty"`
	// Changes are by the observation's place, for those that have any.
	Changes map[int]change `json:"changes,omitempty"`

	restoring sync.Mutex
}

// fetchedBy returns what a pass fetched, with all that was left out of it because the ledger has it elsewhere.
// A pass whose forecasts are gone is given up, to be read again.
func (p *Stages) fetchedBy(ctx context.Context, pass schemas.Pass) (*fetched, error) {
	f, err := fetchedPart.Load(ctx, p.Checkpoints, pass.ID)
	if err != nil {
		return nil, err
	}
	f.restoring.Lock()
	defer f.restoring.Unlock()
	if f.Observations == nil {
		if f.Observations, err = p.observationsOf(ctx, pass, f); err != nil {
			return nil, err
		}
	}
	if err = p.Rejoin(ctx, pass.Source, f.Shares); errors.Is(err, ledger.ErrNotFound) {
		err = cmp.Or(p.abandon(ctx, pass), checkpoint.ErrPassLost)
	}
	return f, err
}

func (p *Stages) observationsOf(ctx context.Context, pass schemas.Pass, f *fetched) (observations []source.Observation, _ error) {
	if f.Verbatim == 0 {
		return f.Observed, nil
	}
	replies, err := checkpoint.Retained(ctx, p.Ledger, pass.ID, ledger.Evidence)
	if err != nil || len(replies) < f.Verbatim {
		return nil, cmp.Or(checkpoint.Lost(err), checkpoint.ErrPassLost)
	}
	for i := range f.Verbatim {
		rows, err := source.Derive(pass.Source, replies[i:i+1])
		if err != nil {
			return nil, err
		}
		cited := []schemas.Digest{replies[i].Digest}
		for j := range rows {
			observations = append(observations, source.Observation{Item: rows[j].Item, Snapshot: &rows[j], Replies: cited})
		}
	}
	if len(observations) != len(f.PolicyOf) {
		return nil, fmt.Errorf("pass %d had %d items, and its replies have %d", pass.ID, len(f.PolicyOf), len(observations))
	}
	return observations, nil
}

// facts yields each item's facts, as far as they were fetched. They last until the next.
func (f *fetched) facts() iter.Seq2[int, *schemas.Facts] {
	return func(yield func(int, *schemas.Facts) bool) {
		reads, facts := readsOf(f.Replies), new(schemas.Facts)
		for i := range f.Observations {
			if f.fill(facts, i, reads); !yield(i, facts) {
				return
			}
		}
	}
}

func (f *fetched) fill(facts *schemas.Facts, i int, reads *reads) {
	o := &f.Observations[i]
	*facts = schemas.Facts{Item: o.Item, SourceFault: o.Fault, Snapshot: o.Snapshot, Read: reads.of(o.Replies)}
	facts.Policy = f.Policies[f.PolicyOf[i]]
	if c, ok := f.Changes[i]; ok {
		facts.Predecessors, facts.Uplifts, facts.Timing = c.Predecessors, c.Uplifts, c.Timing
	}
	if f.Shares != nil {
		f.Shares[i].Into(facts)
	}
}

// Unstored is about how many bytes fetchedBy would add to the stored form.
func (f *fetched) Unstored() int { return 400 * (min(f.Verbatim, 1)*len(f.PolicyOf) + len(f.Shares)) }
