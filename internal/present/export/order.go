package export

import (
	"cmp"
	"io"
	"slices"
	"time"

	"github.com/replenish/replenish/internal/present"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/schemas"
)

// OrderSheet is one supplier's order, fit to send: nothing on it speaks of stock or of decisions. It can
// still be handed in.
type OrderSheet struct {
	Supplier, Ref string
	// Date is the order's. Due, if given, is when all of it is wanted.
	Date, Due schemas.Date
	Lines     []worklist.Line
}

// DraftSheet is the order that a draft would make, with its top-ups if the planner has chosen them.
func DraftSheet(d worklist.Draft, topUp bool, terms worklist.Terms, now time.Time) OrderSheet {
	s := OrderSheet{Supplier: d.Name, Ref: terms.Ref, Date: schemas.DateOf(now), Lines: d.Chosen(topUp)}
	if !terms.Due.IsZero() {
		s.Due = schemas.DateOf(terms.Due)
	}
	return s.sorted()
}

// PlacedSheet is an order as it has been recorded. A transfer has no sheet.
func PlacedSheet(o worklist.Order, zone *time.Location) OrderSheet {
	s := OrderSheet{Supplier: o.Supplier, Ref: o.Ref, Date: schemas.DateOf(o.MadeAt.In(zone))}
	s.Lines = slices.DeleteFunc(slices.Clone(o.Takes), func(l worklist.Line) bool { return l.Take.Transfer() })
	if !slices.ContainsFunc(s.Lines, func(l worklist.Line) bool { return ofTake(l).Due != ofTake(s.Lines[0]).Due }) {
		s.Due = schemas.DateOf(o.Due.In(zone))
	}
	return s.sorted()
}

// sorted hides how urgent each line is, and puts together those for one address.
func (s OrderSheet) sorted() OrderSheet {
	slices.SortStableFunc(s.Lines, func(a, b worklist.Line) int {
		return cmp.Or(cmp.Compare(a.Location, b.Location), cmp.Compare(cmp.Or(a.Code, string(a.SKU)), cmp.Or(b.Code, string(b.SKU))))
	})
	return s
}

func (s OrderSheet) rows() []row {
	rows := make([]row, len(s.Lines))
	for i, line := range s.Lines {
		if rows[i] = (row{Line: line, Due: s.Due}); line.Take.ID != 0 {
			rows[i] = ofTake(line)
		}
	}
	return rows
}

// The headers that a sheet's layout goes by.
const (
	quantityHeader, priceHeader, valueHeader, dueHeader = "Quantity", "Unit price", "Value", "Deliver by"
	nameHeader, currencyHeader, refHeader, dateHeader   = "Description", "Currency", "Reference", "Order date"
)

var sent = []column[row]{
	text("Supplier code", 16, func(r *row) string { return r.Code }),
	text("SKU", 16, func(r *row) string { return string(r.SKU) }),
	text(nameHeader, 40, func(r *row) string { return r.Name }),
	text("Deliver to", 14, func(r *row) string { return r.Location }),
	number(quantityHeader, func(r *row) schemas.Number { quantity, _, _ := present.Purchase(&r.Line); return quantity }),
	text("Unit", 14, func(r *row) string { _, unit, _ := present.Purchase(&r.Line); return unit }),
	number(priceHeader, func(r *row) schemas.Number { _, _, price := present.Purchase(&r.Line); return price }),
	number(valueHeader, func(r *row) schemas.Number { return r.Value() }),
	text(currencyHeader, 10, func(r *row) string { return r.Price.Currency }),
	date(dueHeader, func(r *row) string { return r.Due.String() }),
}

// filled leaves out the columns that no row has anything in.
func filled(columns []column[row], rows []row) []column[row] {
	return slices.DeleteFunc(slices.Clone(columns), func(c column[row]) bool {
		return !slices.ContainsFunc(rows, func(r row) bool { return c.value(&r) != "" })
	})
}

// CSV writes a plain table. It can hide nothing, so it has no IDs: handed in, it is known by its rows,
// its reference and its date.
func (s OrderSheet) CSV(out io.Writer) error {
	rows := s.rows()
	return table[row]{rows: Values(rows), columns: filled(slices.Concat([]column[row]{
		text("Supplier", 0, func(*row) string { return s.Supplier }),
		text(refHeader, 0, func(*row) string { return s.Ref }),
		date(dateHeader, func(*row) string { return s.Date.String() }),
	}, sent), rows)}.CSV(out)
}
