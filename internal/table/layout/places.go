package layout

import (
	"regexp"
	"slices"
	"strings"

	"github.com/replenish/replenish/internal/table/grid"
)

// wide reports whether a layout has a column of stock for each location.
func (l *Layout) wide() bool {
	return slices.ContainsFunc(l.Columns, func(r Rule) bool { return r.Field == StockUnits && strings.HasSuffix(r.Headers, "*") })
}

// notAPlace matches the headers that a planner may add beside the locations. It is kept narrow, since
// a location can be called anything.
var notAPlace = regexp.MustCompile(`[\p{Sc}%#]|^(total|sum|safety|last|days|cost per)\b|` +
	`\b(price|cost|value|margin|weight|grams|barcode|upc|ean|gtin|id|code|size|sold|sales|total|bin|shelf|year|date|days|multiple)$`)

// placed finds the columns of a header that ends in *.
func (m *matching) placed(rule Rule, header string) []int {
	if header != "*" {
		return m.free(header)
	}
	return m.freeWhere(func(i int) bool {
		// Locations are often called Warehouse or Store.
		if known, ok := m.ruleFor(i); ok && known.Field != Location || m.harmless(i) {
			return false
		}
		meant := func(cell grid.Cell) bool { _, ok := rule.Words.Meaning(cell.Text); return ok }
		return m.shows(i, meant) || (len(m.sample) == 0 || m.shows(i, isNumber)) && !notAPlace.MatchString(words(m.headers[i])) && m.topicOf(i) == nil
	})
}

// byPlace takes a set of columns that each name a location. The first set says which there are.
func (m *matching) byPlace(rule Rule, header string, at []int) Column {
	prefix := Fold(header)
	places := make([]string, len(at))
	for n, i := range at {
		for end := range m.headers[i] {
			if Fold(m.headers[i][:end]) == prefix {
				places[n] = strings.TrimLeft(m.headers[i][end:], " _")
				break
			}
		}
	}
	column := Column{Rule: rule, Header: strings.Replace(header, "*", "<location>", 1), At: at}
	if m.Places[0] == "" {
		m.Places = places
	} else {
		column.At = slices.Repeat([]int{-1}, len(m.Places))
		for n, place := range places {
			if p := slices.IndexFunc(m.Places, func(known string) bool { return Fold(known) == Fold(place) }); p >= 0 {
				column.At[p] = at[n]
			}
		}
	}
	m.take(at...)
	return column
}
