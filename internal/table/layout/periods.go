package layout

import (
	"regexp"
	"slices"
	"strings"

	"github.com/replenish/replenish/internal/table/grid"
	"github.com/replenish/replenish/internal/table/notation"
)

// Period is a column that holds the quantities of one day, week or month.
type Period struct {
	At     int
	Header string
	// Date is the part of the header that says which. It lacks a year only if the rows give one.
	Date string
}

var (
	aroundPeriod = regexp.MustCompile(`(?i)^(?:(?:sum of|qty|quantity|units|sold|sales|demand)[ _:(-]+)*(.+?)(?:[ _:(-]+(?:qty|quantity|units|sold|sales|demand))*\)?$`)
	value        = regexp.MustCompile(`^-?\d[\d.,]*$|\S@\S+\.`)
	year         = regexp.MustCompile(`^(19|20)\d\d$`)
	bareMonth    = regexp.MustCompile(`(?i)^(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?|nov(ember)?|dec(ember)?)\.?$`)
)

// periods finds the headers that name one.
func (m *matching) periods() (found []Period) {
	for _, i := range m.freeWhere(func(int) bool { return true }) {
		if parts := aroundPeriod.FindStringSubmatch(m.headers[i]); parts != nil && (notation.IsDate(parts[1]) || m.has("Year") && bareMonth.MatchString(parts[1])) {
			found = append(found, Period{At: i, Header: m.headers[i], Date: parts[1]})
		}
	}
	return found
}

// spread reads a table that has no rows of dates and quantities as one with a column for each period.
func (m *matching) spread() {
	// A sale with the word Item in it has a date too, and is told from such a header by its quantity.
	if !m.dated || m.Has(Date) && m.Has(Quantity) || slices.ContainsFunc(m.headers, isValue) {
		return
	}
	if m.Periods = m.periods(); m.Periods == nil {
		return
	}
	// Beside those, a quantity is their total, and a status is the item's today.
	m.Match.Columns = slices.DeleteFunc(m.Match.Columns, func(c Column) bool { return c.Field != SKU && c.Field != Location && c.Field != Year })
	for _, period := range m.Periods {
		m.take(period.At)
	}
	// A pivot table leaves its corner empty.
	if !m.Has(SKU) && m.headers[0] == unnamed && len(m.Periods) == len(m.headers)-1 {
		m.claim(Rule{Field: SKU}, []int{0})
	}
}

// isValue reports whether a text is a number or an address, which no header is. A year may head its total.
func isValue(text string) bool {
	return value.MatchString(text) && !year.MatchString(text) && !notation.IsDate(text)
}

func isDate(cell grid.Cell) bool { return cell.Kind == grid.Time || notation.IsDate(cell.Text) }

func isAmount(cell grid.Cell) bool { return isNumber(cell) && !isDate(cell) }

func isAmountOverZero(cell grid.Cell) bool { return isCount(cell) && !isDate(cell) }

func isWhole(cell grid.Cell) bool {
	digits := strings.TrimPrefix(strings.TrimSuffix(strings.TrimSpace(cell.Text), ".0"), "-")
	return strings.Trim(digits, "0123456789") == ""
}

func isAnswer(cell grid.Cell) bool {
	return !isNumber(cell) && (yesWords.has(Fold(cell.Text)) || noWords.has(Fold(cell.Text)))
}

// mostly reports whether a column has first cells, and most of them fit.
func (h *headerRow) mostly(i int, fits func(grid.Cell) bool) bool {
	lead := 0
	for _, row := range h.sample {
		switch cell := row.At(i); {
		case !isFilled(cell):
		case fits(cell):
			lead++
		default:
			lead -= 3
		}
	}
	return lead > 0
}
