package demand

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/replenish/replenish/internal/table"
	"github.com/replenish/replenish/internal/table/grid"
	"github.com/replenish/replenish/internal/table/layout"
	"github.com/replenish/replenish/internal/table/notation"
	"github.com/replenish/replenish/schemas"
)

// salesReader works out what each record of a sales table says, and tells its tally.
type salesReader struct {
	*tally
	table *table.Reader

	date, year, quantity, returned, order, unit, price, balance table.Field
	status, inStock                                             meanings
	// periods are the columns of a wide table.
	periods []table.Column
	// packs has the size of each unit that has been met.
	packs map[string]float64
}

func newSalesReader(t *table.Reader) *salesReader {
	r := &salesReader{
		tally: newTally(t.File), table: t, packs: map[string]float64{},
		date: t.Field(layout.Date), year: t.Field(layout.Year), quantity: t.Field(layout.Quantity), returned: t.Field(layout.Returned),
		order: t.Field(layout.Group), unit: t.Field(layout.Unit), price: t.Field(layout.Price), balance: t.Field(layout.Balance),
		status: meaningsOf(t.Field(layout.Cancelled)), inStock: meaningsOf(t.Field(layout.InStock)),
	}
	if t.Match == nil {
		return r
	}
	r.periods, r.located = t.Periods(), t.Match.Has(layout.Location)
	r.calendar.numbered, r.calendar.wide = r.order != nil, r.periods != nil
	if r.date != nil {
		r.calendar.headed, t.Days.Weeks = r.date[0].Period, r.date[0].Period == schemas.Weekly
	}
	return r
}

func (r *salesReader) add(record *table.Record) error {
	switch {
	case record.Role == table.Skipped || record.Role == table.Remark:
		r.leaveOut(NotALine, 1, record.Line)
	case record.Ragged:
		r.addRagged(record)
	case r.periods != nil:
		if err := r.addWide(record); err != nil {
			return err
		}
	default:
		r.addLong(record)
	}
	return r.withinLimits()
}

// addRagged holds the item of a row whose cells may have shifted. Its SKU is believed only where no
// cell could be a customer's.
func (r *salesReader) addRagged(record *table.Record) {
	item, _, _ := r.table.ItemOf(record, 0)
	fault := r.table.RaggedFault(record)
	when, _ := r.date.Of(record)
	if believed := r.periods != nil || r.Unread == nil && notation.IsDate(when.Text); believed && item.SKU != "" && (!r.located || r.places[item.Location]) {
		r.fail(item, 0, record.Line, fault)
		return
	}
	r.doubt(record.Line, fault, item, schemas.Item{SKU: r.table.Shifted(record), Location: item.Location})
}

// addLong reads a row that has its own date.
func (r *salesReader) addLong(record *table.Record) {
	line := record.Line
	item, _, fault := r.table.ItemOf(record, 0)
	when, column := r.date.Of(record)
	day, dated := r.dayOf(record, when.Text, column.Ends)
	if !dated && r.isSummary(record, item, when) {
		r.leaveOut(NotALine, 1, line)
		return
	}
	if dated { // any row shows that the export covers its day and its location
		r.calendar.see(day, line)
		r.visit(item.Location)
	}
	if record.Role == table.NoSKU {
		r.leaveOut(NoSKU, 1, line)
		return
	}
	if r.balance != nil && dated {
		cell, _ := r.balance.Of(record)
		if units, ok := r.table.Float(cell, line); ok {
			r.shelve(item, day.Date, units)
		}
	}
	unknown := r.status.read(record)
	units, counted, badUnits := r.unitsOf(record)
	switch why := r.whyNot(record, item, units); {
	case why != "":
		if why != NotSold && units >= 0 {
			r.undo(item, r.orderOf(record))
		}
		r.leaveOut(why, 1, line)
		return
	case !dated && badUnits != "": // so this may be no row of the table, and its first cell no SKU
		r.doubt(line, badUnits, item)
		return
	case !dated:
		fault = badCell(line, column, when, "not a date")
	case unknown != nil:
		fault = badCell(line, unknown.Column, grid.Cell{Text: unknown.text}, "unreadable")
	}
	if unknown := r.inStock.read(record); unknown != nil && !r.counts(unknown.text) {
		fault = badCell(line, unknown.Column, grid.Cell{Text: unknown.text}, "not yes or no")
	}
	out := r.inStock.say(layout.OutOfStock)
	if badUnits != "" && (counted || !out) {
		fault = badUnits
	}
	if fault != "" {
		r.fail(item, day.Date, line, fault)
		return
	}
	if r.status.say(layout.Return) {
		units = -math.Abs(units)
	}
	r.show(item, day.Date, units, out, line)
	if r.Rows++; units < 0 && r.status != nil && (r.order != nil || r.status.say(layout.Refunded)) {
		r.giveBack(item, r.orderOf(record), day.Date, units, line)
		return
	}
	r.count(item, day.Date, units, out, line)
}

// counts reports whether a cell under In stock is how many there were, which is as good as a yes.
func (r *salesReader) counts(text string) bool {
	number, ok := notation.Point.Read(text)
	return ok && !number.Negative()
}

func (r *salesReader) dayOf(record *table.Record, text string, ends bool) (notation.Day, bool) {
	if r.year != nil && (len(text) <= 3 || !strings.ContainsAny(text, "0123456789")) && text != "" {
		year, _ := r.year.Of(record)
		text = year.Text + " " + text
	}
	day, ok := r.table.Days.Read(text, record.Line)
	if ok && ends && day.Period == "" {
		day.Date -= 6
	}
	return day, ok
}

// isSummary reports whether a row that has no date is a heading or a total.
func (r *salesReader) isSummary(record *table.Record, item schemas.Item, when grid.Cell) bool {
	if when.Text != "" {
		return table.IsTotal(when.Text)
	}
	quantity, _ := r.quantity.Of(record)
	// An export numbers all its lines, and labels its totals as it pleases.
	unnumbered := r.order != nil && r.table.Match.Marks != nil && r.orderOf(record) == ""
	return quantity.Text == "" || unnumbered || isSubtotal(item.SKU) ||
		record.Role == table.NoSKU && slices.ContainsFunc(record.Cells, func(c grid.Cell) bool { return isSubtotal(schemas.SKU(c.Text)) })
}

func (r *salesReader) orderOf(record *table.Record) string {
	cell, _ := r.order.Of(record)
	return cell.Text
}

// whyNot says why a row is no sale, if it is not.
func (r *salesReader) whyNot(record *table.Record, item schemas.Item, units float64) Why {
	switch {
	case r.status.say(layout.Cancelled):
		return Cancelled
	case r.status.say(layout.Refunded) && units >= 0:
		return Refunded
	case r.status.say(layout.NotSold), !r.table.Match.Goods(string(item.SKU)):
		return NotSold
	}
	// Stock that was found, lost or thrown away has no price.
	if price, _ := r.price.Of(record); isZero(price.Text) {
		return NotSold
	}
	return ""
}

// isZero reports whether a price is nothing, whatever its currency and however it is written.
func isZero(price string) bool {
	digits, _, _ := strings.Cut(price, "E-")
	return strings.Contains(digits, "0") && !strings.ContainsAny(digits, "123456789")
}

// unitsOf returns a row's net units, whether it gives any, and what is wrong with them.
func (r *salesReader) unitsOf(record *table.Record) (units float64, counted bool, fault string) {
	cell, column := r.quantity.Of(record)
	back, backColumn := r.returned.Of(record)
	if cell.Text != "" || back.Text == "" {
		if units, fault = r.number(cell, column, record.Line); fault != "" {
			return 0, cell.Text != "", fault
		}
	}
	if column.Unsigned {
		units = math.Abs(units)
	}
	if back.Text != "" {
		returned, fault := r.number(back, backColumn, record.Line)
		if fault != "" {
			return 0, true, fault
		}
		units -= math.Abs(returned)
	}
	if unit, _ := r.unit.Of(record); unit.Text != "" {
		if _, met := r.packs[unit.Text]; !met {
			r.packs[strings.Clone(unit.Text)] = packSize(unit.Text, r.table.Numbers).InexactFloat64()
		}
		units *= r.packs[unit.Text]
	}
	return units, true, ""
}

func (r *salesReader) number(cell grid.Cell, column *table.Column, line int) (units float64, fault string) {
	switch units, ok := r.table.Float(cell, line); {
	case !ok:
		return 0, badCell(line, column, cell, "not a number")
	case math.Abs(units) > MaxQuantity:
		return 0, badCell(line, column, cell, "more than "+schemas.Grouped(MaxQuantity))
	default:
		return units, ""
	}
}

// addWide reads a row that has a cell for each period.
func (r *salesReader) addWide(record *table.Record) error {
	line := record.Line
	item, _, fault := r.table.ItemOf(record, 0)
	year, _ := r.year.Of(record)
	switch {
	case record.Role == table.NoSKU:
		r.leaveOut(NoSKU, 1, line)
		return nil
	case strings.Contains(string(item.SKU), " ") && isSubtotal(item.SKU) && r.known(subtotalOf(item)), table.IsTotal(item.Location):
		r.leaveOut(NotALine, 1, line)
		return nil
	}
	days, err := r.headerDays(year.Text)
	switch {
	case err != nil && r.year == nil:
		return err
	case err != nil:
		fault = badCell(line, r.year[0], year, "not a year")
	}
	if r.visit(item.Location); fault != "" {
		r.fail(item, 0, line, fault)
		return nil
	}
	clean := true
	for i := range r.periods {
		cell := r.periods[i].Cell(record.Row, 0)
		if cell.Text == "" || cell.Text == "-" || cell.Text == "–" {
			continue
		}
		r.calendar.see(days[i], line)
		if units, fault := r.number(cell, &r.periods[i], line); fault == "" {
			r.show(item, days[i].Date, units, false, line)
			r.count(item, days[i].Date, units, false, line)
		} else if clean {
			r.fail(item, days[i].Date, line, fault)
			clean = false
		} else {
			r.note(r.itemOf(item), days[i].Date, line, fault)
		}
	}
	if clean {
		r.Rows++
	}
	return nil
}

// subtotalOf returns the item that a label such as "A-1 Total" sums up.
func subtotalOf(label schemas.Item) schemas.SKU {
	words := slices.DeleteFunc(strings.Fields(string(label.SKU)), func(word string) bool { return table.IsTotal(word) || word == "for" })
	return schemas.SKU(strings.Join(words, " "))
}

// headerDays reads the headers of a wide table, for the rows of one year if those give it.
func (r *salesReader) headerDays(year string) ([]notation.Day, error) {
	days, read := r.calendar.columns[year]
	if read {
		return days, nil
	}
	headers := map[schemas.Date]string{}
	for _, period := range r.table.Match.Periods {
		text := period.Date
		if !strings.ContainsAny(text, "0123456789") {
			text = year + " " + strings.TrimSuffix(text, ".")
		}
		day, ok := r.table.Days.Read(text, r.table.HeaderLine())
		if !ok && r.year != nil {
			return nil, fmt.Errorf("the header %q is not a date", period.Header)
		}
		if other, twice := headers[day.Date]; twice && ok {
			r.calendar.clash = fmt.Errorf("the columns %q and %q are for the same period. Keep one, or leave one unread with %s ignore=HEADER", other, period.Header, layout.Sales.Flag)
		} else if !ok { // unless the order of day and month turns out otherwise
			r.calendar.clash = fmt.Errorf("the header %q is not a date in the same order as the others. Correct it, or see --date-order", period.Header)
		}
		headers[day.Date], days = period.Header, append(days, day)
	}
	r.calendar.columns[strings.Clone(year)] = days
	return days, nil
}
