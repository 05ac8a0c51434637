// Package demand reads sales and purchase orders, and keeps their history. Of a sale it keeps only
// the item, the date, the quantity and whether stock had run out: no result, error or remark has any
// other cell of a sales file, since those name customers.
//
// Every value that it returns is left unchanged from then on, and is safe for concurrent use.
package demand

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/table"
	"github.com/replenish/replenish/internal/table/grid"
	"github.com/replenish/replenish/internal/table/layout"
	"github.com/replenish/replenish/schemas"
)

// Options say how to read a file.
type Options struct {
	config.FileFormat
	Memory config.Memory
}

// Report says what was read, and how.
type Report struct {
	table.File
	// Rows counts those that were used.
	Rows    int
	LeftOut []LeftOut
}

// LeftOut is the rows that were not used, for one reason.
type LeftOut struct {
	Why  Why
	Rows int
	// Lines are those of the first few.
	Lines []int
}

// Why completes the sentence "3 rows left out: ...".
type Why string

// The reasons.
const (
	NotALine   Why = "totals, headings or notes"
	NoSKU      Why = "no SKU"
	Unreadable Why = "unreadable"
	Cancelled  Why = "cancelled, or only a draft"
	Refunded   Why = "refunded in full"
	NotSold    Why = "not a sale of goods"
	Stray      Why = "dated far from all the others"
	PartWeek   Why = "only part of a first week"
	NotOpen    Why = "received or closed, with no date of receipt"
)

const (
	// linesShown and rowsShown bound a report's examples.
	linesShown = 8
	rowsShown  = 5
)

func (r *Report) leaveOut(why Why, rows, line int) {
	i := slices.IndexFunc(r.LeftOut, func(l LeftOut) bool { return l.Why == why })
	if i < 0 {
		i, r.LeftOut = len(r.LeftOut), append(r.LeftOut, LeftOut{Why: why})
	}
	left := &r.LeftOut[i]
	if left.Rows += rows; len(left.Lines) < linesShown {
		left.Lines = append(left.Lines, line)
	}
}

func (r *Report) leftOut(why Why) int {
	if i := slices.IndexFunc(r.LeftOut, func(l LeftOut) bool { return l.Why == why }); i >= 0 {
		return r.LeftOut[i].Rows
	}
	return 0
}

func (r *Report) mostlyUnreadable(firstFault string) error {
	return fmt.Errorf("too many rows cannot be read (%s). %s Correct them, or check which columns are read", schemas.Grouped(r.leftOut(Unreadable)), firstFault)
}

var errNameless = errors.New("no row has a SKU; check what is read as one")

// nameless reports whether there are rows, and none has a SKU.
func (r *Report) nameless() bool {
	return r.Rows == 0 && len(r.LeftOut) == 1 && r.LeftOut[0].Why == NoSKU
}

// name is what problems and remarks call the file.
func (r *Report) name() string { return schemas.Printable(schemas.Clip(filepath.Base(r.Path), 100)) }

// collector turns a table's records into a result.
type collector[T any] interface {
	add(*table.Record) error
	finish() (T, error)
}

// collect reads a file with a fresh collector for each attempt that its notation takes.
func collect[T any, C collector[T]](ctx context.Context, contents table.Contents, o Options, purpose layout.Purpose, limit int, start func(*table.Reader) C) (result T, _ error) {
	reader, err := contents.Open(ctx, purpose, o.FileFormat, o.Memory)
	if err != nil {
		return result, err
	}
	var c C
	if err := reader.Scan(ctx, limit, func() func(*table.Record) error { c = start(reader); return c.add }); err != nil {
		return result, err
	}
	return c.finish()
}

// meanings reads the columns of words that bear on a record. It remembers each one's last word,
// which the next row nearly always repeats.
type meanings []meaning

type meaning struct {
	*table.Column
	text        string
	flag        layout.Field
	known, seen bool
}

func meaningsOf(columns table.Field) (m meanings) {
	for _, c := range columns {
		m = append(m, meaning{Column: c})
	}
	return m
}

// read takes in a record's words, and returns the first column whose word is not known.
func (m meanings) read(record *table.Record) (unknown *meaning) {
	for i := range m {
		c := &m[i]
		if cell := c.Cell(record.Row, 0); cell.Text != c.text || !c.seen {
			c.text, c.seen = cell.Text, true
			if c.flag, c.known = c.Words.Meaning(cell.Text); cell.Kind == grid.Unreadable {
				c.flag, c.known = "", false
			}
		}
		if !c.known && unknown == nil {
			unknown = c
		}
	}
	return unknown
}

func (m meanings) say(flag layout.Field) bool {
	for i := range m {
		if m[i].flag == flag {
			return true
		}
	}
	return false
}

// badCell says where a cell is and what it fails to be, and nothing of what it holds.
func badCell(line int, column *table.Column, cell grid.Cell, expected string) string {
	if cell.Text == "" {
		expected = "blank"
	}
	return fmt.Sprintf("On line %d, %s is %s.", line, schemas.Printable(schemas.Clip(column.Header, 60)), expected)
}

// isSubtotal reports whether a SKU is really the label of a group's total.
func isSubtotal(sku schemas.SKU) bool {
	words := strings.Fields(string(sku))
	return len(words) > 0 && (table.IsTotal(words[0]) || table.IsTotal(words[len(words)-1]))
}

// own copies an item out of the file's text, so that keeping it does not keep that.
func own(item schemas.Item) schemas.Item {
	return schemas.Item{SKU: schemas.SKU(strings.Clone(string(item.SKU))), Location: strings.Clone(item.Location)}
}
