package learn

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"runtime"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/demand"
	"github.com/replenish/replenish/internal/forecast"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/schemas"
)

// ErrUnreadable means that a stored history or fit is damaged.
var ErrUnreadable = errors.New("its sales history or its forecasts cannot be read")

// Refit returns a source's current fit and its entries, and the items whose forecasts do not come out the
// same from the stored history. Only the method and the kind of processor that made a fit give it exactly,
// so any other checks just that each forecast is of its item's history.
func Refit(ctx context.Context, l *ledger.Ledger, s config.Settings) (fit ledger.Fit, entries []Entry, differing []schemas.Item, err error) {
	if fit, err = l.Fit(ctx, s.Name); err != nil || fit.ID == 0 {
		return fit, nil, nil, err
	}
	channels, err := Histories(ctx, l, s)
	if err == nil {
		entries, err = EntriesOf(ctx, l, fit)
	}
	byItem := make(map[schemas.Item]Entry, len(entries))
	for _, entry := range entries {
		byItem[entry.Item] = entry
	}
	// The heads are read last: if they are the fit's, so are the histories that were read before them.
	heads, headsErr := l.HistoryHeads(ctx, s.Name)
	if headsErr != nil || historiesOf(s, heads) != fit.Histories {
		return ledger.Fit{}, nil, nil, headsErr
	}
	if err != nil {
		return fit, nil, nil, fmt.Errorf("%w: %w", ErrUnreadable, err)
	}

	sold, err := Sum(channels, demand.SumOptions{ByLocation: fit.ByLocation, Today: fit.Day})
	sold.Reshape(func(item schemas.Item) Shape { return byItem[item].Shape })
	for i := range sold.Series {
		sold.Series[i].Category = byItem[sold.Series[i].Item].Category
	}
	var again []schemas.Forecast
	if err == nil && fit.Method == forecast.Method && fit.Processor == runtime.GOARCH {
		again, err = sold.forecasts(ctx)
	}
	for i, series := range sold.Series {
		stored := byItem[series.Item].Forecast
		if stored == nil || fit.Method == forecast.Method && stored.History != series.Digest() || again != nil && !reflect.DeepEqual(*stored, again[i]) {
			differing = append(differing, series.Item)
		}
	}
	return fit, entries, differing, err
}
