package stages

import (
	"cmp"
	"context"
	"errors"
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
	Batch        schemas.Batch        `json:"batch"`
	Settings     config.Settings      `json:"settings"`
	ReadOrder    ledger.Sequence      `json:"read_order"`
	Observations []source.Observation `json:"observations"`
	Replies      []source.Reply       `json:"replies"`
	// Policies are the distinct policies, and PolicyOf each observation's place among them.
	Policies []schemas.Policy `json:"policies"`
	PolicyOf []int            `json:"policy_of"`
	// Shares are each observation's, for a source that has sales or purchase orders.
	Shares []learn.Share `json:"shares,omitempty"`
	// Changes are by the observation's place, for those that have any.
	Changes map[int]change `json:"changes,omitempty"`

	rejoining sync.Mutex
}

// fetchedBy returns what a pass fetched. One whose forecasts are gone is given up, to be read again.
func (p *Stages) fetchedBy(ctx context.Context, pass schemas.Pass) (*fetched, error) {
	f, err := fetchedPart.Load(ctx, p.Checkpoints, pass.ID)
	if err != nil {
		return nil, err
	}
	f.rejoining.Lock()
	defer f.rejoining.Unlock()
	if err = p.Rejoin(ctx, pass.Source, f.Shares); errors.Is(err, ledger.ErrNotFound) {
		err = cmp.Or(p.abandon(ctx, pass), checkpoint.ErrPassLost)
	}
	return f, err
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
