package layout

import (
	"slices"

	"github.com/replenish/replenish/internal/table/grid"
)

// The fields that a list of orders placed has, besides some of a purchase order's.
const (
	Source     Field = "source"
	DecisionID Field = "decision_id"
	TakeID     Field = "take_id"
	// OrderUnit is what the quantity counts, if not the stock's own unit.
	OrderUnit Field = "order_unit"
)

// Takes is the purpose of an exported list that a planner hands back, or of one made by hand.
var Takes = Purpose{
	Flag:   "--column",
	fields: []Field{SKU, Location, Name, Source, Quantity, OrderUnit, Ordered, Due, Ref, DecisionID, TakeID},
	needs:  []Field{Quantity}, needed: "the quantity", alias: DecisionID,
	layouts: []Layout{{Name: "plain"}},
	plain: []Rule{
		{Field: SKU, Headers: "SKU|Item code"},
		{Field: Location, Headers: "Location|Warehouse"},
		{Field: Location, Headers: "Deliver to"},
		{Field: Name, Headers: "Description"},
		{Field: Source, Headers: "Source"},
		{Field: Quantity, Headers: "Quantity|Qty|To order|Order quantity|Order qty"},
		{Field: OrderUnit, Headers: "Unit"},
		{Field: Ordered, Headers: "Order date"},
		{Field: Due, Headers: "Due|Due date"},
		{Field: Due, Headers: "Deliver by"},
		{Field: Ref, Headers: "Ref|Reference"},
		{Field: DecisionID, Headers: "decision_id"},
		{Field: TakeID, Headers: "take_id"},
	},
}

// MayHead is a quick test, for a plain file, that a row has a header for what the purpose needs.
func (m *Matcher) MayHead(cells []grid.Cell) bool {
	return slices.ContainsFunc(cells, func(cell grid.Cell) bool {
		folded := Fold(cell.Text)
		return slices.ContainsFunc(m.needs, func(field Field) bool {
			return slices.ContainsFunc(m.chosen[field], func(header string) bool { return Fold(header) == folded }) ||
				slices.ContainsFunc(m.plain, func(rule Rule) bool { return rule.Field == field && listOf(rule.Headers).has(folded) })
		})
	})
}
