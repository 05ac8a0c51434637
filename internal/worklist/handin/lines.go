package handin

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/table"
	"github.com/replenish/replenish/internal/table/grid"
	"github.com/replenish/replenish/internal/table/layout"
)

// The columns of an exported list that are read back.
const (
	ColumnSKU      = string(layout.SKU)
	ColumnLocation = string(layout.Location)
	ColumnSource   = string(layout.Source)
	ColumnQuantity = string(layout.Quantity)
	ColumnDue      = string(layout.Due)
	ColumnRef      = string(layout.Ref)
	ColumnDecision = string(layout.DecisionID)
	ColumnTake     = string(layout.TakeID)
)

// listLine is a row that has something in its quantity cell.
type listLine struct {
	where, sheet string
	number       int
	cells        map[layout.Field]grid.Cell
	// asExported marks a comma-separated file that has decision IDs, or is a supplier's sheet.
	asExported bool
}

var errNoHeader = errors.New("no row has the headers sku and quantity; name others with --column sku=HEADER and --column quantity=HEADER")

var decisionID = regexp.MustCompile(`^d\d+-\d+$`)

// lists gathers the lines of every sheet.
type lists struct {
	lines  []listLine
	sheets []Sheet
	// titled has what the sheet called title says above its header, for all its rows.
	title  string
	titled map[layout.Field]grid.Cell
}

// titles are the labels of a supplier's sheet, folded.
var titles = map[string]layout.Field{"reference": layout.Ref, "deliverby": layout.Due, "orderdate": layout.Ordered}

func readLines(ctx context.Context, contents table.Contents, f config.FileFormat) (l lists, _ error) {
	switch found, err := contents.Sections(ctx, layout.Takes, f, l.add); {
	case err != nil:
		return l, err
	case !found:
		return l, errNoHeader
	}
	return l, nil
}

func (l *lists) add(s *table.Section, row grid.Row) error {
	has := func(fits func(string) bool) bool {
		return slices.ContainsFunc(row.Cells, func(c grid.Cell) bool { return fits(c.Text) })
	}
	if l.titled == nil || l.title != s.Name {
		l.title, l.titled = s.Name, map[layout.Field]grid.Cell{}
	}
	switch {
	case s.Format == grid.JSON:
		return errors.New("this is JSON; export the list with --format csv or --format xlsx")
	case s.Columns == nil && has(decisionID.MatchString):
		return fmt.Errorf("above it, %w", errNoHeader)
	case s.Columns == nil:
		if field := titles[layout.Fold(row.At(0).Text)]; field != "" {
			l.titled[field] = (&table.Column{Column: layout.Column{At: []int{1}}}).Cell(row, 0)
		}
		return nil
	case s.Overflows(row):
		return errors.New("it has more cells than the header; put quotes around a value that contains the separator")
	case s.Name == "" && l.sheets == nil:
		l.sheets = []Sheet{{}}
	}
	line := listLine{
		where: s.Where(row), sheet: s.Name, number: row.Line, cells: map[layout.Field]grid.Cell{},
		asExported: s.Separator == ',' && (s.Columns[layout.DecisionID] != nil || s.Columns[layout.Ordered] != nil),
	}
	for field, column := range s.Columns {
		line.cells[field] = column.Cell(row, 0)
	}
	for field, cell := range l.titled {
		if line.text(field) == "" {
			line.cells[field] = cell
		}
	}
	sku := line.text(layout.SKU)
	if total := table.IsTotal(sku) || sku == "" && has(table.IsTotal); line.text(layout.Quantity) == "" || total && line.text(layout.DecisionID) == "" {
		return nil
	}
	if len(l.sheets) == 0 || l.sheets[len(l.sheets)-1].Name != s.Name {
		l.sheets = append(l.sheets, Sheet{Name: s.Name})
	}
	switch {
	case row.Hidden:
		l.sheets[len(l.sheets)-1].Hidden++
	case s.Hidden:
		return fmt.Errorf("sheet %s is hidden, and has quantities; show it or delete it", s.Name)
	default:
		l.lines = append(l.lines, line)
	}
	return nil
}
