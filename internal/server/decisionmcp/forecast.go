package decisionmcp

import (
	"cmp"
	"context"
	"slices"

	"github.com/replenish/replenish/internal/forecast"
	"github.com/replenish/replenish/internal/server/exchange"
	"github.com/replenish/replenish/internal/server/mcptool"
	"github.com/replenish/replenish/schemas"
)

const (
	defaultPeriods = 12
	maxPeriods     = 104
)

type forecastInput struct {
	name
	Period  schemas.Period `json:"period"`
	Periods int            `json:"periods"`
}

type itemForecast struct {
	Item       item                `json:"item"`
	Period     schemas.Period      `json:"period"`
	Demand     []forecast.Band     `json:"demand" jsonschema:"From the end of the sales history. One period in ten should fall below low, and one above high."`
	Known      int                 `json:"periods_of_history" jsonschema:"How many periods of history_period the forecast rests on."`
	History    schemas.Period      `json:"history_period"`
	LeadDays   schemas.Number      `json:"lead_days"`
	Projection *schemas.Projection `json:"projection" jsonschema:"Null unless the order was worked out from the forecast. need is what an order placed today must bring; it comes on arrival, when left_then is in stock."`
}

func (s *Server) addForecast() {
	add(s, mcptool.Tool{
		Name: "forecast_item", Title: "Forecast one item",
		Description: "Gives the demand forecast that one item's current decision rests on, with its range, and when the stock is expected to run out.",
		Input: object([]string{"sku"}, slices.Concat(nameProperties, []string{
			choice("period", []schemas.Period{schemas.Daily, schemas.Weekly, schemas.Monthly}, "What each figure covers. By default, months for a monthly history, and otherwise weeks."),
			count("periods", defaultPeriods, maxPeriods, "How many periods to give."),
		})...),
	}, s.forecast)
}

func (s *Server) forecast(ctx context.Context, in forecastInput) (out itemForecast, err error) {
	e, err := s.find(ctx, in.name)
	if err != nil {
		return out, err
	}
	d, err := s.exchange.Worklist.Ledger.Decision(ctx, e.Decision)
	if err != nil {
		return out, err
	}
	if why := noForecast(d); why != "" {
		return out, exchange.Refuse(schemas.RefusedNotFound, "%s has no forecast: %s explain_item says how it was decided.", e.Item, why)
	}
	f := d.Demand.Forecast
	out = itemForecast{Item: s.itemOf(e, d), Period: cmp.Or(in.Period, f.Step()), Known: f.Known, History: f.Period, Projection: d.Projection}
	out.Demand = forecast.Bands(f, out.Period, cmp.Or(in.Periods, defaultPeriods))
	if d.Timing != nil {
		out.LeadDays = d.Timing.LeadDays
	}
	return out, nil
}

func noForecast(d *schemas.Decision) string {
	switch {
	case d.Demand == nil && d.Outcome == schemas.Hold:
		return "it is held. " + d.Detail
	case d.Demand == nil:
		return "its source has no sales history. A planner can give one with replenish run --demand FILE."
	case d.Demand.Problem != "":
		return d.Demand.Problem
	case d.Demand.Forecast == nil:
		return "the sales history does not have it."
	}
	if err := d.Demand.Forecast.Validate(); err != nil {
		return err.Error() + "."
	}
	return ""
}
