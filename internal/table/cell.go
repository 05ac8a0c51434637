package table

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/replenish/replenish/internal/table/grid"
	"github.com/replenish/replenish/internal/table/layout"
	"github.com/replenish/replenish/internal/table/notation"
	"github.com/replenish/replenish/schemas"
)

// MaxCellLength is where a cell's text is cut short.
const MaxCellLength = 4000

// Column is one that is read, with what is asked of every cell worked out once.
type Column struct {
	layout.Column
	Numeric  bool
	quantity bool
}

func columnOf(c layout.Column) Column { return Column{c, c.Field.Numeric(), c.Field.Quantity()} }

// Cell returns a row's value in the column, for one of the table's places, without its padding.
func (c *Column) Cell(row grid.Row, place int) grid.Cell {
	cell := row.At(c.At[place])
	switch {
	case cell.Merged && c.quantity:
		return grid.Cell{Kind: grid.Unreadable, Text: "merged with the cell above"}
	case cell.Code != "" && !c.Numeric:
		cell.Text = cell.Code
	}
	if cell.Text = clean(unwrap(trim(cell.Text))); cell.Text == "NULL" || cell.Text == `\N` { // a database's blank
		cell.Text = ""
	}
	return grid.Cell{Kind: cmp.Or(cell.Kind, grid.Text), Text: cell.Text}
}

// Number reads a cell that is not blank. An error completes the sentence "the cell is ...".
func Number(cell grid.Cell, numbers *notation.Numbers) (schemas.Number, error) {
	switch cell.Kind {
	case grid.Unreadable:
		return "", errors.New(cell.Text)
	case grid.Time:
		return "", fmt.Errorf("the date %s, which is not a number", cell.Text)
	case grid.Number:
		number, err := schemas.ParseNumber(cell.Text)
		if err != nil {
			return "", fmt.Errorf("not a number of at most %d digits", schemas.MaxDigits)
		}
		return number, nil
	}
	return numbers.Read(cell.Text)
}

// Key reads a cell that names something.
func Key(cell grid.Cell) string {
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

var roundedCode = regexp.MustCompile(`^\d(?:[.,]\d+)?E\+\d\d$`)

// checkKey says why a SKU or a location cannot be trusted, if it cannot. One that does not fit the
// contract is replaced by one that does, and that no other row has.
func checkKey(what, text string, cell grid.Cell, line int) (key, fault string) {
	switch {
	case len(text) > schemas.MaxKeyLength && utf8.RuneCountInString(text) > schemas.MaxKeyLength || strings.Contains(text, "\x00"):
		fault = fmt.Sprintf("The %s on line %d is longer than %d characters or has a NUL in it.", what, line, schemas.MaxKeyLength)
		return clean(schemas.Clip(text, 100)) + string(schemas.DigestOf([]byte(text))[:12]), fault
	case cell.Kind == grid.Unreadable:
		fault = fmt.Sprintf("The %s on line %d is %s.", what, line, cell.Text)
	case cell.Kind == grid.Time || strings.Contains(text, "E+") && roundedCode.MatchString(text):
		fault = fmt.Sprintf("The %s on line %d is %q: a spreadsheet has turned it into a date or a rounded number. Export it again with the column as text.", what, line, text)
	}
	return text, fault
}

// clean bounds a cell's text and replaces NULs, which no ledger stores.
func clean(text string) string {
	return strings.ReplaceAll(schemas.Clip(text, MaxCellLength), "\x00", "\ufffd")
}

// trim removes the spaces around a value, and the invisible marks that padding and pasting leave.
func trim(text string) string {
	if visible := func(b byte) bool { return ' ' < b && b <= '~' }; text == "" || visible(text[0]) && visible(text[len(text)-1]) {
		return text
	}
	return strings.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || r == 0 || r > 0x2000 && unicode.Is(unicode.Cf, r) })
}
