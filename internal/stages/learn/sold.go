package learn

import (
	"context"
	"iter"
	"maps"
	"slices"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/demand"
	"github.com/replenish/replenish/internal/forecast"
	"github.com/replenish/replenish/schemas"
)

// Sold is the sales of every channel, added up.
type Sold struct {
	demand.Demand
	// Units has the net units of every item that was read, whether or not it has a series.
	Units map[schemas.Item]schemas.Number

	byLocation bool
	shapes     map[schemas.Item]Shape
}

// Sum adds up channels.
func Sum(channels map[config.Channel]*demand.History, o demand.SumOptions) (sold Sold, err error) {
	sold.byLocation = o.ByLocation
	var histories []*demand.History
	for _, channel := range slices.Sorted(maps.Keys(channels)) {
		histories = append(histories, channels[channel])
		sold.Count(channels[channel].Items())
	}
	sold.Demand, err = demand.Sum(histories, o)
	return sold, err
}

// Count adds to Units.
func (s *Sold) Count(items iter.Seq[demand.ItemRead]) {
	if s.Units == nil {
		s.Units = map[schemas.Item]schemas.Number{}
	}
	for read := range items {
		if !s.byLocation {
			read.Item.Location = ""
		}
		if before := s.Units[read.Item]; before.Given() {
			read.Units = schemas.NumberOf(before.Decimal().Add(read.Units.Decimal()))
		}
		s.Units[read.Item] = read.Units
	}
}

// Entry is what a fit has for one item of the sales.
type Entry struct {
	schemas.Item
	Category string            `json:"category,omitempty"`
	Units    schemas.Number    `json:"units,omitempty"`
	Forecast *schemas.Forecast `json:"forecast,omitempty"`
	Problem  string            `json:"problem,omitempty"`
	Shape
}

// Fit gives an entry for each item, in order.
func (s *Sold) Fit(ctx context.Context) ([]Entry, error) {
	forecasts, err := s.forecasts(ctx)
	if err != nil {
		return nil, err
	}
	entries, next := make([]Entry, 0, len(s.Units)), 0
	for _, item := range slices.SortedFunc(maps.Keys(s.Units), schemas.Item.Compare) {
		entry := Entry{Item: item, Units: s.Units[item], Problem: s.Problems[item], Shape: s.shapes[item]}
		if next < len(s.Series) && s.Series[next].Item == item {
			entry.Category, entry.Forecast = s.Series[next].Category, &forecasts[next]
			next++
		}
		entries = append(entries, entry)
	}
	return entries, nil
}

func (s *Sold) forecasts(ctx context.Context) ([]schemas.Forecast, error) {
	if len(s.Series) == 0 {
		return nil, nil
	}
	return forecast.Fit(ctx, s.History, nil)
}
