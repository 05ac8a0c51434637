package worklist

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/policy"
	"github.com/replenish/replenish/schemas"
)

// Receipt is what an action did to one item, or why it did not.
type Receipt struct {
	Did ledger.MarkKind
	// Take is the one that was made or changed, if any. Entry is its item as the action leaves it.
	Take  ledger.Take
	Entry Entry
	// Remark is a sentence on what the planner may not have known, or nothing.
	Remark  string
	Refusal error
	// Action is what Undo takes. It is 0 after a refusal or a rehearsal.
	Action ledger.ActionID
}

// Result is an action on several items, with a receipt for each. One refusal does not stop the others.
type Result struct {
	// Action has no ID if nothing was done.
	ledger.Action
	Receipts []Receipt
}

// Done counts the receipts that are not refusals.
func (r Result) Done() (n int) {
	for i := range r.Receipts {
		if r.Receipts[i].Refusal == nil {
			n++
		}
	}
	return n
}

// Only returns the outcome of an action on one item.
func Only(r Result, err error) (Receipt, error) {
	if err != nil {
		return Receipt{}, err
	}
	return r.Receipts[0], r.Receipts[0].Refusal
}

// records is a ledger, or one of its transactions.
type records interface {
	List(context.Context, ledger.Filter) iter.Seq2[ledger.Row, error]
	Decisions(context.Context, []schemas.DecisionID) (map[schemas.DecisionID]*schemas.Decision, error)
	DecisionAt(context.Context, schemas.DecisionID, time.Time) (schemas.DecisionID, error)
	History(context.Context, schemas.DecisionID, int) ([]ledger.Step, error)
	TakesOf(context.Context, []ledger.ItemID) (map[ledger.ItemID][]ledger.Take, error)
	Given(context.Context) (map[ledger.ItemID]schemas.Number, error)
}

// target is an item that an action is about.
type target struct {
	source schemas.SourceName
	item   ledger.ItemID
	// reads is a decision that its edit will need, besides the current one.
	reads schemas.DecisionID
}

func targetsOf(entries ...Entry) []target {
	targets := make([]target, len(entries))
	for i := range entries {
		targets[i] = target{source: entries[i].Source, item: entries[i].ID}
	}
	return targets
}

// plan is an action that is yet to be carried out.
type plan struct {
	targets []target
	by      Signature
	// edit changes the i-th target's item as it stands inside the transaction, which may differ from how
	// the planner last saw it. It must refuse before it changes anything.
	edit func(a *act, i int, row *ledger.Row) (Receipt, error)
	// hides means that no edit needs the item's takes or its decision.
	hides bool
	// rehearsal changes nothing. begin, if set, comes before any edit. undoing leaves no action to undo.
	rehearsal, undoing bool
	begin              func(*act) error
}

// act is a plan being carried out. It reads and writes a chunk of items at a time, so that a long list
// takes few statements.
type act struct {
	records
	ctx context.Context
	// tx is nil in a rehearsal.
	tx  *ledger.Tx
	now time.Time
	by  Signature
	// next is the ID of the mark that the edit in hand may make.
	next ledger.Sequence

	history   map[ledger.ItemID][]ledger.Take
	decisions map[schemas.DecisionID]*schemas.Decision
	given     map[ledger.ItemID]schemas.Number

	changed map[ledger.ItemID]*ledger.Row
	takes   []ledger.Take
	marks   []ledger.Mark
	edits   []ledger.Edit
}

// editedAtOnce bounds the memory that an action takes.
const editedAtOnce = 1000

var errNothingDone = errors.New("nothing was done")

// carryOut does a plan in one transaction, which is left out if every edit is refused.
func (w *Worklist) carryOut(ctx context.Context, p plan) (result Result, err error) {
	run := func(a *act) error {
		a.ctx, a.now, a.by, result.Receipts = ctx, w.Now(), p.by, nil
		var first ledger.Sequence
		if a.tx != nil {
			if first, err = a.tx.Reserve(ctx, len(p.targets)); err != nil {
				return err
			}
		}
		if p.begin != nil {
			if err := p.begin(a); err != nil {
				return err
			}
		}
		for start := 0; start < len(p.targets); start += editedAtOnce {
			receipts, err := a.editChunk(p, start, first)
			if err != nil {
				return err
			}
			result.Receipts = append(result.Receipts, receipts...)
		}
		if a.tx == nil || result.Done() == 0 {
			return errNothingDone
		}
		if p.undoing {
			return nil
		}
		result.Action = ledger.Action{ID: ledger.ActionID(first), What: summarise(result), Who: remark(p.by.Who), MadeAt: a.now}
		for i := range result.Receipts {
			if result.Receipts[i].Refusal == nil {
				result.Receipts[i].Action = result.ID
			}
		}
		return a.tx.SaveAction(ctx, result.Action, a.edits)
	}
	sources := map[schemas.SourceName]bool{}
	for _, t := range p.targets {
		sources[t.source] = true
	}
	if p.rehearsal || len(sources) == 0 {
		err = run(&act{records: w.Ledger})
	} else {
		err = w.Ledger.UpdateAll(ctx, slices.Collect(maps.Keys(sources)), func(tx *ledger.Tx) error { return run(&act{records: tx, tx: tx}) })
	}
	if err != nil && !errors.Is(err, errNothingDone) {
		return Result{}, err
	}
	return result, nil
}

func (a *act) editChunk(p plan, start int, first ledger.Sequence) ([]Receipt, error) {
	targets := p.targets[start:min(len(p.targets), start+editedAtOnce)]
	rows, err := a.load(targets, p.hides)
	if err != nil {
		return nil, err
	}
	receipts := make([]Receipt, len(targets))
	for i, t := range targets {
		row := rows[t.item]
		if row == nil {
			receipts[i].Refusal = fmt.Errorf("%w: it is not in this ledger", ErrUnknownItem)
			continue
		}
		// An item's changes are announced as it is saved, so it is saved between two edits.
		if a.changed[t.item] != nil {
			if err := a.flush(); err != nil {
				return nil, err
			}
		}
		a.next = first + ledger.Sequence(start+i)
		if receipts[i], err = p.edit(a, start+i, row); Refused(err) {
			receipts[i] = Receipt{Refusal: err}
		} else if err != nil {
			return nil, err
		}
	}
	err = a.flush()
	for i, t := range targets {
		if row := rows[t.item]; row != nil {
			receipts[i].Entry = entryOf(*row, a.now)
		}
	}
	return receipts, err
}

func (a *act) load(targets []target, rowsOnly bool) (rows map[ledger.ItemID]*ledger.Row, err error) {
	var items, taken []ledger.ItemID
	var decisions []schemas.DecisionID
	for _, t := range targets {
		if items = append(items, t.item); t.reads != 0 {
			decisions = append(decisions, t.reads)
		}
	}
	rows = make(map[ledger.ItemID]*ledger.Row, len(targets))
	for row, err := range a.List(a.ctx, ledger.Filter{Only: items, WithDropped: true, Now: a.now}) {
		if err != nil {
			return nil, err
		}
		if rows[row.ID], decisions = &row, append(decisions, row.Decision); row.LastTake != 0 {
			taken = append(taken, row.ID)
		}
	}
	if rowsOnly {
		return rows, nil
	}
	if a.history, err = a.TakesOf(a.ctx, taken); err != nil {
		return nil, err
	}
	a.decisions, err = a.Decisions(a.ctx, decisions)
	return rows, err
}

// decision fails with ledger.ErrNotFound for one that has been pruned.
func (a *act) decision(id schemas.DecisionID) (*schemas.Decision, error) {
	if a.decisions[id] == nil {
		found, err := a.Decisions(a.ctx, []schemas.DecisionID{id})
		if found[id] == nil {
			return nil, cmp.Or(err, fmt.Errorf("decision %s: %w", id, ledger.ErrNotFound))
		}
		a.decisions[id] = found[id]
	}
	return a.decisions[id], nil
}

// note starts the record of an edit, which must not have changed the item yet.
func (a *act) note(kind ledger.MarkKind, row *ledger.Row) *ledger.Edit {
	a.edits = append(a.edits, ledger.Edit{
		Kind: kind, Source: row.Source, Item: row.ID, Decision: row.Decision, Reading: row.Last.Decision,
		LastTake: row.LastTake, TakenAt: row.TakenAt, Listed: row.Listed,
	})
	return &a.edits[len(a.edits)-1]
}

func (a *act) newMark(kind ledger.MarkKind, row *ledger.Row) ledger.Mark {
	return ledger.Mark{
		ID: ledger.MarkID(a.next), Item: row.ID, Kind: kind, Decision: row.Decision,
		Who: remark(a.by.Who), Why: remark(a.by.Why), MadeAt: a.now, ClosedAt: a.now,
	}
}

// save queues an item that has changed, and the mark that says who changed it.
func (a *act) save(row *ledger.Row, mark ledger.Mark) {
	if a.changed == nil {
		a.changed = map[ledger.ItemID]*ledger.Row{}
	}
	a.changed[row.ID], a.marks = row, append(a.marks, mark)
}

// saveTake queues a new or changed take, and works out what its item's takes then leave to order.
func (a *act) saveTake(row *ledger.Row, take ledger.Take, did ledger.MarkKind) (Receipt, error) {
	current, err := a.decision(row.Decision)
	if err != nil {
		return Receipt{}, err
	}
	edit := a.note(did, row)
	if i := slices.IndexFunc(a.history[row.ID], func(t ledger.Take) bool { return t.ID == take.ID }); i >= 0 {
		edit.Before, a.history[row.ID][i] = a.history[row.ID][i].State(), take
	} else {
		take.ID = ledger.TakeID(a.next)
		a.history[row.ID] = append(a.history[row.ID], take)
	}
	edit.Take, edit.After = take.ID, take.State()
	if did == ledger.Took && !take.Transfer() && take.MadeAt.After(row.TakenAt) {
		row.TakenAt = take.MadeAt
	} else if did == ledger.Cancelled && row.TakenAt.Equal(take.MadeAt) {
		row.TakenAt = time.Time{}
	}
	mark := a.newMark(did, row)
	mark.Decision, mark.Take, mark.Quantity, mark.Due, mark.Ref = take.Decision, take.ID, take.Quantity, take.Due, take.Ref
	a.save(row, mark)
	a.takes = append(a.takes, take)
	take.Revision++ // as it will be stored
	place(row, current, a.now, take)
	return Receipt{Did: did, Take: take}, nil
}

// place makes takes an item's, and sets what all its takes then leave to order.
func place(item *ledger.Row, current *schemas.Decision, now time.Time, takes ...ledger.Take) {
	for _, take := range takes {
		same := func(t ledger.Take) bool { return t.ID == take.ID }
		item.LastTake = max(item.LastTake, take.ID)
		item.Takes, item.Closed = slices.DeleteFunc(slices.Clone(item.Takes), same), slices.DeleteFunc(slices.Clone(item.Closed), same)
		if take.Open(now) {
			item.Takes = append(item.Takes, take)
		} else if take.Due.After(now) && !take.Undone() {
			item.Closed = append(item.Closed, take)
		}
	}
	slices.SortFunc(item.Takes, func(a, b ledger.Take) int { return cmp.Compare(a.ID, b.ID) })
	item.Cover(current, item.Takes)
}

func (a *act) flush() error {
	defer func() { a.changed, a.takes, a.marks = nil, nil, nil }()
	if a.tx == nil || len(a.marks) == 0 {
		return nil
	}
	standings := make([]ledger.Standing, len(a.marks))
	for i, mark := range a.marks {
		standings[i] = a.changed[mark.Item].Standing
	}
	if err := a.tx.AddMarks(a.ctx, a.marks); err != nil {
		return err
	}
	if err := a.tx.SaveTakes(a.ctx, a.takes...); err != nil {
		return err
	}
	err := a.tx.SaveStandings(a.ctx, standings, a.now)
	for _, saved := range standings {
		a.changed[saved.ID].Standing = saved // with its new recommendation
	}
	return err
}

var deeds = map[ledger.MarkKind]string{
	ledger.Took: "took", ledger.Corrected: "changed", ledger.Cancelled: "cancelled", ledger.SaidShown: "closed", ledger.SaidNot: "kept waiting for",
	ledger.Snooze: "snoozed", ledger.Woke: "woke", ledger.Forget: "forgot",
}

// summarise names an action, such as "took 58 lines from Acme on PO-7".
func summarise(r Result) string {
	first := r.Receipts[slices.IndexFunc(r.Receipts, func(r Receipt) bool { return r.Refusal == nil })]
	what := first.Entry.Item.String()
	switch n := r.Done(); {
	case n > 1 && first.Take.ID == 0:
		what = schemas.Count(n, "item")
	case n > 1:
		what = schemas.Count(n, "line")
	case first.Take.ID != 0:
		what = string(first.Take.Quantity) + " of " + what
	}
	shared := func(label string, of func(*Receipt) string) {
		if words := of(&first); words != "" && !slices.ContainsFunc(r.Receipts, func(r Receipt) bool { return r.Refusal == nil && policy.KeyOf(of(&r)) != policy.KeyOf(words) }) {
			what += label + words
		}
	}
	if first.Take.ID != 0 {
		shared(" from ", func(r *Receipt) string { return cmp.Or(r.Take.From, r.Entry.Supplier) })
		shared(" on ", func(r *Receipt) string { return r.Take.Ref })
	}
	return remark(deeds[first.Did] + " " + what)
}
