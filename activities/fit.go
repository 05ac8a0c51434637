package activities

import (
	"context"

	"github.com/replenish/replenish/schemas"
)

// Forecasts is the work of the Fit workflow.
type Forecasts interface {
	ReadDemand(context.Context, schemas.FitInput) (schemas.DemandRead, error)
	FitForecasts(context.Context, schemas.FitInput) (schemas.Fitted, error)
}

// ReadDemand merges each sales channel's file or tool into its history.
func (a *Activities) ReadDemand(ctx context.Context, in schemas.FitInput) (_ schemas.DemandRead, err error) {
	defer a.attend(ctx)(&err)
	return a.Forecasts.ReadDemand(ctx, in)
}

// FitForecasts fits every item's forecast, unless the history is as it was.
func (a *Activities) FitForecasts(ctx context.Context, in schemas.FitInput) (_ schemas.Fitted, err error) {
	defer a.attend(ctx)(&err)
	return a.Forecasts.FitForecasts(ctx, in)
}
