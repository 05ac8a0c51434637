// Package layout knows which header holds which field, in plain files and in the exports of
// inventory systems.
package layout

import (
	"slices"
	"strings"
	"unicode"
)

// Field is a field of INVENTORY-v2 that a column can hold.
type Field string

// The fields.
const (
	SKU           Field = "sku"
	Location      Field = "location"
	StockUnits    Field = "stock_units"
	OnOrder       Field = "on_order"
	Committed     Field = "committed"
	Position      Field = "position"
	AsOf          Field = "as_of"
	EvidenceID    Field = "evidence_id"
	Name          Field = "name"
	Untracked     Field = "untracked"
	Supplier      Field = "supplier"
	Note          Field = "note"
	Discontinued  Field = "discontinued"
	ReorderPoint  Field = "reorder_point"
	OrderUpTo     Field = "order_up_to"
	OrderQuantity Field = "order_quantity"
	MinimumOrder  Field = "minimum_order"
	Multiple      Field = "multiple"
	Trigger       Field = "trigger"
	Rounding      Field = "rounding"
	LeadTimeDays  Field = "lead_time_days"
	DailyDemand   Field = "daily_demand"
)

var (
	keys       = []Field{SKU, Location}
	quantities = []Field{StockUnits, OnOrder, Committed, Position}
	sizes      = []Field{ReorderPoint, OrderUpTo, OrderQuantity, MinimumOrder, Multiple, LeadTimeDays, DailyDemand}
	levels     = slices.Concat(sizes, []Field{Trigger, Rounding})
	remarks    = []Field{Supplier, Note, Discontinued}
)

// Quantity reports whether the field counts stock.
func (f Field) Quantity() bool { return slices.Contains(quantities, f) }

// Level reports whether the field is part of a policy.
func (f Field) Level() bool { return slices.Contains(levels, f) }

// Numeric reports whether the field holds a number.
func (f Field) Numeric() bool { return f.Quantity() || slices.Contains(sizes, f) }

// Purpose is what a file is read for.
type Purpose struct {
	// Flag maps a field to a header.
	Flag   string
	fields []Field
	// A table has a SKU and one of needs, which a message calls needed.
	needs  []Field
	needed string
}

// The purposes.
var (
	Stock = Purpose{
		Flag:   "--column",
		fields: slices.Concat(keys, quantities, []Field{AsOf, EvidenceID, Name, Untracked}, levels, remarks),
		needs:  []Field{StockUnits, Position},
		needed: "the quantity on hand",
	}
	Policy = Purpose{
		Flag:   "--policy-column",
		fields: slices.Concat(keys, levels, remarks),
		needs:  slices.Concat(levels, remarks),
		needed: "the reorder point",
	}
)

// Fold drops case, spaces and punctuation. It keeps the signs that change what a header means:
// "In stock?" and "Stock $" are not quantities.
func Fold(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '?' || r == '%' || unicode.Is(unicode.Sc, r) {
			return unicode.ToLower(r)
		}
		return -1
	}, text)
}
