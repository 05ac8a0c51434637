package stages

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/gate"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/schemas"
)

// maxDisplaced bounds the workflows that one pass tells. Any others find out at their next timer.
const maxDisplaced = 1000

// recording is one pass's decisions on their way into the ledger.
type recording struct {
	reader   passReader
	pass     schemas.Pass
	fetched  *gathered
	workflow schemas.WorkflowID
	now      time.Time

	priors []*ledger.Standing
	takes  map[ledger.ItemID][]ledger.Take
	// checks are those of the last verdict.
	checks []schemas.Check
	// entries and steps go by their decisions' places.
	entries  []entry
	steps    []ledger.Step
	rewrites *ledger.Rewrites
	followed []ledger.Take
	packed   ledger.Packed
	// orphaned are the items that this pass drops, and that have open takes.
	orphaned  []ledger.Standing
	displaced []schemas.WorkflowID
}

// passReader is the ledger, in a transaction or not.
type passReader interface {
	StandingsInto(context.Context, schemas.SourceName, []schemas.Item, []ledger.Standing) (map[schemas.Item]*ledger.Standing, error)
	OpenTakes(context.Context, []*ledger.Standing, time.Time) (map[ledger.ItemID][]ledger.Take, error)
	Expand(context.Context, schemas.SourceName, []schemas.Item) ([]schemas.Item, error)
	Rewrites([]ledger.Standing) *ledger.Rewrites
	Pack(context.Context, []ledger.Step, func(int) *schemas.Decision) (ledger.Packed, error)
}

// entry is what a decision has besides the facts of its observation.
type entry struct {
	observation int
	schemas.Verdict
	newestSeen time.Time
	heldSince  *time.Time
}

// prepare works out all that commit will write.
func (r *recording) prepare(ctx context.Context, space *workspace, clock func() time.Time) error {
	observations := r.fetched.Observations
	items := make([]schemas.Item, len(observations))
	for i := range observations {
		items[i] = observations[i].Item
	}
	priors, err := r.load(ctx, items, space.priors, clock)
	if err != nil {
		return err
	}
	regrouped, err := r.regrouped(ctx, items)
	if err != nil {
		return err
	}
	r.entries, r.steps, r.rewrites = make([]entry, 0, len(items)), make([]ledger.Step, 0, len(items)), r.reader.Rewrites(space.standings)
	// Acceptances are stored together, so that listing them reads few records.
	done, unknown := make([]bool, len(items)), &ledger.Standing{}
	for _, accepting := range []bool{true, false} {
		for i, item := range items {
			if advice := r.fetched.validations[i].Recommendation; done[i] || accepting && (advice == nil || advice.Decision != schemas.AdvisePrepare) {
				continue
			}
			prior := cmp.Or(priors[item], unknown)
			if observations[i].Expanded || regrouped[item] {
				r.drop(prior)
				done[i] = true
			} else if d := r.fetched.draft(i); !r.judge(d, prior) {
				done[i] = true
			} else if done[i] = !accepting || d.Outcome == schemas.Accept; done[i] {
				r.record(i, d, prior)
			}
		}
	}
	r.packed, err = r.reader.Pack(ctx, r.steps, r.decision)
	return err
}

// decision makes again the one that was recorded at a place.
func (r *recording) decision(place int) *schemas.Decision {
	e := &r.entries[place]
	d := r.fetched.draft(e.observation)
	d.ID, d.DecidedAt, d.NewestSeen, d.Verdict, d.HeldSince = r.steps[place].ID, r.now, e.newestSeen, e.Verdict, e.heldSince
	d.Source, d.WorkflowID = r.pass.Source, r.workflow
	return d
}

// load reads the clock after the items, so that no decision is dated before the one it replaces.
func (r *recording) load(ctx context.Context, items []schemas.Item, room []ledger.Standing, clock func() time.Time) (map[schemas.Item]*ledger.Standing, error) {
	priors, err := r.reader.StandingsInto(ctx, r.pass.Source, items, room)
	r.now, r.priors = clock().UTC(), slices.Collect(maps.Values(priors))
	if err != nil || len(priors) == 0 {
		return priors, err
	}
	r.takes, err = r.reader.OpenTakes(ctx, r.priors, r.now)
	return priors, err
}

// regrouped finds the items that a sweep omits only because their SKU is now counted another way:
// as a total where it had locations, or the reverse. They are not missing.
func (r *recording) regrouped(ctx context.Context, items []schemas.Item) (map[schemas.Item]bool, error) {
	if slice := r.fetched.Batch.Slice; slice == nil || slice.Fault.Reason != schemas.ItemMissing {
		return nil, nil
	}
	regrouped := map[schemas.Item]bool{}
	var whole []schemas.Item
	for _, item := range items {
		if r.fetched.Settings.Policy.Scope == config.ScopeTotal {
			regrouped[item] = item.Location != ""
		} else if item.Location == "" {
			whole = append(whole, item)
		}
	}
	known, err := r.reader.Expand(ctx, r.pass.Source, whole)
	for _, item := range known {
		if item.Location != "" {
			regrouped[schemas.Item{SKU: item.SKU}] = true
		}
	}
	return regrouped, err
}

// judge gives a draft its verdict, and reports whether that is a decision to keep.
func (r *recording) judge(d *schemas.Decision, prior *ledger.Standing) bool {
	batch := &r.fetched.Batch
	if run := batch.Run(); run != 0 && prior.Run == run {
		return false
	}
	if d.SourceFault.Reason == schemas.ItemMissing && r.fetched.Settings.Source.Partial && prior.Listed {
		if batch.Occasion != schemas.ByTimer && prior.ReadOrder < r.fetched.ReadOrder {
			seen := *prior
			seen.ReadOrder = r.fetched.ReadOrder
			r.rewrites.Add(&seen, prior, r.now)
		}
		return false
	}
	d.DecidedAt, d.NewestSeen = r.now, prior.NewestSeen
	d.Verdict = gate.JudgeAfter(&d.Facts, r.checks)
	r.checks = d.Checks
	return batch.Occasion != schemas.ByTimer || !unchanged(d, prior)
}

// unchanged reports whether a re-check found just what the current hold already says.
func unchanged(d *schemas.Decision, prior *ledger.Standing) bool {
	if d.Outcome != schemas.Hold || d.Reason != prior.Reason {
		return false
	}
	s := d.Snapshot
	return s == nil || (s.Values() == prior.Values && (s.AsOfFrom == schemas.TimeFromRead || s.AsOf.Equal(prior.AsOf)))
}

// record keeps a decision, and makes it current unless a later read has already been decided.
func (r *recording) record(observation int, d *schemas.Decision, prior *ledger.Standing) {
	d.ID, d.Source, d.WorkflowID, d.HeldSince = schemas.NewDecisionID(int64(r.pass.ID), len(r.entries)), r.pass.Source, r.workflow, nil
	if d.Outcome == schemas.Hold {
		if d.HeldSince = &r.now; holds(prior) {
			d.HeldSince = new(prior.HeldSince)
		}
	}
	r.entries = append(r.entries, entry{observation, d.Verdict, d.NewestSeen, d.HeldSince})
	if r.fetched.ReadOrder < prior.ReadOrder {
		r.steps = append(r.steps, ledger.StepOf(d, 0))
		return
	}

	standing := &ledger.Standing{
		ID: cmp.Or(prior.ID, ledger.ItemID(d.ID)), Source: d.Source, Item: d.Item, Shown: prior.Shown, Last: prior.Last, Announced: prior.Announced,
		ReadOrder: max(r.fetched.ReadOrder, prior.ReadOrder), Run: r.fetched.Batch.Run(), NewestSeen: prior.NewestSeen,
	}
	standing.Copy(d)
	var received []schemas.Line
	if r.fetched.Shares != nil {
		received = r.fetched.Shares[observation].Received
	}
	r.followed = append(r.followed, worklist.Advance(standing, prior, d, r.takes[prior.ID], received)...)
	// A snapshot that comes with a fault of the source counts for nothing.
	read := d.Snapshot != nil && !d.SourceFault.Found()
	if s := d.Snapshot; read && (!s.Problem.Found() || standing.Last.Decision == d.ID) && s.AsOf.After(prior.NewestSeen) && gate.Fresh(s.AsOf, r.now, d.Policy) {
		standing.NewestSeen = s.AsOf
	}
	// A SKU that only a signal has named is dropped once the source says that it does not have it.
	// An error does not say so.
	slice := r.fetched.Batch.Slice
	standing.Listed = prior.Listed || read || (slice != nil && slice.Of != schemas.OfUnread && d.Reason != schemas.SourceSuspect)
	standing.Absent = d.Reason == schemas.ItemMissing || (prior.Absent && (d.Snapshot == nil || d.SourceFault.Found()))
	standing.Dropped = !standing.Listed && d.Reason == schemas.ItemMissing
	r.steps = append(r.steps, ledger.StepOf(d, prior.Decision))
	r.rewrites.Add(standing, prior, r.now)
	r.displace(prior)
}

// drop retires an item whose SKU has turned out to be counted another way.
func (r *recording) drop(prior *ledger.Standing) {
	if prior.ID != 0 && !prior.Dropped && prior.ReadOrder <= r.fetched.ReadOrder {
		r.displace(prior)
		dropped := *prior
		dropped.Dropped, dropped.Listed, dropped.ReadOrder = true, false, r.fetched.ReadOrder
		r.rewrites.Add(&dropped, prior, r.now)
		if len(r.takes[prior.ID]) > 0 {
			r.orphaned = append(r.orphaned, dropped)
		}
	}
}

func holds(s *ledger.Standing) bool { return s.Outcome() == schemas.Hold && !s.Dropped }

func (r *recording) displace(prior *ledger.Standing) {
	if holds(prior) && prior.Holder != r.workflow && len(r.displaced) < maxDisplaced && !slices.Contains(r.displaced, prior.Holder) {
		r.displaced = append(r.displaced, prior.Holder)
	}
}

func (r *recording) commit(ctx context.Context, tx *ledger.Tx) (summary schemas.Decided, err error) {
	if err := tx.AddDecisions(ctx, r.packed); err != nil {
		return summary, err
	}
	if err := tx.SaveRewrites(ctx, r.rewrites, r.now); err != nil {
		return summary, err
	}
	if err := tx.SaveTakes(ctx, r.followed...); err != nil {
		return summary, err
	}
	for _, item := range r.orphaned {
		if err := worklist.Regroup(ctx, tx, item, r.takes[item.ID], r.now); err != nil {
			return summary, err
		}
	}

	summary = schemas.Decided{Decisions: schemas.Tally{}, Displaced: r.displaced}
	for i, e := range r.entries {
		if summary.Decisions[e.Reason]++; i < shown {
			summary.First = append(summary.First, schemas.DecidedItem{Item: r.fetched.Observations[e.observation].Item.String(), ID: r.steps[i].ID, Verdict: e.Verdict})
		}
	}
	if summary.Holding, err = holdingOf(ctx, tx, r.fetched.Settings, r.workflow); err != nil {
		return summary, err
	}
	woken, err := tx.Woken(ctx, r.pass.Source)
	if err != nil {
		return summary, err
	}
	summary.ReadAgain = summary.Holding.Count > 0 && r.fetched.ReadOrder < woken

	if len(r.entries) == 0 {
		return summary, tx.DropPass(ctx, r.pass.ID)
	}
	// Only a retry reads this, and the decisions themselves are beside it.
	brief := summary
	brief.First = nil
	result, err := json.Marshal(brief)
	if err != nil {
		return summary, err
	}
	return summary, tx.ClosePass(ctx, r.pass.ID, len(r.entries), summary.Decisions.Of(schemas.Hold), string(result), r.now)
}
