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
	histories, err := Histories(ctx, l, s)
	byItem := map[schemas.Item]Entry{}
	for shard := 0; shard < fit.Shards && err == nil; shard++ {
		var some []Entry
		some, err = Entries(ctx, l, fit.ID, shard)
		for _, entry := range some {
			entries, byItem[entry.Item] = append(entries, entry), entry
		}
	}
	// The heads are read last: if they are the fit's, so are the histories that were read before them.
	heads, headsErr := l.HistoryHeads(ctx, s.Name)
	if headsErr != nil || historiesOf(s, heads) != fit.Histories {
		return ledger.Fit{}, nil, nil, headsErr
	}
	if err != nil {
		return fit, nil, nil, fmt.Errorf("%w: %w", ErrUnreadable, err)
	}

	sold, err := demand.Sum(histories, demand.SumOptions{ByLocation: fit.ByLocation})
	for i := range sold.Series {
		sold.Series[i].Category = byItem[sold.Series[i].Item].Category
	}
	var again []schemas.Forecast
	if err == nil && fit.Method == forecast.Method && fit.Processor == runtime.GOARCH {
		again, err = fitAll(ctx, sold)
	}
	for i, series := range sold.Series {
		stored := byItem[series.Item].Forecast
		if stored == nil || fit.Method == forecast.Method && stored.History != series.Digest() || again != nil && !reflect.DeepEqual(*stored, again[i]) {
			differing = append(differing, series.Item)
		}
	}
	return fit, entries, differing, err
}
