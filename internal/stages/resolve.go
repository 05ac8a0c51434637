package stages

import (
	"context"
	"errors"
	"time"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/source"
	"github.com/replenish/replenish/internal/stages/checkpoint"
	"github.com/replenish/replenish/internal/stages/read"
	"github.com/replenish/replenish/schemas"
)

// citation is a recommendation's claim, and its place in the batch.
type citation struct {
	source.Citation
	place int
}

// ResolveEvidence looks up what each recommendation cites: through the source's evidence tool if
// it has one, else among the observations that the ledger retained from that source.
func (p *Stages) ResolveEvidence(ctx context.Context, pass schemas.Pass) (schemas.Resolved, error) {
	f, err := p.fetchedBy(ctx, pass)
	if err != nil {
		return schemas.Resolved{}, err
	}
	citations, resolutions, err := p.resolutions(ctx, pass, f)
	if err != nil {
		return schemas.Resolved{}, err
	}

	var summary schemas.Resolved
	for _, c := range citations {
		facts := schemas.Facts{Snapshot: f.Observations[c.place].Snapshot, Evidence: resolutions[c.place]}
		if summary.Via = facts.Evidence.Via; facts.Cited() != nil {
			summary.Resolved++
		} else {
			summary.Unresolved++
		}
		if len(summary.First) < shown {
			summary.First = append(summary.First, schemas.ResolvedItem{Item: c.Item.String(), Cited: c.ID, Record: facts.Cited(), Unresolved: facts.Evidence.Unresolved})
		}
	}
	return summary, nil
}

func (p *Stages) resolutions(ctx context.Context, pass schemas.Pass, f *fetched) ([]citation, []*schemas.Resolution, error) {
	validations, err := p.validations(ctx, pass, f)
	if err != nil {
		return nil, nil, err
	}
	citations := make([]citation, 0, len(validations))
	for i, v := range validations {
		if item := f.Observations[i].Item; v.Recommendation != nil && v.Item == item && v.Decision != schemas.AdviseHold {
			citations = append(citations, citation{source.Citation{ID: v.EvidenceID, Item: item}, i})
		}
	}
	resolutions, done, err := resolutionsPart.Done(ctx, p.Checkpoints, pass.ID)
	switch {
	case done || err != nil:
	case f.Settings.Source.Evidence != nil && f.Settings.Policy.Scope != config.ScopeTotal: // the source has no record of our own sum
		resolutions, err = p.resolveByTool(ctx, pass, f, citations)
	default:
		if resolutions, err = p.resolveInLedger(ctx, f, citations); err == nil && f.Settings.Model == nil {
			resolutionsPart.Remember(p.Checkpoints, pass.ID, resolutions, 0) // the rule cites only what was just read
		} else if err == nil {
			resolutions, err = resolutionsPart.Save(ctx, p.Checkpoints, pass.ID, resolutions)
		}
	}
	return citations, resolutions, err
}

// resolveDraft is what a failed attempt leaves for the next.
type resolveDraft struct {
	checkpoint.Patience
	Done []*schemas.Resolution `json:"done"`
}

func (p *Stages) resolveByTool(ctx context.Context, pass schemas.Pass, f *fetched, citations []citation) ([]*schemas.Resolution, error) {
	started := p.Now()
	draft := resolveDraft{Done: make([]*schemas.Resolution, len(f.Observations))}
	replies, err := checkpoint.Resume(ctx, p.Checkpoints, pass.ID, resolutionsPart, &draft)
	if err != nil {
		return nil, err
	}
	var places []int
	var wanted []source.Citation
	for _, c := range citations {
		if draft.Done[c.place] == nil {
			places, wanted = append(places, c.place), append(wanted, c.Citation)
		}
	}
	lookups, got, err := p.lookUp(ctx, f.Settings, wanted)
	if err != nil {
		return nil, err
	}
	replies = append(replies, got...)

	reads := readsOf(got)
	failed := map[int]*schemas.Resolution{}
	var retry checkpoint.RetryError
	var asked time.Duration
	for i, lookup := range lookups {
		resolution := &schemas.Resolution{Via: schemas.ViaTool, Record: lookup.Record, Read: reads.of(lookup.Replies), Unresolved: lookup.Unresolved}
		if lookup.Transient {
			failed[places[i]], retry.Detail, asked = resolution, lookup.Unresolved, max(asked, lookup.RetryAfter)
		} else {
			draft.Done[places[i]] = resolution
		}
	}
	if len(failed) > 0 {
		var ok bool
		if retry.After, ok = draft.Again(p.Now().Sub(started), asked, f.Settings.RetryFor); ok {
			return nil, checkpoint.Pause(ctx, p.Checkpoints, pass.ID, resolutionsPart, &draft, replies, retry)
		}
	}
	for place, resolution := range failed {
		draft.Done[place] = resolution
	}
	kept, err := checkpoint.Retain(pass.Source, ledger.Lookups, replies)
	if err != nil {
		return nil, err
	}
	return resolutionsPart.Save(ctx, p.Checkpoints, pass.ID, draft.Done, kept...)
}

func (p *Stages) lookUp(ctx context.Context, s config.Settings, wanted []source.Citation) ([]source.Lookup, []source.Reply, error) {
	if len(wanted) == 0 {
		return nil, nil, nil
	}
	client, err := p.Sources.Client(s)
	if err == nil {
		return client.Resolve(ctx, wanted)
	}
	lookups := make([]source.Lookup, len(wanted))
	for i := range lookups {
		lookups[i].Unresolved = read.Unreadable(s, err).Detail
	}
	return lookups, nil, nil
}

var ownSnapshot = &schemas.Resolution{Via: schemas.ViaLedger, Own: true}

func (p *Stages) resolveInLedger(ctx context.Context, f *fetched, citations []citation) ([]*schemas.Resolution, error) {
	resolutions := make([]*schemas.Resolution, len(f.Observations))
	var foreign []citation
	for _, c := range citations {
		if f.Observations[c.place].Snapshot.EvidenceID == c.ID {
			resolutions[c.place] = ownSnapshot
		} else {
			foreign = append(foreign, c)
		}
	}
	if len(foreign) == 0 {
		return resolutions, nil
	}
	records, err := p.observed(ctx, f, foreign)
	for _, c := range foreign {
		resolutions[c.place] = &schemas.Resolution{Via: schemas.ViaLedger, Record: records[c.ID]}
		if records[c.ID] == nil {
			resolutions[c.place].Unresolved = "the ledger has no such observation from this source."
		}
	}
	return resolutions, err
}

// historyDepth is how far back an item's own observations are searched. Any but the one just read
// leads to a hold, so this affects only which reason is given.
const historyDepth = 100

// observed finds cited records in this pass, in other items' current decisions, and in the citing
// item's own history.
func (p *Stages) observed(ctx context.Context, f *fetched, cited []citation) (map[schemas.EvidenceID]*schemas.Snapshot, error) {
	ids, items := make([]schemas.EvidenceID, len(cited)), make([]schemas.Item, len(cited))
	for i, c := range cited {
		ids[i], items[i] = c.ID, c.Item
	}
	decisions, err := p.Ledger.Observed(ctx, f.Settings.Name, ids)
	if err != nil {
		return nil, err
	}
	standings, err := p.Ledger.Standings(ctx, f.Settings.Name, items)
	if err != nil {
		return nil, err
	}
	for _, standing := range standings {
		steps, err := p.Ledger.History(ctx, standing.Decision, historyDepth)
		if err != nil {
			return nil, err
		}
		for _, step := range steps {
			decisions[step.EvidenceID] = step.ID
		}
	}

	records := map[schemas.EvidenceID]*schemas.Snapshot{}
	for _, o := range f.Observations {
		if o.Snapshot != nil {
			records[o.Snapshot.EvidenceID] = o.Snapshot
		}
	}
	for _, id := range ids {
		if records[id] != nil || decisions[id] == 0 {
			continue
		}
		decision, err := p.Ledger.Decision(ctx, decisions[id])
		if err == nil {
			records[id] = decision.Snapshot
		} else if !errors.Is(err, ledger.ErrNotFound) {
			return nil, err
		}
	}
	return records, nil
}
