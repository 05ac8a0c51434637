package present

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/present/phrase"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/schemas"
)

// Amount spells money for a person, such as "1,234.50 EUR", or nothing where there is no value. It rounds
// to cents, where exports and JSON are exact.
func Amount(value schemas.Number, currency string) string {
	if !value.Given() {
		return ""
	}
	whole, cents, _ := strings.Cut(value.Decimal().StringFixed(2), ".")
	return phrase.Join(" ", Thousands(whole)+"."+cents, currency)
}

// Thousands puts commas into a run of digits.
func Thousands(digits string) string {
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// Worth spells a total, with each currency apart.
func Worth(t worklist.Total) string {
	if t.Others == nil {
		return Amount(t.Value, t.Currency)
	}
	worth := ""
	for _, sum := range append([]worklist.Money{t.Money}, t.Others...) {
		worth = phrase.Join(" + ", worth, Amount(sum.Value, cmp.Or(sum.Currency, "(no currency)")))
	}
	return worth
}

// Uncosted says how many lines a total leaves out, if any.
func Uncosted(t worklist.Total) string {
	return phrase.If(t.Uncosted > 0, schemas.Count(t.Uncosted, "line")+" with no cost")
}

// TotalWords sums lines up, such as "12 lines worth 480.00 EUR, not counting 2 lines with no cost".
func TotalWords(t worklist.Total) string {
	if t.Uncosted == t.Lines {
		return schemas.Count(t.Lines, "line") + ", with no cost"
	}
	return schemas.Count(t.Lines, "line") + " worth " + Worth(t) + phrase.Label(", not counting ", Uncosted(t))
}

// SupplierName stands in for the name of items that have no supplier.
func SupplierName(name string) string { return cmp.Or(name, "No supplier") }

// Party names who an order is with: its supplier, or the location that gives a transfer.
func Party(supplier, from string) string {
	return cmp.Or(phrase.Label("Transfer from ", from), SupplierName(supplier))
}

// ShortBy says how far an order is under its minimum, or nothing if it is not. Lines that could not be
// counted may make up some of it.
func ShortBy(s worklist.Supplier) string {
	return phrase.If(s.Short(), phrase.If(s.Uncosted > 0 || s.Others != nil, "up to ")+Amount(s.ShortBy, s.Currency))
}

// MinimumWords says how an order stands against its supplier's minimum, if there is one.
func MinimumWords(s worklist.Supplier) string {
	minimum := "the minimum of " + Amount(s.Minimum, s.Currency)
	earlier := phrase.If(s.OrderedToday.Given(), ", with "+Amount(s.OrderedToday, s.Currency)+" ordered today")
	switch {
	case !s.Minimum.Given():
		return ""
	case !s.ShortBy.Given():
		return "It cannot be set against " + minimum + ", since no line has a cost in that currency."
	case s.Short():
		return "It is " + ShortBy(s) + " short of " + minimum + earlier + "."
	default:
		return "It meets " + minimum + earlier + "."
	}
}

// DraftWords sums up the lines of a draft that the planner has chosen, and says if they are under the minimum.
func DraftWords(d worklist.Draft, topUp bool) string {
	lines := d.Chosen(topUp)
	if len(lines) > len(d.Open) {
		d.ShortBy = d.StillShort
	}
	return phrase.Join(" ", SupplierName(d.Name)+": "+TotalWords(worklist.TotalOf(lines))+".", MinimumWords(d.Supplier))
}

// OrderOn says when a supplier is next ordered from.
func OrderOn(s worklist.Supplier) string {
	if s.Today {
		return "today"
	}
	return s.OrderOn.Time().Format("Mon 2006-01-02")
}

// Purchase is a line's quantity as its supplier is to be told: in purchase units if it is a whole number of
// them, and otherwise in the stock's own unit. Price is for one of that unit.
func Purchase(l *worklist.Line) (quantity schemas.Number, unit string, price schemas.Number) {
	if packs, whole := l.Pack.Count(l.Units); whole {
		return packs, l.Pack.Name, l.Price.Of(l.Pack.Size)
	}
	return l.Units, cmp.Or(l.UoM, phrase.If(l.Pack.Size.Given(), "each")), l.Price.Of("1")
}

// Packs says what a quantity comes to in purchase units, such as "4 × case of 12", or nothing.
func Packs(e worklist.Entry, units schemas.Number) string {
	packs, whole := e.Pack.Count(units)
	return phrase.If(whole && !e.Pack.Size.Decimal().Equal(decimal.NewFromInt(1)), string(packs)+" × "+e.Pack.Name)
}

// OnHand and OnOrder are those of an entry's own stock record, if that could be used.
func OnHand(e *worklist.Entry) (onHand, onOrder schemas.Number) {
	if e.Last.Decision != e.Decision {
		return "", ""
	}
	return e.Last.OnHand, e.Last.OnOrder
}

// OfferWords says what another location could give in place of an order, or nothing.
func OfferWords(e worklist.Entry) string {
	return phrase.If(e.Transfer.Quantity.Given(), e.Transfer.From+" can spare "+string(e.Transfer.Quantity))
}

// LateWords says why a line is to be chased.
func LateWords(l worklist.Late) string {
	owed := phrase.If(l.Owed.Given(), "none left, "+string(l.Owed)+" owed")
	switch today := schemas.DateOf(l.At); {
	case l.Why == worklist.PastDue && l.Due < today:
		return phrase.Join("; ", "overdue by "+schemas.Count(int(today-l.Due), "day"), owed)
	case l.Why == worklist.PastDue:
		return phrase.Join("; ", "overdue", owed)
	case l.Why == worklist.Waiting:
		return "urgent; " + owed
	case !l.RunsOut.Given() || l.RunsOut >= l.Due:
		return "needed sooner"
	case l.RunsOut <= today:
		return "out of stock until it comes"
	default:
		return "runs out " + l.RunsOut.String() + ", " + schemas.Count(int(l.Due-l.RunsOut), "day") + " before"
	}
}

// OrderWords says what needs attention in an order, or nothing.
func OrderWords(o worklist.Order) string {
	return phrase.Join(", ", phrase.If(o.Overdue > 0, schemas.Grouped(o.Overdue)+" overdue"), phrase.If(o.Unconfirmed > 0, schemas.Grouped(o.Unconfirmed)+" unconfirmed"))
}

// ResultWords sums up an action that did something, such as "Took 58 lines on PO-7.", and what it leaves to order.
func ResultWords(r worklist.Result, zone *time.Location) string {
	open, dues := map[ledger.ItemID]bool{}, map[string]bool{}
	for _, one := range r.Receipts {
		if one.Refusal == nil && one.Take.ID != 0 && one.Entry.ToOrder.Given() {
			open[one.Entry.ID] = true
		}
		if one.Did == ledger.Corrected {
			dues[Day(one.Take.Due, zone)] = true
		}
	}
	said := phrase.Upper(r.What)
	for due := range dues {
		said += phrase.If(len(dues) == 1, ", now due "+due)
	}
	if !r.UndoneAt.IsZero() {
		part := phrase.If(r.Done() < len(r.Receipts), schemas.Grouped(r.Done())+" of the "+schemas.Count(len(r.Receipts), "change")+" of ")
		said = "Undid " + part + r.ID.String() + ", in which " + r.Who + " " + r.What
	}
	return said + "." + phrase.If(len(open) > 0, " That leaves "+schemas.Count(len(open), "item")+" to order.")
}

// DraftDoubts are what a buyer should know before sending a draft, and what its sheet does not say.
func DraftDoubts(d worklist.Draft) []string {
	count := func(what string, is func(worklist.Entry) bool) string {
		n := 0
		for _, line := range d.Open {
			if is(line.Entry) {
				n++
			}
		}
		return phrase.If(n > 0, what+": "+schemas.Count(n, "line")+".")
	}
	return slices.DeleteFunc([]string{
		count("From stock that is now older than its limit", StaleAdvice),
		count("Perhaps ordered already, by a take that is unconfirmed or was closed early", func(e worklist.Entry) bool { return e.State == worklist.Unconfirmed || len(Earlier(e)) > 0 }),
		count("Another location could give some or all", func(e worklist.Entry) bool { return e.Transfer.From != "" }),
		phrase.If(d.Held > 0, "Held, and may need ordering too: "+schemas.Count(d.Held, "item")+"."),
	}, func(doubt string) bool { return doubt == "" })
}
