package stockfile

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/replenish/replenish/internal/stockfile/grid"
	"github.com/replenish/replenish/internal/stockfile/layout"
	"github.com/replenish/replenish/schemas"
)

// The lengths that INVENTORY-v2 allows.
const (
	maxNameLength = 1000
	maxNoteLength = 4000
)

// The words that a cell may hold, folded.
var (
	answers = map[string]bool{
		"1": true, "true": true, "t": true, "yes": true, "y": true, "x": true, "discontinued": true,
		"wahr": true, "ja": true, "vrai": true, "oui": true, "verdadero": true, "sí": true,
		"0": false, "false": false, "f": false, "no": false, "n": false,
		"falsch": false, "nein": false, "faux": false, "non": false, "falso": false,
	}
	triggers  = map[string]schemas.Trigger{"below": schemas.Below, "atorbelow": schemas.AtOrBelow}
	roundings = map[string]schemas.Rounding{"up": schemas.RoundUp, "down": schemas.RoundDown}
)

// snapshot reads one row's cells.
func (t *rows) snapshot(r *row) schemas.Snapshot {
	s := schemas.Snapshot{Item: r.Item, Line: int(r.line)}
	if r.fault != nil {
		s.Problem = *r.fault
		return s
	}
	rest := r.cells
	for i := range t.columns {
		c, end := &t.columns[i], strings.IndexByte(rest, 0)
		if err := t.read(&s, c, grid.Cell{Kind: grid.Kind(rest[0]), Text: rest[1:end]}); err != nil {
			reason := schemas.SnapshotInvalid
			if c.Field.Level() {
				reason = schemas.PolicyInvalid
			}
			s.Problem = graver(s.Problem, schemas.Faultf(reason, "On line %d, %s is %s.", r.line, schemas.Clip(c.Header, 60), err))
		}
		rest = rest[end+1:]
	}
	s.Name = schemas.Clip(cmp.Or(s.Name, rest), maxNameLength) // what is left came from a display name
	if t.layout.ReorderAtLevel && s.ReorderPoint.Given() {
		if s.ReorderPoint == "0" && cmp.Or(s.OrderQuantity, "0") == "0" {
			s.ReorderPoint, s.OrderQuantity = "", ""
		} else {
			s.Trigger = cmp.Or(s.Trigger, schemas.AtOrBelow)
		}
	}
	return s
}

// read puts one cell in its field. An error completes the sentence "the cell is ...".
func (t *rows) read(s *schemas.Snapshot, c *column, cell grid.Cell) (err error) {
	field, text := c.Field, cell.Text
	if c.Words != nil {
		word := layout.Fold(text)
		if flag, ok := c.Words[word]; ok && (word != "" || text == "") {
			s.Untracked = s.Untracked || flag == layout.Untracked
			s.Discontinued = s.Discontinued || flag == layout.Discontinued
			return nil
		}
	}
	switch {
	case text == "" && field == layout.AsOf && t.hasTime:
		return errors.New("blank, so the age of the stock is unknown")
	case text == "", cell.Kind == grid.Unreadable && (field == layout.Name || field == layout.Supplier || field == layout.Note):
		return nil
	case cell.Kind == grid.Unreadable:
		return errors.New(text)
	case c.numeric:
		number, err := t.number(cell)
		into := numberField(s, field)
		*into = sum(*into, number)
		return err
	}
	switch field {
	case layout.Name:
		s.Name = text
	case layout.Supplier:
		s.Supplier = schemas.Clip(text, maxNameLength)
	case layout.Note:
		s.Note = text
	case layout.EvidenceID:
		if utf8.RuneCountInString(text) > schemas.MaxKeyLength {
			return fmt.Errorf("longer than %d characters", schemas.MaxKeyLength)
		}
		s.EvidenceID = schemas.EvidenceID(text)
	case layout.AsOf:
		if s.AsOf, err = t.times.Read(text); err == nil {
			s.AsOfFrom = schemas.TimeFromSource
		}
	case layout.Trigger:
		s.Trigger, err = oneOf(triggers, text, "below or at_or_below")
	case layout.Rounding:
		s.Rounding, err = oneOf(roundings, text, "up or down")
	case layout.Discontinued:
		s.Discontinued, err = oneOf(answers, text, "yes or no")
	case layout.Untracked:
		var untracked bool
		untracked, err = oneOf(answers, text, "yes or no")
		s.Untracked = s.Untracked || untracked
	}
	return err
}

func (t *rows) number(cell grid.Cell) (schemas.Number, error) {
	switch cell.Kind {
	case grid.Time:
		return "", fmt.Errorf("the date %s, which is not a number", cell.Text)
	case grid.Number:
		number, err := schemas.ParseNumber(cell.Text)
		if err != nil {
			return "", fmt.Errorf("not a number of at most %d digits", schemas.MaxDigits)
		}
		return number, nil
	}
	return t.numbers.Read(cell.Text)
}

func numberField(s *schemas.Snapshot, field layout.Field) *schemas.Number {
	switch field {
	case layout.StockUnits:
		return &s.StockUnits
	case layout.OnOrder:
		return &s.OnOrder
	case layout.Committed:
		return &s.Committed
	case layout.Position:
		return &s.Position
	case layout.ReorderPoint:
		return &s.ReorderPoint
	case layout.OrderUpTo:
		return &s.OrderUpTo
	case layout.OrderQuantity:
		return &s.OrderQuantity
	case layout.MinimumOrder:
		return &s.MinimumOrder
	case layout.Multiple:
		return &s.Multiple
	case layout.LeadTimeDays:
		return &s.LeadTimeDays
	case layout.DailyDemand:
		return &s.DailyDemand
	}
	panic("no number is kept for " + field)
}

func oneOf[T any](words map[string]T, text, expected string) (T, error) {
	value, ok := words[layout.Fold(text)]
	if !ok || strings.ContainsAny(text, ".,") { // .1 would fold to 1
		return value, fmt.Errorf("%q, not %s", schemas.Clip(text, 40), expected)
	}
	return value, nil
}

// sum adds two numbers, either of which may be absent.
func sum(a, b schemas.Number) schemas.Number {
	if !a.Given() || !b.Given() {
		return a + b
	}
	return schemas.NumberOf(a.Decimal().Add(b.Decimal()))
}

// graver keeps the first fault, unless it concerns only the levels and the second the stock itself.
func graver(first, second schemas.Fault) schemas.Fault {
	if !first.Found() || first.Reason == schemas.PolicyInvalid && second.Found() && second.Reason != schemas.PolicyInvalid {
		return second
	}
	return first
}
