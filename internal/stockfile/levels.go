package stockfile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/replenish/replenish/internal/table"
	"github.com/replenish/replenish/internal/table/grid"
	"github.com/replenish/replenish/internal/table/layout"
	"github.com/replenish/replenish/internal/table/notation"
	"github.com/replenish/replenish/schemas"
)

// blanks are how people write that they have no value, folded.
var blanks = []string{"", "na", "none"}

// readLevel puts a cell that is not empty in its policy field. An export may have its own use for a
// header such as Cost or Service level, so a cell that cannot be read matters only where the field does.
func (t *rows) readLevel(s *reading, c *column, cell grid.Cell) error {
	if c.level.Kind == schemas.Lot && t.deferLot(s, c, cell) {
		return nil
	}
	value, err := t.level(s, c, cell)
	if err == nil && c.level.Kind == schemas.Money && c.level.Use == schemas.Describing {
		s.sign = cmp.Or(s.sign, notation.Currency(cell.Text))
	}
	into := c.level.In(&s.Levels)
	switch use := c.level.Use; {
	case use == schemas.Ordering:
		*into, s.atLevel = value, s.atLevel || c.AtLevel
		return err
	case err == nil:
		if use != schemas.Describing || c.level.Check(value) == nil {
			*into = cmp.Or(*into, value)
		}
	case use == schemas.Describing, slices.Contains(blanks, layout.Fold(cell.Text)):
	case use == schemas.Forecasting:
		s.ForecastProblem = cmp.Or(s.ForecastProblem, schemas.Clip(fmt.Sprintf("%s is %s", schemas.Clip(c.Header, 60), err), schemas.MaxKeyLength))
	case c.ours:
		return err
	}
	return nil
}

func (t *rows) level(s *reading, c *column, cell grid.Cell) (string, error) {
	var (
		number schemas.Number
		err    error
	)
	switch kind := c.level.Kind; {
	case cell.Kind == grid.Unreadable:
		return "", errors.New(cell.Text)
	case kind == schemas.Text:
		return schemas.Clip(cell.Text, schemas.MaxKeyLength), nil
	case kind == schemas.Word:
		return oneOf(c.level, cell.Text)
	case cell.Kind == grid.Text && c.isMeasure(cell.Text):
		number, err = t.measures.Read(kind, cell.Text)
	default:
		if number, err = table.Number(cell, t.numbers); err != nil && c.Packs {
			number, err = table.PackSize(cell.Text, t.Text(s.row, layout.Unit), t.numbers)
		}
		number = notation.Bare(kind, number)
	}
	return string(number), err
}

// isMeasure reports whether a number is read apart from the quantities. A lead time with no unit is one of them.
func (c *column) isMeasure(text string) bool {
	return c.level != nil && (c.level.Use != schemas.Ordering || c.level.Kind == schemas.Days && strings.ContainsFunc(text, unicode.IsLetter))
}

func oneOf(field *schemas.Field, text string) (string, error) {
	for _, word := range field.Words {
		if word == text || layout.Fold(word) == layout.Fold(text) {
			return word, nil
		}
	}
	return "", fmt.Errorf("%q, not %s", schemas.Clip(text, 40), field.Expected())
}
