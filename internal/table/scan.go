package table

import (
	"context"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/replenish/replenish/internal/table/grid"
	"github.com/replenish/replenish/internal/table/layout"
	"github.com/replenish/replenish/schemas"
)

var errAgain = errors.New("the notation was guessed wrongly")

// Scan reads a table without keeping it, in at most limit million records. It guesses at the
// notation as it goes and starts again if it was wrong, so begin is called before each attempt, for a
// visitor that has seen nothing. A record is valid only during its visit.
func (r *Reader) Scan(ctx context.Context, limit int, begin func() (visit func(*Record) error)) error {
	if r.Match == nil {
		begin()
		return nil
	}
	r.fewest, r.most = r.leastWidth(), r.usualWidth()
	groups := newGroups(r)
	for settled := false; ; {
		visit := begin()
		groups.restart()
		err := r.each(ctx, limit, func(record *Record) error {
			if !settled && (r.Days.Reconsider() || r.Numbers.Reconsider()) {
				return errAgain
			}
			groups.fill(record)
			return visit(record)
		})
		switch {
		case errors.Is(err, errAgain):
			r.Numbers.Forget()
			continue
		case err != nil || settled:
			return err
		}
		if err := r.settle(); err != nil || !r.Numbers.Misread() && !r.Days.Misread() && !groups.missed() {
			return err
		}
		settled = true
	}
}

// leastWidth lets a system's own export leave off the blank cells that follow those that are read.
func (h *header) leastWidth() (least int) {
	if h.match.Marks == nil {
		return h.named()
	}
	for _, c := range h.match.Columns {
		least = max(least, c.At[0]+1)
	}
	return least
}

// usualWidth allows the separators that the first rows all end with. It is 0 where rows cannot be ragged.
func (h *header) usualWidth() int {
	if h.sheet.Format != grid.Delimited {
		return 0
	}
	usual := math.MaxInt
	for _, row := range h.sample {
		if len(row.Cells) >= h.named() {
			usual = min(usual, len(row.Cells))
		}
	}
	return max(usual, len(h.names))
}

// HeaderLine is where the header is.
func (r *Reader) HeaderLine() int { return r.line }

// RaggedFault says what is wrong with a ragged record.
func (r *Reader) RaggedFault(record *Record) string { return r.ragged(record.Line, len(record.Cells)) }

// Shifted returns what a ragged record's SKU would be, counting its cells from the other end.
func (r *Reader) Shifted(record *Record) schemas.SKU {
	sku := Key(record.At(record.from.At[0] + len(record.Cells) - len(r.names)))
	if record.from.Spelling != nil {
		sku, _ = record.from.Spelling(sku)
	}
	return schemas.SKU(sku)
}

// Field is the columns that hold one field. It is nil if there are none.
type Field []*Column

// Field finds the columns of a field.
func (r *Reader) Field(field layout.Field) (columns Field) {
	for i := range r.Columns {
		if r.Columns[i].Field == field {
			columns = append(columns, &r.Columns[i])
		}
	}
	return columns
}

// Of returns the first of a record's cells for the field that is not blank, and its column.
func (f Field) Of(record *Record) (grid.Cell, *Column) {
	for _, c := range f {
		if cell := c.Cell(record.Row, 0); cell.Text != "" {
			return cell, c
		}
	}
	if f == nil {
		return grid.Cell{}, nil
	}
	return grid.Cell{}, f[0]
}

// Periods returns a column for each of the match's.
func (r *Reader) Periods() (columns []Column) {
	for _, period := range r.Match.Periods {
		columns = append(columns, Column{Column: layout.Column{Header: period.Header, At: []int{period.At}}, Numeric: true, quantity: true})
	}
	return columns
}

// Exact surveys and reads a number that is not blank.
func (r *Reader) Exact(cell grid.Cell, line int) (schemas.Number, bool) {
	if cell.Kind == grid.Text {
		r.Numbers.Survey(cell.Text, line)
	}
	number, err := Number(cell, r.Numbers)
	return number, err == nil
}

// Float is Exact for a number that need not be, and is many times faster.
func (r *Reader) Float(cell grid.Cell, line int) (float64, bool) {
	if cell.Kind == grid.Text {
		return r.Numbers.Float(cell.Text, line)
	}
	value, err := strconv.ParseFloat(cell.Text, 64)
	return value, err == nil && cell.Kind == grid.Number
}

// groups gives the lines of an order the cells that only its first line has.
type groups struct {
	name    Field
	columns []*Column
	// head has the inherited cells of the group so far, which is called current.
	current string
	head    []grid.Cell
	cells   []grid.Cell
	// flagged has the heads that set a flag, for lines that sorting has parted from theirs. strays
	// says that some line came with no status, and may have come before its head.
	flagged map[string][]grid.Cell
	strays  bool
}

func newGroups(r *Reader) *groups {
	g := &groups{name: append(r.Field(layout.Group), r.Field(layout.Ref)...), flagged: map[string][]grid.Cell{}}
	for i := range r.Columns {
		if r.Columns[i].Inherited && g.name != nil {
			g.columns = append(g.columns, &r.Columns[i])
		}
	}
	g.head = make([]grid.Cell, len(g.columns))
	return g
}

func (g *groups) restart() {
	g.current = ""
	clear(g.head)
}

func (g *groups) missed() bool { return g.strays && len(g.flagged) > 0 }

func (g *groups) fill(record *Record) {
	switch {
	case g.columns == nil:
		return
	case record.Ragged || record.Role == Skipped:
		g.restart()
		return
	}
	if name, _ := g.name.Of(record); name.Text != "" && name.Text != g.current {
		g.open(name.Text, record)
	}
	g.cells = append(g.cells[:0], record.Cells...)
	for i, c := range g.columns {
		// A line that repeats its order's number may have left a date blank on purpose.
		at := c.At[0]
		if trim(record.At(at).Text) != "" || c.Field == layout.Due && trim(record.At(g.name[0].At[0]).Text) != "" {
			continue
		}
		for len(g.cells) <= at {
			g.cells = append(g.cells, grid.Cell{})
		}
		g.cells[at] = g.head[i]
	}
	record.Cells = g.cells
}

// open starts a group with a record, which is its head unless that is known from elsewhere.
func (g *groups) open(name string, record *Record) {
	g.current = name
	stated, flagged := false, false
	for i, c := range g.columns {
		if g.head[i] = c.Cell(record.Row, 0); c.Field.Flag() && g.head[i].Text != "" {
			flag, _ := c.Words.Meaning(g.head[i].Text)
			stated, flagged = true, flagged || flag != "" && flag != layout.Open
		}
	}
	switch known, found := g.flagged[name]; {
	case found && !stated:
		copy(g.head, known)
	case !stated:
		g.strays = true
	case flagged && !found:
		kept := slices.Clone(g.head)
		for i := range kept {
			kept[i].Text = strings.Clone(kept[i].Text)
		}
		g.flagged[strings.Clone(name)] = kept
	}
}
