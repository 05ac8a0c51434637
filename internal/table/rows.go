package table

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/replenish/replenish/internal/table/grid"
	"github.com/replenish/replenish/internal/table/layout"
	"github.com/replenish/replenish/schemas"
)

// MaxRows is the most rows that are kept.
const MaxRows = 2_000_000

// Row keeps only the cells that matter, as text, at about a quarter of a Snapshot's size. They are
// read when asked for, by which time the file's notation is known.
type Row struct {
	schemas.Item
	Cells       Packed
	Line, width int32
	// Fault says what is wrong with the row as a whole, if anything is.
	Fault *string
}

// Packed has, for each column, its cell's kind, its text and a NUL. What is left after them is the
// name that came with the SKU.
type Packed string

// Next takes off the first cell.
func (p Packed) Next() (cell grid.Cell, rest Packed) {
	end := strings.IndexByte(string(p), 0)
	return grid.Cell{Kind: grid.Kind(p[0]), Text: string(p[1:end])}, p[end+1:]
}

// Rows is a whole table, kept without its file.
type Rows struct {
	All     []Row
	columns []Column
	// heirlooms are the cells that other rows may inherit.
	heirlooms map[heirloom]grid.Cell
}

// Text returns a row's cell for a field, which is blank if there is no such column.
func (t *Rows) Text(r *Row, field layout.Field) string {
	rest := r.Cells
	for i := range t.columns {
		var cell grid.Cell
		if cell, rest = rest.Next(); t.columns[i].Field == field {
			return cell.Text
		}
	}
	return ""
}

// keeper fills Rows from a reader.
type keeper struct {
	*Reader
	*Rows
	survey func(column int, cell grid.Cell, line int)
	buffer []byte
	// footer counts the last rows, in so far as they look like remarks under the table.
	footer int
}

// Keep reads every row, notes in the reader's File those that are not items, and settles. It shows
// survey each cell that may bear on the notation, with its place among the Columns.
func (r *Reader) Keep(ctx context.Context, survey func(column int, cell grid.Cell, line int)) (*Rows, error) {
	k := keeper{Reader: r, Rows: &Rows{columns: r.Columns}, survey: survey}
	if r.Match == nil {
		return k.Rows, nil
	}
	if slices.ContainsFunc(r.Columns, func(c Column) bool { return c.Inherited }) {
		k.heirlooms = map[heirloom]grid.Cell{}
	}
	if r.sheet.Format == grid.Delimited {
		lines := strings.Count(r.text, "\n")
		if lines > MaxRows && r.exceeds(MaxRows) {
			return nil, tooManyRows(MaxRows / 1_000_000)
		}
		k.All = make([]Row, 0, min(lines, MaxRows)) // growing step by step would double the memory needed
	}
	if err := r.each(ctx, MaxRows/1_000_000, k.keep); err != nil {
		return nil, err
	}
	k.dropFooter()
	k.markRagged()
	k.separateSites()
	return k.Rows, r.settle()
}

// exceeds counts the records without keeping any. A row that cannot be read is left for each to tell of.
func (r *Reader) exceeds(limit int) bool {
	for row, err := range r.sheet.Rows {
		if err != nil {
			break
		}
		if row.Line > r.line && !blank(row.Cells) {
			if limit--; limit < 0 {
				return true
			}
		}
	}
	return false
}

func (k *keeper) keep(record *Record) error {
	if k.heirlooms != nil {
		k.bequeath(record.Row, record.sku)
	}
	switch record.Role {
	case Skipped:
		k.Skipped = append(k.Skipped, record.Line)
		return nil
	case NoSKU:
		k.NoSKU = append(k.NoSKU, record.Line)
		return nil
	case Remark:
		k.footer += len(k.Match.Places)
	case Item:
		k.footer = 0
	}
	for place := range k.Match.Places {
		k.add(record, place)
	}
	return nil
}

// add keeps a record's cells for one place, in a single allocation.
func (k *keeper) add(record *Record, place int) {
	r := Row{Line: int32(record.Line), width: int32(len(record.Cells))}
	item, name, fault := k.ItemOf(record, place)
	if r.fail(fault); k.overflows(record.Row) {
		r.fail(k.ragged(record.Line, len(record.Cells)))
	}

	k.buffer = append(append(k.buffer[:0], item.SKU...), item.Location...)
	keys := len(k.buffer)
	for i := range k.Columns {
		cell := k.Columns[i].Cell(record.Row, place)
		if r.Fault == nil && cell.Text != "" {
			k.survey(i, cell, record.Line)
		}
		k.buffer = append(append(append(k.buffer, byte(cell.Kind)), cell.Text...), 0)
	}
	k.buffer = append(k.buffer, clean(name)...)
	packed := string(k.buffer)
	r.SKU, r.Location, r.Cells = schemas.SKU(packed[:len(item.SKU)]), packed[len(item.SKU):keys], Packed(packed[keys:])
	k.All = append(k.All, r)
}

func (k *keeper) dropFooter() {
	kept := len(k.All) - k.footer
	for _, r := range k.All[kept:] {
		k.Skipped = append(k.Skipped, int(r.Line))
	}
	slices.Sort(k.Skipped)
	k.All, k.Skipped = k.All[:kept], slices.Compact(k.Skipped)
}

// markRagged finds the rows whose cells may have shifted. Separators left over at the end of a line
// are harmless only when every row has them: in one row they may come from an unquoted 1,250.
func (k *keeper) markRagged() {
	if k.sheet.Format != grid.Delimited {
		return
	}
	named, usual := k.named(), math.MaxInt
	for _, r := range k.All {
		if int(r.width) >= named {
			usual = min(usual, int(r.width))
		}
	}
	for i := range k.All {
		if r := &k.All[i]; int(r.width) < named || int(r.width) > max(usual, len(k.names)) {
			r.fail(k.ragged(int(r.Line), int(r.width)))
		}
	}
}

// named counts the columns up to the last that has a header.
func (h *header) named() int {
	named := len(h.names)
	for h.names[named-1] == "" {
		named--
	}
	return named
}

// overflows reports whether a row of text has values past its header.
func (h *header) overflows(row grid.Row) bool {
	return h.sheet.Format == grid.Delimited && len(row.Cells) > len(h.names) && !blank(row.Cells[len(h.names):])
}

func (h *header) ragged(line, width int) string {
	return fmt.Sprintf("Line %d has %d cells but the header has %d, so its values may be in the wrong columns. Look for a missing or extra separator or quote.",
		line, width, len(h.names))
}

// fail keeps a row's first fault.
func (r *Row) fail(fault string) {
	if r.Fault == nil && fault != "" {
		r.Fault = new(fault)
	}
}
