package table

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/table/grid"
	"github.com/replenish/replenish/internal/table/layout"
	"github.com/replenish/replenish/internal/table/notation"
	"github.com/replenish/replenish/schemas"
)

// Reader goes through the table in a file: Open it, then Keep its rows or Scan them.
type Reader struct {
	File
	// Match is what the header means. It is nil for an empty JSON list, which has no header and no rows.
	Match *layout.Match
	// Columns are those that are read, apart from the SKU and the location.
	Columns []Column
	Numbers *notation.Numbers
	Times   *notation.Times
	Days    *notation.Days

	*header
	inquiry *layout.Inquiry
	// text is the file, for judging how many rows it has.
	text string
	// skus are tried in turn. location has a column for each place.
	skus     []layout.Column
	location []int
	// headings are those of the groups so far, in an outline.
	headings map[string]bool
	// heading is the record that names the item of the lines under it, where they do not.
	heading Record
	// In a Scan, a row of text has from fewest cells to most.
	fewest, most int
	// next is the line that follows the last item, and remarked says that it looked like a remark.
	next     int
	remarked bool
	// items and nameless count the records with a SKU and those without.
	items, nameless int
}

// Open finds the table that a purpose needs, and records in the reader's File how it is read.
func (c Contents) Open(ctx context.Context, purpose layout.Purpose, format config.FileFormat, memory config.Memory) (*Reader, error) {
	matcher, err := purpose.Matcher(format.Columns, memory.Columns)
	if err != nil {
		return nil, err
	}
	sheets, err := c.sheets(format.Encoding)
	if err != nil {
		return nil, err
	}
	head, err := findHeader(ctx, slices.Clone(sheets), format.Sheet, matcher)
	if err != nil || head == nil {
		return &Reader{File: c.File}, err
	}
	r := &Reader{File: c.File, Match: head.match, header: head, text: c.Data}
	if err = r.start(format, memory); err != nil && !head.match.Complete() {
		chosen, _ := chooseSheets(sheets, format.Sheet) // it has succeeded once
		err = pastTitles(chosen, head, matcher, err)
	}
	return r, err
}

func (r *Reader) start(format config.FileFormat, memory config.Memory) error {
	r.describe()
	var badHeader, badDecimal, badTimes error
	r.inquiry, badHeader = r.Match.Inquire(r.line)
	r.Numbers, badDecimal = notation.NewNumbers(r.ifFor(memory.DecimalFor, format.Decimal))
	r.Times, badTimes = notation.NewTimes(format.TimeZone, r.ifFor(memory.DateOrderFor, format.DateOrder))
	if badTimes == nil {
		r.Days = r.Times.Days(r.Match.MonthFirst)
	}
	return cmp.Or(badDecimal, badTimes, badHeader)
}

// ifFor returns a setting, unless it was given for files of other shapes.
func (f *File) ifFor(shapes []schemas.Digest, setting string) string {
	if !config.Reaches(shapes, f.Shape) {
		return ""
	}
	return setting
}

func (r *Reader) describe() {
	r.Sheet, r.Layout, r.Caveat, r.Unread, r.Shape = r.sheet.Name, r.Match.Name, r.Match.Caveat, r.Match.Unread, r.shape()
	if r.Match.Places[0] != "" {
		r.Places = r.Match.Places
	}
	for _, c := range r.Match.Columns {
		if used := (Use{Field: string(c.Field), Header: c.Header}); !c.Field.Link() && !slices.Contains(r.File.Columns, used) {
			r.File.Columns = append(r.File.Columns, used)
		}
		switch c.Field {
		case layout.SKU:
			r.skus = append(r.skus, c)
		case layout.Location:
			r.location = c.At
		default:
			r.Columns = append(r.Columns, columnOf(c))
		}
	}
	if periods := r.Match.Periods; periods != nil {
		headers := slices.Compact([]string{periods[0].Header, periods[len(periods)-1].Header})
		r.File.Columns = append(r.File.Columns, Use{Field: string(layout.Quantity), Header: strings.Join(headers, " to ")})
	}
}

// Record is a row under the header that is not empty.
type Record struct {
	grid.Row
	Role Role
	// Ragged, in a Scan, means that its cells may have shifted.
	Ragged bool
	// sku is as it was written, in the column from.
	sku  string
	from *layout.Column
}

// Role is what a record is to its table.
type Role int

// The roles.
const (
	Item    Role = iota
	NoSKU        // it has values, and does not say of what
	Skipped      // a total, a group's heading, or the header again
	Remark       // it looks like prose under the table, and is an item only if others follow it
)

// each visits the records, of which there may be at most limit million. A record is valid only
// during its visit.
func (r *Reader) each(ctx context.Context, limit int, visit func(*Record) error) error {
	r.headings, r.next, r.remarked, r.items, r.nameless = map[string]bool{}, r.line+1, false, 0, 0
	r.heading = Record{}
	var record Record
	index, count := -1, 0
	for row, err := range r.sheet.Rows {
		if index++; index%4096 == 0 {
			err = cmp.Or(err, ctx.Err())
		}
		if err != nil {
			return err
		}
		if index <= r.index || blank(row.Cells) {
			continue
		}
		record.Row = row
		if r.classify(&record); record.Role == Item || record.Role == Remark {
			count += len(r.Match.Places) - 1
		}
		if count++; count > limit*1_000_000 {
			return tooManyRows(limit)
		}
		if err := visit(&record); err != nil {
			return err
		}
	}
	return nil
}

func tooManyRows(millions int) error {
	return fmt.Errorf("the file has more than %d million rows, which is the limit; split it into several sources", millions)
}

func (r *Reader) classify(record *Record) {
	record.sku, record.from = r.skuOf(record.Row)
	record.Ragged = r.most > 0 && (len(record.Cells) > r.most || len(record.Cells) < r.fewest || r.overflows(record.Row))
	switch {
	case r.Match.Headings == layout.Headed && r.heads(record):
		record.Role = Skipped
		return
	case r.notAnItem(record.Row, record.sku, record.from):
		record.Role = Skipped
		return
	case record.sku == "":
		record.Role = NoSKU
		r.nameless++
		return
	case r.remark(record.Row, record.sku):
		record.Role = Remark
	default:
		record.Role = Item
		if r.items++; !record.Ragged {
			r.inquiry.See(record.Row)
		}
	}
	r.next, r.remarked = record.Line+record.Breaks+1, record.Role == Remark
}

// ItemOf returns a record's item at one of the table's places, any name that came with its SKU, and
// a sentence on why the two cannot be trusted, if they cannot. They share the record's memory.
func (r *Reader) ItemOf(record *Record, place int) (item schemas.Item, name, fault string) {
	sku, location, locationCell := record.sku, r.Match.Places[place], grid.Cell{}
	if location == "" && r.location != nil {
		locationCell = record.At(r.location[0])
		location = Key(locationCell)
	}
	if record.from.Spelling != nil {
		sku, name = record.from.Spelling(sku)
	}
	sku, badSKU := checkKey("SKU", sku, record.At(record.from.At[0]), record.Line)
	location, badLocation := checkKey("location", location, locationCell, record.Line)
	return schemas.Item{SKU: schemas.SKU(sku), Location: location}, name, cmp.Or(badSKU, badLocation)
}

// settle asks, at one go, for all that the rows have left open.
func (r *Reader) settle() error {
	if r.items == 0 && r.nameless > 0 {
		return fmt.Errorf("the SKU is blank in every row, under %q. Fill it in, or name the column that tells the items apart with %s sku=HEADER", r.skus[0].Header, r.inquiry.Flag)
	}
	columns := r.inquiry.Conclude()
	spelling := errors.Join(r.Numbers.Settle(), r.Times.Settle(), r.Days.Settle())
	if _, refused := errors.AsType[*layout.OtherReport](columns); refused || spelling == nil {
		return columns
	}
	if columns == nil {
		return oneLine{spelling}
	}
	return fmt.Errorf("%w\n  Also, %w", columns, oneLine{spelling})
}

// oneLine runs joined errors together.
type oneLine struct{ error }

func (o oneLine) Error() string { return strings.ReplaceAll(o.error.Error(), "\n", ". Also, ") }
func (o oneLine) Unwrap() error { return o.error }
