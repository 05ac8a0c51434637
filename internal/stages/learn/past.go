package learn

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"slices"

	"github.com/replenish/replenish/internal/forecast"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/stockfile"
	"github.com/replenish/replenish/schemas"
)

// pastSteps is how many weeks or months of each item's sales are kept beside a fit, to be drawn.
const pastSteps = 60

// Past is an item's latest sales, by week or by month.
type Past struct {
	Item  schemas.Item
	Step  schemas.Period
	First schemas.Date
	// Sold is forecast.Unknown where demand was not seen.
	Sold []float32
}

// pastOf sums days into the weeks that end where the series does, as its forecast's weeks begin there.
func pastOf(period schemas.Period, s forecast.Series) Past {
	p, each := Past{Item: s.Item, Step: period}, 1
	if period == schemas.Daily {
		p.Step, each = schemas.Weekly, 7
	}
	skipped := len(s.Values) - each*min(pastSteps, len(s.Values)/each)
	if p.First, p.Sold = period.Add(s.First, skipped), s.Values[skipped:]; each == 1 {
		return p
	}
	p.Sold = make([]float32, 0, pastSteps)
	for days := range slices.Chunk(s.Values[skipped:], each) {
		sold, known := float32(0), 0
		for _, units := range days {
			if !forecast.IsUnknown(units) {
				sold, known = sold+units, known+1
			}
		}
		if 2*known < each {
			sold = forecast.Unknown
		}
		p.Sold = append(p.Sold, sold)
	}
	return p
}

// pastsOf shares the pasts out as the forecasts are, so that one item's is read without a whole history.
func pastsOf(h forecast.History, count int) ([][]byte, error) {
	members := make([][]int, count)
	for i, s := range h.Series {
		n := shardOf(stockfile.Loose(string(s.Item.SKU)), count)
		members[n] = append(members[n], i)
	}
	shards := make([][]byte, count)
	for n := range shards {
		pasts := make([]Past, len(members[n]))
		for i, member := range members[n] {
			pasts[i] = pastOf(h.Period, h.Series[member])
		}
		var body bytes.Buffer
		if err := gob.NewEncoder(&body).Encode(pasts); err != nil {
			return nil, err
		}
		shards[n] = body.Bytes()
	}
	return shards, nil
}

// PastOf returns an item's sales as the source's latest fit saw them. It is empty if that has none.
func PastOf(ctx context.Context, l *ledger.Ledger, name schemas.SourceName, item schemas.Item) (Past, error) {
	fit, err := l.Fit(ctx, name)
	if err != nil || fit.Shards == 0 {
		return Past{}, err
	}
	var pasts []Past
	body, err := l.Shard(ctx, fit.ID, fit.Shards+shardOf(stockfile.Loose(string(item.SKU)), fit.Shards))
	if errors.Is(err, ledger.ErrNotFound) { // later fits have replaced it meanwhile
		return Past{}, nil
	} else if err == nil {
		err = gob.NewDecoder(bytes.NewReader(body)).Decode(&pasts)
	}
	for _, wanted := range [...]schemas.Item{item, {SKU: item.SKU}} {
		if i := slices.IndexFunc(pasts, func(p Past) bool { return p.Item == wanted }); i >= 0 {
			return pasts[i], err
		}
	}
	return Past{}, err
}
