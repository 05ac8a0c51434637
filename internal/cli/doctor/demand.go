package doctor

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/demand"
	"github.com/replenish/replenish/internal/source"
	"github.com/replenish/replenish/internal/stages/learn"
	"github.com/replenish/replenish/internal/stages/read"
	"github.com/replenish/replenish/schemas"
)

// demand reads a source's sales and purchase orders whole, as a first run would.
func (e *exam) demand(ctx context.Context, s config.Settings) {
	learner := &learn.Learner{Reader: &read.Reader{Sources: e.sources, Now: time.Now}}
	for _, channel := range slices.Sorted(maps.Keys(s.Demand)) {
		e.sales(ctx, learner, s, s.Demand[channel])
	}
	if s.Orders != nil {
		e.orders(ctx, learner, s)
	}
}

func (e *exam) sales(ctx context.Context, learner *learn.Learner, s config.Settings, in config.Input) {
	var (
		sales *demand.Sales
		err   error
	)
	if in.IsTool() {
		sales, err = learner.SalesFromTool(ctx, s, in, 0)
	} else {
		sales, err = learn.ReadSales(ctx, s, in)
	}
	switch {
	case err != nil:
		e.fix("The sales cannot be read: %s", inFull(err))
		return
	case sales.Rows == 0:
		e.fix("%s has no sales, so nothing can be forecast from it.", sales.Path)
	default:
		e.ok("%s: %s of sales, for %s, from %s to %s.", sales.Path, schemas.Count(sales.Rows, "row"), schemas.Count(sales.Len(), "item"), sales.From, sales.Until-1)
	}
	e.leftOut(sales.Report)
	for item := range sales.Items() {
		if item.Problem != "" {
			e.fix("The sales of %s cannot be relied on. %s", item.Item, item.Problem)
			break
		}
	}
}

func (e *exam) orders(ctx context.Context, learner *learn.Learner, s config.Settings) {
	var (
		orders *learn.Orders
		err    error
	)
	if s.Orders.IsTool() {
		orders, err = learner.OrdersFromTool(ctx, s)
	} else {
		orders, err = learner.ReadOrders(ctx, s, read.Freshness{})
	}
	if err != nil {
		e.fix("The purchase orders cannot be read: %s", inFull(err))
		return
	}
	e.ok("%s: %s and %s closed.", orders.Path, schemas.Count(len(orders.Open), "open line"), schemas.Grouped(len(orders.Closed)))
	e.leftOut(orders.Report)
	for _, item := range orders.Items() {
		if problem := orders.For(item).Problem; problem != "" {
			e.fix("The orders of %s cannot be relied on. %s", item, problem)
			break
		}
	}
}

func (e *exam) leftOut(report demand.Report) {
	for _, rows := range report.LeftOut {
		e.note("%s left out: %s.", schemas.Count(rows.Rows, "row"), rows.Why)
	}
}

// inFull gives the server's own words, which nothing else keeps or shows.
func inFull(err error) string {
	if failure, ok := errors.AsType[source.RowsError](err); ok {
		return failure.InFull
	}
	return err.Error()
}
