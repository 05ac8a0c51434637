package stockfile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/stockfile/grid"
	"github.com/replenish/replenish/internal/stockfile/layout"
	"github.com/replenish/replenish/internal/stockfile/notation"
	"github.com/replenish/replenish/schemas"
)

// row keeps only the cells that matter, as text, at about a quarter of a Snapshot's size. They are
// read when asked for, by which time the file's notation is known.
type row struct {
	schemas.Item
	// cells has, for each column but the keys, its kind, its text and a NUL.
	cells       string
	line, width int32
	// fault is what is wrong with the row as a whole.
	fault *schemas.Fault
}

// rows is the table in a file.
type rows struct {
	all     []row
	layout  *layout.Layout
	columns []column
	numbers *notation.Numbers
	times   *notation.Times
	hasTime bool
}

// column is one that a row keeps, with what is asked of every cell worked out once.
type column struct {
	layout.Column
	numeric, quantity bool
}

// scanner fills rows from the records under a header.
type scanner struct {
	*rows
	*header
	file          *File
	sku, location []int // for each place
	buffer        []byte
	// footer counts the last rows, in so far as they look like remarks under the table.
	footer int
	// next is the line that follows the last item.
	next int
}

// scan finds the table in a file's bytes, and records in file how it was read.
func scan(ctx context.Context, file *File, data string, format config.FileFormat, purpose layout.Purpose) (*rows, error) {
	matcher, badColumns := purpose.Matcher(format.Columns)
	numbers, badDecimal := notation.NewNumbers(format.Decimal)
	times, badTimes := notation.NewTimes(format.TimeZone, format.DateOrder)
	if err := cmp.Or(badColumns, badDecimal, badTimes); err != nil {
		return nil, err
	}
	sheets, err := grid.Open(data, format.Encoding)
	if err != nil {
		return nil, err
	}
	head, err := findHeader(ctx, sheets, format.Sheet, matcher)
	if err != nil || head == nil {
		return &rows{}, err
	}
	s := scanner{rows: &rows{layout: head.match.Layout, numbers: numbers, times: times}, header: head, file: file, next: head.line + 1}
	s.describe()
	if head.sheet.Format == grid.Delimited { // growing step by step would double the memory needed
		s.all = make([]row, 0, min(strings.Count(data, "\n"), MaxRows))
	}
	if err := s.readRecords(ctx); err != nil {
		return nil, err
	}
	s.dropFooter()
	s.markRagged()
	if err := errors.Join(numbers.Settle(), times.Settle()); err != nil {
		return nil, errors.New(strings.ReplaceAll(err.Error(), "\n", ". Also, ")) // every flag at one go
	}
	return s.rows, nil
}

func (s *scanner) describe() {
	s.file.Sheet, s.file.Layout, s.file.Caveat, s.file.Unread = s.sheet.Name, s.layout.Name, s.layout.Caveat, s.match.Unread
	for _, c := range s.match.Columns {
		s.file.Columns = append(s.file.Columns, Column{Field: string(c.Field), Header: c.Header})
		switch c.Field {
		case layout.SKU:
			s.sku = c.At
		case layout.Location:
			s.location = c.At
		default:
			s.columns = append(s.columns, column{c, c.Field.Numeric(), c.Field.Quantity()})
		}
	}
}

func (s *scanner) readRecords(ctx context.Context) error {
	index := -1
	for record, err := range s.sheet.Rows {
		if index++; index%4096 == 0 {
			err = cmp.Or(err, ctx.Err())
		}
		if err != nil {
			return err
		}
		if index <= s.index || filled(record.Cells) == 0 {
			continue
		}
		switch sku := key(cellAt(record, s.sku[0])); {
		case s.notAnItem(record, sku):
			s.file.Skipped = append(s.file.Skipped, record.Line)
		case sku == "":
			s.file.NoSKU = append(s.file.NoSKU, record.Line)
		default:
			if s.remark(record, sku) {
				s.footer += len(s.match.Places)
			} else {
				s.footer = 0
			}
			for place := range s.match.Places {
				s.add(record, sku, place)
			}
			s.next = record.Line + record.Breaks + 1
		}
		if len(s.all)+len(s.file.NoSKU)+len(s.file.Skipped) > MaxRows {
			return fmt.Errorf("the file has more than %d million rows, which is the limit; split it into several sources", MaxRows/1_000_000)
		}
	}
	return nil
}

// add keeps a record's cells for one place, in a single allocation.
func (s *scanner) add(record grid.Row, sku string, place int) {
	r := row{line: int32(record.Line), width: int32(len(record.Cells))}
	location, skuCell, locationCell := s.match.Places[place], cellAt(record, s.sku[0]), grid.Cell{}
	if location == "" && s.location != nil {
		locationCell = cellAt(record, s.location[0])
		location = key(locationCell)
	}
	var name string
	if s.layout.DisplayNames {
		sku, name = splitDisplayName(sku)
	}
	sku, location = r.checkKey("SKU", sku, skuCell), r.checkKey("location", location, locationCell)
	if s.sheet.Format == grid.Delimited && filled(record.Cells[min(len(s.names), len(record.Cells)):]) > 0 {
		s.ragged(&r)
	}

	s.buffer = append(append(s.buffer[:0], sku...), location...)
	for i := range s.columns {
		c := &s.columns[i]
		cell := c.keep(cellAt(record, c.At[place]))
		if r.fault == nil {
			s.survey(c, cell, record.Line)
		}
		s.buffer = append(append(append(s.buffer, byte(cell.Kind)), cell.Text...), 0)
	}
	s.buffer = append(s.buffer, clean(name)...)
	packed := string(s.buffer)
	r.SKU, r.Location, r.cells = schemas.SKU(packed[:len(sku)]), packed[len(sku):][:len(location)], packed[len(sku)+len(location):]
	s.all = append(s.all, r)
}

func (s *scanner) survey(c *column, cell grid.Cell, line int) {
	switch {
	case cell.Text == "":
	case c.numeric && cell.Kind == grid.Text:
		s.numbers.Survey(cell.Text, line)
	case c.Field == layout.AsOf:
		s.hasTime = true
		s.times.Survey(cell.Text, line)
	}
}

// keep prepares a cell for packing.
func (c *column) keep(cell grid.Cell) grid.Cell {
	switch {
	case cell.Merged && c.quantity:
		return grid.Cell{Kind: grid.Unreadable, Text: "merged with the cell above"}
	case cell.Code != "" && !c.numeric:
		cell.Text = cell.Code
	}
	if cell.Text = clean(unwrap(trim(cell.Text))); cell.Text == "NULL" || cell.Text == `\N` { // a database's blank
		cell.Text = ""
	}
	return grid.Cell{Kind: cmp.Or(cell.Kind, grid.Text), Text: cell.Text}
}

func (s *scanner) dropFooter() {
	kept := len(s.all) - s.footer
	for _, r := range s.all[kept:] {
		s.file.Skipped = append(s.file.Skipped, int(r.line))
	}
	slices.Sort(s.file.Skipped)
	s.all, s.file.Skipped = s.all[:kept], slices.Compact(s.file.Skipped)
}

// markRagged finds the rows whose cells may have shifted. Separators left over at the end of a line
// are harmless only when every row has them: in one row they may come from an unquoted 1,250.
func (s *scanner) markRagged() {
	if s.sheet.Format != grid.Delimited {
		return
	}
	named := len(s.names)
	for s.names[named-1] == "" {
		named--
	}
	usual := math.MaxInt
	for _, r := range s.all {
		if int(r.width) >= named {
			usual = min(usual, int(r.width))
		}
	}
	for i := range s.all {
		if r := &s.all[i]; int(r.width) < named || int(r.width) > max(usual, len(s.names)) {
			s.ragged(r)
		}
	}
}

func (s *scanner) ragged(r *row) {
	r.fail("Line %d has %d cells but the header has %d, so its values may be in the wrong columns. Look for a missing or extra separator or quote.",
		r.line, r.width, len(s.names))
}

func (r *row) fail(format string, args ...any) {
	if r.fault == nil {
		r.fault = new(schemas.Faultf(schemas.SnapshotInvalid, format, args...))
	}
}

func cellAt(record grid.Row, index int) grid.Cell {
	if index < 0 || index >= len(record.Cells) {
		return grid.Cell{}
	}
	return record.Cells[index]
}

// clean bounds a cell's text and replaces NULs, which no ledger stores.
func clean(text string) string {
	return strings.ReplaceAll(schemas.Clip(text, maxNoteLength), "\x00", "\ufffd")
}
