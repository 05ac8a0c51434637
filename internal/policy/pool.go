package policy

import (
	"slices"

	"github.com/shopspring/decimal"

	"github.com/replenish/replenish/schemas"
)

// Inherited is what a predecessor adds to its successor's position.
func Inherited(p *schemas.Predecessor) (position decimal.Decimal) {
	if p.Snapshot != nil {
		position = Position(p.Snapshot)
	}
	if p.Orders != nil && p.Orders.Summed {
		position = position.Add(Outstanding(p.Orders.Lines))
	}
	return position
}

// pooledPosition is an item's position together with its predecessors'.
func pooledPosition(f *schemas.Facts) decimal.Decimal {
	position := Position(f.Snapshot)
	for i := range f.Predecessors {
		position = position.Add(Inherited(&f.Predecessors[i]))
	}
	return position
}

// OpenLines returns an item's order lines, and its predecessors'.
func OpenLines(f *schemas.Facts) []schemas.Line {
	lines := linesOf(f.Orders)
	for _, p := range f.Predecessors {
		lines = append(lines, linesOf(p.Orders)...)
	}
	return lines
}

func linesOf(orders *schemas.Orders) []schemas.Line {
	if orders == nil {
		return nil
	}
	return slices.Clip(orders.Lines)
}

// stockAndLines parts the pooled position into what is here and what is on its way.
func stockAndLines(f *schemas.Facts) (stock decimal.Decimal, lines []schemas.Line) {
	add := func(s *schemas.Snapshot, position decimal.Decimal, orders *schemas.Orders) {
		lines, position = append(lines, linesOf(orders)...), position.Sub(Outstanding(linesOf(orders)))
		// Whatever else the position counts beyond the stock is on its way, with no date.
		if s != nil && s.StockUnits.Given() {
			if here := s.StockUnits.Decimal().Sub(s.Committed.Decimal()); here.LessThan(position) {
				lines, position = append(lines, schemas.Line{Quantity: schemas.NumberOf(position.Sub(here))}), here
			}
		}
		stock = stock.Add(position)
	}
	add(f.Snapshot, Position(f.Snapshot), f.Orders)
	for i, p := range f.Predecessors {
		add(p.Snapshot, Inherited(&f.Predecessors[i]), p.Orders)
	}
	return stock, lines
}
