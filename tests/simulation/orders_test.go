package simulation

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/replenish/replenish/schemas"
)

const (
	// usualLead is the configured lead time, and longestLead the most that any supplier promises.
	usualLead   = 3
	longestLead = 20
	reviewDays  = 7
)

// lineFault is what is wrong with an item's lines in a day's orders file.
func (w *world) lineFault(item, day int) fault {
	if day == 0 || !w.stormy(day) || item < len(awkward) {
		return ""
	}
	f := sometimes(w.dice("lines", item, day), 3*w.trouble, invalid, missing)
	if f == missing && w.onOrder == notAtAll { // nothing could tell
		return ""
	}
	return f
}

// refOf is an order's reference in the orders file, which may not be the planner's.
func (w *world) refOf(o *order) string {
	if w.ownRefs {
		return "ERP-" + o.ref[len("PO-"):]
	}
	return o.ref
}

// lastReceipt is the day by which all that has come of an order had come.
func (o *order) lastReceipt(day int) (last int) {
	for _, d := range o.deliveries {
		if d.day <= day {
			last = max(last, d.day)
		}
	}
	return last
}

// listed returns an item's orders that a day's file has: those open, and those received.
func (w *world) listed(item, day int) (orders []*order) {
	for _, o := range w.shop.orders[item] {
		if o.placed < day && (o.open(day) > 0 && w.lineFault(item, day) != missing || o.open(day) == 0 && o.entered <= day && o.received(day) > 0) {
			orders = append(orders, o)
		}
	}
	return orders
}

func (w *world) orderRows(day int, f fault) [][]string {
	day = min(day, w.storm)
	rows := [][]string{{"PO number", "SKU", "Location", "Qty ordered", "Received qty", "Order date", "ETA", "Date received"}}
	for place, item := range w.catalogue {
		if houses := w.warehousesOf(place); houses != nil {
			item.Location = houses[0]
		}
		row := func(ref string, cells ...string) {
			rows = append(rows, append([]string{ref, string(item.SKU), item.Location}, cells...))
		}
		if f == foreign {
			item.SKU += "-THEIRS"
			row("PO-1", "10", "", dateOf(-2).String(), dateOf(30).String(), "")
			continue
		}
		for _, o := range w.listed(place, day) {
			received := ""
			if o.open(day) == 0 {
				received = dateOf(o.lastReceipt(day)).String()
			}
			row(w.refOf(o), strconv.Itoa(o.quantity), strconv.Itoa(o.received(day)), dateOf(o.placed).String(), dateOf(o.promised).String(), received)
		}
		if w.lineFault(place, day) == invalid {
			row("PO-0", "a pallet", "", dateOf(day-1).String(), dateOf(day+2).String(), "")
		}
	}
	return rows
}

func (w *world) exportOrders(path string) error {
	day := w.now()
	switch f := w.weather[day].orders; f {
	case unchanged:
		return nil
	case wrongFile:
		return w.save(path, "", w.salesRows(day, ""))
	default:
		return w.save(path, f, w.orderRows(day, f))
	}
}

// ordersFile is the day on which the file that a day has was saved.
func (w *world) ordersFile(day int) int {
	for w.weather[day].orders == unchanged {
		day--
	}
	return day
}

// linesOf are an item's open lines as a day's file has them, and their sum. They are not usable if
// the file is not, or one of them is not.
func (w *world) linesOf(item, day int) (lines []schemas.Line, units int, usable bool) {
	saved := w.ordersFile(day)
	of := min(saved, w.storm)
	for _, o := range w.listed(item, of) {
		if open := o.open(of); open > 0 {
			units += open
			lines = append(lines, schemas.Line{Quantity: schemas.Number(strconv.Itoa(open)), Due: dateOf(o.promised), Ordered: dateOf(o.placed), Ref: w.refOf(o)})
		}
	}
	return lines, units, w.weather[saved].orders == "" && w.lineFault(item, of) != invalid
}

// ordersConflict reports whether a record cannot be planned from beside the orders file of a day.
func (w *world) ordersConflict(r record, item, day int) bool {
	_, units, usable := w.linesOf(item, day)
	return !usable || r.asOf.Sub(w.counted(w.ordersFile(day))) > w.maxAge || r.onOrder != "" && tenths(r.onOrder) != 10*units
}

// judgeLines returns what is wrong with the lines and the lead time that a decision retains, or "".
func (w *world) judgeLines(d *schemas.Decision, item, day int, counted schemas.Date) string {
	lines, _, _ := w.linesOf(item, day)
	// What came after the stock was counted is not in it.
	of := min(w.ordersFile(day), w.storm)
	for _, o := range w.listed(item, of) {
		if o.open(of) == 0 && dateOf(o.lastReceipt(of)) > counted {
			lines = append(lines, schemas.Line{Quantity: schemas.Number(strconv.Itoa(o.received(of))), Due: dateOf(o.lastReceipt(of)), Ordered: dateOf(o.placed), Ref: w.refOf(o)})
		}
	}
	byRef := func(a, b schemas.Line) int { return cmp.Compare(a.Ref, b.Ref) }
	slices.SortFunc(lines, byRef)
	if retained := slices.SortedFunc(slices.Values(d.Orders.Lines), byRef); !slices.Equal(retained, lines) {
		return fmt.Sprintf("its lines are %v, not %v", retained, lines)
	}
	if lead := tenths(string(d.Timing.LeadDays)) / 10; d.Timing.Day != counted || lead < 0 || lead > longestLead+3 || !d.Timing.Learned && lead != usualLead {
		return fmt.Sprintf("it plans from %s with a lead time of %d days", d.Timing.Day, lead)
	}
	return ""
}
