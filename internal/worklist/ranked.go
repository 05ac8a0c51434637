package worklist

import (
	"context"

	"github.com/replenish/replenish/internal/ledger"
)

// Announce gives IDs to the recommendations that the clock alone has opened. Whoever shows those
// IDs calls it first.
func (w *Worklist) Announce(ctx context.Context) error { return w.Ledger.Announce(ctx, w.Now()) }

// Ranked returns the items that a filter picks, most urgent first.
func (w *Worklist) Ranked(ctx context.Context, f ledger.Filter) ([]ledger.ItemID, error) {
	f.Now = w.Now()
	return w.Ledger.Ranked(ctx, f)
}

// Among returns those of the items that a filter picks.
func (w *Worklist) Among(ctx context.Context, f ledger.Filter, ids []ledger.ItemID) ([]Entry, error) {
	f.Now = w.Now()
	rows, err := w.Ledger.Among(ctx, f, ids)
	entries := make([]Entry, len(rows))
	for i, row := range rows {
		entries[i] = entryOf(row, f.Now)
	}
	return entries, err
}
