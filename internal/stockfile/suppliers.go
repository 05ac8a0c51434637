package stockfile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/policy"
	"github.com/replenish/replenish/internal/table"
	"github.com/replenish/replenish/internal/table/grid"
	"github.com/replenish/replenish/internal/table/layout"
	"github.com/replenish/replenish/internal/table/notation"
	"github.com/replenish/replenish/schemas"
)

// Suppliers is one version of a suppliers file. It is safe for concurrent use.
type Suppliers struct {
	table.Contents
	// Rows has one for each supplier, in the file's order.
	Rows   []SupplierRow
	places map[policy.NameKey]int
}

// SupplierRow is what the file says of one supplier.
type SupplierRow struct {
	schemas.SupplierTerms
	Line int
	// Problem says why the row cannot be used, if it cannot. It names the file and the line.
	Problem string
}

// For finds a supplier's row, whatever the case or spacing of its name. The file may be nil.
func (s *Suppliers) For(name string) (SupplierRow, bool) {
	if s != nil && name != "" {
		if i, ok := s.places[policy.KeyOf(name)]; ok {
			return s.Rows[i], true
		}
	}
	return SupplierRow{}, false
}

// ReadSuppliers reads a suppliers file once it has settled. The export's encoding and decimal mark count
// only if this file does not show its own.
func ReadSuppliers(ctx context.Context, path string, export config.FileFormat) (*Suppliers, error) {
	contents, err := table.Load(ctx, path)
	if err != nil {
		return nil, err
	}
	return ParseSuppliers(ctx, contents, export)
}

// ParseSuppliers is ReadSuppliers for bytes that have been read.
func ParseSuppliers(ctx context.Context, contents table.Contents, export config.FileFormat) (*Suppliers, error) {
	s, err := parseSuppliers(ctx, contents, config.FileFormat{Sheet: export.Sheet})
	doubtful := err != nil || slices.ContainsFunc(s.Rows, func(r SupplierRow) bool { return r.Problem != "" })
	if doubtful && export.Encoding+export.Decimal != "" {
		if err == nil {
			export.Encoding = ""
		}
		s, err = parseSuppliers(ctx, contents, config.FileFormat{Encoding: export.Encoding, Decimal: export.Decimal, Sheet: export.Sheet})
	}
	return s, table.InFile(contents.Path, err)
}

const supplierHeaders = "Supplier, and any of Minimum order value, Lead time, Order days and Currency"

// termWords are in headers that may be meant for one of the terms.
var termWords = map[layout.Field]*regexp.Regexp{
	layout.MinimumValue: regexp.MustCompile(`^min|minimum`), layout.SupplierLeadTime: regexp.MustCompile(`^lead(time|day|week|$)`),
	layout.OrderDays: regexp.MustCompile(`order(ing)?(week)?day|daysoforder|daystoorder`),
}

func parseSuppliers(ctx context.Context, contents table.Contents, f config.FileFormat) (*Suppliers, error) {
	reader, err := contents.Open(ctx, layout.Suppliers, f, config.Memory{})
	if _, unclear := errors.AsType[*layout.Question](err); unclear || err == nil && reader.Match == nil {
		return nil, errors.New("its headers must be " + supplierHeaders)
	} else if err != nil {
		return nil, err
	}
	if key := &reader.File.Columns[0]; layout.Fold(key.Header) == "sku" {
		return nil, errors.New("it has a row for each SKU, which is for --policy; a suppliers file has the headers " + supplierHeaders)
	}
	reader.File.Columns[0].Field = string(layout.Supplier)
	for _, header := range reader.Unread {
		for field, words := range termWords {
			if !reader.Match.Has(field) && words.MatchString(layout.Fold(header)) {
				return nil, fmt.Errorf("the column %q could change an order, and is not understood; the headers are %s", schemas.Clip(header, 60), supplierHeaders)
			}
		}
	}
	measures := reader.Numbers.Measures()
	kinds := map[layout.Field]schemas.Kind{layout.MinimumValue: schemas.Money, layout.SupplierLeadTime: schemas.Days}
	rows, err := reader.Keep(ctx, func(column int, cell grid.Cell, _ int) {
		if kind := kinds[reader.Columns[column].Field]; kind != 0 && cell.Kind == grid.Text {
			measures.Survey(kind, cell.Text)
		}
	})
	if _, unclear := errors.AsType[*layout.Question](err); unclear {
		return nil, errors.New("two columns say the same thing; keep one each of " + supplierHeaders)
	} else if rows != nil && len(rows.All) == 0 && len(reader.NoSKU) > 0 {
		return nil, errors.New("no row names its supplier")
	} else if err != nil {
		return nil, err
	}
	contents.File = reader.File
	s := &Suppliers{Contents: contents, places: map[policy.NameKey]int{}}
	for i := range rows.All {
		s.add(&rows.All[i], reader.Columns, measures)
	}
	return s, nil
}

func (s *Suppliers) add(r *table.Row, columns []table.Column, measures *notation.Measures) {
	file := schemas.Printable(filepath.Base(s.Path))
	row := SupplierRow{Line: int(r.Line), SupplierTerms: schemas.SupplierTerms{Name: string(r.SKU), Origin: fmt.Sprintf("%s line %d", file, r.Line)}}
	if r.Fault != nil {
		row.Problem = file + ": " + *r.Fault
	}
	rest := r.Cells
	for _, c := range columns {
		var cell grid.Cell
		if cell, rest = rest.Next(); cell.Kind == grid.Text && slices.Contains(blanks, layout.Fold(cell.Text)) {
			continue
		}
		if err := row.read(c.Field, cell, measures); err != nil {
			row.Problem = cmp.Or(row.Problem, fmt.Sprintf("%s: On line %d, %s is %s.", file, r.Line, schemas.Clip(c.Header, 60), err))
		}
	}
	key := policy.KeyOf(row.Name)
	i, twice := s.places[key]
	if !twice {
		s.places[key], s.Rows = len(s.Rows), append(s.Rows, row)
		return
	}
	first := &s.Rows[i]
	if row.Name, row.Origin = first.Name, first.Origin; row.SupplierTerms != first.SupplierTerms || row.Problem != "" {
		first.Problem = cmp.Or(first.Problem, fmt.Sprintf("%s: The supplier is on lines %d and %d, which differ. Keep one row for it.", file, first.Line, row.Line))
	}
}

// reviews are the words for ordering every so many days.
var reviews = map[string]schemas.Number{"weekly": "7", "everyweek": "7", "fortnightly": "14", "monthly": "30", "everymonth": "30"}

// read puts a cell that is not blank in its field. An error completes the sentence "the cell is ...".
func (row *SupplierRow) read(field layout.Field, cell grid.Cell, measures *notation.Measures) (err error) {
	amount := func(kind schemas.Kind) (n schemas.Number, err error) {
		if cell.Kind == grid.Text {
			n, err = measures.Read(kind, cell.Text)
		} else {
			n, err = table.Number(cell, nil)
		}
		if n.Negative() {
			return "", fmt.Errorf("%s, which is below zero", n)
		}
		return n, err
	}
	switch text := cell.Text; {
	case cell.Kind == grid.Unreadable:
		return errors.New(text)
	case field == layout.MinimumValue:
		if row.Minimum, err = amount(schemas.Money); row.Minimum == "0" {
			row.Minimum = ""
		}
		row.Currency = policy.CurrencyOf(notation.Currency(text), "")
	case field == layout.SupplierLeadTime:
		row.LeadDays, err = amount(schemas.Days)
	case field == layout.SupplierCurrency:
		stated := policy.CurrencyOf(schemas.Clip(text, 20), "")
		if policy.CurrencyOf(row.Currency, stated) != stated {
			return fmt.Errorf("%s, and the minimum is in %s", stated, row.Currency)
		}
		row.Currency = stated
	default:
		return row.readOrderDays(text, measures)
	}
	return err
}

func (row *SupplierRow) readOrderDays(text string, measures *notation.Measures) error {
	var ok bool
	if row.OrderDays, ok = notation.Weekdays(text); ok {
		return nil
	}
	row.OrderDays, row.ReviewDays = 0, reviews[layout.Fold(text)]
	// A bare number may be a day of the week or of the month, or the days between orders.
	if length := strings.TrimPrefix(strings.ToLower(text), "every "); !row.ReviewDays.Given() && strings.Trim(length, "0123456789.,") != "" {
		row.ReviewDays, _ = measures.Read(schemas.Days, length)
	}
	if !row.ReviewDays.Decimal().IsPositive() {
		return fmt.Errorf(`%q; write days such as "Mon, Thu" or "daily", or a time between orders such as "every 2 weeks"`, schemas.Clip(text, 40))
	}
	return nil
}
