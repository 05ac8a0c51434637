package handin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/table"
	"github.com/replenish/replenish/internal/table/grid"
	"github.com/replenish/replenish/internal/table/layout"
	"github.com/replenish/replenish/internal/table/notation"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/schemas"
)

// maxListBytes bounds an edited list.
const maxListBytes = 256 << 20

// Read reads a list back after a planner has edited it, or one made by hand with only SKUs and
// quantities. Hidden rows, and rows with a blank or zero quantity, are left out. One unreadable row
// refuses the whole file, before anything is taken.
func Read(ctx context.Context, path string, f config.FileFormat) (list List, err error) {
	if info, err := os.Stat(path); err == nil && info.Size() > maxListBytes {
		return list, fmt.Errorf("%s is larger than %d MiB, which is the limit; export only what is to order, with replenish list --open", path, maxListBytes>>20)
	}
	// There is no wait for a writer: the list is usually still open in the planner's spreadsheet.
	data, err := os.ReadFile(path)
	if err != nil {
		return list, err
	}
	if list, err = Parse(ctx, string(data), f); err != nil {
		return list, fmt.Errorf("%s: %w", path, err)
	}
	return list, nil
}

// Parse is Read for a list that is already in hand.
func Parse(ctx context.Context, data string, f config.FileFormat) (list List, err error) {
	read, err := readLines(ctx, table.Contents{Data: data}, f)
	if err != nil {
		return list, err
	}
	reader, err := surveyLines(read.lines, f)
	if err != nil {
		return list, err
	}
	list.Sheets = read.sheets
	first := map[string]string{}
	for _, line := range read.lines {
		row, err := reader.read(line)
		if err != nil {
			return list, fmt.Errorf("%s: %w", line.where, err)
		}
		if !row.Quantity.Given() {
			continue
		}
		key := fmt.Sprintf("%q %q %q %d %q", row.Source, row.SKU, line.text(layout.Location), row.Decision, row.unpadded())
		if earlier, twice := first[key]; twice {
			return list, fmt.Errorf("%s and %s are the same item; keep one, with the whole quantity", earlier, row.Where)
		}
		first[key], list.Rows = row.Where, append(list.Rows, row)
	}
	return list, nil
}

// lineReader knows how one file writes numbers and dates.
type lineReader struct {
	numbers *notation.Numbers
	times   *notation.Times
	zone    *time.Location
}

func surveyLines(lines []listLine, f config.FileFormat) (r lineReader, err error) {
	// An export that still has its commas has its decimal points too, so 1.125 is not in doubt.
	if f.Decimal == "" && !slices.ContainsFunc(lines, func(l listLine) bool { return !l.asExported || strings.Contains(l.text(layout.Quantity), ",") }) {
		f.Decimal = "."
	}
	if r.numbers, err = notation.NewNumbers(f.Decimal); err != nil {
		return r, err
	}
	zone := cmp.Or(f.TimeZone, "Local")
	if r.times, err = notation.NewTimes(zone, f.DateOrder); err != nil {
		return r, err
	}
	if r.zone, err = time.LoadLocation(zone); err != nil {
		return r, err
	}
	for _, line := range lines {
		if line.cells[layout.Quantity].Kind == grid.Text {
			r.numbers.Survey(line.text(layout.Quantity), line.number)
		}
		r.times.Survey(line.text(layout.Due), line.number)
	}
	return r, errors.Join(r.numbers.Settle(), r.times.Settle())
}

// read returns a row with no quantity for a line that is to be skipped.
func (r lineReader) read(line listLine) (row Row, err error) {
	if row.Quantity, err = r.quantity(line); err != nil || !row.Quantity.Given() {
		return row, err
	}
	for _, field := range slices.Sorted(maps.Keys(line.cells)) {
		if cell := line.cells[field]; cell.Kind == grid.Unreadable && field != layout.Name {
			return row, fmt.Errorf("the %s is %s", field, cell.Text)
		}
	}
	row.Where, row.Sheet, row.Ref = line.where, line.sheet, line.key(layout.Ref)
	row.Source, row.SKU = schemas.SourceName(line.key(layout.Source)), schemas.SKU(line.key(layout.SKU))
	if location := line.key(layout.Location); location != "" {
		row.Location = &location
	}
	if id := line.text(layout.DecisionID); id != "" {
		if err := row.Decision.UnmarshalText([]byte(strings.ToLower(id))); err != nil {
			return row, err
		}
	} else if row.SKU == "" {
		return row, errors.New("it has a quantity but no SKU; give it one, or delete the row")
	}
	if id := line.text(layout.TakeID); id != "" {
		if row.LastTake.UnmarshalText([]byte(id)) != nil {
			return row, fmt.Errorf("the %s is %q, which is not what was exported", layout.TakeID, schemas.Clip(id, 40))
		}
	}
	// The order's date only helps to tell what has happened since, so one that is unclear is passed over.
	row.Dated, _ = r.due(line.text(layout.Ordered))
	row.Unit, row.Description = line.key(layout.OrderUnit), line.key(layout.Name)
	row.Due, err = r.due(line.text(layout.Due))
	return row, err
}

func (r lineReader) quantity(line listLine) (quantity schemas.Number, err error) {
	cell := line.cells[layout.Quantity]
	switch quantity, err = table.Number(cell, r.numbers); {
	case cell.Kind == grid.Time:
		return "", fmt.Errorf("the quantity is the date %s; format the column as numbers and type it again", cell.Text)
	case err != nil:
		return "", fmt.Errorf("the quantity is %w", err)
	case quantity.Negative():
		return "", fmt.Errorf("the quantity is %s; write 0, or nothing, to skip the row", quantity)
	case quantity == "0":
		return "", nil
	}
	return quantity, nil
}

func (r lineReader) due(text string) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	due, err := r.times.Read(text)
	if err != nil {
		return due, fmt.Errorf("the due date is %q, which is not a date such as 2026-10-19", schemas.Clip(text, 40))
	}
	if due = due.In(r.zone); due.Format(time.TimeOnly) == "00:00:00" {
		due = worklist.DueOn(due)
	}
	return due, nil
}

// key reads a cell that names something, without what kept a spreadsheet from changing it.
func (l listLine) key(field layout.Field) string { return notation.Undefuse(l.text(field)) }

func (l listLine) text(field layout.Field) string { return l.cells[field].Text }
