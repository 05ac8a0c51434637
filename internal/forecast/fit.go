// Package forecast learns demand and supply from a catalogue's past. It does no I/O and reads no clock.
package forecast

import (
	"context"
	"math"

	"github.com/replenish/replenish/schemas"
)

// Method is recorded with each forecast. Raise it when the same history could be forecast differently.
const Method = 2

// Progress is told the share of a fit that is done, on the caller's goroutine.
type Progress func(done float64)

// Fit returns a forecast for each series, in their order. The result depends neither on that order
// nor on the number of cores. progress may be nil.
func Fit(ctx context.Context, h History, progress Progress) ([]schemas.Forecast, error) {
	forecasts, _, err := fit(ctx, h, nil, progress)
	return forecasts, err
}

// fit learns a network unless it is given one.
func fit(ctx context.Context, h History, n *network, progress Progress) ([]schemas.Forecast, *network, error) {
	if progress == nil {
		progress = func(float64) {}
	}
	c, forecasts, err := newCatalogue(ctx, h)
	if err != nil {
		return nil, nil, err
	}
	progress(0.15)
	v, err := c.view(ctx, math.MaxInt32)
	if err != nil {
		return nil, nil, err
	}
	progress(0.45)
	if n == nil {
		if n, err = v.learn(ctx); err != nil {
			return nil, nil, err
		}
	}
	const parts = 8
	for part := range parts {
		progress(0.6 + 0.4*float64(part)/parts)
		from, to := len(c.items)*part/parts, len(c.items)*(part+1)/parts
		if err := each(ctx, to-from, func(i int) { v.predict(from+i, n) }); err != nil {
			return nil, nil, err
		}
	}
	progress(1)
	return forecasts, n, nil
}

// predict completes an item's forecast.
func (v *view) predict(i int, n *network) {
	it, f := v.items[i], v.items[i].forecast
	var k tracker
	for t, sold := range it.sold {
		k.observe(float64(sold), float64(it.seen[t]), v.seasons[i].at(it, it.first+t))
	}
	var p pass
	last := len(it.sold) - 1
	o := v.origin(i, last, &k)
	n.forward(&o, &p)
	f.Means = make([]float64, v.horizon())
	for ahead := range f.Means {
		next := v.target(i, last, &o, ahead)
		f.Means[ahead] = significant(min(o.mean(&next, &p.out), (schemas.MaxOverPeak-1)*f.Peak), 3)
	}
	for n := len(f.Means); n > 1 && n != v.year+1 && f.Means[n-1] == f.Means[n-2]; n-- {
		f.Means = f.Means[:n-1]
	}
	noise, doubt, drift := o.variances(&p.out)
	f.Noise, f.Doubt, f.Drift = significant(min(o.grain+noise, schemas.MaxOverPeak*f.Peak), 3), significant(doubt, 2), significant(drift, 2)
}

// A Replay forecasts one history from many of its days, as a backtest does. It is cheaper than a Fit
// for each, because it trains afresh only when the history has grown by 13 weeks or by a quarter.
// It is not safe for concurrent use.
type Replay struct {
	history History
	first   schemas.Date
	learned schemas.Date
	network *network
}

// NewReplay starts a replay. The history must not change while it is in use.
func NewReplay(h History) *Replay {
	r := &Replay{history: h, first: math.MaxInt32}
	for _, s := range h.Series {
		r.first = min(r.first, s.First)
	}
	return r
}

// At returns each series' forecast from the periods that were over before a day. Nothing later
// plays any part. Call it with rising days.
func (r *Replay) At(ctx context.Context, day schemas.Date) ([]schemas.Forecast, error) {
	if r.network == nil || day < r.learned || day-r.learned >= min(91, (r.learned-r.first)/4) {
		r.network, r.learned = nil, day
	}
	forecasts, n, err := fit(ctx, r.history.Until(day), r.network, nil)
	r.network = n
	return forecasts, err
}
