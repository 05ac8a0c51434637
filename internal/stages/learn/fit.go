package learn

import (
	"context"
	"errors"
	"maps"
	"runtime"
	"slices"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/demand"
	"github.com/replenish/replenish/internal/forecast"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/stages/read"
	"github.com/replenish/replenish/schemas"
)

// historiesOf names the channels' histories together, and how their locations are counted.
func historiesOf(s config.Settings, heads map[ledger.HistoryName]ledger.HistoryHead) schemas.Digest {
	var digests []schemas.Digest
	for _, channel := range slices.Sorted(maps.Keys(s.Demand)) {
		digests = append(digests, heads[historyName(channel)].Digest)
	}
	return schemas.Digest(fingerprint(digests, s.Policy.Scope == config.ScopeTotal))
}

// stale reports whether a file has changed since it was read, or a history since it was fitted.
func (l *Learner) stale(ctx context.Context, s config.Settings, evenRefused bool) (ledger.Fit, bool, error) {
	fit, fitErr := l.Ledger.Fit(ctx, s.Name)
	heads, err := l.Ledger.HistoryHeads(ctx, s.Name)
	if err = errors.Join(fitErr, err); err != nil {
		return fit, false, err
	}
	for channel, in := range s.Demand {
		head := heads[historyName(channel)]
		if version, _ := versionOf(ctx, s, in); version != "" && version != head.Merged && (evenRefused || version != head.Refused) {
			return fit, true, nil
		}
	}
	return fit, fit.Method != forecast.Method || fit.Histories != historiesOf(s, heads), ctx.Err()
}

func hasTool(s config.Settings) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(s.Demand)), config.Input.IsTool)
}

// DueForRun checks a sweep's purchase orders, and reports whether the Fit workflow must run before its first batch.
func (l *Learner) DueForRun(ctx context.Context, s config.Settings, at schemas.Bookmark) (bool, error) {
	stock, err := l.catalogueAt(ctx, s, at)
	if err == nil {
		_, err = l.CheckOrders(ctx, s, stock, at.Run)
	}
	if err != nil || len(s.Demand) == 0 {
		return false, err
	}
	fit, stale, err := l.stale(ctx, s, true)
	return stale || hasTool(s) || fit.Catalogue != stock.digest || !l.countedAlike(s, stock, fit), err
}

// recentDays is how old stock may be, as over a weekend, and still be planned from all the sales there are.
const recentDays = 3

// pastDay is the day of stock that is planned from long after its count, if the histories run on beyond it.
// Such a plan sees only the periods that were over by then.
func (l *Learner) pastDay(s config.Settings, stock *Catalogue, channels map[config.Channel]ledger.Extent) schemas.Date {
	if age := l.Now().Sub(stock.counted); stock.counted.IsZero() || age <= recentDays*schemas.Day || age > s.Source.MaxAge.Std() {
		return 0
	}
	day := DayOf(stock.counted, s)
	for _, extent := range channels {
		if extent.Until > day {
			return day
		}
	}
	return 0
}

// countedAlike reports whether the stock would have the histories added up as a fit did.
func (l *Learner) countedAlike(s config.Settings, stock *Catalogue, fit ledger.Fit) bool {
	return fit.ByLocation == stock.byLocation(fit.Locations) && fit.Day == l.pastDay(s, stock, fit.Channels)
}

// DueForBatch reports whether the Fit workflow must run before a signal's or a timer's batch. Only
// asking shows whether a tool has more, so it is asked when the batch is waiting for sales.
func (l *Learner) DueForBatch(ctx context.Context, s config.Settings, batch schemas.Batch) (bool, error) {
	if len(s.Demand) == 0 || batch.Slice != nil || batch.Fitted {
		return false, nil
	}
	fit, stale, err := l.stale(ctx, s, false)
	if err == nil && !stale && fit.Day.Given() { // the stock may have moved on
		var stock *Catalogue
		stock, err = l.catalogueAt(ctx, s, schemas.Bookmark{})
		stale = err == nil && !l.countedAlike(s, stock, fit)
	}
	if err != nil || stale || !hasTool(s) {
		return stale, err
	}
	waits := func(reason schemas.Reason) bool {
		return reason == schemas.DemandStale || reason == schemas.DemandInvalid
	}
	held, err := l.Ledger.HolderCounts(ctx, s.Name, batch.HeldBy)
	if err != nil || slices.ContainsFunc(held, func(c schemas.HoldCount) bool { return waits(c.Reason) }) {
		return true, err
	}
	standings, err := l.Ledger.Standings(ctx, s.Name, batch.Items)
	return slices.ContainsFunc(slices.Collect(maps.Values(standings)), func(s *ledger.Standing) bool { return waits(s.Reason) }), err
}

// begin gives no catalogue if the run that asked has ended, which leaves nothing to do.
func (l *Learner) begin(ctx context.Context, in schemas.FitInput) (s config.Settings, stock *Catalogue, err error) {
	if s, err = l.Settings(ctx, in.Source, in.At.Run); err == nil {
		stock, err = l.catalogueAt(ctx, s, in.At)
	}
	if errors.Is(err, read.ErrObsolete) {
		err = nil
	}
	return s, stock, err
}

// FitForecasts fits every item's forecast, unless the histories and their categories are as they were.
func (l *Learner) FitForecasts(ctx context.Context, in schemas.FitInput) (schemas.Fitted, error) {
	s, stock, err := l.begin(ctx, in)
	if err != nil || stock == nil {
		return schemas.Fitted{}, err
	}
	last, fitErr := l.Ledger.Fit(ctx, s.Name)
	heads, err := l.Ledger.HistoryHeads(ctx, s.Name)
	if err = errors.Join(fitErr, err); err != nil {
		return schemas.Fitted{}, err
	}
	fit := ledger.Fit{Method: forecast.Method, Processor: runtime.GOARCH, Histories: historiesOf(s, heads), Catalogue: stock.digest}
	same := fit.Method == last.Method && fit.Histories == last.Histories && l.countedAlike(s, stock, last)
	if same && fit.Catalogue == last.Catalogue {
		return summaryOf(last, false), nil
	}

	sold, err := l.sum(ctx, s, stock, &fit, "")
	if err != nil {
		return schemas.Fitted{}, err
	}
	if same && fit.Categories == last.Categories {
		last.Catalogue = fit.Catalogue
		return summaryOf(last, false), l.Ledger.SaveFit(ctx, s.Name, last, nil)
	}
	entries, err := sold.Fit(ctx)
	if err != nil {
		return schemas.Fitted{}, err
	}
	fit.Period, fit.Items, fit.Shards = sold.Period, len(sold.Series), len(entries)/shardItems+1
	for _, entry := range entries {
		if entry.Forecast != nil {
			fit.Until = max(fit.Until, entry.Forecast.Start)
		}
	}
	shards, shardsErr := shardsOf(entries, fit.Shards)
	pasts, err := pastsOf(sold.History, fit.Shards)
	if err = errors.Join(shardsErr, err); err != nil {
		return schemas.Fitted{}, err
	}
	return summaryOf(fit, true), l.Ledger.SaveFit(ctx, s.Name, fit, append(shards, pasts...))
}

// sum adds the channels up as the stock counts its items, and notes in the fit how.
func (l *Learner) sum(ctx context.Context, s config.Settings, stock *Catalogue, fit *ledger.Fit, period schemas.Period) (Sold, error) {
	channels, err := Histories(ctx, l.Ledger, s)
	if err != nil {
		return Sold{}, err
	}
	fit.Channels = map[config.Channel]ledger.Extent{}
	for channel, history := range channels {
		from, until := history.Span()
		fit.Channels[channel] = ledger.Extent{From: from, Until: until, Period: history.Period(), Items: history.Len()}
		fit.Locations = append(fit.Locations, history.Locations()...)
	}
	slices.Sort(fit.Locations)
	fit.ByLocation, fit.Day = stock.byLocation(fit.Locations), l.pastDay(s, stock, fit.Channels)
	sold, err := Sum(channels, demand.SumOptions{ByLocation: fit.ByLocation, Today: fit.Day, Period: period})
	sold.Reshape(stock.shapeOf)
	categories := make([]string, len(sold.Series))
	for i := range sold.Series {
		categories[i] = stock.category(sold.Series[i].Item)
		sold.Series[i].Category = categories[i]
	}
	fit.Categories = schemas.Digest(fingerprint(categories, stock.policies.ChangesDigest()))
	return sold, mistake(ctx, err)
}

// Sold returns all of a source's stored sales, as its items count them, in periods no finer than the one given.
func (l *Learner) Sold(ctx context.Context, s config.Settings, period schemas.Period) (Sold, error) {
	stock, err := l.CatalogueOf(ctx, s, nil)
	if err != nil {
		return Sold{}, err
	}
	return l.sum(ctx, s, stock, &ledger.Fit{}, period)
}

// Current returns a source's fit, or the zero Fit if its histories or the method have changed since.
func Current(ctx context.Context, l *ledger.Ledger, s config.Settings) (ledger.Fit, error) {
	fit, fitErr := l.Fit(ctx, s.Name)
	heads, err := l.HistoryHeads(ctx, s.Name)
	if err = errors.Join(fitErr, err); err != nil || fit.Method != forecast.Method || fit.Histories != historiesOf(s, heads) {
		return ledger.Fit{}, err
	}
	return fit, nil
}

func summaryOf(fit ledger.Fit, fitted bool) schemas.Fitted {
	return schemas.Fitted{Refitted: fitted, Items: fit.Items, Period: fit.Period, Until: fit.Until}
}
