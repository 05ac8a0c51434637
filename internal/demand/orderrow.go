package demand

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/replenish/replenish/internal/table"
	"github.com/replenish/replenish/internal/table/grid"
	"github.com/replenish/replenish/internal/table/layout"
	"github.com/replenish/replenish/internal/table/notation"
	"github.com/replenish/replenish/schemas"
)

// ordersReader works out what each record of a table of purchase orders says.
type ordersReader struct {
	Orders
	table *table.Reader
	// mapped means that the rows come from a tool, whose columns no flag can name.
	mapped bool

	quantity, receivedQuantity, cancelledQuantity, openQuantity, baseQuantity, unit table.Field
	due, ordered, received, ref, supplier                                           table.Field
	status                                                                          meanings

	faults     map[schemas.Item]string
	firstFault string
	// shifted has the SKUs that ragged rows may have had. One counts if a sound row has it too.
	shifted map[schemas.SKU]string
	// texts has each SKU, location, reference and supplier once, apart from the file.
	texts map[string]string
}

func newOrdersReader(t *table.Reader) *ordersReader {
	return &ordersReader{
		Orders: Orders{Report: Report{File: t.File}}, table: t,
		quantity: t.Field(layout.Quantity), receivedQuantity: t.Field(layout.ReceivedQuantity), cancelledQuantity: t.Field(layout.CancelledQuantity),
		openQuantity: t.Field(layout.OpenQuantity), baseQuantity: t.Field(layout.BaseQuantity), unit: t.Field(layout.Unit),
		due: t.Field(layout.Due), ordered: t.Field(layout.Ordered), received: t.Field(layout.Received), ref: t.Field(layout.Ref), supplier: t.Field(layout.Supplier),
		status: meaningsOf(t.Field(layout.Closed)),
		faults: map[schemas.Item]string{}, shifted: map[schemas.SKU]string{}, texts: map[string]string{},
	}
}

func (r *ordersReader) own(text string) string {
	kept, ok := r.texts[text]
	if !ok {
		kept = strings.Clone(text)
		r.texts[kept] = kept
	}
	return kept
}

func (r *ordersReader) add(record *table.Record) error {
	if record.Role == table.Skipped || record.Role == table.Remark {
		r.leaveOut(NotALine, 1, record.Line)
		return nil
	}
	item, _, fault := r.table.ItemOf(record, 0)
	row := orderRow{ordersReader: r, record: record, fault: fault}
	row.Item, row.Row = schemas.Item{SKU: schemas.SKU(r.own(string(item.SKU))), Location: r.own(item.Location)}, record.Line
	why := Unreadable
	switch {
	case record.Ragged:
		row.fault = r.table.RaggedFault(record)
		r.shifted[schemas.SKU(r.own(string(r.table.Shifted(record))))] = row.fault
	case record.Role == table.NoSKU:
		why = NoSKU
	default:
		why = row.read()
	}
	if why == Unreadable {
		if r.firstFault = cmp.Or(r.firstFault, row.fault); row.Item.SKU != "" {
			r.faults[row.Item] = cmp.Or(r.faults[row.Item], row.fault)
		}
	}
	switch {
	case why != "":
		r.leaveOut(why, 1, record.Line)
		return nil
	case row.Open.Given():
		r.Open = append(r.Open, row.Line)
	default:
		r.Closed = append(r.Closed, row.Line)
	}
	if r.Rows++; len(r.First) < rowsShown {
		r.First = append(r.First, row.Line)
	}
	r.HasLocations = r.HasLocations || row.Item.Location != ""
	return nil
}

// orderRow is one record on its way to being a Line.
type orderRow struct {
	*ordersReader
	Line
	record *table.Record
	fault  string
}

// read fills in the line, or says why it is left out.
func (r *orderRow) read() Why {
	unknown := r.status.read(r.record)
	if r.status.say(layout.Cancelled) {
		return Cancelled
	}
	r.Ref, r.Supplier = r.text(r.ref, schemas.MaxKeyLength), r.text(r.supplier, schemas.MaxKeyLength)
	r.Ordered, r.Due, r.Received = r.date(r.ordered), r.date(r.due), r.date(r.received)
	if r.Ref == "" && r.Ordered+r.Due == 0 && strings.Contains(string(r.Item.SKU), " ") && isSubtotal(r.Item.SKU) && r.texts[string(subtotalOf(r.Item))] != "" {
		return NotALine
	}
	rest := r.rest()
	stated, _ := r.openQuantity.Of(r.record)
	saidOpen := stated.Text != "" || r.status.say(layout.Open) && r.ReceivedQuantity.Given()
	switch {
	case r.fault != "":
		return Unreadable
	// A date of receipt closes a line, unless the system says that the rest is still to come.
	case r.Received.Given() && (r.status.say(layout.Closed) || !rest.IsPositive() || !saidOpen):
		return ""
	case r.status.say(layout.Closed) || !rest.IsPositive():
		return NotOpen
	case unknown != nil:
		r.fault = r.unknownStatus(unknown)
		return Unreadable
	}
	r.Open, r.Received = schemas.NumberOf(rest), 0
	return ""
}

func (r *orderRow) unknownStatus(status *meaning) string {
	header, value := schemas.Printable(schemas.Clip(status.Header, 60)), schemas.Printable(schemas.Clip(status.text, 40))
	text := fmt.Sprintf("On line %d, %s is %q, which may or may not be open.", r.Row, header, value)
	if r.mapped {
		return text + ` Map it to "open" or "closed".`
	}
	return fmt.Sprintf("%s If it is not, add %s; if it is, add %s.", text,
		layout.Orders.Answer(layout.Closed, header+"="+value), layout.Orders.Answer(layout.Closed, header+"="+string(layout.Closed)))
}

// rest reads the quantities, and returns what they leave to come.
func (r *orderRow) rest() decimal.Decimal {
	quantity, received, cancelled, open := r.number(r.quantity), r.number(r.receivedQuantity), r.number(r.cancelledQuantity), r.number(r.openQuantity)
	switch cell, column := r.quantity.Of(r.record); {
	case quantity.Negative():
		r.fail(column, cell, "below zero")
	case !quantity.Given() && !open.Given() && !r.Received.Given() && !r.status.say(layout.Closed):
		_, other := r.openQuantity.Of(r.record)
		r.fail(cmp.Or(column, other), cell, "blank")
	}
	if cell, column := r.receivedQuantity.Of(r.record); received.Negative() {
		r.fail(column, cell, "below zero")
	}
	// The line's unit is so many of the item's own, for so many of itself.
	times, per := decimal.NewFromInt(1), decimal.NewFromInt(1)
	if base := r.number(r.baseQuantity); base.Decimal().IsPositive() && quantity.Decimal().IsPositive() {
		times, per = base.Decimal(), quantity.Decimal()
	} else if unit, _ := r.unit.Of(r.record); unit.Text != "" {
		times = packSize(unit.Text, r.table.Numbers)
	}
	inUnits := func(n schemas.Number) schemas.Number {
		if !n.Given() || times.Equal(per) {
			return n
		}
		return schemas.NumberOf(n.Decimal().Mul(times).DivRound(per, 6))
	}
	if cancelled.Given() && quantity.Given() {
		quantity = schemas.NumberOf(quantity.Decimal().Sub(cancelled.Decimal().Abs()))
	}
	r.Quantity, r.ReceivedQuantity = inUnits(cmp.Or(quantity, open)), inUnits(received)
	if !open.Given() {
		open = schemas.NumberOf(quantity.Decimal().Sub(received.Decimal()))
	}
	return inUnits(open).Decimal()
}

// packSize is how many units a line's unit holds, where its name says so.
func packSize(unit string, numbers *notation.Numbers) decimal.Decimal {
	if size, err := table.PackSize(unit, "", numbers); err == nil && size.Decimal().IsPositive() {
		return size.Decimal()
	}
	return decimal.NewFromInt(1)
}

func (r *orderRow) fail(column *table.Column, cell grid.Cell, expected string) {
	r.fault = cmp.Or(r.fault, badCell(r.Row, column, cell, expected))
}

func (r *orderRow) text(field table.Field, limit int) string {
	if cell, _ := field.Of(r.record); cell.Kind != grid.Unreadable {
		return r.own(schemas.Clip(cell.Text, limit))
	}
	return ""
}

func (r *orderRow) number(field table.Field) schemas.Number {
	cell, column := field.Of(r.record)
	if cell.Text == "" || cell.Text == "-" {
		return ""
	}
	number, ok := r.table.Exact(cell, r.Row)
	switch {
	case !ok:
		r.fail(column, cell, "not a number")
		return ""
	case len(number) > 9 && number.Decimal().Abs().GreaterThan(decimal.NewFromInt(MaxQuantity)):
		r.fail(column, cell, "more than "+schemas.Grouped(MaxQuantity))
		return ""
	case len(number) > 20:
		return schemas.NumberOf(number.Decimal().Round(9))
	}
	return schemas.Number(r.own(string(number)))
}

var (
	// noDates are how people write that there is none yet, folded, and nullDates how databases do.
	noDates   = []string{"", "na", "no", "none", "false", "tba", "tbc", "tbd", "asap", "unknown", "pending", "open", "notyet"}
	nullDates = []string{"0000-00-00", "0001-01-01", "1753-01-01", "1899-12-3", "1900-01-0", "1970-01-01", "9999-12-31", "00.00.0000", "31.12.9999"}
)

func (r *orderRow) date(field table.Field) schemas.Date {
	cell, column := field.Of(r.record)
	if cell.Text == "" || slices.ContainsFunc(nullDates, func(null string) bool { return strings.HasPrefix(cell.Text, null) }) {
		return 0
	}
	day, ok := r.table.Days.Read(cell.Text, r.Row)
	switch {
	case ok && day.Period != "" && column.Field == layout.Due: // it may come on any day of that week or month
		return day.Period.Add(day.Date, 1) - 1
	case !ok && (cell.Kind == grid.Unreadable || !slices.Contains(noDates, layout.Fold(cell.Text))):
		r.fail(column, cell, "not a date")
	}
	return day.Date
}

func (r *ordersReader) finish() (*Orders, error) {
	switch bad := r.leftOut(Unreadable); {
	case bad >= few && bad > r.Rows+r.leftOut(NotOpen)+r.leftOut(Cancelled):
		return nil, r.mostlyUnreadable(r.firstFault)
	case r.nameless():
		return nil, errNameless
	}
	o := r.Orders // a copy, so that the reader's maps are not kept
	slices.SortStableFunc(o.Open, Line.compare)
	slices.SortStableFunc(o.Closed, Line.compare)
	if len(r.shifted) > 0 {
		for _, item := range o.Items() {
			if fault := r.shifted[item.SKU]; fault != "" {
				r.faults[item] = cmp.Or(r.faults[item], fault)
			}
		}
	}
	for _, item := range slices.SortedFunc(maps.Keys(r.faults), schemas.Item.Compare) {
		o.problems = append(o.problems, itemProblem{item, o.name() + ": " + r.faults[item]})
	}
	return &o, nil
}
