package worklist

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/shopspring/decimal"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/policy"
	"github.com/replenish/replenish/schemas"
)

// ErrNoSurplus is why a transfer was not recorded.
var ErrNoSurplus error = Refusal("cannot give it")

// transferDays is how long a transfer takes if nobody says.
const transferDays = 3

// Offer is stock that another location could give in place of an order. The zero Offer is none.
type Offer struct {
	From     string         `json:"from"`
	Quantity schemas.Number `json:"quantity"`
	// Spare is all that the location has beyond its needs, less what it has been asked for already.
	Spare schemas.Number `json:"spare"`
}

// offers are those of the SKUs that have been shared out, which one list does once for each.
type offers struct {
	shared map[schemas.SKU]bool
	byItem map[ledger.ItemID]Offer
}

func newOffers() offers { return offers{map[schemas.SKU]bool{}, map[ledger.ItemID]Offer{}} }

// offer gives entries their offers. A surplus is shared out among all of its SKU's open items, most urgent
// first, whichever of them are being shown, so no two rows are offered the same stock.
func (w *Worklist) offer(ctx context.Context, entries []Entry, o offers) error {
	var skus []schemas.SKU
	for i := range entries {
		if e := &entries[i]; e.ToOrder.Given() && e.Location != "" && !o.shared[e.SKU] {
			skus = append(skus, e.SKU)
		}
	}
	if slices.Sort(skus); skus != nil {
		if err := w.share(ctx, slices.Compact(skus), entries[0].At, o); err != nil {
			return err
		}
	}
	for i := range entries {
		entries[i].Transfer = o.byItem[entries[i].ID]
	}
	return nil
}

// giver is a location with stock to spare.
type giver struct {
	source   schemas.SourceName
	location string
	asOf     time.Time
	spare    decimal.Decimal
}

func mostSpareFirst(a, b *giver) int { return b.spare.Cmp(a.spare) }

func (w *Worklist) share(ctx context.Context, skus []schemas.SKU, now time.Time, o offers) error {
	given, err := w.Ledger.Given(ctx)
	if err != nil {
		return err
	}
	givers := map[schemas.SKU][]*giver{}
	for row, err := range w.Ledger.List(ctx, ledger.Filter{SKUs: skus, Spare: true, Now: now}) {
		if err != nil {
			return err
		}
		givers[row.SKU] = append(givers[row.SKU], &giver{row.Source, row.Location, row.AsOf, spareOf(&row, given)})
	}
	for sku, all := range givers {
		slices.SortStableFunc(all, mostSpareFirst)
		o.shared[sku] = true
	}
	if len(givers) == 0 {
		return nil
	}
	for row, err := range w.Ledger.List(ctx, ledger.Filter{SKUs: slices.Collect(maps.Keys(givers)), Open: true, Now: now}) {
		if err != nil {
			return err
		}
		// A count much older than the item's own is no promise that the stock is there.
		all, oldest := givers[row.SKU], row.AsOf.Add(-row.MaxAge.Std())
		i := slices.IndexFunc(all, func(g *giver) bool { return g.source == row.Source && !g.asOf.Before(oldest) })
		if i < 0 || !all[i].spare.IsPositive() {
			continue
		}
		best, rest := all[i], all[i+1:]
		quantity := decimal.Min(best.spare, row.Left(now).Decimal())
		o.byItem[row.ID], best.spare = Offer{best.location, schemas.NumberOf(quantity), schemas.NumberOf(best.spare)}, best.spare.Sub(quantity)
		ahead, _ := slices.BinarySearchFunc(rest, best, mostSpareFirst)
		copy(all[i:], rest[:ahead])
		all[i+ahead] = best
	}
	return nil
}

func spareOf(giver *ledger.Row, given map[ledger.ItemID]schemas.Number) decimal.Decimal {
	return decimal.Max(decimal.Zero, giver.Surplus.Spare.Decimal().Sub(given[giver.ID].Decimal()))
}

// transfer makes a take one from another location. With no quantity it has as much as that can spare. A
// planner who names one may take more, up to what is there, unless the page had offered it.
func (a *act) transfer(e Entry, take *ledger.Take, t Taking) (said string, err error) {
	rows, err := ledger.Collect(a.List(a.ctx, ledger.Filter{Source: e.Source, SKU: e.SKU, Location: t.From, Now: a.now}))
	if rows = slices.DeleteFunc(rows, func(row ledger.Row) bool { return row.ID == e.ID }); err != nil || len(rows) == 0 {
		return "", cmp.Or(err, fmt.Errorf("%w: %s is at no other location called %q", ErrUnknownItem, e.SKU, schemas.Clip(*t.From, 60)))
	}
	giver := &rows[max(0, slices.IndexFunc(rows, func(row ledger.Row) bool { return row.Location == *t.From }))]
	if a.given == nil {
		if a.given, err = a.Given(a.ctx); err != nil {
			return "", err
		}
	}
	spare := spareOf(giver, a.given)
	if !t.Quantity.Given() && spare.IsPositive() {
		take.Quantity = schemas.NumberOf(decimal.Min(spare, take.Quantity.Decimal()))
	}
	there := giver.Last.OnHand.Decimal().Sub(giver.Last.Committed.Decimal()).Sub(a.given[giver.ID].Decimal())
	switch quantity := take.Quantity.Decimal(); {
	case quantity.LessThanOrEqual(spare):
	case !t.Quantity.Given() || t.Offered.Given():
		return "", fmt.Errorf("%s: %s %w, with %s to spare after its other transfers", e.Item, giver.Location, ErrNoSurplus, spare)
	case quantity.GreaterThan(there):
		return "", fmt.Errorf("%s: %s %w, with %s free after its other transfers", e.Item, giver.Location, ErrNoSurplus, decimal.Max(decimal.Zero, there))
	default:
		said = fmt.Sprintf("%s had only %s to spare, so it may need ordering once its stock shows this.", giver.Location, spare)
	}
	take.Giver, take.From, take.Due = giver.ID, giver.Location, cmp.Or(t.Due, DueOn(a.now.AddDate(0, 0, transferDays)))
	a.given[giver.ID] = policy.Plus(a.given[giver.ID], take.Quantity)
	return said, nil
}
