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
	"github.com/replenish/replenish/internal/table/grid"
	"github.com/replenish/replenish/internal/table/layout"
	"github.com/replenish/replenish/internal/table/notation"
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
	all      []row
	layout   *layout.Layout
	columns  []column
	numbers  *notation.Numbers
	measures *notation.Measures
	times    *notation.Times
	hasTime  bool
	// heirlooms are the cells that other rows may inherit.
	heirlooms map[heirloom]grid.Cell
}

// column is one that a row keeps, with what is asked of every cell worked out once.
type column struct {
	layout.Column
	numeric, quantity bool
	// level is set for a policy field.
	level *schemas.Field
	// ours means that some cell has one of the level's words, so the column is not another's use of the header.
	ours bool
}

// unpack takes the next cell from a row's.
func unpack(cells string) (cell grid.Cell, rest string) {
	end := strings.IndexByte(cells, 0)
	return grid.Cell{Kind: grid.Kind(cells[0]), Text: cells[1:end]}, cells[end+1:]
}

// text returns a row's cell for a field, which is blank if there is no such column.
func (t *rows) text(r *row, field layout.Field) string {
	rest := r.cells
	for i := range t.columns {
		var cell grid.Cell
		if cell, rest = unpack(rest); t.columns[i].Field == field {
			return cell.Text
		}
	}
	return ""
}

// scanner fills rows from the records under a header.
type scanner struct {
	*rows
	*header
	inquiry *layout.Inquiry
	file    *File
	// skus are tried in turn. location has a column for each place.
	skus     []layout.Column
	location []int
	buffer   []byte
	// headings are those of the groups so far, in an outline.
	headings map[string]bool
	// footer counts the last rows, in so far as they look like remarks under the table.
	footer int
	// next is the line that follows the last item.
	next int
}

// scan finds the table in a file's bytes, and records in file how it was read.
func scan(ctx context.Context, file *File, data string, format config.FileFormat, memory config.Memory, purpose layout.Purpose) (*rows, error) {
	matcher, err := purpose.Matcher(format.Columns, memory.Columns)
	if err != nil {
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
	s := scanner{rows: &rows{layout: head.match.Layout}, header: head, file: file, next: head.line + 1, headings: map[string]bool{}}
	s.describe()
	var badHeader, badDecimal, badTimes error
	s.inquiry, badHeader = head.match.Inquire(head.line)
	s.numbers, badDecimal = notation.NewNumbers(file.ifFor(memory.DecimalFor, format.Decimal))
	s.times, badTimes = notation.NewTimes(format.TimeZone, file.ifFor(memory.DateOrderFor, format.DateOrder))
	if err := cmp.Or(badDecimal, badTimes, badHeader); err != nil {
		return nil, err
	}
	s.measures = s.numbers.Measures()
	if head.sheet.Format == grid.Delimited { // growing step by step would double the memory needed
		s.all = make([]row, 0, min(strings.Count(data, "\n"), MaxRows))
	}
	if err := s.readRecords(ctx); err != nil {
		return nil, err
	}
	s.dropFooter()
	s.markRagged()
	s.separateSites()
	if err := s.settle(); err != nil {
		return nil, err
	}
	return s.rows, nil
}

// ifFor returns a setting, unless it was given for files of other shapes.
func (f *File) ifFor(shapes []schemas.Digest, setting string) string {
	if !config.Reaches(shapes, f.Shape) {
		return ""
	}
	return setting
}

// settle asks, at one go, for all that the rows have left open.
func (s *scanner) settle() error {
	if len(s.all) == 0 && len(s.file.NoSKU) > 0 {
		return fmt.Errorf("the SKU is blank in every row, under %q. Fill it in, or name the column that tells the items apart with %s sku=HEADER", s.skus[0].Header, s.inquiry.Flag)
	}
	columns := s.inquiry.Conclude()
	spelling := errors.Join(s.numbers.Settle(), s.times.Settle())
	if _, refused := errors.AsType[*layout.OtherReport](columns); refused || spelling == nil {
		return columns
	}
	text := strings.ReplaceAll(spelling.Error(), "\n", ". Also, ")
	if columns == nil {
		return errors.New(text)
	}
	return fmt.Errorf("%w\n  Also, %s", columns, text)
}

func (s *scanner) describe() {
	s.file.Sheet, s.file.Layout, s.file.Caveat, s.file.Unread, s.file.Shape = s.sheet.Name, s.layout.Name, s.layout.Caveat, s.match.Unread, s.shape()
	if s.match.Places[0] != "" {
		s.file.Places = s.match.Places
	}
	for _, c := range s.match.Columns {
		if used := (Column{Field: string(c.Field), Header: c.Header}); !c.Field.Link() && !slices.Contains(s.file.Columns, used) {
			s.file.Columns = append(s.file.Columns, used)
		}
		switch c.Field {
		case layout.SKU:
			s.skus = append(s.skus, c)
		case layout.Location:
			s.location = c.At
		default:
			s.columns = append(s.columns, column{Column: c, numeric: c.Field.Numeric(), quantity: c.Field.Quantity(), level: c.Field.Policy()})
		}
		if c.Inherited {
			s.heirlooms = map[heirloom]grid.Cell{}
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
		if index > s.index && filled(record.Cells) > 0 {
			s.readRecord(record)
		}
		if len(s.all)+len(s.file.NoSKU)+len(s.file.Skipped) > MaxRows {
			return fmt.Errorf("the file has more than %d million rows, which is the limit; split it into several sources", MaxRows/1_000_000)
		}
	}
	return nil
}

func (s *scanner) readRecord(record grid.Row) {
	sku, from := s.skuOf(record)
	if s.heirlooms != nil {
		s.bequeath(record, sku)
	}
	switch {
	case s.notAnItem(record, sku, from):
		s.file.Skipped = append(s.file.Skipped, record.Line)
		return
	case sku == "":
		s.file.NoSKU = append(s.file.NoSKU, record.Line)
		return
	case s.remark(record, sku):
		s.footer += len(s.match.Places)
	default:
		s.footer = 0
		s.inquiry.See(record)
	}
	for place := range s.match.Places {
		s.add(record, sku, from, place)
	}
	s.next = record.Line + record.Breaks + 1
}

// add keeps a record's cells for one place, in a single allocation.
func (s *scanner) add(record grid.Row, sku string, from *layout.Column, place int) {
	r := row{line: int32(record.Line), width: int32(len(record.Cells))}
	location, locationCell := s.match.Places[place], grid.Cell{}
	if location == "" && s.location != nil {
		locationCell = record.At(s.location[0])
		location = key(locationCell)
	}
	var name string
	if from.Spelling != nil {
		sku, name = from.Spelling(sku)
	}
	sku, location = r.checkKey("SKU", sku, record.At(from.At[0])), r.checkKey("location", location, locationCell)
	if s.sheet.Format == grid.Delimited && filled(record.Cells[min(len(s.names), len(record.Cells)):]) > 0 {
		s.ragged(&r)
	}

	s.buffer = append(append(s.buffer[:0], sku...), location...)
	for i := range s.columns {
		c := &s.columns[i]
		cell := c.keep(record.At(c.At[place]))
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
	case c.level != nil && c.level.Use == schemas.Choosing && !c.ours:
		_, err := oneOf(c.level, cell.Text)
		c.ours = err == nil
	case c.numeric && cell.Kind == grid.Text && c.isMeasure(cell.Text):
		s.measures.Survey(c.level.Kind, cell.Text)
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

// clean bounds a cell's text and replaces NULs, which no ledger stores.
func clean(text string) string {
	return strings.ReplaceAll(schemas.Clip(text, maxNoteLength), "\x00", "\ufffd")
}
