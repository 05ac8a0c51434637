package worklist

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/policy"
)

// Why a take was not changed.
var (
	ErrNoTake     error = Refusal("no open take")
	ErrWhichTake  error = Refusal("more than one open take")
	ErrOutOfDate  error = Refusal("has changed since it was shown")
	ErrNoNewTerms error = Refusal("a correction needs a new quantity, due date or reference")
)

// Pick says which of an item's open takes is meant. The zero Pick means its only one.
type Pick struct {
	ID  ledger.TakeID
	Ref string
	// Revision, if set, is the one that the planner was looking at.
	Revision *int64
}

// Amendment is a change to open takes.
type Amendment struct {
	// Kind is ledger.Corrected, Cancelled, SaidShown or SaidNot.
	Kind ledger.MarkKind
	// Terms are a correction's. Those that are not given stay as they are, and so does the take's author.
	Terms
	Signature
}

// Correct changes those of a take's terms that are given.
func (w *Worklist) Correct(ctx context.Context, item Entry, pick Pick, terms Terms, by Signature) (Receipt, error) {
	return w.Amend(ctx, item, pick, Amendment{ledger.Corrected, terms, by})
}

// Cancel closes a take whose order will not come.
func (w *Worklist) Cancel(ctx context.Context, item Entry, pick Pick, by Signature) (Receipt, error) {
	return w.Amend(ctx, item, pick, Amendment{Kind: ledger.Cancelled, Signature: by})
}

// Settle records a planner's word on whether the stock shows a take. If it does, the take closes.
// If not, its unseen rest counts towards the position.
func (w *Worklist) Settle(ctx context.Context, item Entry, pick Pick, shown bool, by Signature) (Receipt, error) {
	if shown {
		return w.Amend(ctx, item, pick, Amendment{Kind: ledger.SaidShown, Signature: by})
	}
	return w.Amend(ctx, item, pick, Amendment{Kind: ledger.SaidNot, Signature: by})
}

// Amend changes one take.
func (w *Worklist) Amend(ctx context.Context, item Entry, pick Pick, change Amendment) (Receipt, error) {
	// With several takes, the question was about the one in doubt.
	doubtful := slices.DeleteFunc(slices.Clone(item.Takes), func(t ledger.Take) bool { return !t.Unconfirmed })
	if (change.Kind == ledger.SaidShown || change.Kind == ledger.SaidNot) && pick == (Pick{}) && len(doubtful) == 1 {
		pick.ID = doubtful[0].ID
	}
	return Only(w.carryOut(ctx, plan{targets: targetsOf(item), by: change.Signature, edit: func(a *act, _ int, row *ledger.Row) (Receipt, error) {
		return a.amend(row, pick, change)
	}}))
}

// AmendAll changes the takes of some lines, such as a whole order's, as one action.
func (w *Worklist) AmendAll(ctx context.Context, lines []Line, change Amendment) (Result, error) {
	if !change.Due.IsZero() {
		if err := checkDate(change.Due, w.Now()); err != nil {
			return Result{}, fmt.Errorf("due %w", err)
		}
	}
	targets := make([]target, len(lines))
	for i := range lines {
		targets[i] = target{source: lines[i].Source, item: lines[i].ID}
	}
	return w.carryOut(ctx, plan{targets: targets, by: change.Signature, edit: func(a *act, i int, row *ledger.Row) (Receipt, error) {
		return a.amend(row, Pick{ID: lines[i].Take.ID, Ref: lines[i].Take.Ref}, change)
	}})
}

func (a *act) amend(row *ledger.Row, pick Pick, change Amendment) (Receipt, error) {
	if change.Kind == ledger.Corrected && change.Terms == (Terms{}) {
		return Receipt{}, fmt.Errorf("%s: %w", row.Item, ErrNoNewTerms)
	}
	if err := checkTerms(row.Item, change.Terms, a.now); err != nil {
		return Receipt{}, err
	}
	take, err := picked(row, pick, a.now.Location())
	if err != nil {
		return Receipt{}, err
	}
	switch change.Kind {
	case ledger.Corrected:
		take.Quantity, take.Due, take.Ref = cmp.Or(change.Quantity, take.Quantity), cmp.Or(change.Due, take.Due), cmp.Or(remark(change.Ref), take.Ref)
		schedule(&take, a.now)
	case ledger.Cancelled:
		take.ClosesAt, take.ClosedWhy = a.now, a.by.did(ledger.CancelledBy)
	case ledger.SaidShown:
		take.Unconfirmed, take.ClosesAt, take.ClosedWhy = false, a.now, a.by.did("found in the stock by ")
	default:
		take.Unconfirmed = false
	}
	return a.saveTake(row, take, change.Kind)
}

func picked(e *ledger.Row, pick Pick, zone *time.Location) (ledger.Take, error) {
	found := slices.DeleteFunc(slices.Clone(e.Takes), func(t ledger.Take) bool {
		return pick.ID != 0 && t.ID != pick.ID || pick.Ref != "" && policy.KeyOf(t.Ref) != policy.KeyOf(remark(pick.Ref))
	})
	describe := func(takes []ledger.Take) string {
		words := make([]string, len(takes))
		for i, take := range takes {
			words[i] = Describe(take, zone)
		}
		return strings.Join(words, "; ")
	}
	switch {
	case len(found) > 1:
		return ledger.Take{}, fmt.Errorf("%s has %w, so name one with --id: %s", e.Item, ErrWhichTake, describe(found))
	case pick.Revision != nil && len(found) == 0:
		return ledger.Take{}, fmt.Errorf("%s: that take %w, and is closed", e.Item, ErrOutOfDate)
	case len(e.Takes) == 0:
		return ledger.Take{}, fmt.Errorf("%s has %w", e.Item, ErrNoTake)
	case len(found) == 0:
		return ledger.Take{}, fmt.Errorf("%s has %w like that. It has: %s", e.Item, ErrNoTake, describe(e.Takes))
	case pick.Revision != nil && *pick.Revision != found[0].Revision:
		return ledger.Take{}, fmt.Errorf("%s: that take %w. Now: %s, with %s seen", e.Item, ErrOutOfDate, describe(found), found[0].Seen)
	}
	return found[0], nil
}
