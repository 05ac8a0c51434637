package gate

import (
	"time"

	"github.com/replenish/replenish/internal/policy"
	"github.com/replenish/replenish/schemas"
)

const (
	// ordersLag is the least that orders may be older than the stock: two daily exports are never made together.
	ordersLag = 26 * time.Hour
	// History is stale once it ends more than so many periods, and so many days, before the stock.
	stalePeriods = 2
	staleDays    = 14
)

func hasOrders(f *schemas.Facts) bool { return f.Orders != nil }

// OrdersTooOld reports whether orders that are so much older than the stock cannot be used with it.
func OrdersTooOld(by time.Duration, maxAge schemas.Duration) bool {
	return by > max(ordersLag, maxAge.Std())
}

func ordersAgree(f *schemas.Facts) schemas.Fault {
	switch o, s := f.Orders, f.Snapshot; {
	case o.Problem != "":
		return schemas.Faultf(schemas.OrdersConflict, "%s", o.Problem)
	case OrdersTooOld(s.AsOf.Sub(o.AsOf), f.Policy.MaxAge):
		return schemas.Faultf(schemas.OrdersConflict, "The purchase orders are %s older than the stock, so deliveries since would count twice.", schemas.Spoken(s.AsOf.Sub(o.AsOf)))
	case !s.OnOrder.Decimal().Equal(policy.Outstanding(o.Lines)):
		return schemas.Faultf(schemas.OrdersConflict, "The stock says that %s are on order%s, and the open lines add up to %s.", s.OnOrder, onLine(s), policy.Outstanding(o.Lines))
	}
	return established
}

// DemandCurrent says why an item's sales history is not one to plan from, whether or not it has sold.
func DemandCurrent(f *schemas.Facts) schemas.Fault {
	d := f.Demand
	period, until := d.Period, d.Until
	if d.Problem != "" {
		return schemas.Faultf(schemas.DemandInvalid, "%s", d.Problem)
	}
	if d.Forecast != nil {
		if err := d.Forecast.Validate(); err != nil {
			return schemas.Faultf(schemas.DemandInvalid, "The forecast cannot be used: %s.", err)
		}
		period, until = d.Forecast.Period, d.Forecast.Start
	}
	switch day := f.Timing.Day; {
	case !until.Given():
		return schemas.Faultf(schemas.DemandStale, "No whole day, week or month of sales has been read.")
	case day > until+staleDays && day > period.Add(until, stalePeriods):
		return schemas.Faultf(schemas.DemandStale, "The sales history ends on %s, %s before the stock.", until-1, schemas.Count(int(day-until), "day"))
	}
	return established
}

func forecastUsable(f *schemas.Facts) schemas.Fault {
	switch {
	case !f.Demand.Sold():
		return schemas.Faultf(schemas.NoDemand, "The sales history has no sale of this item, and it has no reorder point.")
	case !f.Timing.LeadDays.Given():
		return schemas.Faultf(schemas.NoLeadTime, "Nothing says how long an order of this item takes.")
	case f.Projection != nil:
		return established
	}
	return schemas.Faultf(schemas.PolicyInvalid, "No order can be worked out: %v.", policy.SituationOf(f).Validate())
}
