package worklist

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/policy"
	"github.com/replenish/replenish/schemas"
)

// Order is the open takes that have one reference and one supplier. Transfers are orders of their own.
type Order struct {
	Source schemas.SourceName `json:"source"`
	// Ref is empty for the takes that have none.
	Ref      string `json:"ref"`
	Supplier string `json:"supplier"`
	// From is the location that gives a transfer, which has no supplier.
	From string `json:"from,omitempty"`
	Total
	// MadeAt and Due are the earliest of its takes'.
	MadeAt      time.Time `json:"made_at"`
	Due         time.Time `json:"due"`
	Overdue     int       `json:"overdue"`
	Unconfirmed int       `json:"unconfirmed"`
	Takes       []Line    `json:"-"`
}

// Taken yields a line for each open take that a filter picks, by its reference or a search.
func (w *Worklist) Taken(ctx context.Context, f ledger.Filter) iter.Seq2[Line, error] {
	f.Taken = true
	return func(yield func(Line, error) bool) {
		for e, err := range w.List(ctx, f) {
			if err != nil {
				yield(Line{}, err)
				return
			}
			for _, take := range e.Takes {
				if f.Picks(&e.Standing, take) && !yield(Line{Entry: e, Units: take.Quantity, Take: take}, nil) {
					return
				}
			}
		}
	}
}

// Orders groups the open takes that a filter picks, whatever its page. The first is due first.
func (w *Worklist) Orders(ctx context.Context, f ledger.Filter) ([]Order, error) {
	type key struct {
		supplierKey
		ref   policy.NameKey
		giver string
	}
	f.Offset, f.Limit = 0, 0
	var orders []Order
	places, keys := map[key]int{}, supplierKeys{}
	for line, err := range w.Taken(ctx, f) {
		if err != nil {
			return nil, err
		}
		take, supplier := line.Take, line.Supplier
		if take.Transfer() {
			supplier = ""
		}
		k := key{keys.of(line.Source, supplier), policy.KeyOf(take.Ref), take.From}
		if _, known := places[k]; !known {
			places[k] = len(orders)
			orders = append(orders, Order{Source: line.Source, Ref: take.Ref, Supplier: supplier, From: take.From, MadeAt: take.MadeAt, Due: take.Due})
		}
		orders[places[k]].add(line)
	}
	for i := range orders {
		orders[i].Total = TotalOf(orders[i].Takes)
	}
	slices.SortStableFunc(orders, func(a, b Order) int {
		return cmp.Or(a.Due.Compare(b.Due), cmp.Compare(a.Ref, b.Ref), cmp.Compare(a.Supplier, b.Supplier))
	})
	return orders, nil
}

func (o *Order) add(line Line) {
	o.Takes = append(o.Takes, line)
	if line.Take.MadeAt.Before(o.MadeAt) {
		o.MadeAt = line.Take.MadeAt
	}
	if line.Take.Due.Before(o.Due) {
		o.Due = line.Take.Due
	}
	if line.Take.Overdue(line.At) {
		o.Overdue++
	}
	if line.Take.Unconfirmed {
		o.Unconfirmed++
	}
}

// AmendOrder changes every open take that has the filter's Ref, as one action.
func (w *Worklist) AmendOrder(ctx context.Context, f ledger.Filter, change Amendment) (Result, error) {
	f.Offset, f.Limit = 0, 0
	lines, err := ledger.Collect(w.Taken(ctx, f))
	if err != nil || len(lines) == 0 {
		return Result{}, cmp.Or(err, fmt.Errorf("there is %w with the reference %q; replenish orders lists those that have any. A line that the stock or the purchase orders show is changed where they come from", ErrNoTake, schemas.Clip(*f.Ref, 60)))
	}
	return w.AmendAll(ctx, lines, change)
}

// Sendable returns the one order that is for a supplier. A sheet must not show one supplier another's lines.
func Sendable(orders []Order) (Order, error) {
	switch orders = slices.DeleteFunc(slices.Clone(orders), func(o Order) bool { return o.Takes[0].Take.Transfer() }); len(orders) {
	case 0:
		return Order{}, fmt.Errorf("there is %w like that for any supplier; replenish orders lists them", ErrNoTake)
	case 1:
		return orders[0], nil
	}
	return Order{}, fmt.Errorf("%w: %q and %q both have lines on it; add --supplier, or --source", ErrAmbiguous, orders[0].Supplier, orders[1].Supplier)
}
