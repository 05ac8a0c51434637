package activities

import (
	"context"
	"slices"

	"github.com/replenish/replenish/schemas"
)

// CountHolds says what the calling workflow has parked.
func (a *Activities) CountHolds(ctx context.Context, source schemas.SourceName) (_ schemas.Holding, err error) {
	defer a.attend(ctx)(&err)
	return a.Stages.CountHolds(ctx, source, workflowID(ctx))
}

// payloadItems keeps the largest possible list of items inside Temporal's payload limit. A signal
// is bounded as it names them, but each SKU may stand for any number of locations.
const payloadItems = 500

// WakeHolders passes a signal on to the workflows that hold its items.
func (a *Activities) WakeHolders(ctx context.Context, wake schemas.Wake) (_ schemas.Woken, err error) {
	defer a.attend(ctx)(&err)
	route, err := a.Stages.Route(ctx, wake.Source, wake.Items, wake.Everything)
	if err != nil {
		return schemas.Woken{}, err
	}
	for holder, items := range route.Holders {
		for first := 0; first == 0 || first < len(items); first += payloadItems {
			if err := a.Workflows.Wake(ctx, wake.Source, holder, items[first:min(first+payloadItems, len(items))]); err != nil {
				return schemas.Woken{}, err
			}
		}
	}
	if len(route.Rest) > max(payloadItems, len(wake.Items)) {
		route.Rest = asNamed(route.Rest, wake.Items)
	}
	return schemas.Woken{Holders: len(route.Holders), Rest: route.Rest, Order: route.Order}, nil
}

// asNamed returns the names that cover some items. Their workflow finds the locations again.
func asNamed(items, named []schemas.Item) []schemas.Item {
	wanted := map[schemas.SKU]bool{}
	for _, item := range items {
		wanted[item.SKU] = true
	}
	return slices.DeleteFunc(slices.Clone(named), func(item schemas.Item) bool { return !wanted[item.SKU] })
}
