package upload

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/demand"
	"github.com/replenish/replenish/internal/present"
	"github.com/replenish/replenish/internal/present/phrase"
	"github.com/replenish/replenish/internal/stockfile"
	"github.com/replenish/replenish/internal/table"
	"github.com/replenish/replenish/internal/table/layout"
	"github.com/replenish/replenish/schemas"
)

const rowsShown = 5

// Report is how one file was read, or why it was not.
type Report struct {
	Kind      config.FileKind
	Name      string
	Channel   config.Channel
	Questions []Question
	Problem   string

	Summary string
	// Columns were read, and have no Field if the header says it. Unread were not.
	Columns []table.Use
	Unread  []string
	Sheet   string
	// Rows are the first few as they were understood, under Heads.
	Heads   []string
	Rows    [][]string
	Remarks []string
	// Undated is set for stock whose time is the planner's word.
	Undated bool

	shape schemas.Digest
}

func (r *Report) stuck() bool { return len(r.Questions) > 0 || r.Problem != "" }

// purposes has the kinds of file whose columns a user may name.
var purposes = map[config.FileKind]layout.Purpose{
	config.StockFile: layout.Stock, config.SalesFile: layout.Sales, config.OrdersFile: layout.Orders, config.LevelsFile: layout.Policy,
}

// Fields are what a header could be read as.
func (r *Report) Fields() (fields []Option) {
	for _, field := range purposes[r.Kind].Fields() {
		fields = append(fields, Option{fieldWords(string(field)), string(field)})
	}
	return fields
}

var fieldNames = map[layout.Field]string{
	layout.SKU: "SKU", layout.StockUnits: "quantity on hand", layout.OnOrder: "quantity on order", layout.Committed: "quantity committed",
	layout.AsOf: "time of the count", layout.Ref: "reference", layout.Due: "date due", layout.Ordered: "date ordered", layout.Received: "date received",
	"uom": "unit", layout.EvidenceID: "evidence ID",
}

func fieldWords(field string) string {
	return cmp.Or(fieldNames[layout.Field(field)], strings.ReplaceAll(field, "_", " "))
}

func (r *Report) ofFile(file table.File, summary string) {
	r.shape, r.Unread, r.Sheet = cmp.Or(file.Shape, "none"), file.Unread, file.Sheet
	r.Summary = summary + phrase.Label(", on the sheet ", file.Sheet) + phrase.If(file.Layout != "plain", phrase.Label(", laid out as ", file.Layout)) + "."
	for _, use := range file.Columns {
		words := fieldWords(use.Field)
		r.Columns = append(r.Columns, table.Use{Field: phrase.If(!strings.EqualFold(words, use.Header), words), Header: use.Header})
	}
	r.remark(file.Caveat)
	r.leftOut(len(file.NoSKU), "no SKU", file.NoSKU)
	r.leftOut(len(file.Skipped), "totals, notes or repeated headers", file.Skipped)
}

func (r *Report) remark(text string) {
	if text = present.WithoutFlags(text); text != "" {
		r.Remarks = append(r.Remarks, text)
	}
}

func (r *Report) leftOut(rows int, why string, lines []int) {
	if rows > 0 {
		r.remark(fmt.Sprintf("%s left out: %s, as on line %d.", schemas.Count(rows, "row"), why, lines[0]))
	}
}

// faults counts the rows that cannot be used, and keeps the first one's cause.
type faults struct {
	count int
	first string
}

func (f *faults) see(problem string) {
	if problem != "" {
		f.count, f.first = f.count+1, cmp.Or(f.first, problem)
	}
}

func (r *Report) held(f faults, noun string) {
	if f.count > 0 {
		r.remark(schemas.Count(f.count, noun) + " cannot be used, and may be held. " + f.first)
	}
}

// row adds one of the first rows, as pairs of a heading and a value. A heading appears once it has a value.
func (r *Report) row(pairs ...string) {
	if len(r.Rows) == rowsShown {
		return
	}
	cells, at := make([]string, len(r.Heads)), 0
	for i := 0; i < len(pairs); i += 2 {
		head, value := pairs[i], pairs[i+1]
		if known := slices.Index(r.Heads, head); known >= 0 {
			cells[known], at = value, known+1
		} else if value != "" {
			r.Heads, cells = slices.Insert(r.Heads, at, head), slices.Insert(cells, at, value)
			for n := range r.Rows {
				r.Rows[n] = slices.Insert(r.Rows[n], at, "")
			}
			at++
		}
	}
	r.Rows = append(r.Rows, cells)
}

func itemPairs(line int, item schemas.Item, more ...string) []string {
	return append([]string{"Line", strconv.Itoa(line), "SKU", string(item.SKU), "Location", item.Location}, more...)
}

func levelPairs(levels schemas.Levels, supplier string, discontinued bool) (pairs []string) {
	for _, field := range schemas.Fields {
		pairs = append(pairs, phrase.Upper(fieldWords(field.Name)), *field.In(&levels))
	}
	return append(pairs, "Supplier", supplier, "Discontinued", phrase.If(discontinued, "yes"))
}

func day(d schemas.Date) string {
	if !d.Given() {
		return ""
	}
	return d.Time().Format("2 Jan 2006") // the month is spelled, so that a wrong order shows
}

func (r *Report) ofStock(stock *stockfile.Table, zone *time.Location) {
	r.ofFile(stock.File, schemas.Count(stock.Len(), "item"))
	r.Undated = !stock.HasTime
	var bad faults
	for i := range stock.Len() {
		s := stock.Snapshot(i)
		if bad.see(s.Problem.Detail); i < rowsShown {
			r.row(append(itemPairs(s.Line, s.Item, "Name", s.Name, "On hand", string(s.StockUnits), "On order", string(s.OnOrder), "Committed", string(s.Committed),
				"Position", string(s.Position), "Counted", phrase.If(!s.AsOf.IsZero(), present.When(s.AsOf, zone))), levelPairs(s.Levels, s.Supplier, s.Discontinued)...)...)
		}
	}
	r.held(bad, "item")
}

func (r *Report) ofLevels(levels *stockfile.Policies) {
	r.ofFile(levels.File, schemas.Count(levels.Len(), "item"))
	var bad faults
	for row := range levels.Rows() {
		if bad.see(row.Problem); len(r.Rows) < rowsShown {
			r.row(append(itemPairs(row.Line, row.Item, levelPairs(row.Levels, row.Supplier, row.Discontinued)...), "Successor", string(row.Successor))...)
		}
	}
	r.held(bad, "item")
}

func (r *Report) ofSuppliers(suppliers *stockfile.Suppliers) {
	r.ofFile(suppliers.File, schemas.Count(len(suppliers.Rows), "supplier"))
	var bad faults
	for _, row := range suppliers.Rows {
		bad.see(row.Problem)
		r.row("Line", strconv.Itoa(row.Line), "Supplier", row.Name, "Minimum order value", string(row.Minimum), "Currency", row.Currency,
			"Lead time in days", string(row.LeadDays), "Order days", phrase.If(row.OrderDays != 0, row.OrderDays.String()), "Days between orders", string(row.ReviewDays))
	}
	r.held(bad, "supplier")
}

func (r *Report) ofReport(report demand.Report, summary string) {
	r.ofFile(report.File, summary)
	for _, out := range report.LeftOut {
		r.leftOut(out.Rows, string(out.Why), out.Lines)
	}
}

func (r *Report) ofOrders(orders *demand.Orders) {
	r.ofReport(orders.Report, schemas.Count(len(orders.Open), "line")+" open and "+schemas.Grouped(len(orders.Closed))+" closed")
	for _, line := range orders.First {
		r.row(itemPairs(line.Row, line.Item, "Reference", line.Ref, "Supplier", line.Supplier, "Quantity", string(line.Quantity), "Still to come", string(line.Open),
			"Ordered", day(line.Ordered), "Due", day(line.Due), "Received", day(line.Received))...)
	}
	var bad faults
	for _, item := range orders.Items() {
		bad.see(orders.For(item).Problem)
	}
	r.held(bad, "item")
}

// ofSales shows only what package demand keeps of a sale, which names no customer.
func (r *Report) ofSales(sales *demand.Sales) {
	summary := schemas.Count(sales.Len(), "item") + phrase.If(sales.Rows > 0, ", from "+day(sales.From)+" to "+day(sales.Until-1)) + phrase.Label(", by ", sales.Period)
	r.ofReport(sales.Report, summary)
	for _, sale := range sales.First {
		r.row(itemPairs(sale.Line, sale.Item, "Date", day(sale.Date), "Sold", string(sale.Quantity), "Out of stock", phrase.If(sale.OutOfStock, "yes"))...)
	}
	var bad faults
	for item := range sales.Items() {
		bad.see(item.Problem)
	}
	r.held(bad, "item")
}
