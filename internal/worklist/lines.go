package worklist

import (
	"cmp"
	"maps"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/schemas"
)

// Line is a quantity of an item: to be ordered, ordered, awaited, or too many.
type Line struct {
	Entry
	// Units are in the stock's own unit.
	Units schemas.Number
	// Take is the one that the line stands for, if any.
	Take ledger.Take
	// TopUp marks a line that is only offered, to reach a minimum. No decision has accepted it.
	TopUp bool
}

// Line returns what is left to order of an entry.
func (e Entry) Line() Line { return Line{Entry: e, Units: e.ToOrder} }

// Value is what the line costs in its Price.Currency. It is not supplied for an item with no cost.
func (l *Line) Value() schemas.Number { return l.Price.Of(l.Units) }

// Money is an amount in a currency, which is empty if nothing names it.
type Money struct {
	Value    schemas.Number `json:"value"`
	Currency string         `json:"currency"`
}

// Total is what some lines are worth. Currencies are never added together.
type Total struct {
	Lines int `json:"lines"`
	// Money is in the supplier's currency, or else in that of most lines. It has no value if no line is in it.
	Money
	// Others are the lines in other currencies, and Uncosted counts those that have no cost.
	Others   []Money `json:"other_values,omitempty"`
	Uncosted int     `json:"lines_without_cost"`
}

// till adds values up.
type till struct {
	lines, uncosted int
	sums            map[string]*subtotal
}

type subtotal struct {
	lines int
	value decimal.Decimal
}

func (t *till) add(value schemas.Number, currency string) {
	if t.lines++; !value.Given() {
		t.uncosted++
		return
	}
	sum := t.sums[currency]
	if sum == nil {
		if sum = new(subtotal); t.sums == nil {
			t.sums = map[string]*subtotal{}
		}
		t.sums[currency] = sum
	}
	sum.lines, sum.value = sum.lines+1, sum.value.Add(value.Decimal())
}

func (t *till) total(own string) Total {
	total := Total{Lines: t.lines, Uncosted: t.uncosted, Money: Money{Currency: own}}
	commonest := func(a, b string) int { return cmp.Or(t.sums[b].lines-t.sums[a].lines, cmp.Compare(a, b)) }
	for i, currency := range slices.SortedFunc(maps.Keys(t.sums), commonest) {
		if sum := (Money{schemas.NumberOf(t.sums[currency].value), currency}); own == "" && i == 0 || own != "" && currency == own {
			total.Money = sum
		} else {
			total.Others = append(total.Others, sum)
		}
	}
	return total
}

// TotalOf adds up one supplier's lines.
func TotalOf(lines []Line) Total {
	var t till
	own := ""
	for i := range lines {
		t.add(lines[i].Value(), lines[i].Price.Currency)
		own = cmp.Or(own, lines[i].SupplierCurrency)
	}
	return t.total(own)
}
