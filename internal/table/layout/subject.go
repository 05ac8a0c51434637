package layout

import (
	"fmt"
	"slices"
)

// subject tells a file of sales or of orders from other reports, by which has more of its headers.
type subject struct {
	name, advice string
	own          report
	others       []report
}

var (
	purchases = looksLike(notStock[0].name, purchaseSigns+`|ordered|received|date received|received (date|on)|(open|pending|outstanding) (qty|quantity)`,
		`(supplier|vendor)( name)?|ref|partner`)
	sales     = looksLike(notStock[1].name, salesSigns+`|((net )?(qty|quantity|units|items) )?sold( qty| quantity)?|demand|event type|sales price|salesperson`, `-`)
	movements = looksLike(notStock[2].name, `voucher type|movement( ID)?|(in|out) qty|qty (in|out)|(source|destination|from) (location|warehouse)`, `-`)
	stock     = looksLike("stock",
		`re ?order (point|level|pt|qty|quantity)( min)?|(min|max|minimum|maximum)( qty| quantity| stock| level)?|order up to|safety stock|low stock amount|`+
			`(available|reserved|committed|allocated|incoming|projected|forecasted|inventoried)( qty| quantity| stock)?|(stock|inventory) value|as (of|at)|bin|lot serial number`, `-`)
	stockCounts = listOf(onHand + "|" + inventory + "|Variant Inventory Qty|Actual Qty|Balance Qty|Unrestricted|afn-fulfillable-quantity|Current Quantity *|inventory_*")

	salesSubject  = subject{"sales", "Export what was sold, by item and date, instead", sales, []report{stock, purchases, movements}}
	ordersSubject = subject{"purchase orders", "Export the lines of the open purchase orders instead", purchases, []report{stock, sales, movements}}
)

// signsOf finds a report's headers among those that the user has not spoken for. Its hints count only beside a sign.
func (m *matching) signsOf(r report) (signs, hints []int) {
	for i, header := range m.headers {
		switch said := words(header); {
		case m.spokenFor[i]:
		case r.signs.MatchString(said), r.name == stock.name && m.countsStock(i):
			signs = append(signs, i)
		case r.hints.MatchString(said):
			hints = append(hints, i)
		}
	}
	return signs, hints
}

// countsStock reports whether a header is what is on hand, in a table that has no other quantity.
func (m *matching) countsStock(i int) bool {
	return !m.Complete() && stockCounts.has(m.folded[i]) && !listOf(vague).has(m.folded[i]) && !m.mostly(i, isAnswer)
}

func weight(signs, hints []int) int { return len(signs) + min(len(signs), len(hints)) }

// otherSubject says what the headers make the file look like, if that is not what was wanted.
func (m *matching) otherSubject() error {
	if m.Marks != nil && (m.Complete() || m.Lacking != "") {
		return nil
	}
	own, hints := m.signsOf(m.subject.own)
	var refusal *OtherReport
	most := weight(own, hints)
	for _, other := range m.subject.others {
		if signs, hints := m.signsOf(other); weight(signs, hints) > most {
			most, refusal = weight(signs, hints), m.refuse(other.name, signs)
		}
	}
	switch headless := m.headless(); {
	case refusal != nil:
		return refusal
	case headless != nil:
		return headless
	case m.dated:
		return m.summary()
	case own != nil || hints != nil || m.settled[Due] || m.settled[Ordered] || m.settled[Ref]:
		return nil
	}
	// Items, dates and quantities, with nothing of a purchase about them, are what a sales file has.
	var dates []int
	for _, period := range m.periods() {
		dates = append(dates, period.At)
	}
	for i := range m.headers {
		if !m.spokenFor[i] && listOf(dated+"|Order date").has(m.folded[i]) {
			dates = append(dates, i)
		}
	}
	if dates == nil {
		return nil
	}
	return m.refuse(sales.name, dates)
}

// summary refuses a report of sales that has nothing like an item, or nothing like a date.
func (m *matching) summary() error {
	var refusal *OtherReport
	lacks := func(field Field) bool {
		return !m.Has(field) && m.chosen[field] == nil && m.guess(field, perhaps) == nil
	}
	switch dates := m.Has(Date) || m.Periods != nil; {
	case dates && lacks(SKU):
		refusal = m.refuse("a report with no items, such as a list of invoices or of daily totals", nil)
		refusal.advice += ". If a column does name the item, give it with " + m.Answer(SKU, "HEADER")
	case !dates && m.Has(SKU) && slices.ContainsFunc(m.headers, bareMonth.MatchString):
		refusal = m.refuse("sales by month with no year", nil)
		refusal.advice = "Head the columns as in Jan 2026, or add a column Year"
	case !dates && m.Has(SKU) && lacks(Date):
		refusal = m.refuse("a report with no dates, such as stock or each item's total", nil)
		refusal.advice += ". If a column does hold the date, give it with " + m.Answer(Date, "HEADER")
	default:
		return nil
	}
	return refusal
}

// headless refuses a row that is more likely data than headers, without a word of it: sales have
// customers' names in theirs.
func (m *matching) headless() error {
	known := len(m.Match.Columns) > 0 || len(m.Periods) > 2 || m.guess(SKU, surely) != nil || m.guess(Quantity, surely) != nil
	if m.Complete() || known && !slices.ContainsFunc(m.headers, isValue) {
		return nil
	}
	needed := "sku and quantity"
	if m.dated {
		needed = "sku, date and quantity"
	}
	return fmt.Errorf("no row has headers such as %s. Give the file a header row, or name its columns, as in %s", needed, m.Answer(SKU, "HEADER"))
}
