package worklist

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/schemas"
)

// Overstock is the stock that is far past need.
type Overstock struct {
	// Total is of all that the filter picks.
	Total
	// Page has the filter's page of it, most valuable first. A line's Units are what is beyond need.
	Page []Line
}

// Overstock finds the items whose cover is far past need, after their transfers.
func (w *Worklist) Overstock(ctx context.Context, f ledger.Filter) (o Overstock, err error) {
	type ranked struct {
		item  ledger.ItemID
		spare schemas.Number
		worth float64
	}
	given, err := w.Ledger.Given(ctx)
	if err != nil {
		return o, err
	}
	f.Now = w.Now()
	var all []ranked
	var sum till
	for e, err := range w.Ledger.Excesses(ctx, f) {
		if err != nil {
			return o, err
		}
		if gone := given[e.Item]; gone.Given() {
			left := e.Spare.Decimal().Sub(gone.Decimal())
			if !left.IsPositive() {
				continue
			}
			if e.Value.Given() {
				e.Value = schemas.NumberOf(e.Value.Decimal().Mul(left).Div(e.Spare.Decimal()).Round(6))
			}
			e.Spare = schemas.NumberOf(left)
		}
		worth, _ := strconv.ParseFloat(string(cmp.Or(e.Value, "0")), 64)
		sum.add(e.Value, e.Currency)
		all = append(all, ranked{e.Item, e.Spare, worth})
	}
	o.Total = sum.total("")
	slices.SortFunc(all, func(a, b ranked) int { return cmp.Or(cmp.Compare(b.worth, a.worth), cmp.Compare(a.item, b.item)) })
	if all = all[min(f.Offset, len(all)):]; f.Limit > 0 {
		all = all[:min(f.Limit, len(all))]
	}
	for chunk := range slices.Chunk(all, editedAtOnce) {
		ids := make([]ledger.ItemID, len(chunk))
		for i, r := range chunk {
			ids[i] = r.item
		}
		entries, err := w.entriesOf(ctx, ledger.Filter{Only: ids})
		if err != nil {
			return o, err
		}
		for _, r := range chunk {
			if e := entries[r.item]; e != nil {
				o.Page = append(o.Page, Line{Entry: *e, Units: r.spare})
			}
		}
	}
	return o, nil
}

func (w *Worklist) entriesOf(ctx context.Context, f ledger.Filter) (map[ledger.ItemID]*Entry, error) {
	entries := map[ledger.ItemID]*Entry{}
	for e, err := range w.List(ctx, f) {
		if err != nil {
			return nil, err
		}
		entries[e.ID] = &e
	}
	return entries, nil
}
