package stages

import (
	"context"
	"slices"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/policy"
	"github.com/replenish/replenish/internal/source"
	"github.com/replenish/replenish/internal/stages/learn"
	"github.com/replenish/replenish/internal/stockfile"
	"github.com/replenish/replenish/schemas"
)

// change is what a policy file's successors and promotions add to one item's facts.
type change struct {
	Predecessors []schemas.Predecessor `json:"predecessors,omitempty"`
	Uplifts      []schemas.Uplift      `json:"uplifts,omitempty"`
	// Timing places the uplifts, for a source that has neither sales nor purchase orders to do so.
	Timing *schemas.Timing `json:"timing,omitempty"`
}

// joinChanges gives the fetched items their promotions and their predecessors' stock. It returns the
// further replies that this rests on.
func (p *Stages) joinChanges(ctx context.Context, id schemas.PassID, f *fetched, file *stockfile.Policies) ([]source.Reply, error) {
	if file.ChangesDigest() == "" {
		return nil, nil
	}
	f.Changes = map[int]change{}
	var wanted []schemas.Item
	for i, o := range f.Observations {
		if o.Snapshot == nil || o.Fault.Found() {
			continue
		}
		var c change
		day := learn.DayOf(o.Snapshot.AsOf, f.Settings)
		c.Uplifts = slices.DeleteFunc(slices.Clone(file.ChangesOf(o.Item).Uplifts), func(u schemas.Uplift) bool { return u.Until < day })
		if len(c.Uplifts) > 0 {
			c.Timing = &schemas.Timing{Day: day, LeadDays: f.Policies[f.PolicyOf[i]].LeadTimeDays}
		}
		for _, item := range file.Predecessors(o.Item) {
			c.Predecessors, wanted = append(c.Predecessors, schemas.Predecessor{Item: item}), append(wanted, item)
		}
		if c.Timing != nil || c.Predecessors != nil {
			f.Changes[i] = c
		}
	}
	got, err := p.Beside(ctx, id, f.Batch, f.Settings, ledger.Distinct(wanted))
	if err != nil {
		return nil, err
	}
	found, reads := map[schemas.Item]source.Observation{}, readsOf(got.Replies)
	for _, o := range got.Observations {
		found[o.Item] = o
	}
	for _, c := range f.Changes {
		for i := range c.Predecessors {
			earlier := &c.Predecessors[i]
			switch o := found[earlier.Item]; {
			case o.Expanded: // it has locations, and its successor has none
				earlier.Fault = schemas.Faultf(schemas.EvidenceConflict, "It is counted by location, and its successor is not. Give both their locations, or use --scope total.")
			case o.Snapshot != nil && !o.Fault.Found():
				earlier.Snapshot, earlier.Read = o.Snapshot, reads.of(o.Replies)
			case o.Fault.Found() && o.Fault.Reason != schemas.ItemMissing:
				earlier.Fault = o.Fault
			case f.Settings.Source.Partial:
				if err := p.lastSeen(ctx, f.Settings.Name, earlier); err != nil {
					return nil, err
				}
			}
		}
	}
	return got.Replies, nil
}

// lastSeen gives a predecessor its last reading, if that had anything. Part of the stock does not say that
// what it leaves out has run out.
func (p *Stages) lastSeen(ctx context.Context, name schemas.SourceName, earlier *schemas.Predecessor) error {
	standings, err := p.Ledger.Standings(ctx, name, []schemas.Item{earlier.Item})
	s := standings[earlier.Item]
	if err != nil || s == nil || s.Dropped || s.Absent || !s.Last.Known() {
		return err
	}
	d, err := p.Ledger.Decision(ctx, s.Last.Decision)
	if err == nil && !policy.Position(d.Given()).IsZero() {
		earlier.Snapshot, earlier.Decision = d.Given(), d.ID
	}
	return err
}
