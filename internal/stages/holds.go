package stages

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/schemas"
)

// holdsReader is the ledger, inside or outside a transaction.
type holdsReader interface {
	HolderCounts(context.Context, schemas.SourceName, schemas.WorkflowID) ([]schemas.HoldCount, error)
	HeldBy(context.Context, schemas.SourceName, schemas.WorkflowID, int) ([]schemas.Item, error)
	Standings(context.Context, schemas.SourceName, []schemas.Item) (map[schemas.Item]*ledger.Standing, error)
}

// CountHolds says what a workflow has parked, without reading the source.
func (p *Stages) CountHolds(ctx context.Context, source schemas.SourceName, holder schemas.WorkflowID) (schemas.Holding, error) {
	settings, err := p.Settings(ctx, source, 0)
	if err != nil {
		return schemas.Holding{}, err
	}
	return holdingOf(ctx, p.Ledger, settings, holder)
}

func holdingOf(ctx context.Context, r holdsReader, s config.Settings, holder schemas.WorkflowID) (schemas.Holding, error) {
	causes, err := r.HolderCounts(ctx, s.Name, holder)
	if err != nil || len(causes) == 0 {
		return schemas.Holding{}, err
	}
	holding := schemas.Holding{Reasons: causes, MaxAge: s.Source.MaxAge}
	for _, cause := range causes {
		holding.Count += cause.Count
	}
	items, err := r.HeldBy(ctx, s.Name, holder, searchable)
	if err != nil {
		return schemas.Holding{}, err
	}
	holding.SKUs, items = skusOf(items), items[:min(len(items), shown)]
	standings, err := r.Standings(ctx, s.Name, items)
	for _, item := range items {
		if standing := standings[item]; standing != nil {
			holding.First = append(holding.First, schemas.HeldItem{Item: item.String(), Detail: standing.Detail, Since: standing.HeldSince})
		}
	}
	return holding, err
}

// Temporal refuses a search attribute of over 2 KB. searchableBytes leaves room for its wrapping.
const (
	searchable      = 50
	searchableBytes = 1900
)

func skusOf(items []schemas.Item) (skus []schemas.SKU) {
	room := searchableBytes
	for _, item := range items {
		if encoded, _ := json.Marshal(item.SKU); len(encoded) < room && !slices.Contains(skus, item.SKU) {
			skus, room = append(skus, item.SKU), room-len(encoded)-1
		}
	}
	slices.Sort(skus)
	return skus
}

// Route sorts a signal's items by the workflow that holds them. With everything, every hold counts.
func (p *Stages) Route(ctx context.Context, source schemas.SourceName, named []schemas.Item, everything bool) (schemas.Route, error) {
	route := schemas.Route{Holders: map[schemas.WorkflowID][]schemas.Item{}}
	if _, err := p.Settings(ctx, source, 0); err != nil {
		return route, err
	}
	if everything {
		if err := p.Ledger.Wake(ctx, source); err != nil {
			return route, err
		}
		holders, err := p.Ledger.Holders(ctx, source)
		for _, holder := range holders {
			route.Holders[holder] = nil
		}
		return route, err
	}
	items, err := p.Ledger.Expand(ctx, source, named)
	if err != nil {
		return route, err
	}
	standings, err := p.Ledger.Standings(ctx, source, items)
	if err != nil {
		return route, err
	}
	for _, item := range items {
		if s := standings[item]; s != nil && holds(s) {
			route.Holders[s.Holder] = append(route.Holders[s.Holder], item)
		} else {
			route.Rest = append(route.Rest, item)
		}
	}
	if len(route.Rest) > 0 {
		var order ledger.Sequence
		order, err = p.Ledger.Next(ctx)
		route.Order = int64(order)
	}
	return route, err
}
