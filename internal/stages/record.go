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
	fetched  *fetched
	workflow schemas.WorkflowID
	now      time.Time

	priors    []*ledger.Standing
	takes     map[ledger.ItemID][]ledger.Take
	decisions []*schemas.Decision
	steps     []ledger.Step
	standings []ledger.Standing
	// checks are those of the last verdict.
	checks   []schemas.Check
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
	Pack(context.Context, []*schemas.Decision, []ledger.Step) (ledger.Packed, error)
}

// entry is one item of the pass, and where it stood before.
type entry struct {
	*schemas.Decision
	prior    *ledger.Standing
	received []schemas.Line
}

// prepare works out all that commit will write.
func (r *recording) prepare(ctx context.Context, space *workspace, clock func() time.Time) error {
	drafts := space.drafts
	r.standings = space.standings[:0]
	priors, err := r.load(ctx, space, clock)
	if err != nil {
		return err
	}
	regrouped, err := r.regrouped(ctx, drafts)
	if err != nil {
		return err
	}
	// Acceptances are stored together, so that listing them reads few records.
	var accepted, others []*entry
	entries, unknown := make([]entry, len(drafts)), &ledger.Standing{}
	for i := range drafts {
		e := &entries[i]
		e.Decision, e.prior = &drafts[i], cmp.Or(priors[drafts[i].Item], unknown)
		if r.fetched.Shares != nil {
			e.received = r.fetched.Shares[i].Received
		}
		switch {
		case r.fetched.Observations[i].Expanded || regrouped[e.Item]:
			r.drop(*e.prior)
		case !r.judge(e):
		case e.Outcome == schemas.Accept:
			accepted = append(accepted, e)
		default:
			others = append(others, e)
		}
	}
	r.decisions = make([]*schemas.Decision, 0, len(drafts))
	r.steps = make([]ledger.Step, 0, len(drafts))
	for _, e := range append(accepted, others...) {
		r.record(e)
	}
	r.packed, err = r.reader.Pack(ctx, r.decisions, r.steps)
	return err
}

// load reads the clock after the items, so that no decision is dated before the one it replaces.
func (r *recording) load(ctx context.Context, space *workspace, clock func() time.Time) (map[schemas.Item]*ledger.Standing, error) {
	drafts := space.drafts
	items := make([]schemas.Item, len(drafts))
	for i := range drafts {
		items[i] = drafts[i].Item
	}
	priors, err := r.reader.StandingsInto(ctx, r.pass.Source, items, space.priors)
	r.now, r.priors = clock().UTC(), slices.Collect(maps.Values(priors))
	if err != nil || len(priors) == 0 {
		return priors, err
	}
	r.takes, err = r.reader.OpenTakes(ctx, r.priors, r.now)
	return priors, err
}

// regrouped finds the items that a sweep omits only because their SKU is now counted another way:
// as a total where it had locations, or the reverse. They are not missing.
func (r *recording) regrouped(ctx context.Context, drafts []schemas.Decision) (map[schemas.Item]bool, error) {
	if slice := r.fetched.Batch.Slice; slice == nil || slice.Fault.Reason != schemas.ItemMissing {
		return nil, nil
	}
	regrouped := map[schemas.Item]bool{}
	var whole []schemas.Item
	for i := range drafts {
		if item := drafts[i].Item; r.fetched.Settings.Policy.Scope == config.ScopeTotal {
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

// judge gives the entry its verdict, and reports whether that is a decision to keep.
func (r *recording) judge(e *entry) bool {
	batch, prior := r.fetched.Batch, e.prior
	if run := batch.Run(); run != 0 && prior.Run == run {
		return false
	}
	if e.SourceFault.Reason == schemas.ItemMissing && r.fetched.Settings.Source.Partial && prior.Listed {
		if batch.Occasion != schemas.ByTimer && prior.ReadOrder < r.fetched.ReadOrder {
			seen := *prior
			seen.ReadOrder = r.fetched.ReadOrder
			r.standings = append(r.standings, seen)
		}
		return false
	}
	e.DecidedAt, e.NewestSeen = r.now, prior.NewestSeen
	e.Verdict = gate.JudgeAfter(&e.Facts, r.checks)
	r.checks = e.Checks
	return batch.Occasion != schemas.ByTimer || !unchanged(e)
}

// unchanged reports whether a re-check found just what the current hold already says.
func unchanged(e *entry) bool {
	if e.Outcome != schemas.Hold || e.Reason != e.prior.Reason {
		return false
	}
	s := e.Snapshot
	return s == nil || (s.Values() == e.prior.Values && (s.AsOfFrom == schemas.TimeFromRead || s.AsOf.Equal(e.prior.AsOf)))
}

// record keeps a decision, and makes it current unless a later read has already been decided.
func (r *recording) record(e *entry) {
	d, prior := e.Decision, e.prior
	d.ID, d.Source, d.WorkflowID, d.HeldSince = schemas.NewDecisionID(int64(r.pass.ID), len(r.decisions)), r.pass.Source, r.workflow, nil
	r.decisions = append(r.decisions, d)
	if d.Outcome == schemas.Hold {
		if d.HeldSince = &r.now; holds(prior) {
			d.HeldSince = new(prior.HeldSince)
		}
	}
	if r.fetched.ReadOrder < prior.ReadOrder {
		r.steps = append(r.steps, ledger.StepOf(d, 0))
		return
	}

	r.standings = append(r.standings, ledger.Standing{
		ID: cmp.Or(prior.ID, ledger.ItemID(d.ID)), Source: d.Source, Item: d.Item, Shown: prior.Shown, Last: prior.Last, Announced: prior.Announced,
		ReadOrder: max(r.fetched.ReadOrder, prior.ReadOrder), Run: r.fetched.Batch.Run(), NewestSeen: prior.NewestSeen,
	})
	standing := &r.standings[len(r.standings)-1]
	standing.Copy(d)
	r.followed = append(r.followed, worklist.Advance(standing, prior, d, r.takes[prior.ID], e.received)...)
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
	r.displace(prior)
}

// drop retires an item whose SKU has turned out to be counted another way.
func (r *recording) drop(prior ledger.Standing) {
	if prior.ID != 0 && !prior.Dropped && prior.ReadOrder <= r.fetched.ReadOrder {
		r.displace(&prior)
		prior.Dropped, prior.Listed, prior.ReadOrder = true, false, r.fetched.ReadOrder
		r.standings = append(r.standings, prior)
		if len(r.takes[prior.ID]) > 0 {
			r.orphaned = append(r.orphaned, prior)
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
	if err := tx.SaveStandings(ctx, r.standings, r.now); err != nil {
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
	for i, d := range r.decisions {
		if summary.Decisions[d.Reason]++; i < shown {
			summary.First = append(summary.First, schemas.DecidedItem{Item: d.Item.String(), ID: d.ID, Verdict: d.Verdict})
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

	if len(r.decisions) == 0 {
		return summary, tx.DropPass(ctx, r.pass.ID)
	}
	// Only a retry reads this, and the decisions themselves are beside it.
	brief := summary
	brief.First = nil
	result, err := json.Marshal(brief)
	if err != nil {
		return summary, err
	}
	return summary, tx.ClosePass(ctx, r.pass.ID, len(r.decisions), summary.Decisions.Of(schemas.Hold), string(result), r.now)
}
