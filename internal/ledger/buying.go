package ledger

import (
	"context"
	"iter"
	"strconv"
	"strings"
	"time"

	"github.com/replenish/replenish/internal/policy"
	"github.com/replenish/replenish/schemas"
)

// Buying is what a buyer needs to know of an item. No query looks inside it, so it shares one column,
// which is empty for an item that has none of it.
type Buying struct {
	// CoverDays is how long the item lasts, if that is known.
	CoverDays schemas.Number
	Price     policy.Price
	// Code is the supplier's own for the item. UoM is what its stock is counted in.
	Code, UoM string
	Pack      policy.Pack
	// MinimumValue, SupplierCurrency and OrderDays are its supplier's.
	MinimumValue     schemas.Number
	SupplierCurrency string
	OrderDays        schemas.Weekdays
}

func buyingOf(p *schemas.Policy) Buying {
	b := Buying{
		Price: policy.PriceOf(&p.Levels), Code: p.SupplierCode, UoM: p.UoM,
		MinimumValue: p.Terms.Minimum, SupplierCurrency: p.Terms.Currency, OrderDays: p.Terms.OrderDays,
	}
	if p.PurchaseUnitSize.Decimal().IsPositive() {
		b.Pack = policy.Pack{Name: p.PurchaseUnit, Size: p.PurchaseUnitSize}
	}
	for _, text := range [...]*string{&b.Price.Currency, &b.Code, &b.UoM, &b.Pack.Name, &b.SupplierCurrency} {
		*text = schemas.Printable(*text) // which leaves it no tab
	}
	return b
}

// parts are in their stored order. The order days follow them.
func (b *Buying) parts() [10]*string {
	return [...]*string{
		(*string)(&b.CoverDays), (*string)(&b.Price.Cost), &b.Price.Currency, (*string)(&b.MinimumValue), &b.SupplierCurrency,
		&b.Code, &b.UoM, &b.Pack.Name, (*string)(&b.Pack.Size), (*string)(&b.Price.Per),
	}
}

func (b *Buying) text() string {
	if *b == (Buying{}) {
		return ""
	}
	joined := make([]byte, 0, 96)
	for _, part := range b.parts() {
		joined = append(append(joined, *part...), '\t')
	}
	if b.OrderDays != 0 {
		joined = strconv.AppendInt(joined, int64(b.OrderDays), 10)
	}
	return strings.TrimRight(string(joined), "\t")
}

type storedBuying Buying

func (b *storedBuying) Scan(value any) error {
	rest, _ := value.(string)
	for _, part := range (*Buying)(b).parts() {
		*part, rest, _ = strings.Cut(rest, "\t")
	}
	if b.OrderDays = 0; rest != "" {
		days, err := strconv.ParseUint(rest, 10, 7)
		b.OrderDays = schemas.Weekdays(days)
		return err
	}
	return nil
}

// Surplus is what an item has on hand beyond its needs, before any transfers.
type Surplus struct {
	Spare schemas.Number
	// Over marks overstock.
	Over bool
}

// surplusText has overstock's value in it, so that adding that up reads one short column.
func (s *Shown) surplusText() string {
	if !s.Surplus.Over {
		return string(s.Surplus.Spare)
	}
	return string(s.Surplus.Spare) + "\t" + string(s.Price.Of(s.Surplus.Spare)) + "\t" + s.Price.Currency
}

type storedSurplus Surplus

func (s *storedSurplus) Scan(value any) error {
	stored, _ := value.(string)
	spare, _, over := strings.Cut(stored, "\t")
	*s = storedSurplus{schemas.Number(spare), over}
	return nil
}

// Excess is an overstocked item in outline.
type Excess struct {
	Item ItemID
	// Value is that of the Spare stock. It is not supplied for an item with no cost.
	Spare, Value schemas.Number
	Currency     string
}

// Excesses yields the overstock among the items that a filter picks, whatever its page, in no order.
func (r reader) Excesses(ctx context.Context, f Filter) iter.Seq2[Excess, error] {
	f.Overstock = true
	where, args := f.where()
	return stream(ctx, r, func(row scanner) (e Excess, err error) {
		var rest string
		err = row.Scan((*whole)(&e.Item), (*text)(&rest))
		*(*string)(&e.Spare), rest, _ = strings.Cut(rest, "\t")
		*(*string)(&e.Value), e.Currency, _ = strings.Cut(rest, "\t")
		return e, err
	}, `SELECT i.id, i.surplus`+f.from()+where, args...)
}

// Outlines yields the items that a filter picks, whatever its page, in no order, with only what adding up
// their orders takes. Each is valid until the next.
func (r reader) Outlines(ctx context.Context, f Filter) iter.Seq2[*Standing, error] {
	where, args := f.where()
	s := &Standing{}
	targets := []any{
		(*text)(&s.Source), (*text)(&s.Supplier), (*whole)(&s.Decision), (*text)(&s.Quantity), &s.outlook, (*truth)(&s.Urgent),
		(*day)(&s.StockOut), (*storedBuying)(&s.Buying),
	}
	return stream(ctx, r, func(row scanner) (*Standing, error) { return s, row.Scan(targets...) },
		`SELECT i.source, i.supplier, i.decision, i.quantity, i.outlook, i.urgent, i.stock_out, i.buying`+f.from()+where, args...)
}

// Purchase is an open take in outline.
type Purchase struct {
	Source   schemas.SourceName
	Supplier string
	Quantity schemas.Number
	Buying
}

// Purchases yields the takes that were made since a time and have not been cancelled, transfers apart.
func (r reader) Purchases(ctx context.Context, since time.Time) iter.Seq2[Purchase, error] {
	return stream(ctx, r, func(row scanner) (p Purchase, err error) {
		err = row.Scan((*text)(&p.Source), (*text)(&p.Supplier), (*text)(&p.Quantity), (*storedBuying)(&p.Buying))
		return p, err
	}, `SELECT i.source, i.supplier, t.quantity, i.buying FROM takes t CROSS JOIN items i
		WHERE t.closes_at >= ? AND t.made_at >= ? AND t.giver = 0 AND i.id = t.item`+notCancelled, nanos(since), nanos(since))
}

const notCancelled = ` AND t.closed_why NOT LIKE '` + CancelledBy + `%' AND t.closed_why NOT LIKE '` + UndoneBy + `%'`

// Given adds up, for each item, the transfers out of it that its last reading may not show: those that
// are open, or that closed after its stock was counted.
func (r reader) Given(ctx context.Context) (map[ItemID]schemas.Number, error) {
	given := map[ItemID]schemas.Number{}
	for take, err := range stream(ctx, r, scanTake, `SELECT `+prefixed("t", takeColumns)+` FROM takes t CROSS JOIN items i
		WHERE t.giver <> 0 AND i.id = t.giver AND t.closes_at > i.last_as_of`+notCancelled) {
		if err != nil {
			return nil, err
		}
		given[take.Giver] = policy.Plus(given[take.Giver], take.Quantity)
	}
	return given, nil
}
