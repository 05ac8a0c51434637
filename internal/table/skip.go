package table

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/replenish/replenish/internal/table/grid"
	"github.com/replenish/replenish/internal/table/layout"
)

var (
	groupHeading = regexp.MustCompile(` \(\d+\)$`)
	totalLabel   = regexp.MustCompile(`(?i)^\W*(?:(?:grand |sub[- ]?)?totals?|sum|summe|gesamt|gesamtsumme|totaal|totale|total général)\W*(?: \(.*\))?$`)
)

// skuOf returns the first of a record's SKU cells that is not blank, and its column.
func (r *Reader) skuOf(record grid.Row) (string, *layout.Column) {
	for i := range r.skus {
		if sku := Key(record.At(r.skus[i].At[0])); sku != "" {
			return sku, &r.skus[i]
		}
	}
	return "", &r.skus[0]
}

// notAnItem reports whether a record is a total, a group's heading, the header again, or has nothing
// in any column that is read.
func (r *Reader) notAnItem(record grid.Row, sku string, from *layout.Column) bool {
	if r.sheet.Format == grid.JSON {
		return false
	}
	isHeader := func(c grid.Cell, name string) bool { return trim(c.Text) == name }
	if at := from.At[0]; sku == r.names[at] && (record.At(at).Merged || slices.EqualFunc(record.Cells, r.names, isHeader)) {
		return true
	}
	unplaced := r.location != nil && Key(record.At(r.location[0])) == ""
	switch {
	case r.Match.Headings == layout.Counted && (sku == "" || unplaced) && groupHeading.MatchString(trim(record.Cells[0].Text)):
		return true
	case r.Match.Headings == layout.Outlined && sku != "" && r.outlines(record, sku, from):
		return true
	case sku == "":
		return slices.ContainsFunc(record.Cells, func(c grid.Cell) bool { return IsTotal(trim(c.Text)) }) ||
			!r.fills(record, func(field layout.Field) bool { return !field.Link() && !field.Describes() })
	}
	if !strings.ContainsFunc(sku, isAlphanumeric) { // a rule, or a row of units
		return !slices.ContainsFunc(record.Cells, func(c grid.Cell) bool { return strings.ContainsFunc(c.Text, unicode.IsDigit) })
	}
	// An item that is really called TOTAL has a name or a location.
	return IsTotal(sku) && (r.location == nil || unplaced) && !r.fills(record, isName)
}

func isName(field layout.Field) bool { return field == layout.Name }

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// fills reports whether a record has anything for such a field.
func (r *Reader) fills(record grid.Row, such func(layout.Field) bool) bool {
	return slices.ContainsFunc(r.Columns, func(c Column) bool {
		return such(c.Field) && slices.ContainsFunc(c.At, func(at int) bool { return trim(record.At(at).Text) != "" })
	})
}

// outlines reports whether a record opens or closes a group.
func (r *Reader) outlines(record grid.Row, label string, from *layout.Column) bool {
	// A planner's own columns may have been filled down past the headings.
	described := from.Spelling != nil && strings.HasSuffix(label, ")")
	if filled(record.Cells) == 1 || !described && r.Match.Has(layout.StockUnits) && !r.fills(record, layout.Field.Quantity) {
		r.headings[strings.Clone(label)] = true
		return true
	}
	heading, total := strings.CutPrefix(label, "Total ")
	return total && r.headings[heading]
}

// heads reports whether a record opens or closes the lines of one item. It gives those lines their SKU.
func (r *Reader) heads(record *Record) bool {
	if !record.from.Heading() {
		return false
	}
	if record.sku == "" {
		if r.heading.sku != "" {
			record.sku, record.from = r.heading.sku, r.heading.from
		}
		return false
	}
	r.heading = Record{}
	if !r.fills(record.Row, layout.Field.Quantity) && !strings.HasPrefix(record.sku, "Total ") {
		// A parent's own lines follow those of its variants.
		r.heading = Record{sku: strings.TrimSuffix(record.sku, " - Other"), from: record.from}
	}
	return true
}

// remark reports whether a record looks like a line of prose, or a rule, set apart from the items, or
// like a total that has added up the SKUs too. It is dropped only if no item follows.
func (r *Reader) remark(record grid.Row, sku string) bool {
	if r.skus[0].At[0] > 0 && r.Match.Has(layout.Name) && !r.fills(record, isName) && IsTotal(trim(record.Cells[0].Text)) {
		return r.sheet.Format != grid.JSON
	}
	apart := r.remarked || record.Line > r.next || r.sheet.Format == grid.Delimited && len(record.Cells) == 1
	return apart && r.sheet.Format != grid.JSON && filled(record.Cells) == 1 && (strings.Contains(sku, " ") || layout.Fold(sku) == "")
}

// IsTotal reports whether a cell is the label of a total.
func IsTotal(text string) bool {
	// Nearly every SKU ends in a digit, or lacks the letters of a total, which spares it the pattern.
	return text != "" && (text[len(text)-1] < '0' || text[len(text)-1] > '9') && strings.ContainsAny(text, "mMoO") && totalLabel.MatchString(text)
}
