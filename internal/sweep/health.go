package sweep

import (
	"cmp"
	"context"
	"errors"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/ledger/health"
	"github.com/replenish/replenish/schemas"
)

// recordRefusal logs a run that its preflight has stopped, and blames a file if that one could not be read.
func (p *Planner) recordRefusal(ctx context.Context, s config.Settings, run ledger.Run, survey Survey) (err error) {
	read := health.Read{Began: run.StartedAt, Run: run.ID, Err: errors.New(run.Problem)}
	switch {
	case run.Once.Part:
	case s.IsFile() && survey.Export == nil:
		read.Input = schemas.StockInput
	case s.Policy.File != "" && survey.Policies == nil:
		if _, read.Err = p.Sources.Policies(ctx, s); read.Err != nil {
			read.Input = schemas.PolicyInput
		}
	case s.Suppliers != "" && survey.Suppliers == nil:
		if _, read.Err = p.Sources.Suppliers(ctx, s); read.Err != nil {
			read.Input = schemas.SuppliersInput
		}
	}
	if read.Input != "" {
		err = p.Health.Record(ctx, s, read)
	}
	return cmp.Or(err, p.Health.RunEnded(ctx, s, run, schemas.Fault{}))
}

// recordEnd logs a run, and records what it found of its source.
func (p *Planner) recordEnd(ctx context.Context, run ledger.Run, broken schemas.Fault) error {
	s, err := p.Settings(ctx, run.Source, 0)
	if err != nil {
		return err
	}
	return p.Health.RunEnded(ctx, s, run, broken)
}

// dueForRun is DueForRun, and records purchase orders that stop the run.
func (p *Planner) dueForRun(ctx context.Context, s config.Settings, at schemas.Bookmark) (bool, error) {
	began := p.Now()
	due, err := p.DueForRun(ctx, s, at)
	if _, refused := errors.AsType[config.InputError](err); refused && s.Orders != nil {
		err = cmp.Or(p.Health.Record(ctx, s, health.Read{Input: schemas.OrdersInput, Began: began, Err: err, Run: at.Run}), err)
	}
	return due, err
}
