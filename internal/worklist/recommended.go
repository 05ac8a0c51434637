package worklist

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/schemas"
)

// Why a recommendation was not taken, besides ErrAlreadyTaken and ErrSuperseded.
var (
	ErrUnknownRecommendation = errors.New("no such recommendation")
	ErrHeld                  = errors.New("held")
)

// Request is another system's word that it orders a recommendation.
type Request struct {
	Recommendation schemas.RecommendationID
	Terms
	// Key, if given, makes it safe to send again. Digest stands for what it asks.
	Key    ledger.RequestKey
	Digest schemas.Digest
	Signature
}

// TakeRecommended takes a recommendation if it is still open. Repeated means that the request's key
// had already made the take.
func (w *Worklist) TakeRecommended(ctx context.Context, r Request) (take ledger.TakeID, repeated bool, err error) {
	item, err := w.Ledger.Recommended(ctx, r.Recommendation)
	if errors.Is(err, ledger.ErrNotFound) {
		err = fmt.Errorf("%w: %q", ErrUnknownRecommendation, schemas.Clip(string(r.Recommendation), 40))
	}
	if err != nil {
		return 0, false, err
	}
	// The key is looked up under the lock, and saved with the take.
	var made Receipt
	made, err = Only(w.carryOut(ctx, plan{
		targets: []target{{source: item.Source, item: item.ID}}, by: r.Signature,
		edit: func(a *act, _ int, row *ledger.Row) (Receipt, error) {
			if r.Key != "" {
				if take, err = a.tx.Requested(ctx, r.Key, r.Digest); !errors.Is(err, ledger.ErrNotFound) {
					repeated = err == nil
					return Receipt{}, cmp.Or(err, ErrRepeated)
				}
			}
			e := entryOf(*row, a.now)
			if err := w.stillOpen(ctx, a.tx, e, r.Recommendation); err != nil {
				return Receipt{}, err
			}
			receipt, err := a.take(row, Taking{Terms: r.Terms, Seen: e.Sight()})
			if err == nil && r.Key != "" {
				err = a.tx.SaveRequest(ctx, r.Key, r.Digest, receipt.Take.ID)
			}
			return receipt, err
		},
	}))
	if repeated {
		return take, true, nil
	}
	return made.Take.ID, false, err
}

// stillOpen says why a recommendation cannot be taken, if it cannot.
func (w *Worklist) stillOpen(ctx context.Context, tx *ledger.Tx, e Entry, id schemas.RecommendationID) error {
	switch {
	case e.Recommendation() == id && e.Outcome() == schemas.Hold:
		return fmt.Errorf("%s is %w, and can be taken once it is released: %s", e.Item, ErrHeld, e.Detail)
	case e.Recommendation() == id:
		return nil
	}
	first, err := tx.TakeOf(ctx, e.ID, id)
	if err == nil {
		return Conflict{error: fmt.Errorf("%s is %w: %s", e.Item, ErrAlreadyTaken, Describe(first, w.Now().Location())), Take: first}
	} else if !errors.Is(err, ledger.ErrNotFound) {
		return err
	}
	return fmt.Errorf("%s: that recommendation has been %w. Its state is now %s, with %s to order", e.Item, ErrSuperseded, e.State, cmp.Or(e.ToOrder, "nothing"))
}

// Changes returns up to limit changes that follow a cursor or, with none, begin with what stands now.
func (w *Worklist) Changes(ctx context.Context, after string, limit int) (ledger.Feed, error) {
	return w.Ledger.Changes(ctx, after, limit, w.Now())
}
