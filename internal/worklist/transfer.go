package worklist

import (
	"cmp"
	"context"
	"fmt"
	"slices"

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

// offer gives entries their offers. A surplus is shared out among all of its SKU's open items, most urgent
// first, whichever of them are being shown, so no two rows are offered the same stock.
func (w *Worklist) offer(ctx context.Context, entries []Entry) error {
	var skus []schemas.SKU
	for i := range entries {
		if e := &entries[i]; e.ToOrder.Given() && e.Location != "" {
			skus = append(skus, e.SKU)
		}
	}
	if skus == nil {
		return nil
	}
	now := entries[0].At
	givers := map[schemas.SKU][]*ledger.Row{}
	for row, err := range w.Ledger.List(ctx, ledger.Filter{SKUs: skus, Spare: true, Now: now}) {
		if err != nil {
			return err
		}
		givers[row.SKU] = append(givers[row.SKU], &row)
	}
	if skus = slices.DeleteFunc(skus, func(sku schemas.SKU) bool { return givers[sku] == nil }); len(skus) == 0 {
		return nil
	}
	given, err := w.Ledger.Given(ctx)
	if err != nil {
		return err
	}
	offers := map[ledger.ItemID]Offer{}
	for row, err := range w.Ledger.List(ctx, ledger.Filter{SKUs: skus, Open: true, Now: now}) {
		if err != nil {
			return err
		}
		var best *ledger.Row
		var most decimal.Decimal
		for _, giver := range givers[row.SKU] {
			// A count much older than the item's own is no promise that the stock is there.
			if spare := spareOf(giver, given); giver.Source == row.Source && row.AsOf.Sub(giver.AsOf) <= row.MaxAge.Std() && spare.GreaterThan(most) {
				best, most = giver, spare
			}
		}
		if best != nil {
			quantity := schemas.NumberOf(decimal.Min(most, row.Left(now).Decimal()))
			offers[row.ID], given[best.ID] = Offer{best.Location, quantity, schemas.NumberOf(most)}, policy.Plus(given[best.ID], quantity)
		}
	}
	for i := range entries {
		entries[i].Transfer = offers[entries[i].ID]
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
