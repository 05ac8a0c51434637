package app

import (
	"context"
	"errors"
	"slices"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/stages/learn"
	"github.com/replenish/replenish/internal/sweep"
	"github.com/replenish/replenish/schemas"
)

// Prepared is a source whose files have been checked, of which nothing is remembered yet.
type Prepared struct {
	// Settings are to be remembered, and Once is for this run alone.
	Settings config.Settings
	Once     schemas.Once
	Survey   sweep.Survey
	Sales    []learn.Update
	Orders   *learn.Orders
}

// Check works out a source's settings, and checks its stock, levels and suppliers. The user's mistakes
// are InputErrors.
func (a *App) Check(ctx context.Context, name schemas.SourceName, flags config.Flags, once schemas.Once) (p Prepared, err error) {
	p.Once = once
	if p.Settings, err = a.Config.Resolve(name, flags); err != nil {
		return p, config.InputError{Err: err}
	}
	// A time that has just been stated holds for the bytes that are there now, and for no others.
	if flags.AsOf != "" && flags.AsOf != config.AsOfSaved && flags.AsOfDigest == "" {
		if table, err := a.Sources.Table(ctx, p.Settings); err == nil {
			p.Settings.Flags.AsOfDigest = table.Digest
		}
	}
	p.Survey, err = a.Sweeps.Preflight(ctx, p.Settings.With(once))
	// It is more likely the wrong file than a bad day, so the source is left on the one it had.
	if doubt := p.Survey.Doubt; doubt.Short {
		return p, config.InputError{Err: &config.Unsettled{
			Setting: config.SetConfirmed, Doubt: doubt.Detail,
			Advice: " Nothing was decided. If it is part of the stock use --partial, if it is other stock name it with --source, and if those items are gone use --confirm",
		}}
	}
	return p, err
}

// Inputs are what has been said today about sales and purchase orders.
type Inputs struct {
	learn.Given
	// TrustSales and TrustOrders believe those files, however wrong they look.
	TrustSales, TrustOrders bool
}

// CheckInputs checks a file source's sales and orders against its stock, and merges the sales without storing
// them. A live source's stock is not known until its sweep, which does the same.
func (a *App) CheckInputs(ctx context.Context, p *Prepared, in Inputs) (salesErr, ordersErr error) {
	s := p.Settings.With(p.Once)
	if !s.Learns() || p.Survey.Export == nil {
		return nil, nil
	}
	stock := p.Survey.Export.Table
	if p.Survey.Doubt.Found() {
		stock = nil
	}
	catalogue, err := a.Learner.CatalogueOf(ctx, s, stock)
	if err != nil {
		return err, nil
	}
	s.Confirmed = in.TrustOrders
	p.Orders, ordersErr = a.Learner.CheckOrders(ctx, s, catalogue, 0)
	s.Confirmed = in.TrustSales
	if p.Sales, salesErr = a.Learner.Prepare(ctx, &s, in.Given, catalogue); salesErr != nil || ordersErr != nil {
		return salesErr, ordersErr
	}
	p.Settings.Demand, p.Settings.Flags.Demand = s.Demand, s.Flags.Demand
	var shapes []schemas.Digest
	for _, update := range p.Sales {
		shapes = append(shapes, update.Sales.Shape)
	}
	if p.Orders != nil {
		shapes = append(shapes, p.Orders.Shape)
	}
	p.Settings.Flags.InputFlags = p.Settings.Flags.TieInputs(shapes...)
	return nil, nil
}

// Tie records which files the flags have served for.
func (p *Prepared) Tie() { p.Settings.Flags = p.Settings.Flags.Tie(p.Survey.Shapes()...) }

// Remember stores the settings and the sales, so that a sweep will find them.
func (a *App) Remember(ctx context.Context, p *Prepared) error {
	if err := a.Ledger.SaveSettings(ctx, p.Settings); err != nil {
		return err
	}
	err := a.Learner.Commit(ctx, p.Settings.Name, p.Sales...)
	// Sales that another process has overtaken are merged again by the sweep, if it has their file.
	uploaded := slices.ContainsFunc(p.Sales, func(u learn.Update) bool { return p.Settings.Demand[u.Channel].File == "" })
	if p.Sales = nil; errors.Is(err, ledger.ErrOvertaken) && !uploaded {
		return nil
	}
	return err
}
