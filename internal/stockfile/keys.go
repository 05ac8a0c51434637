package stockfile

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/replenish/replenish/internal/table/grid"
	"github.com/replenish/replenish/internal/table/layout"
	"github.com/replenish/replenish/schemas"
)

var (
	roundedCode  = regexp.MustCompile(`^\d(?:[.,]\d+)?E\+\d\d$`)
	groupHeading = regexp.MustCompile(` \(\d+\)$`)
	totalLabel   = regexp.MustCompile(`(?i)^\W*(?:(?:grand |sub[- ]?)?totals?|sum|summe|gesamt|gesamtsumme|totaal|totale|total général)\W*(?: \(.*\))?$`)
)

// key reads a cell that names something.
func key(cell grid.Cell) string {
	if cell.Kind == grid.Unreadable {
		return ""
	}
	return unwrap(trim(cmp.Or(cell.Code, cell.Text)))
}

// unwrap reads ="007", which exports write so that a spreadsheet keeps the zeros.
func unwrap(text string) string {
	if len(text) >= 3 && text[0] == '=' && text[1] == '"' && text[len(text)-1] == '"' {
		return text[2 : len(text)-1]
	}
	return text
}

// checkKey marks a row whose SKU or location cannot be trusted. One that does not fit the contract
// is replaced by one that does, and that no other row has.
func (r *row) checkKey(what, text string, cell grid.Cell) string {
	switch {
	case len(text) > schemas.MaxKeyLength && utf8.RuneCountInString(text) > schemas.MaxKeyLength || strings.Contains(text, "\x00"):
		r.fail("The %s on line %d is longer than %d characters or has a NUL in it.", what, r.line, schemas.MaxKeyLength)
		return clean(schemas.Clip(text, 100)) + string(schemas.DigestOf([]byte(text))[:12])
	case cell.Kind == grid.Unreadable:
		r.fail("The %s on line %d is %s.", what, r.line, cell.Text)
	case cell.Kind == grid.Time || strings.Contains(text, "E+") && roundedCode.MatchString(text):
		r.fail("The %s on line %d is %q: a spreadsheet has turned it into a date or a rounded number. Export it again with the column as text.", what, r.line, text)
	}
	return text
}

// skuOf returns the first of a record's SKU cells that is not blank, and its column.
func (s *scanner) skuOf(record grid.Row) (string, *layout.Column) {
	for i := range s.skus {
		if sku := key(record.At(s.skus[i].At[0])); sku != "" {
			return sku, &s.skus[i]
		}
	}
	return "", &s.skus[0]
}

// notAnItem reports whether a record is a total, a group's heading, the header again, or has nothing
// in any column that is read.
func (s *scanner) notAnItem(record grid.Row, sku string, from *layout.Column) bool {
	if s.sheet.Format == grid.JSON {
		return false
	}
	isHeader := func(c grid.Cell, name string) bool { return trim(c.Text) == name }
	if at := from.At[0]; sku == s.names[at] && (record.At(at).Merged || slices.EqualFunc(record.Cells, s.names, isHeader)) {
		return true
	}
	unplaced := s.location != nil && key(record.At(s.location[0])) == ""
	switch {
	case s.layout.Headings == layout.Counted && (sku == "" || unplaced) && groupHeading.MatchString(trim(record.Cells[0].Text)):
		return true
	case s.layout.Headings == layout.Outlined && sku != "" && s.outlines(record, sku, from):
		return true
	case sku == "":
		return slices.ContainsFunc(record.Cells, func(c grid.Cell) bool { return isTotal(trim(c.Text)) }) ||
			!s.fills(record, func(field layout.Field) bool { return !field.Link() && !field.Describes() })
	}
	if !strings.ContainsFunc(sku, isAlphanumeric) { // a rule, or a row of units
		return !slices.ContainsFunc(record.Cells, func(c grid.Cell) bool { return strings.ContainsFunc(c.Text, unicode.IsDigit) })
	}
	// An item that is really called TOTAL has a name or a location.
	return isTotal(sku) && (s.location == nil || unplaced) && !s.fills(record, isName)
}

func isName(field layout.Field) bool { return field == layout.Name }

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// fills reports whether a record has anything for such a field.
func (s *scanner) fills(record grid.Row, such func(layout.Field) bool) bool {
	return slices.ContainsFunc(s.columns, func(c column) bool {
		return such(c.Field) && slices.ContainsFunc(c.At, func(at int) bool { return trim(record.At(at).Text) != "" })
	})
}

// outlines reports whether a record opens or closes a group.
func (s *scanner) outlines(record grid.Row, label string, from *layout.Column) bool {
	// A planner's own columns may have been filled down past the headings.
	described := from.Spelling != nil && strings.HasSuffix(label, ")")
	if filled(record.Cells) == 1 || !described && s.match.Has(layout.StockUnits) && !s.fills(record, layout.Field.Quantity) {
		s.headings[strings.Clone(label)] = true
		return true
	}
	heading, total := strings.CutPrefix(label, "Total ")
	return total && s.headings[heading]
}

// remark reports whether a record looks like a line of prose, or a rule, set apart from the items, or
// like a total that has added up the SKUs too. It is dropped only if no item follows.
func (s *scanner) remark(record grid.Row, sku string) bool {
	if s.skus[0].At[0] > 0 && s.match.Has(layout.Name) && !s.fills(record, isName) && isTotal(trim(record.Cells[0].Text)) {
		return s.sheet.Format != grid.JSON
	}
	apart := s.footer > 0 || record.Line > s.next || s.sheet.Format == grid.Delimited && len(record.Cells) == 1
	return apart && s.sheet.Format != grid.JSON && filled(record.Cells) == 1 && (strings.Contains(sku, " ") || layout.Fold(sku) == "")
}

func isTotal(text string) bool {
	// Nearly every SKU ends in a digit, which spares it the pattern.
	return text != "" && (text[len(text)-1] < '0' || text[len(text)-1] > '9') && totalLabel.MatchString(text)
}
