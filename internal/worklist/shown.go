package worklist

import (
	"context"
	"slices"

	"github.com/replenish/replenish/schemas"
)

// ByDecision is FindByDecision for many decisions. It leaves out those that have been pruned.
func (w *Worklist) ByDecision(ctx context.Context, ids []schemas.DecisionID) (map[schemas.DecisionID]Entry, error) {
	decisions, err := w.Ledger.Decisions(ctx, ids)
	if err != nil {
		return nil, err
	}
	var skus []schemas.SKU
	for _, d := range decisions {
		skus = append(skus, d.SKU)
	}
	entries, err := w.BySKU(ctx, skus)
	found := make(map[schemas.DecisionID]Entry, len(decisions))
	for id, d := range decisions {
		if i := slices.IndexFunc(entries[d.SKU], func(e Entry) bool { return e.Source == d.Source && e.Item == d.Item }); i >= 0 {
			found[id] = entries[d.SKU][i]
		}
	}
	return found, err
}
