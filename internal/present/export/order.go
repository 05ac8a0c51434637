package export

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/xuri/excelize/v2"

	"github.com/replenish/replenish/internal/present"
	"github.com/replenish/replenish/internal/present/phrase"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/schemas"
)

// OrderSheet is one supplier's order, fit to send: nothing on it speaks of stock or of decisions. It can
// still be handed in.
type OrderSheet struct {
	Supplier, Ref string
	// Date is the order's. Due, if given, is when all of it is wanted.
	Date, Due schemas.Date
	Lines     []worklist.Line
}

// DraftSheet is the order that a draft would make, with its top-ups if the planner has chosen them.
func DraftSheet(d worklist.Draft, topUp bool, terms worklist.Terms, now time.Time) OrderSheet {
	s := OrderSheet{Supplier: d.Name, Ref: terms.Ref, Date: schemas.DateOf(now), Lines: d.Chosen(topUp)}
	if !terms.Due.IsZero() {
		s.Due = schemas.DateOf(terms.Due)
	}
	return s.sorted()
}

// PlacedSheet is an order as it has been recorded. A transfer has no sheet.
func PlacedSheet(o worklist.Order, zone *time.Location) OrderSheet {
	s := OrderSheet{Supplier: o.Supplier, Ref: o.Ref, Date: schemas.DateOf(o.MadeAt.In(zone))}
	s.Lines = slices.DeleteFunc(slices.Clone(o.Takes), func(l worklist.Line) bool { return l.Take.Transfer() })
	if !slices.ContainsFunc(s.Lines, func(l worklist.Line) bool { return ofTake(l).Due != ofTake(s.Lines[0]).Due }) {
		s.Due = schemas.DateOf(o.Due.In(zone))
	}
	return s.sorted()
}

// sorted hides how urgent each line is, and puts together those for one address.
func (s OrderSheet) sorted() OrderSheet {
	slices.SortStableFunc(s.Lines, func(a, b worklist.Line) int {
		return cmp.Or(cmp.Compare(a.Location, b.Location), cmp.Compare(cmp.Or(a.Code, string(a.SKU)), cmp.Or(b.Code, string(b.SKU))))
	})
	return s
}

func (s OrderSheet) rows() []row {
	rows := make([]row, len(s.Lines))
	for i, line := range s.Lines {
		if rows[i] = (row{Line: line, Due: s.Due}); line.Take.ID != 0 {
			rows[i] = ofTake(line)
		}
	}
	return rows
}

// The headers that a sheet's layout goes by.
const (
	quantityHeader, priceHeader, valueHeader, dueHeader = "Quantity", "Unit price", "Value", "Deliver by"
	nameHeader, currencyHeader, refHeader, dateHeader   = "Description", "Currency", "Reference", "Order date"
)

var sent = []column[row]{
	text("Supplier code", 16, func(r *row) string { return r.Code }),
	text("SKU", 16, func(r *row) string { return string(r.SKU) }),
	text(nameHeader, 40, func(r *row) string { return r.Name }),
	text("Deliver to", 14, func(r *row) string { return r.Location }),
	number(quantityHeader, func(r *row) schemas.Number { quantity, _, _ := present.Purchase(&r.Line); return quantity }),
	text("Unit", 14, func(r *row) string { _, unit, _ := present.Purchase(&r.Line); return unit }),
	number(priceHeader, func(r *row) schemas.Number { _, _, price := present.Purchase(&r.Line); return price }),
	number(valueHeader, func(r *row) schemas.Number { return r.Value() }),
	text(currencyHeader, 10, func(r *row) string { return r.Price.Currency }),
	date(dueHeader, func(r *row) string { return r.Due.String() }),
}

// filled leaves out the columns that no row has anything in.
func filled(columns []column[row], rows []row) []column[row] {
	return slices.DeleteFunc(slices.Clone(columns), func(c column[row]) bool {
		return !slices.ContainsFunc(rows, func(r row) bool { return c.value(&r) != "" })
	})
}

// CSV writes a plain table. It can hide nothing, so it has no IDs: handed in, it is known by its rows,
// its reference and its date.
func (s OrderSheet) CSV(out io.Writer) error {
	rows := s.rows()
	return table[row]{rows: Values(rows), columns: filled(slices.Concat([]column[row]{
		text("Supplier", 0, func(*row) string { return s.Supplier }),
		text(refHeader, 0, func(*row) string { return s.Ref }),
		date(dateHeader, func(*row) string { return s.Date.String() }),
	}, sent), rows)}.CSV(out)
}

// headerRow leaves room above it for the title, the order's details and a gap.
const headerRow = 7

// XLSX writes a sheet that is set up to print. A draft's IDs are in hidden columns.
func (s OrderSheet) XLSX(out io.Writer) (err error) {
	p := &printed{OrderSheet: s, file: excelize.NewFile(), rows: s.rows(), total: worklist.TotalOf(s.Lines)}
	defer func() { err = errors.Join(err, p.file.Close()) }()
	// What every line shares is said once.
	p.columns = slices.DeleteFunc(filled(sent, p.rows), func(c column[row]) bool {
		return c.header == currencyHeader && p.total.Others == nil && p.total.Value.Given() || c.header == dueHeader && s.Due.Given()
	})
	p.shown = len(p.columns)
	if len(s.Lines) > 0 && s.Lines[0].Take.ID == 0 {
		p.columns = append(p.columns, decisionID, takeID)
	}
	p.try(p.file.SetSheetName(p.file.GetSheetName(0), orderSheetName))
	p.title()
	p.table()
	p.setUpPage(p.totals(headerRow + len(p.rows) + 1))
	if p.err != nil {
		return p.err
	}
	return p.file.Write(out)
}

const orderSheetName = "Order"

// printed is an order sheet being laid out. It keeps the first error.
type printed struct {
	OrderSheet
	file    *excelize.File
	rows    []row
	total   worklist.Total
	columns []column[row]
	// shown counts the columns that are not hidden.
	shown int
	err   error
}

func (p *printed) try(err error) { p.err = cmp.Or(p.err, err) }

func (p *printed) style(s excelize.Style) int {
	id, err := p.file.NewStyle(&s)
	p.try(err)
	return id
}

func letter(column int) string {
	name, _ := excelize.ColumnNumberToName(column + 1) // There are only a few.
	return name
}

func at(column, row int) string { return letter(column) + strconv.Itoa(row) }

func (p *printed) column(header string) int {
	return slices.IndexFunc(p.columns, func(c column[row]) bool { return c.header == header })
}

func (p *printed) set(cell string, kind cellKind, text string, style int) {
	if text != "" {
		p.try(p.file.SetCellValue(orderSheetName, cell, cellValue(kind, text)))
	}
	p.try(p.file.SetCellStyle(orderSheetName, cell, cell, style))
}

var (
	toLeft  = &excelize.Alignment{Horizontal: "left", Vertical: "top"}
	toRight = &excelize.Alignment{Horizontal: "right", Vertical: "top"}
	wrapped = &excelize.Alignment{Horizontal: "left", Vertical: "top", WrapText: true, Indent: 1}
	strong  = &excelize.Font{Bold: true}
)

const (
	moneyFormat = "#,##0.00"
	priceFormat = "#,##0.00####"
)

func (p *printed) title() {
	p.set("A1", textCell, "Purchase order", p.style(excelize.Style{Font: &excelize.Font{Bold: true, Size: 18}}))
	p.try(p.file.SetRowHeight(orderSheetName, 1, 30))
	label := p.style(excelize.Style{Font: strong, Alignment: toLeft})
	styles := map[cellKind]int{
		textCell: p.style(excelize.Style{NumFmt: textFormat, Alignment: toLeft}), dateCell: p.style(excelize.Style{CustomNumFmt: new(dateFormat), Alignment: toLeft}),
	}
	for i, detail := range []struct {
		label, text string
		kind        cellKind
	}{{"Supplier", p.Supplier, textCell}, {refHeader, p.Ref, textCell}, {dateHeader, p.Date.String(), dateCell}, {dueHeader, p.Due.String(), dateCell}} {
		if detail.label != dueHeader || p.column(dueHeader) < 0 {
			p.set(at(0, i+2), textCell, detail.label, label)
			p.set(at(1, i+2), detail.kind, detail.text, styles[detail.kind])
		}
	}
}

func (p *printed) table() {
	rule := []excelize.Border{{Type: "bottom", Color: "BFC5CA", Style: 1}}
	quantity, price := p.column(quantityHeader), p.column(priceHeader)
	for i, c := range p.columns {
		cell, header, width := excelize.Style{Border: rule, Alignment: toRight}, c.header, 12
		switch {
		case c.kind == textCell:
			cell.NumFmt, cell.Alignment = textFormat, wrapped
		case c.kind == dateCell:
			cell.CustomNumFmt = new(dateFormat)
		case header == priceHeader:
			cell.CustomNumFmt = new(priceFormat)
		case header == valueHeader:
			if cell.CustomNumFmt = new(moneyFormat); p.column(currencyHeader) < 0 {
				header += phrase.Label(", ", p.total.Currency)
			}
		}
		p.set(at(i, headerRow), textCell, header, p.style(excelize.Style{Font: strong, Fill: headerFill, Alignment: cell.Alignment}))
		style := p.style(cell)
		for n := range p.rows {
			text, line := c.value(&p.rows[n]), headerRow+1+n
			p.set(at(i, line), c.kind, text, style)
			// A changed quantity changes the value and the total with it.
			if width = max(width, ansi.StringWidth(text)); c.header == valueHeader && text != "" {
				p.try(p.file.SetCellFormula(orderSheetName, at(i, line), at(quantity, line)+"*"+at(price, line)))
			}
		}
		p.try(p.file.SetColWidth(orderSheetName, letter(i), letter(i), float64(min(max(width, len(header))+4, 48))))
		p.try(p.file.SetColVisible(orderSheetName, letter(i), i < p.shown))
	}
}

// totals writes one for each currency from a row on, and returns the last row that is used.
func (p *printed) totals(line int) int {
	value, currency := p.column(valueHeader), p.column(currencyHeader)
	if value < 0 {
		return line - 1
	}
	span := func(column int) string { return at(column, headerRow+1) + ":" + at(column, headerRow+len(p.rows)) }
	label, figure := p.style(excelize.Style{Font: strong, Alignment: toRight}), p.style(excelize.Style{Font: strong, CustomNumFmt: new(moneyFormat)})
	for _, sum := range append([]worklist.Money{p.total.Money}, p.total.Others...) {
		if !sum.Value.Given() {
			continue
		}
		formula := "SUM(" + span(value) + ")"
		if currency >= 0 {
			p.set(at(currency, line), textCell, sum.Currency, p.style(excelize.Style{Font: strong, NumFmt: textFormat, Alignment: wrapped}))
			formula = fmt.Sprintf("SUMPRODUCT(--(%s=%s),%s)", span(currency), at(currency, line), span(value))
		}
		p.set(at(value-1, line), textCell, "Total", label)
		p.set(at(value, line), numberCell, string(sum.Value), figure)
		p.try(p.file.SetCellFormula(orderSheetName, at(value, line), formula))
		line++
	}
	if p.total.Uncosted == 0 {
		return line - 1
	}
	p.set(at(value, line), textCell, "Not counting "+schemas.Count(p.total.Uncosted, "line")+" with no price", p.style(excelize.Style{Alignment: toRight}))
	return line
}

func (p *printed) setUpPage(lastRow int) {
	const a4, wide = 9, 6
	orientation := "portrait"
	if p.shown > wide+1 {
		orientation = "landscape"
	}
	// In a footer, an ampersand starts a code, and what follows may be taken for part of it.
	footer := strings.ReplaceAll(schemas.Clip(schemas.Printable(phrase.Join(", ", p.Supplier, p.Ref)), 80), "&", "&&")
	p.try(p.file.SetPageLayout(orderSheetName, &excelize.PageLayoutOptions{Size: new(a4), Orientation: &orientation, FitToWidth: new(1), FitToHeight: new(0)}))
	p.try(p.file.SetSheetProps(orderSheetName, &excelize.SheetPropsOptions{FitToPage: new(true)}))
	p.try(p.file.SetSheetView(orderSheetName, 0, &excelize.ViewOptions{ShowGridLines: new(false)}))
	p.try(p.file.SetHeaderFooter(orderSheetName, &excelize.HeaderFooterOptions{OddFooter: "&L " + footer + "&RPage &P of &N"}))
	p.try(p.file.SetDefinedName(&excelize.DefinedName{
		Name: "_xlnm.Print_Titles", Scope: orderSheetName, RefersTo: fmt.Sprintf("%s!$%d:$%[2]d", orderSheetName, headerRow),
	}))
	p.try(p.file.SetDefinedName(&excelize.DefinedName{
		Name: "_xlnm.Print_Area", Scope: orderSheetName, RefersTo: fmt.Sprintf("%s!$A$1:$%s$%d", orderSheetName, letter(max(1, p.shown-1)), lastRow),
	}))
}
