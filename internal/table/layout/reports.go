package layout

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/replenish/replenish/internal/config"
)

// report is a kind of file that may be given by mistake.
type report struct {
	name string
	// signs are the words of headers that such a file has. Hints count only where no column is stock.
	signs, hints *regexp.Regexp
}

func looksLike(name, signs, hints string) report {
	whole := func(pattern string) *regexp.Regexp {
		return regexp.MustCompile(`^(` + strings.ReplaceAll(pattern, " ID", ` (number|no|nr|num|#|id|ref|reference|date|status|type|line)`) + `)$`)
	}
	return report{name, whole(signs), whole(hints)}
}

const (
	purchaseSigns = `(purchase order|po|p o|purchasing document|purch doc|requisition|material request)( ID)?|required by|date ordered|ordered on|rcv d|(qty|quantity) (received|billed)|(received|billed) (qty|quantity)|` +
		`expected (arrival|delivery)( date)?|(deliv|delivery|due|expected) date|due|eta`
	salesSigns = `(sales order|so|invoice|sale|receipt|customer|customer order)( ID)?|customer name|(sales|sold|ship) date|date (sold|shipped)|amazon order id|transaction id|line ?item \w+|(financial|fulfill?ment|payment) status|payment method|` +
		`(billing|shipping) name|(ship|sold|bill) to|ship (city|country)|sales channel|(net|gross|total) sales|sales amount|revenue|discounts|refunds|% of sales|` +
		`(qty|quantity) (delivered|invoiced|shipped)|(delivered|delivery|invoiced|shipped) (qty|quantity)`
)

var notStock = []report{
	looksLike("a list of purchase orders", purchaseSigns, `(qty|quantity) ordered|(ordered|open|pending|outstanding) (qty|quantity)`),
	looksLike("a list of sales", salesSigns, `((net )?(qty|quantity|units|items) )?sold( qty| quantity)?|units ordered|\d{4} \d\d( \d\d)?`),
	looksLike("a list of stock movements",
		`voucher( ID)?|(movement|transaction)( ID)?|(transfer|shipment|delivery note) ID|posting date|(source|destination|from|to) (location|warehouse)|from`, `-`),
	looksLike("a list of orders or sales", `order( ID)?|(document|doc|bill|quote) ID|num`, `-`),
}

const (
	// vague headers count whatever a file is about.
	vague = "Qty|Quantity|Stock qty|Stock quantity|Balance Qty"
	// dated headers give the day of each row's event.
	dated = "Date|Day|Week|Month|Period|Date/time|Created at"
	// fewSigns leave room for doubt, so that a refusal says how to overrule it.
	fewSigns = 2
)

// OtherReport says that a file is not what it was given as.
type OtherReport struct {
	// Looks is what it seems to be, going by the headers in Signs.
	Looks string
	Signs []string
	// Quantity is the header that would have been read as the quantity, if any. Ignoring the signs reads it.
	Quantity string
	// wanted is what the file was given as, and counted what its quantity should be.
	flag, wanted, counted, advice string
}

func (r *OtherReport) Error() string {
	if r.Signs == nil {
		return fmt.Sprintf("this looks like %s. %s", r.Looks, r.advice)
	}
	text := fmt.Sprintf("this looks like %s, not %s: it has %s. %s", r.Looks, r.wanted, quoted(r.Signs), r.advice)
	anyway := r.Anyway()
	if anyway.Columns == nil {
		return text
	}
	return fmt.Sprintf("%s. Only %s, add %s", text, anyway.Meaning, spell(r.flag, anyway.Columns))
}

// Anyway is the answer that reads the file after all. It is zero if there is none.
func (r *OtherReport) Anyway() Choice {
	if r.Signs == nil || r.Quantity == "" || len(r.Signs) > fewSigns {
		return Choice{}
	}
	return use(fmt.Sprintf("if %s is %s after all", quote(r.Quantity), r.counted), config.IgnoreField, r.Signs...)
}

// unsure reports whether the file's quantity is one that another report could have too.
func (m *matching) unsure() bool {
	if stock := m.column(StockUnits); stock != nil {
		return m.others != nil && listOf(vague).has(Fold(stock.Header)) && !m.Has(OnOrder) && !m.Has(Position)
	}
	return !m.Has(Position) && m.guess(StockUnits, surely) == nil
}

// otherReport says what the headers make the file look like, if that is not what was wanted.
func (m *matching) otherReport() error {
	if m.subject != nil {
		return m.otherSubject()
	}
	if !m.unsure() {
		return nil
	}
	var name string
	var most int
	signed := map[int]bool{}
	for _, other := range m.others {
		at := m.freeWhere(func(i int) bool {
			said := words(m.headers[i])
			return other.signs.MatchString(said) || !m.Has(StockUnits) && other.hints.MatchString(said)
		})
		if len(at) > most {
			name, most = other.name, len(at)
		}
		for _, i := range at {
			signed[i] = true
		}
	}
	if most == 0 {
		return nil
	}
	return m.refuse(name, m.freeWhere(func(i int) bool { return signed[i] || listOf(dated).has(m.folded[i]) }))
}

func (m *matching) refuse(looks string, signs []int) *OtherReport {
	refusal := &OtherReport{Looks: looks, Signs: slices.Compact(slices.Sorted(slices.Values(m.names(signs)))), flag: m.Flag}
	refusal.wanted, refusal.counted, refusal.advice = "stock", "what is on hand", "Export what is on hand instead"
	if m.subject != nil {
		refusal.wanted, refusal.counted, refusal.advice = m.subject.name, m.needed, m.subject.advice
	}
	if counted := m.column(m.needs[0]); counted != nil && m.Complete() {
		refusal.Quantity = counted.Header
	}
	return refusal
}
