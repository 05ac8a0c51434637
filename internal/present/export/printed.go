package export

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/xuri/excelize/v2"

	"github.com/replenish/replenish/internal/present/phrase"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/schemas"
)

// headerRow leaves room above it for the title, the order's details and a gap.
const headerRow = 7

// XLSX writes a sheet that is set up to print. A draft's IDs are in hidden columns.
func (s OrderSheet) XLSX(out io.Writer) (err error) {
	p := &printed{OrderSheet: s, file: excelize.NewFile(), rows: s.rows(), total: worklist.TotalOf(s.Lines)}
	defer func() { err = errors.Join(err, p.file.Close()) }()
	p.columns = s.shown(p.rows, p.total)
	p.shown = len(p.columns)
	if len(s.Lines) > 0 && s.Lines[0].Take.ID == 0 {
		p.columns = append(p.columns, decisionID, takeID)
	}
	p.try(p.file.SetSheetName(p.file.GetSheetName(0), orderSheetName))
	p.title()
	p.table()
	p.totals()
	p.setUpPage()
	if p.write(); p.err != nil {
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
	shown  int
	widths []float64
	cells  [][]any
	err    error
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

// set fills a cell, whose line counts from 1. With a formula, the text is its result.
func (p *printed) set(column, line int, kind cellKind, text, formula string, style int) {
	for len(p.cells) < line {
		p.cells = append(p.cells, make([]any, max(2, len(p.columns))))
	}
	cell := excelize.Cell{StyleID: style}
	if text != "" {
		cell.Value, cell.Formula = cellValue(kind, text), formula
	}
	p.cells[line-1][column] = cell
}

// write streams the cells, which is the one way in which a formula keeps a number for its result. A
// preview shows that, and calculates nothing.
func (p *printed) write() {
	sheet, err := p.file.NewStreamWriter(orderSheetName)
	if p.try(err); err != nil {
		return
	}
	for i, width := range p.widths {
		p.try(sheet.SetColWidth(i+1, i+1, width))
		p.try(sheet.SetColVisible(i+1, i+1, i < p.shown))
	}
	for i, cells := range p.cells {
		p.try(sheet.SetRow(at(0, i+1), cells))
	}
	p.try(sheet.Flush())
}

var (
	toLeft  = &excelize.Alignment{Horizontal: "left", Vertical: "top"}
	toRight = &excelize.Alignment{Horizontal: "right", Vertical: "top"}
	wrapped = &excelize.Alignment{Horizontal: "left", Vertical: "top", WrapText: true, Indent: 1}
	strong  = &excelize.Font{Bold: true, Family: typeface, Size: 11}
)

const (
	typeface    = "Calibri" // which a new workbook has
	moneyFormat = "#,##0.00"
	priceFormat = "#,##0.00####"
)

func (p *printed) title() {
	p.set(0, 1, textCell, "Purchase order", "", p.style(excelize.Style{Font: &excelize.Font{Bold: true, Family: typeface, Size: 18}}))
	label := p.style(excelize.Style{Font: strong, Alignment: toLeft})
	styles := map[cellKind]int{
		textCell: p.style(excelize.Style{NumFmt: textFormat, Alignment: toLeft}), dateCell: p.style(excelize.Style{CustomNumFmt: new(dateFormat), Alignment: toLeft}),
	}
	for i, detail := range []struct {
		label, text string
		kind        cellKind
	}{{"Supplier", p.Supplier, textCell}, {refHeader, p.Ref, textCell}, {dateHeader, p.Date.String(), dateCell}, {dueHeader, p.Due.String(), dateCell}} {
		if detail.label != dueHeader || p.column(dueHeader) < 0 {
			p.set(0, i+2, textCell, detail.label, "", label)
			p.set(1, i+2, detail.kind, detail.text, "", styles[detail.kind])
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
		p.set(i, headerRow, textCell, header, "", p.style(excelize.Style{Font: strong, Fill: headerFill, Alignment: cell.Alignment}))
		style := p.style(cell)
		for n := range p.rows {
			text, line := c.value(&p.rows[n]), headerRow+1+n
			// A changed quantity changes the value and the total with it.
			formula := ""
			if width = max(width, ansi.StringWidth(text)); c.header == valueHeader {
				formula = at(quantity, line) + "*" + at(price, line)
			}
			p.set(i, line, c.kind, text, formula, style)
		}
		p.widths = append(p.widths, float64(min(max(width, len(header))+4, 48)))
	}
}

// totals writes one for each currency.
func (p *printed) totals() {
	value, currency, line := p.column(valueHeader), p.column(currencyHeader), len(p.cells)+1
	if value < 0 {
		return
	}
	span := func(column int) string { return at(column, headerRow+1) + ":" + at(column, headerRow+len(p.rows)) }
	label, figure := p.style(excelize.Style{Font: strong, Alignment: toRight}), p.style(excelize.Style{Font: strong, CustomNumFmt: new(moneyFormat)})
	for _, sum := range append([]worklist.Money{p.total.Money}, p.total.Others...) {
		if !sum.Value.Given() {
			continue
		}
		formula := "SUM(" + span(value) + ")"
		if currency >= 0 {
			p.set(currency, line, textCell, sum.Currency, "", p.style(excelize.Style{Font: strong, NumFmt: textFormat, Alignment: wrapped}))
			formula = fmt.Sprintf("SUMPRODUCT(--(%s=%s),%s)", span(currency), at(currency, line), span(value))
		}
		p.set(value-1, line, textCell, "Total", "", label)
		p.set(value, line, numberCell, string(sum.Value), formula, figure)
		line++
	}
	if n := p.total.Uncosted; n > 0 {
		p.set(value, line, textCell, "Not counting "+schemas.Count(n, "line")+" with no price", "", p.style(excelize.Style{Alignment: toRight}))
	}
}

func (p *printed) setUpPage() {
	const a4, mostUpright = 9, 7
	orientation := "portrait"
	if p.shown > mostUpright {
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
		Name: "_xlnm.Print_Area", Scope: orderSheetName, RefersTo: fmt.Sprintf("%s!$A$1:$%s$%d", orderSheetName, letter(max(1, p.shown-1)), len(p.cells)),
	}))
}
