package worklist

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/replenish/replenish/internal/ledger"
)

// Why a take was not changed.
var (
	ErrNoTake     = errors.New("no open take")
	ErrWhichTake  = errors.New("more than one open take")
	ErrOutOfDate  = errors.New("has changed since it was shown")
	ErrNoNewTerms = errors.New("a correction needs a new quantity, due date or reference")
)

// Pick says which of an item's open takes is meant. The zero Pick means its only one.
type Pick struct {
	ID  ledger.TakeID
	Ref string
	// Revision, if set, is the one that the planner was looking at.
	Revision *int64
}

// Correct changes those of a take's terms that are given, and keeps all else, its author included.
func (w *Worklist) Correct(ctx context.Context, item Entry, pick Pick, terms Terms, by Signature) (Receipt, error) {
	if terms == (Terms{}) {
		return Receipt{}, fmt.Errorf("%s: %w", item.Item, ErrNoNewTerms)
	}
	if err := w.checkTerms(item, terms); err != nil {
		return Receipt{}, err
	}
	return w.amend(ctx, item, pick, ledger.Corrected, by, func(take *ledger.Take) {
		take.Quantity, take.Due, take.Ref = cmp.Or(terms.Quantity, take.Quantity), cmp.Or(terms.Due, take.Due), cmp.Or(remark(terms.Ref), take.Ref)
		schedule(take, w.Now())
	})
}

// Cancel closes a take whose order will not come.
func (w *Worklist) Cancel(ctx context.Context, item Entry, pick Pick, by Signature) (Receipt, error) {
	return w.amend(ctx, item, pick, ledger.Cancelled, by, func(take *ledger.Take) {
		take.ClosesAt, take.ClosedWhy = w.Now(), by.did("cancelled")
	})
}

// Settle records a planner's word on whether the stock shows a take. If it does, the take closes.
// If not, its unseen rest counts towards the position.
func (w *Worklist) Settle(ctx context.Context, item Entry, pick Pick, shown bool, by Signature) (Receipt, error) {
	// With several takes, the question was about the one in doubt.
	if doubtful := slices.DeleteFunc(slices.Clone(item.Takes), func(t ledger.Take) bool { return !t.Unconfirmed }); pick == (Pick{}) && len(doubtful) == 1 {
		pick.ID = doubtful[0].ID
	}
	if !shown {
		return w.amend(ctx, item, pick, ledger.SaidNot, by, func(take *ledger.Take) { take.Unconfirmed = false })
	}
	return w.amend(ctx, item, pick, ledger.SaidShown, by, func(take *ledger.Take) {
		take.Unconfirmed, take.ClosesAt, take.ClosedWhy = false, w.Now(), by.did("found in the stock")
	})
}

func (w *Worklist) amend(ctx context.Context, item Entry, pick Pick, did ledger.MarkKind, by Signature, edit func(*ledger.Take)) (receipt Receipt, err error) {
	err = w.change(ctx, item, func(tx *ledger.Tx, e Entry) error {
		take, err := w.picked(e, pick)
		if err == nil {
			edit(&take)
			receipt, err = w.save(ctx, tx, e, take, did, by)
		}
		return err
	})
	return receipt, err
}

func (w *Worklist) picked(e Entry, pick Pick) (ledger.Take, error) {
	found := slices.DeleteFunc(slices.Clone(e.Takes), func(t ledger.Take) bool {
		return pick.ID != 0 && t.ID != pick.ID || pick.Ref != "" && t.Ref != remark(pick.Ref)
	})
	describe := func(takes []ledger.Take) string {
		words := make([]string, len(takes))
		for i, take := range takes {
			words[i] = Describe(take, w.Now().Location())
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
