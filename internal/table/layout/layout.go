package layout

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/replenish/replenish/internal/table/grid"
	"github.com/replenish/replenish/schemas"
)

// Layout is one system's export. A list of headers separates its alternatives with |. A header that
// ends in * goes on with the name of a location, and * alone is any column of counts that is left.
type Layout struct {
	Name string
	// Marks tell the layout from the others. A mark joins lists with " + ", and the file has a header
	// from every list of one mark.
	Marks []string
	// Unless has headers that rule the layout out.
	Unless string
	// Spelled means that the marks are not enough: some SKU must also be in the layout's Spelling.
	Spelled bool
	// Columns come before the plain rules. Several for one field add up.
	Columns []Rule
	// Harmless headers sound as if they could change an order, and do not.
	Harmless string
	// Caveat is what a planner should know, and no reading of the file can put right.
	Caveat string
	// Lacking says why the export may come without a column that is needed, and what to do.
	Lacking string

	// Lots means that an item's rows are summed, whether or not they name their lots.
	Lots bool
	// Headings says how the export sets off its groups of items.
	Headings Headings
	// ZeroIsNoRule means that the system writes a level of 0 with a quantity of 0 for no rule.
	ZeroIsNoRule bool
	// MonthFirst is how the system writes dates, for when none of them shows it.
	MonthFirst bool
	// NotGoods are the codes that the system sells postage and discounts under.
	NotGoods string
}

// Headings is a way of writing rows that are not items.
type Headings int

// The ways.
const (
	// Counted groups start with a row of totals, such as "Desks (3)".
	Counted Headings = iota + 1
	// Outlined groups start with a name alone in its row, and end with "Total" and that name.
	Outlined
	// Headed groups are outlined, and each has the lines of the item that it names.
	Headed
)

// Rule says which header holds a field, and how its cells are read.
type Rule struct {
	Field Field
	// Headers are in order of preference. SKU rules are too: the first cell that is not blank counts.
	Headers string
	// The rule holds only in a file that has one of If, and none of Unless.
	If, Unless string
	// Holds, if set, must be true of most of the column's first values.
	Holds func(grid.Cell) bool
	Words Words
	// Spelling takes the SKU, and any name, out of a cell.
	Spelling func(text string) (sku, name string)

	// Inherited means that a blank cell has the value of the row's Parent or Group.
	Inherited bool
	// Net means that what is committed, or was returned, has been taken off already.
	Net bool
	// AtLevel means that the system reorders at this level as well as below it.
	AtLevel bool
	// OfItem means that the level is meant for the sum of the item's locations.
	OfItem bool
	// Packs means that a cell may name a pack, such as "Box of 12".
	Packs bool
	// Period is what a date under this header names, and Ends means that it is the last day of that.
	Period schemas.Period
	Ends   bool
	// Unsigned means that a quantity goes out, whatever its sign.
	Unsigned bool
	// Asks means that a value which Words lack is a question, rather than a fault in its row.
	Asks bool
}

// Goods reports whether a SKU names something that is stocked.
func (l *Layout) Goods(sku string) bool {
	return l.NotGoods == "" || !listOf(l.NotGoods).has(Fold(sku))
}

// Heading reports whether the column has no header, and holds the headings of an outline.
func (c *Column) Heading() bool { return c.Header == unnamed }

// unnamed stands in a list for the columns that have no header.
const unnamed = "(no header)"

// Words are folded values with a meaning of their own, and the flag, if any, that each sets.
type Words map[string]Field

// anyOther stands in Words for every value that is not listed.
const anyOther = "*"

// Meaning returns the flag that a cell sets, if any, and whether the cell is among the words.
func (w Words) Meaning(text string) (Field, bool) {
	word := appendFolded(make([]byte, 0, 64), text)
	if mark := strings.IndexAny(text, ".,"); mark >= 0 && len(bytes.Trim(word, "01")) == 0 {
		if word = append(word[:0], text...); mark > 0 && strings.Trim(text[mark+1:], "0") == "" { // 1.0 is 1, and .1 is not
			word = word[:mark]
		}
	}
	if flag, ok := w[string(word)]; ok && (len(word) > 0 || text == "") {
		return flag, true
	}
	flag, ok := w[anyOther]
	return flag, ok
}

// wordsFor gives a flag to each value of one list, and no meaning to those of another.
func wordsFor(flag Field, setting, neutral string) Words {
	return Words{}.with("", neutral).with(flag, setting)
}

func (w Words) with(flag Field, list string) Words {
	for word := range strings.SplitSeq(list, "|") {
		if word != anyOther {
			word = Fold(word)
		}
		w[word] = flag
	}
	return w
}

// bracketed reads "[SKU] Name". Without a code, the name is all that tells the item.
func bracketed(text string) (sku, name string) {
	if code, rest, _ := strings.Cut(text, "]"); len(code) > 1 && code[0] == '[' {
		if name := strings.TrimSpace(rest); name != rest {
			return code[1:], name
		}
	}
	return text, ""
}

var description = regexp.MustCompile(`(?s)^(.+?)[\s\pZ]+\((.*)\)$`)

// described reads "SKU (description)".
func described(text string) (sku, name string) {
	if parts := description.FindStringSubmatch(text); parts != nil {
		return parts[1], parts[2]
	}
	return text, ""
}

// guarded drops the apostrophe that keeps a spreadsheet from taking 0077 for a number.
func guarded(text string) (sku, name string) {
	if len(text) > 1 && text[0] == '\'' {
		return text[1:], ""
	}
	return text, ""
}
