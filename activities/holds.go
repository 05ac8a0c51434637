package activities

import (
	"context"
	"slices"

	"github.com/replenish/replenish/internal/pipeline"
	"github.com/replenish/replenish/schemas"
)

// CountHolds says what the calling workflow has parked.
func (a *Activities) CountHolds(ctx context.Context, source schemas.SourceName) (pipeline.Holding, error) {
	return run(ctx, a, func() (pipeline.Holding, error) { return a.Pipeline.CountHolds(ctx, source, workflowID(ctx)) })
}

// Wake is a merged signal: some items or, with Everything, every held one.
type Wake struct {
	Source     schemas.SourceName `json:"source"`
	Items      []schemas.Item     `json:"items,omitempty"`
	Everything bool               `json:"everything,omitempty"`
}

// Woken is what became of a signal.
type Woken struct {
	// Holders counts the parked workflows that were woken.
	Holders int `json:"holders"`
	// Rest are parked nowhere and need a new workflow, which Order tells from any other.
	Rest  []schemas.Item `json:"rest,omitempty"`
	Order int64          `json:"order,omitempty"`
}

// payloadItems keeps the largest possible list of items inside Temporal's payload limit. A signal
// is bounded as it names them, but each SKU may stand for any number of locations.
const payloadItems = 500

// WakeHolders passes a signal on to the workflows that hold its items.
func (a *Activities) WakeHolders(ctx context.Context, wake Wake) (Woken, error) {
	return run(ctx, a, func() (Woken, error) {
		route, err := a.Pipeline.Route(ctx, wake.Source, wake.Items, wake.Everything)
		if err != nil {
			return Woken{}, err
		}
		for holder, items := range route.Holders {
			for first := 0; first == 0 || first < len(items); first += payloadItems {
				if err := a.Workflows.Wake(ctx, wake.Source, holder, items[first:min(first+payloadItems, len(items))]); err != nil {
					return Woken{}, err
				}
			}
		}
		if len(route.Rest) > max(payloadItems, len(wake.Items)) {
			route.Rest = asNamed(route.Rest, wake.Items)
		}
		return Woken{Holders: len(route.Holders), Rest: route.Rest, Order: int64(route.Order)}, nil
	})
}

// asNamed returns the names that cover some items. Their workflow finds the locations again.
func asNamed(items, named []schemas.Item) []schemas.Item {
	wanted := map[schemas.SKU]bool{}
	for _, item := range items {
		wanted[item.SKU] = true
	}
	return slices.DeleteFunc(slices.Clone(named), func(item schemas.Item) bool { return !wanted[item.SKU] })
}
