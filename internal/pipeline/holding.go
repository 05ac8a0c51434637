package pipeline

import (
	"context"
	"time"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/schemas"
)

// Holding is what one workflow has parked.
type Holding struct {
	Count  int                `json:"count"`
	Causes []ledger.HoldCount `json:"causes,omitempty"`
	First  []HeldItem         `json:"first,omitempty"`
	// MaxAge is the longest that the workflow waits between checks.
	MaxAge schemas.Duration `json:"max_age,omitempty"`
}

// HeldItem is one parked item.
type HeldItem struct {
	Item   string    `json:"item"`
	Detail string    `json:"detail"`
	Since  time.Time `json:"since"`
}

// holdsReader is the ledger, inside or outside a transaction.
type holdsReader interface {
	HolderCounts(context.Context, schemas.SourceName, schemas.WorkflowID) ([]ledger.HoldCount, error)
	HeldBy(context.Context, schemas.SourceName, schemas.WorkflowID, int) ([]schemas.Item, error)
	Standings(context.Context, schemas.SourceName, []schemas.Item) (map[schemas.Item]*ledger.Standing, error)
}

// CountHolds says what a workflow has parked, without reading the source.
func (p *Pipeline) CountHolds(ctx context.Context, source schemas.SourceName, holder schemas.WorkflowID) (Holding, error) {
	settings, err := p.settings(ctx, source)
	if err != nil {
		return Holding{}, err
	}
	return holdingOf(ctx, p.Ledger, settings, holder)
}

func holdingOf(ctx context.Context, r holdsReader, s config.Settings, holder schemas.WorkflowID) (Holding, error) {
	causes, err := r.HolderCounts(ctx, s.Name, holder)
	if err != nil || len(causes) == 0 {
		return Holding{}, err
	}
	holding := Holding{Causes: causes, MaxAge: s.Source.MaxAge}
	for _, cause := range causes {
		holding.Count += cause.Count
	}
	items, err := r.HeldBy(ctx, s.Name, holder, shown)
	if err != nil {
		return Holding{}, err
	}
	standings, err := r.Standings(ctx, s.Name, items)
	for _, item := range items {
		if standing := standings[item]; standing != nil {
			holding.First = append(holding.First, HeldItem{item.String(), standing.Detail, standing.HeldSince})
		}
	}
	return holding, err
}

// Route says who is to read which items after a signal.
type Route struct {
	// Holders have items parked. One with no items named is to read all that it holds.
	Holders map[schemas.WorkflowID][]schemas.Item
	// Rest are parked nowhere, and Order tells their new workflow from any other.
	Rest  []schemas.Item
	Order ledger.Sequence
}

// Route sorts a signal's items by the workflow that holds them. With everything, every hold counts.
func (p *Pipeline) Route(ctx context.Context, source schemas.SourceName, named []schemas.Item, everything bool) (Route, error) {
	route := Route{Holders: map[schemas.WorkflowID][]schemas.Item{}}
	if _, err := p.settings(ctx, source); err != nil {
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
		if s := standings[item]; s != nil && holds(*s) {
			route.Holders[s.Holder] = append(route.Holders[s.Holder], item)
		} else {
			route.Rest = append(route.Rest, item)
		}
	}
	if len(route.Rest) > 0 {
		route.Order, err = p.Ledger.Next(ctx)
	}
	return route, err
}
