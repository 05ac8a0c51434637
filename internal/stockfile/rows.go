// Package stockfile reads stock exports and policy files as items, with their stock and levels.
// A row that cannot be relied on is marked with its problem, and affects no other.
package stockfile

import (
	"context"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/table"
	"github.com/replenish/replenish/internal/table/grid"
	"github.com/replenish/replenish/internal/table/layout"
	"github.com/replenish/replenish/internal/table/notation"
	"github.com/replenish/replenish/schemas"
)

// rows is the table in a file, and how its cells are to be read.
type rows struct {
	*table.Rows
	layout   *layout.Layout
	columns  []column
	numbers  *notation.Numbers
	measures *notation.Measures
	times    *notation.Times
	hasTime  bool
}

type column struct {
	table.Column
	// level is set for a policy field.
	level *schemas.Field
	// ours means that some cell has one of the level's words, so the column is not another's use of the header.
	ours bool
	// unit is what the header says that its numbers count.
	unit string
}

// scan keeps the rows of a file, and says how it was read.
func scan(ctx context.Context, contents table.Contents, format config.FileFormat, memory config.Memory, purpose layout.Purpose) (*rows, table.File, error) {
	reader, err := contents.Open(ctx, purpose, format, memory)
	if err != nil {
		return nil, table.File{}, err
	}
	t := &rows{numbers: reader.Numbers, times: reader.Times}
	if reader.Match != nil {
		t.layout, t.measures = reader.Match.Layout, reader.Numbers.Measures()
	}
	for _, c := range reader.Columns {
		t.columns = append(t.columns, column{Column: c, level: c.Field.Policy(), unit: headerUnit(c)})
	}
	t.Rows, err = reader.Keep(ctx, t.survey)
	return t, reader.File, err
}

func (t *rows) survey(i int, cell grid.Cell, line int) {
	switch c := &t.columns[i]; {
	case c.level != nil && c.level.Use == schemas.Choosing && !c.ours:
		_, err := oneOf(c.level, cell.Text)
		c.ours = err == nil
	case c.Numeric && cell.Kind == grid.Text && c.isMeasure(cell.Text):
		t.measures.Survey(c.level.Kind, cell.Text)
	case c.level != nil && c.level.Kind == schemas.Lot && cell.Kind == grid.Text:
		amount, _ := cutUnit(cell.Text)
		t.numbers.Survey(amount, line)
	case c.Numeric && cell.Kind == grid.Text:
		t.numbers.Survey(cell.Text, line)
	case c.Field == layout.UpliftFrom || c.Field == layout.UpliftUntil:
		t.times.Survey(cell.Text, line)
	case c.Field == layout.AsOf:
		t.hasTime = true
		t.times.Survey(cell.Text, line)
	}
}
