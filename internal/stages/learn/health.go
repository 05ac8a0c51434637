package learn

import (
	"context"
	"errors"
	"time"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/ledger/health"
	"github.com/replenish/replenish/internal/source"
	"github.com/replenish/replenish/schemas"
)

// RecordOrders records what ReadOrders gave a pass, after Join has weighed it.
func (l *Learner) RecordOrders(ctx context.Context, s config.Settings, orders *Orders, read health.Read) error {
	if read.Input = schemas.OrdersInput; read.Err == nil && (orders == nil || !orders.believed.Load()) {
		return nil
	}
	return l.Health.Record(ctx, s, read)
}

// recordSales records how reading a channel went. A file that is as it was when it was merged, or has been
// deleted since, is in order too. A tool's failure stops no run, and a refusal does.
func (l *Learner) recordSales(ctx context.Context, s config.Settings, channel config.Channel, run schemas.RunID, began time.Time, outcome error) error {
	read := health.Read{Input: schemas.SalesInput(string(channel)), Began: began, Err: outcome}
	_, refused := errors.AsType[config.InputError](outcome)
	if _, failed := errors.AsType[source.RowsError](outcome); refused {
		read.Run = run
	} else if outcome != nil && !failed {
		return nil
	}
	return l.Health.Record(ctx, s, read)
}
