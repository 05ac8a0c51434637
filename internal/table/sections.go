package table

import (
	"cmp"
	"context"
	"fmt"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/table/grid"
	"github.com/replenish/replenish/internal/table/layout"
)

// Section is the rows under one header, or those above a sheet's first.
type Section struct {
	grid.Sheet
	// Columns is nil above the first header.
	Columns map[layout.Field]*Column
	head    *header
}

// Where names a row's place in the file.
func (s *Section) Where(row grid.Row) string {
	if s.Format == grid.Workbook {
		return fmt.Sprintf("sheet %s, row %d", s.Name, row.Line)
	}
	return fmt.Sprintf("line %d", row.Line)
}

// Overflows reports whether a row of text has values past its header.
func (s *Section) Overflows(row grid.Row) bool { return s.head != nil && s.head.overflows(row) }

// Sections visits the rows of a file that was put together by hand: any sheet may have a table, hidden
// or not, and a header may come again with its columns in another order. It reports whether there was one.
func (c Contents) Sections(ctx context.Context, purpose layout.Purpose, format config.FileFormat, visit func(*Section, grid.Row) error) (found bool, _ error) {
	matcher, err := purpose.Matcher(format.Columns, nil)
	if err != nil {
		return false, err
	}
	sheets, err := c.sheets(format.Encoding)
	if err == nil && format.Sheet != "" {
		sheets, err = chooseSheets(sheets, format.Sheet)
	}
	if err != nil {
		return false, err
	}
	for _, sheet := range sheets {
		section := &Section{Sheet: sheet}
		for row, err := range sheet.Rows {
			if err = cmp.Or(err, ctx.Err()); err != nil {
				return false, err
			}
			next, err := section.next(row, matcher)
			if next != nil {
				section, found = next, true
			} else if err == nil {
				err = visit(section, row)
			}
			if err != nil {
				return false, fmt.Errorf("%s: %w", section.Where(row), err)
			}
		}
		if found && sheet.Format == grid.Delimited { // the other sheets are the same text, split otherwise
			break
		}
	}
	return found, nil
}

// next returns the section that a row heads, if it is a header.
func (s *Section) next(row grid.Row, matcher *layout.Matcher) (*Section, error) {
	if !matcher.MayHead(row.Cells) {
		return nil, nil
	}
	head := &header{sheet: s.Sheet, line: row.Line, names: namesOf(row)}
	if head.match = matcher.Match(head.names, nil); !head.match.Complete() {
		return nil, nil
	}
	inquiry, err := head.match.Inquire(row.Line)
	if err == nil {
		err = inquiry.Conclude()
	}
	if err != nil {
		return nil, err
	}
	next := &Section{Sheet: s.Sheet, Columns: map[layout.Field]*Column{}, head: head}
	for _, c := range head.match.Columns {
		next.Columns[c.Field] = new(columnOf(c))
	}
	return next, nil
}
