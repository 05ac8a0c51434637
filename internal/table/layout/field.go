// Package layout knows which header holds which field, in plain files and in the exports of
// inventory systems.
package layout

import (
	"cmp"
	"slices"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"

	"github.com/replenish/replenish/schemas"
)

// Field is what a column holds.
type Field string

// The fields of INVENTORY-v2.
const (
	SKU          Field = "sku"
	Location     Field = "location"
	StockUnits   Field = "stock_units"
	OnOrder      Field = "on_order"
	Committed    Field = "committed"
	Position     Field = "position"
	AsOf         Field = "as_of"
	EvidenceID   Field = "evidence_id"
	Name         Field = "name"
	Untracked    Field = "untracked"
	Supplier     Field = "supplier"
	Note         Field = "note"
	Discontinued Field = "discontinued"
)

// The policy fields that some layout or question names. The rest are known only from schemas.Fields.
const (
	ReorderPoint  Field = "reorder_point"
	OrderUpTo     Field = "order_up_to"
	OrderQuantity Field = "order_quantity"
	MinimumOrder  Field = "minimum_order"
	Multiple      Field = "multiple"
	Trigger       Field = "trigger"
	Category      Field = "category"
	UnitCost      Field = "unit_cost"
)

// The fields that help to read the others.
const (
	// Available is on hand less what is committed, and so tells the latter.
	Available Field = "available"
	// Lot tells apart the rows that make up one item.
	Lot Field = "lot"
	// Unit is what the row's quantities count.
	Unit Field = "unit"
	// Site tells apart locations of the same name.
	Site Field = "site"
	// Group is shared by rows that inherit from the first of them to have a value.
	Group Field = "group"
	// Parent names the row to inherit from, by its SKU or as id: and its RowID.
	Parent Field = "parent"
	RowID  Field = "row_id"
	// Balance is the stock that a movement leaves.
	Balance Field = "balance"
)

var (
	keys       = []Field{SKU, Location}
	quantities = []Field{StockUnits, OnOrder, Committed, Position, Available, Quantity, Returned, ReceivedQuantity, CancelledQuantity, OpenQuantity, BaseQuantity, Balance}
	levels     = policyFields()
	remarks    = []Field{Supplier, Note, Discontinued}
	links      = []Field{Unit, Site, Group, Parent, RowID, Balance, Year, Price, BaseQuantity}
)

func policyFields() (fields []Field) {
	for _, field := range schemas.Fields {
		if field.Headers != nil {
			fields = append(fields, Field(field.Name))
		}
	}
	return fields
}

// Policy describes a policy field. It is nil for any other.
func (f Field) Policy() *schemas.Field { return schemas.FieldNamed(string(f)) }

// Quantity reports whether the field counts units.
func (f Field) Quantity() bool { return slices.Contains(quantities, f) }

// Level reports whether the field is part of a policy.
func (f Field) Level() bool { return slices.Contains(levels, f) }

// Describes reports whether the field is a policy field that decides no order.
func (f Field) Describes() bool { return f.Level() && f.Policy().Use == schemas.Describing }

// incidental reports whether the field is a policy field that is never worth a question, since a file
// may have its own use for the header.
func (f Field) incidental() bool { return f.Level() && f.Policy().Use != schemas.Ordering }

// Numeric reports whether the field holds a number.
func (f Field) Numeric() bool { return f.Quantity() || f.Level() && f.Policy().Kind.Numeric() }

// Flag reports whether the field is a yes or a no, which any of several columns may set.
func (f Field) Flag() bool {
	return f == Discontinued || f == Untracked || f == Cancelled || f == Closed
}

// Link reports whether the field only ties a row to others, and is no concern of the user's.
func (f Field) Link() bool { return slices.Contains(links, f) }

// adds reports whether several columns may hold the field between them.
func (f Field) adds() bool { return f == StockUnits || f == OnOrder || f == Committed || f.Flag() }

// decides reports whether losing the field could change what is ordered.
func (f Field) decides() bool {
	return f != Name && f != Supplier && f != Note && f != EvidenceID && !f.Describes()
}

// Purpose is what a file is read for, and all that is known of such files.
type Purpose struct {
	// Flag maps a field to a header.
	Flag   string
	fields []Field
	// A table has a SKU and one of needs, which a message calls needed.
	needs  []Field
	needed string
	// alias, if set, names an item as well as a SKU does.
	alias Field
	// dated means that it also has a Date, or else a column for each period in place of both.
	dated bool
	// layouts are tried in order, and the last fits any file. The plain rules hold in each of them.
	layouts []Layout
	plain   []Rule
	// topics are what makes an unknown header worth a question.
	topics []topic
	// others are the reports that may be given by mistake.
	others []report
	// subject does the same for a purpose whose own headers can speak for a file.
	subject *subject
	// statuses are the words of a column that the user names as a status.
	statuses func() Words
}

// Fields are those that a user may name a column for.
func (p Purpose) Fields() []Field { return slices.Clone(p.fields) }

// The purposes.
var (
	Stock = Purpose{
		Flag:    "--column",
		fields:  slices.Concat(keys, []Field{StockUnits, OnOrder, Committed, Position, Available, Lot, AsOf, EvidenceID, Name, Untracked}, levels, remarks),
		needs:   []Field{StockUnits, Position},
		needed:  "the quantity on hand",
		layouts: layouts, plain: plain, topics: topics, others: notStock, statuses: statuses,
	}
	Policy = Purpose{
		Flag:    "--policy-column",
		fields:  slices.Concat(keys, levels, remarks, changes),
		needs:   slices.Concat(levels, remarks, changes),
		needed:  "the reorder point",
		layouts: layouts, plain: slices.Concat(plain, changeRules), topics: topics, statuses: statuses,
	}
)

// Fold drops case, width, spaces and punctuation. It keeps the signs that change what a header means:
// "In stock?" and "Stock $" are not quantities.
func Fold(text string) string { return string(appendFolded(make([]byte, 0, 64), text)) }

func appendFolded(folded []byte, text string) []byte {
	for _, r := range text {
		if r >= utf8.RuneSelf {
			r = cmp.Or(width.LookupRune(r).Folded(), r)
		}
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '?' || r == '%' || unicode.Is(unicode.Sc, r) {
			folded = utf8.AppendRune(folded, unicode.ToLower(r))
		}
	}
	return folded
}
