// Package predict gives forecasts and suggested levels for their own sake, from sales files or from a
// source's stored history. It decides nothing and stores nothing.
package predict

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/demand"
	"github.com/replenish/replenish/internal/forecast"
	"github.com/replenish/replenish/internal/stages/learn"
	"github.com/replenish/replenish/schemas"
)

// MaxPeriods is the most that can be asked for.
const MaxPeriods = 1000

// Question says what is wanted.
type Question struct {
	// Period is empty for that of the sales, and Periods 0 for a usual number of them.
	Period  schemas.Period
	Periods int
	// SKUs and Location pick items. The rest still teach the fit.
	SKUs     []schemas.SKU
	Location *string
}

// Report has a forecast, or the cause of having none, for each item of the sales.
type Report struct {
	// Basis is the period that the sales were fitted in, and Until the day after the last whole one.
	Basis schemas.Period
	Until schemas.Date
	// Period and Periods are what each item's forecast is given in.
	Period  schemas.Period
	Periods int
	// Entries are in order of item.
	Entries []learn.Entry
	// Remarks are sentences about rows that the history did not take.
	Remarks []string
}

// FromSales fits sales that have been read, as if they were all that a new source had been given.
func FromSales(ctx context.Context, files map[config.Channel]*demand.Sales, today schemas.Date, total bool, q Question) (*Report, error) {
	channels, located := map[config.Channel]*demand.History{}, false
	var remarks []string
	for channel, sales := range files {
		history, change, err := (*demand.History)(nil).Merge(sales, demand.MergeOptions{Today: today})
		if err != nil {
			return nil, config.InputError{Err: err}
		}
		channels[channel], located, remarks = history, located || sales.HasLocations, append(remarks, change.Remarks...)
	}
	sold, err := learn.Sum(channels, demand.SumOptions{ByLocation: located && !total, Period: q.Period})
	if err != nil {
		return nil, config.InputError{Err: err}
	}
	clear(sold.Units) // a file may have more than its history keeps
	for _, sales := range files {
		sold.Count(sales.Items())
	}
	entries, err := sold.Fit(ctx)
	if err != nil {
		return nil, err
	}
	slices.Sort(remarks)
	return q.answer(&Report{Basis: sold.Period, Entries: entries, Remarks: remarks})
}

// FromSource uses a source's own forecasts if they answer the question, and otherwise fits its history.
func FromSource(ctx context.Context, l *learn.Learner, s config.Settings, q Question) (*Report, error) {
	fit, err := learn.Current(ctx, l.Ledger, s)
	if err != nil {
		return nil, err
	}
	if fit.Shards > 0 && cmp.Or(q.Period, fit.Period) == fit.Period {
		entries, err := learn.EntriesOf(ctx, l.Ledger, fit, q.SKUs...)
		if err != nil {
			return nil, err
		}
		return q.answer(&Report{Basis: fit.Period, Entries: entries})
	}
	sold, err := l.Sold(ctx, s, q.Period)
	if err != nil {
		return nil, err
	}
	entries, err := sold.Fit(ctx)
	if err != nil {
		return nil, err
	}
	return q.answer(&Report{Basis: sold.Period, Entries: entries})
}

var usualPeriods = map[schemas.Period]int{schemas.Daily: 14, schemas.Weekly: 8, schemas.Monthly: 6}

func (q Question) answer(r *Report) (*Report, error) {
	r.Period = cmp.Or(q.Period, r.Basis)
	r.Periods = cmp.Or(q.Periods, usualPeriods[r.Period])
	found := make(map[schemas.SKU]bool, len(q.SKUs))
	for _, sku := range q.SKUs {
		found[sku] = false
	}
	r.Entries = slices.DeleteFunc(r.Entries, func(e learn.Entry) bool {
		_, named := found[e.SKU]
		return len(found) > 0 && !named || q.Location != nil && e.Location != *q.Location
	})
	for _, e := range r.Entries {
		if len(found) > 0 {
			found[e.SKU] = true
		}
		if Cause(e) == "" {
			r.Until = max(r.Until, e.Forecast.Start)
		}
	}
	where := ""
	if q.Location != nil {
		where = fmt.Sprintf(" at %q", *q.Location)
	}
	for _, sku := range q.SKUs {
		if !found[sku] {
			return nil, config.InputError{Err: fmt.Errorf("the sales have no SKU %q%s", sku, where)}
		}
	}
	if len(r.Entries) == 0 && q.Location != nil {
		return nil, config.InputError{Err: fmt.Errorf("the sales have nothing%s", where)}
	}
	return r, nil
}

// Cause says why an item has no forecast, or nothing if it has one.
func Cause(e learn.Entry) string {
	switch {
	case e.Problem != "":
		return e.Problem
	case e.Forecast == nil || e.Forecast.Known == 0:
		return "No whole period of its sales is known: they are in one that is not over, or it was out of stock."
	}
	return ""
}

// Record is one item's forecast, as programs are given it.
type Record struct {
	SKU      schemas.SKU `json:"sku"`
	Location string      `json:"location"`
	// UnitsRead is net of returns.
	UnitsRead schemas.Number  `json:"units_read"`
	Period    schemas.Period  `json:"period"`
	Forecast  []forecast.Band `json:"forecast"`
	Cause     string          `json:"cause,omitempty"`
}

// Record gives an entry's periods from where its own history ends.
func (r *Report) Record(e learn.Entry) Record { return r.record(e, 0) }

// Aligned gives the periods of Starts, for a table. They are later than its own if its history is behind.
func (r *Report) Aligned(e learn.Entry) Record {
	if Cause(e) != "" {
		return r.record(e, 0)
	}
	return r.record(e, r.Period.Between(e.Forecast.Start, r.Until))
}

func (r *Report) record(e learn.Entry, skipped int) Record {
	record := Record{SKU: e.SKU, Location: e.Location, UnitsRead: e.Units, Period: r.Period, Forecast: []forecast.Band{}, Cause: Cause(e)}
	if record.Cause == "" {
		record.Forecast = forecast.Bands(e.Forecast, r.Period, skipped+r.Periods)[skipped:]
	}
	return record
}

// Starts has the first day of each period after the latest history, if any item has a forecast.
func (r *Report) Starts() (starts []schemas.Date) {
	for n := 0; r.Until.Given() && n < r.Periods; n++ {
		starts = append(starts, r.Period.Add(r.Until, n))
	}
	return starts
}
