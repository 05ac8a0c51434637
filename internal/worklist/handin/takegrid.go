package handin

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/table/grid"
	"github.com/replenish/replenish/internal/table/layout"
)

// The columns of an exported list that are read back.
const (
	ColumnSKU      = "sku"
	ColumnLocation = "location"
	ColumnSource   = "source"
	ColumnQuantity = "quantity"
	ColumnDue      = "due"
	ColumnRef      = "ref"
	ColumnDecision = "decision_id"
	ColumnTake     = "take_id"
)

type takeField struct {
	name string
	// headers are folded.
	headers []string
}

var takeFields = []takeField{
	{ColumnSKU, []string{"sku", "itemcode"}},
	{ColumnLocation, []string{"location", "warehouse"}},
	{ColumnSource, []string{"source"}},
	{ColumnQuantity, []string{"quantity", "qty", "toorder", "orderquantity", "orderqty"}},
	{ColumnDue, []string{"due", "duedate"}},
	{ColumnRef, []string{"ref", "reference"}},
	{ColumnDecision, []string{"decisionid"}},
	{ColumnTake, []string{"takeid"}},
}

// listLine is a row that has something in its quantity cell.
type listLine struct {
	where, sheet string
	number       int
	cells        map[string]grid.Cell
	// asExported marks a comma-separated file that has decision IDs.
	asExported bool
}

var errNoHeader = errors.New("no row has the headers sku and quantity; name others with --column sku=HEADER and --column quantity=HEADER")

// readLines reads every sheet of a workbook, or delimited text with the separator that fits it.
func readLines(ctx context.Context, data string, f config.FileFormat) (lines []listLine, used []Sheet, err error) {
	for name := range f.Columns {
		if !slices.ContainsFunc(takeFields, func(field takeField) bool { return field.name == name }) {
			return nil, nil, fmt.Errorf("--column %s: a list has sku, location, source, quantity, due and ref", name)
		}
	}
	sheets, err := grid.Open(data, f.Encoding)
	if err != nil {
		return nil, nil, err
	}
	found := false
	for i, sheet := range sheets {
		if sheet.Format == grid.JSON {
			return nil, nil, errors.New("this is JSON; export the list with --format csv or --format xlsx")
		}
		if sheet.Format == grid.Workbook && f.Sheet != "" && !strings.EqualFold(sheet.Name, f.Sheet) {
			continue
		}
		s := listSheet{Sheet: sheet, columns: f.Columns, commas: sheet.Format == grid.Delimited && i == 0}
		switch err := s.read(ctx); {
		case err != nil:
			return nil, nil, err
		case sheet.Hidden && len(s.lines) > 0:
			return nil, nil, fmt.Errorf("sheet %s is hidden, and has quantities; show it or delete it", sheet.Name)
		case s.places != nil && sheet.Format == grid.Delimited:
			return s.lines, []Sheet{{}}, nil
		}
		found, lines = found || s.places != nil, append(lines, s.lines...)
		if len(s.lines)+s.hidden > 0 {
			used = append(used, Sheet{sheet.Name, s.hidden})
		}
	}
	if !found {
		return nil, nil, errNoHeader
	}
	return lines, used, nil
}

// listSheet is a sheet being read.
type listSheet struct {
	grid.Sheet
	columns config.Columns
	commas  bool

	// places is nil until the header is found.
	places map[string]int
	width  int
	lines  []listLine
	hidden int
}

var (
	decisionID = regexp.MustCompile(`^d\d+-\d+$`)
	totalLabel = regexp.MustCompile(`(?i)^\W*(?:grand |sub[- ]?)?(?:totals?|sum)\W*$`)
)

func (s *listSheet) read(ctx context.Context) error {
	for row, err := range s.Rows {
		if err = errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		where := fmt.Sprintf("line %d", row.Line)
		if s.Format == grid.Workbook {
			where = fmt.Sprintf("sheet %s, row %d", s.Name, row.Line)
		}
		if err := s.readRow(row, where); err != nil {
			return fmt.Errorf("%s: %w", where, err)
		}
	}
	return nil
}

func (s *listSheet) readRow(row grid.Row, where string) error {
	has := func(pattern *regexp.Regexp) bool {
		return slices.ContainsFunc(row.Cells, func(c grid.Cell) bool { return pattern.MatchString(c.Text) })
	}
	// A header may come again, where two lists were pasted together.
	switch places, err := s.header(row); {
	case places != nil || err != nil:
		s.places, s.width = places, len(row.Cells)
		return err
	case s.places == nil && has(decisionID):
		return fmt.Errorf("above it, %w", errNoHeader)
	case s.places == nil:
		return nil
	case s.Format == grid.Delimited && slices.ContainsFunc(row.Cells[min(s.width, len(row.Cells)):], func(c grid.Cell) bool { return strings.TrimSpace(c.Text) != "" }):
		return errors.New("it has more cells than the header; put quotes around a value that contains the separator")
	}
	_, hasIDs := s.places[ColumnDecision]
	line := listLine{where: where, sheet: s.Name, number: row.Line, cells: map[string]grid.Cell{}, asExported: s.commas && hasIDs}
	for field, place := range s.places {
		if place < len(row.Cells) {
			line.cells[field] = row.Cells[place]
		}
	}
	sku := line.text(ColumnSKU)
	total := line.text(ColumnDecision) == "" && (totalLabel.MatchString(sku) || sku == "" && has(totalLabel))
	switch quantity := line.text(ColumnQuantity); {
	case quantity == "" || total:
	case row.Hidden:
		s.hidden++
	default:
		s.lines = append(s.lines, line)
	}
	return nil
}

// header returns the place of each field if the row is a header, and otherwise nil.
func (s *listSheet) header(row grid.Row) (map[string]int, error) {
	places := map[string]int{}
	var doubt error
	for place, cell := range row.Cells {
		folded := layout.Fold(cell.Text)
		for _, field := range takeFields {
			named, isNamed := s.columns[field.name]
			if folded == "" || isNamed && !slices.ContainsFunc(named, func(name string) bool { return layout.Fold(name) == folded }) || !isNamed && !slices.Contains(field.headers, folded) {
				continue
			}
			if earlier, twice := places[field.name]; twice {
				doubt = fmt.Errorf("both %q and %q could be the %s; delete one, or choose with --column %[3]s=HEADER", row.Cells[earlier].Text, cell.Text, field.name)
			}
			places[field.name] = place
		}
	}
	has := func(field string) bool { _, ok := places[field]; return ok }
	if !has(ColumnQuantity) || !has(ColumnSKU) && !has(ColumnDecision) {
		return nil, nil
	}
	for field, header := range s.columns {
		if !has(field) {
			return nil, fmt.Errorf("--column %s: no header is %q", field, strings.Join(header, ", "))
		}
	}
	return places, doubt
}
