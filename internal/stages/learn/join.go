package learn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/demand"
	"github.com/replenish/replenish/internal/forecast"
	"github.com/replenish/replenish/internal/gate"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/policy"
	"github.com/replenish/replenish/internal/source"
	"github.com/replenish/replenish/internal/stockfile"
	"github.com/replenish/replenish/schemas"
)

// receivedDays is how long a closed line can still be the order that a take stands for.
const receivedDays = 30

// joining is one batch on its way to its shares.
type joining struct {
	*Learner
	settings config.Settings
	stock    *stockfile.Table
	// places has the stock's items for each SKU of a live source's batch, and of those spelled like them.
	places map[schemas.SKU][]schemas.Item

	fit        ledger.Fit
	orders     *Orders
	ordersErr  error
	supplies   *forecast.Supplies
	byLocation bool
}

// Join gives each item of a batch its lines, its forecast and its lead time, and projects its stock.
// Stock is the file that the items are from, if any. Orders and ordersErr are what ReadOrders gave.
func (l *Learner) Join(ctx context.Context, s config.Settings, facts iter.Seq2[int, *schemas.Facts], stock *stockfile.Table, orders *Orders, ordersErr error) ([]Share, error) {
	j := &joining{Learner: l, settings: s, stock: stock, orders: orders, ordersErr: ordersErr}
	var items []schemas.Item
	zone := zoneOf(s)
	var latest schemas.Date
	for _, f := range facts {
		if items = append(items, f.Item); f.Snapshot != nil {
			latest, j.byLocation = max(latest, schemas.DateOf(f.Snapshot.AsOf.In(zone))), j.byLocation || f.Location != ""
		}
	}
	if !latest.Given() {
		return nil, nil
	}
	entries, err := j.load(ctx, items, min(latest, DayOf(l.Now(), s)))
	if err != nil {
		return nil, err
	}
	shares := make([]Share, len(items))
	for i, f := range facts {
		if f.Snapshot != nil && f.Snapshot.Item == f.Item && !f.SourceFault.Found() {
			shares[i] = j.share(f, schemas.DateOf(f.Snapshot.AsOf.In(zone)), entries[i])
		}
	}
	return shares, ctx.Err()
}

func (j *joining) load(ctx context.Context, items []schemas.Item, day schemas.Date) (entries [][]Entry, err error) {
	s := j.settings
	if len(s.Demand) > 0 {
		if j.fit, err = j.Ledger.Fit(ctx, s.Name); err != nil {
			return nil, err
		}
	}
	if entries, err = j.entriesFor(ctx, s.Name, j.fit, items); err != nil {
		return nil, err
	}
	if j.orders != nil && !j.orders.believed.Load() { // no sweep has weighed these
		stock, err := j.CatalogueOf(ctx, s, j.stock)
		if err == nil {
			err = j.believe(ctx, s, j.orders, stock)
		}
		if _, refused := errors.AsType[config.InputError](err); refused {
			j.orders, j.ordersErr = nil, err
		} else if err != nil {
			return nil, err
		}
	}
	if j.orders != nil {
		key := supplyKey{day, j.byLocation && j.orders.HasLocations}
		j.byLocation = key.byLocation
		j.supplies, err = j.Learner.supplies(ctx, s, j.orders, key, func(items []schemas.Item) (map[schemas.Item]string, error) { return j.suppliersOf(ctx, items) })
	}
	if err != nil || j.stock != nil {
		return entries, err
	}
	return entries, j.findPlaces(ctx, items, entries)
}

func (j *joining) findPlaces(ctx context.Context, items []schemas.Item, entries [][]Entry) error {
	skus := map[schemas.SKU]bool{}
	for i, item := range items {
		skus[item.SKU] = true
		for _, entry := range entries[i] {
			skus[entry.SKU] = true
		}
		if j.orders != nil {
			for _, other := range j.orders.spellings[stockfile.Loose(string(item.SKU))] {
				skus[other.SKU] = true
			}
		}
	}
	known, err := j.Ledger.Places(ctx, j.settings.Name, skus)
	j.places = map[schemas.SKU][]schemas.Item{}
	for _, item := range ledger.Distinct(append(known, items...)) {
		j.places[item.SKU] = append(j.places[item.SKU], item)
	}
	return err
}

// placesOf counts the locations at which the stock has a SKU.
func (j *joining) placesOf(sku schemas.SKU) int {
	if j.stock != nil {
		return len(j.stock.Find(sku))
	}
	return len(j.places[sku])
}

func (j *joining) suppliersOf(ctx context.Context, items []schemas.Item) (map[schemas.Item]string, error) {
	suppliers := make(map[schemas.Item]string, len(items))
	if j.stock == nil {
		standings, err := j.Ledger.Standings(ctx, j.settings.Name, items)
		for item, standing := range standings {
			suppliers[item] = standing.Supplier
		}
		return suppliers, err
	}
	policies, _ := j.Sources.Policies(ctx, j.settings) // one that cannot be read holds the items itself
	for _, item := range items {
		i, ok := j.stock.Lookup(item)
		if anywhere := j.stock.Find(item.SKU); !ok && len(anywhere) > 0 {
			i, ok = anywhere[0], true
		}
		if ok {
			row := j.stock.Snapshot(i)
			named := row.Supplier
			if policies != nil {
				stated, _ := policies.For(row.Item)
				named = cmp.Or(stated.Supplier, named)
			}
			suppliers[item] = named
		}
	}
	return suppliers, nil
}

func (j *joining) share(f *schemas.Facts, day schemas.Date, entries []Entry) (share Share) {
	share.Timing = j.timing(f, day)
	if j.settings.Orders != nil {
		share.Orders, share.Received = j.linesOf(f.Item, day)
		share.Orders.Summed = j.orders != nil && !f.Snapshot.OnOrder.Given()
		for _, p := range f.Predecessors {
			orders, _ := j.linesOf(p.Item, day)
			orders.Summed = j.orders != nil && (p.Snapshot == nil || !p.Snapshot.OnOrder.Given())
			share.Inherited = append(share.Inherited, orders)
		}
	}
	if len(j.settings.Demand) > 0 {
		var own Entry
		if share.Demand, own = j.demandOf(f.Item, entries); own.Forecast != nil {
			share.forecast, share.Fitted = own.Forecast, Fitted{own.Item, j.fit.Shards}
		}
	}
	share.Into(f)
	share.summed = f.Snapshot
	// Sales only say how urgent an item with typed levels is, and never hold it.
	current := f.Demand != nil && !gate.DemandCurrent(f).Found()
	if current && gate.Countable(f) {
		share.Projection = policy.ProjectionOf(f)
	}
	if share.Projection == nil && !f.FromForecast() {
		share.Demand, share.Fitted, share.forecast = nil, Fitted{}, nil
	}
	return share
}

// timing prefers the item's own lead time, then what its lines show, then the default.
func (j *joining) timing(f *schemas.Facts, day schemas.Date) *schemas.Timing {
	t := &schemas.Timing{Day: day, LeadDays: f.Policy.LeadTimeDays}
	if j.supplies == nil {
		t.LeadDays = cmp.Or(t.LeadDays, j.settings.Policy.LeadTimeDays)
		return t
	}
	item, supplier := f.Item, string(policy.KeyOf(f.Supplier()))
	if !j.byLocation {
		item.Location = ""
	}
	if !t.LeadDays.Given() {
		if days, supply := j.supplies.For(item, supplier, forecast.Unpromised); days != forecast.Unpromised {
			t.LeadDays, t.Learned, t.Supply = schemas.Number(strconv.Itoa(days)), true, supply
			return t
		}
		t.LeadDays = j.settings.Policy.LeadTimeDays
	}
	if promised, ok := policy.LeadDays(&schemas.Facts{Timing: t}); ok && promised >= 0 && promised <= policy.MaxDays {
		var days int
		if days, t.Supply = j.supplies.For(item, supplier, promised); days != promised {
			t.Stated = t.LeadDays
		}
		t.LeadDays = schemas.Number(strconv.Itoa(days))
	}
	return t
}

// misspelt finds a row that would be the item's but for case, spaces or leading zeros, and is no other item's.
func (j *joining) misspelt(item, row schemas.Item, what string) string {
	sameSKU := row.SKU == item.SKU
	if sameSKU && (row.Location == item.Location || row.Location == "" || item.Location == "") || !sameSKU && j.placesOf(row.SKU) > 0 ||
		row.Location != "" && item.Location != "" && stockfile.Loose(row.Location) != stockfile.Loose(item.Location) {
		return ""
	}
	if sameSKU && j.stock != nil {
		if _, stocked := j.stock.Lookup(row); stocked {
			return ""
		}
	}
	return fmt.Sprintf("The stock has %q, and the %s have %q, which differs only by case, spaces or leading zeros. Spell them alike.", item, what, row)
}

// demandOf also returns the entry that has the item's forecast, if there is one.
func (j *joining) demandOf(item schemas.Item, entries []Entry) (*schemas.Demand, Entry) {
	own := slices.IndexFunc(entries, func(e Entry) bool { return e.Item == item })
	unplaced := slices.IndexFunc(entries, func(e Entry) bool { return e.Item == schemas.Item{SKU: item.SKU} })
	d := &schemas.Demand{Fit: j.fit.ID}
	if unplaced >= 0 && item.Location != "" {
		if own >= 0 || j.placesOf(item.SKU) > 1 {
			d.Problem = "Some sales of this SKU have no location, so it is not known where they were made. Export them with one, or use --scope total."
			return d, Entry{}
		}
		own = unplaced
	}
	if own >= 0 {
		d.Problem = entries[own].Problem
		return d, entries[own]
	}
	d.Period, d.Until = j.fit.Period, j.fit.Until
	for _, entry := range entries {
		d.Problem = cmp.Or(d.Problem, j.misspelt(item, entry.Item, "sales"))
	}
	return d, Entry{}
}

// linesOf gives an item's lines as they stood on the stock's day, and those lately received.
func (j *joining) linesOf(item schemas.Item, day schemas.Date) (_ *schemas.Orders, received []schemas.Line) {
	if j.orders == nil {
		failure, _ := errors.AsType[source.RowsError](j.ordersErr)
		return &schemas.Orders{Problem: "The purchase orders cannot be read: " + cmp.Or(failure.Detail, j.ordersErr.Error())}, nil
	}
	open, whole := j.orders.ForSKU(item.SKU), item.Location == "" && j.placesOf(item.SKU) <= 1
	if !whole {
		open = j.orders.For(item)
		if unplaced := j.orders.For(schemas.Item{SKU: item.SKU}); item.Location != "" {
			if len(unplaced.Lines) > 0 && j.placesOf(item.SKU) > 1 {
				unplaced = demand.OnOrder{Problem: fmt.Sprintf("Line %d of the purchase orders has no location, and the SKU has several. Give it one, or use --scope total.", unplaced.Lines[0].Row)}
			}
			open = demand.OnOrder{Lines: slices.Concat(open.Lines, unplaced.Lines), Problem: cmp.Or(open.Problem, unplaced.Problem)}
		}
	}
	o := &schemas.Orders{Lines: open.Pending(), AsOf: j.orders.AsOf, Problem: open.Problem}
	for _, other := range j.orders.spellings[stockfile.Loose(string(item.SKU))] {
		o.Problem = cmp.Or(o.Problem, j.misspelt(item, other, "purchase orders"))
	}
	for _, line := range j.orders.closed[item.SKU] {
		came := schemas.Line{Quantity: cmp.Or(line.ReceivedQuantity, line.Quantity), Due: line.Received, Ordered: line.Ordered, Ref: line.Ref}
		switch here := whole || line.Item.Location == item.Location || line.Item.Location == "" && j.placesOf(item.SKU) <= 1; {
		case !here || !came.Quantity.Decimal().IsPositive():
		case line.Received > day: // the stock was counted before it came
			o.Lines = append(o.Lines, came)
		case line.Received > day-receivedDays:
			received = append(received, came)
		}
	}
	return o, received
}
