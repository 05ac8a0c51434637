package simulation

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/replenish/replenish/schemas"
)

// An order from a forecast has no one right answer that is short enough to write twice. So the oracle
// checks exactly what it rests on, bounds the need from those, and checks exactly what follows from it.

// expected is a forecast's demand from one day until another.
func expected(f *schemas.Forecast, from, until schemas.Date) (units float64) {
	week := 0.0
	for _, share := range f.Weekdays {
		week += share
	}
	for day := from; day < until; day++ {
		mean := f.Means[min(max(0, int(day-f.Start)/7), len(f.Means)-1)]
		if week > 0 {
			units += mean * f.Weekdays[(day.Time().Weekday()+6)%7] / week
		} else {
			units += mean / 7
		}
	}
	return units
}

// needBounds are the least and the most that an item can need at a service level of 0.95, beside
// further units on their way.
func needBounds(d *schemas.Decision, further int) (least, most float64) {
	f, supply, today := d.Demand.Forecast, d.Timing.Supply, d.Timing.Day
	lead, earliest, latest := tenths(string(d.Timing.LeadDays))/10, 0, 0
	if len(supply.Delays) > 0 {
		earliest, latest = slices.Min(supply.Delays), slices.Max(supply.Delays)
	}
	stock := float64(tenths(string(d.Snapshot.StockUnits))-tenths(string(d.Snapshot.Committed))) / 10
	arrival := today + schemas.Date(max(0, lead+earliest))
	coming, sure := float64(further), 0.0
	for _, line := range d.Orders.Lines {
		units := float64(tenths(string(line.Quantity))) / 10
		if line.Due+schemas.Date(earliest) < today+schemas.Date(lead+latest+3*reviewDays) {
			coming += units
		}
		if supply.Lost == 0 && line.Due >= today && line.Due+schemas.Date(latest) <= arrival {
			sure += units * (1 - supply.Short)
		}
	}
	// At least what is expected from its arrival until the next order's, less all that could be left or come.
	least = expected(f, arrival, arrival+reviewDays) - max(0, stock-expected(f, today, arrival)) - coming

	// At most Cantelli's bound on all the demand until a later order has all but surely come.
	end := today + schemas.Date(lead+latest+reviewDays)
	for lost := supply.Lost; lost > 0.005; lost *= supply.Lost {
		end += reviewDays
	}
	mean := expected(f, today, end)
	variance := mean*max(1, f.Noise) + mean*mean*(f.Doubt+f.Drift*float64(end-f.Start)/7)
	most = (mean + math.Sqrt(19*variance) - stock - sure) / (1 - supply.Short)
	return 0.9*least - 1, max(0, math.Ceil(most))
}

// needing puts a need as levels, for the arithmetic of minimums, multiples and lots.
func needing(v values, need int) plan {
	v.stock, v.onOrder, v.committed, v.point, v.upTo, v.inclusive = "0", "", "", strconv.Itoa(need), "", false
	return planOf(v)
}

// counting leaves out of typed levels' position the lines that come after the next order would.
func counting(v values, d *schemas.Decision) values {
	units := 0
	for _, line := range d.Orders.Lines {
		if int(line.Due-d.Timing.Day) <= tenths(string(d.Timing.LeadDays))/10+reviewDays {
			units += tenths(string(line.Quantity))
		}
	}
	v.onOrder = fromTenths(units)
	return v
}

// planFromBooks is the plan of a shop that gives its sales and orders, or the reason that there is none,
// or what is wrong with the decision's account of them.
func (w *world) planFromBooks(h hearing, at ref, r record) (_ plan, reason schemas.Reason, wrong string) {
	d, day, counted := h.Decision, h.steps[len(h.steps)-1], schemas.DateOf(r.asOf.UTC())
	fromSales := r.point == ""
	if fromSales {
		r.point, r.upTo = "0", "" // a forecast stands in for them
	}
	switch reason = w.dataReason(r.values); {
	case reason != "" && reason != schemas.PolicyInvalid:
		return plan{}, reason, ""
	case w.ordersConflict(r, at.item, day):
		return plan{}, schemas.OrdersConflict, ""
	case r.onOrder != "" && d.Reason == schemas.OrdersConflict && counted < dateOf(day):
		return plan{}, schemas.OrdersConflict, "" // old stock, which may be from before a receipt
	case reason != "":
		return plan{}, reason, ""
	}
	if wrong = w.judgeLines(d, at.item, day, counted); wrong != "" || !fromSales {
		return planOf(counting(r.values, d)), "", wrong
	}
	if reason = w.demandReason(at.item, h.sales, int(counted-dateOf(0))); reason != "" {
		return plan{}, reason, ""
	}
	if d.Projection == nil {
		return plan{}, "", "it has no projection"
	}
	need := tenths(string(d.Projection.Need)) / 10
	if least, most := needBounds(d, 0); float64(need) < least || float64(need) > most {
		return plan{}, "", fmt.Sprintf("it needs %d, not from %.1f to %.0f, with %+v, %+v and %v", need, least, most, *d.Demand.Forecast, *d.Timing, d.Orders.Lines)
	}
	return needing(r.values, need), "", w.judgeHistory(d.Demand.Forecast, at.item, h.sales)
}
