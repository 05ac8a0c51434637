package layout

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/replenish/replenish/internal/config"
)

// Column is a rule and the header that met it.
type Column struct {
	Field  Field
	Header string
	Words  map[string]Field
	// At is the column's index for each of the match's places, or -1 where it has none.
	At []int
}

// Match is what a header row means.
type Match struct {
	*Layout
	// Columns start with the SKU's.
	Columns []Column
	// Places are the locations that the headers name, each of which makes an item of every row.
	// Most layouts have the one place "".
	Places []string
	// Unread are the other headers.
	Unread []string
	// Doubt says what the user must settle before the table can be read.
	Doubt error
}

// Has reports whether a column holds the field.
func (m *Match) Has(field Field) bool {
	return slices.ContainsFunc(m.Columns, func(c Column) bool { return c.Field == field })
}

// Matcher matches header rows for one purpose.
type Matcher struct {
	Purpose
	chosen map[Field]config.Headers
}

// Matcher takes the user's own choice of header for some fields. An empty header leaves its field unread.
func (p Purpose) Matcher(columns config.Columns) (*Matcher, error) {
	m := &Matcher{Purpose: p, chosen: map[Field]config.Headers{}}
	for _, name := range slices.Sorted(maps.Keys(columns)) {
		if !slices.Contains(p.fields, Field(name)) {
			return nil, fmt.Errorf("%s names the field %q, which is not one of %s", p.Flag, name, strings.Trim(fmt.Sprint(p.fields), "[]"))
		}
		m.chosen[Field(name)] = slices.DeleteFunc(slices.Clone(columns[name]), func(header string) bool { return header == "" })
	}
	return m, nil
}

// Complete reports whether a match has the columns that make a table.
func (m *Matcher) Complete(match *Match) bool {
	return match.Has(SKU) && slices.ContainsFunc(m.needs, match.Has)
}

// Match reads a row as headers. They match exactly once folded, never loosely.
func (m *Matcher) Match(headers []string) *Match {
	h := newHeaderRow(headers)
	match := &Match{Places: []string{""}}
	for i := range layouts {
		if match.Layout = &layouts[i]; !slices.ContainsFunc(match.Marks, func(mark string) bool { return h.free(mark) == nil }) {
			break
		}
	}
	found := map[Field][]Column{}
	for _, field := range m.fields {
		for _, header := range m.chosen[field] {
			found[field] = append(found[field], m.claim(match, h, Rule{Field: field}, h.named(strings.TrimSpace(header)))...)
		}
	}
	for _, field := range m.fields {
		_, chosen := m.chosen[field]
		net := field == Committed && len(found[StockUnits]) > 0 && slices.Contains(folded(available), Fold(found[StockUnits][0].Header))
		if !chosen && !net {
			found[field] = m.recognise(match, h, field)
		}
		match.Columns = append(match.Columns, found[field]...)
	}
	for i, column := range match.Columns {
		if len(column.At) != len(match.Places) { // an ordinary column serves every place
			match.Columns[i].At = slices.Repeat(column.At, len(match.Places))
		}
	}
	for i, header := range headers {
		if !h.taken[i] && header != "" {
			match.Unread = append(match.Unread, header)
		}
	}
	m.doubt(match, h)
	return match
}

// recognise finds a field by the layout's own headers, or else by the plain ones.
func (m *Matcher) recognise(match *Match, h *headerRow, field Field) (columns []Column) {
	if literal := h.free("SKU"); field == SKU && literal != nil {
		return m.claim(match, h, Rule{Field: SKU}, literal)
	}
	for _, rule := range match.Layout.Columns {
		if rule.Field != field {
			continue
		}
		for header := range strings.SplitSeq(rule.Headers, "|") {
			at := h.free(header)
			if at == nil {
				continue
			}
			if strings.HasSuffix(header, "*") {
				if len(m.chosen[StockUnits]) == 0 { // else the user has picked one location's column
					columns = append(columns, h.byPlace(match, rule, at))
				}
				break
			}
			if field.Level() { // a planner's own column may stand beside the system's
				at = h.free(header + "|" + plain[field][0])
			}
			columns = append(columns, m.claim(match, h, rule, at)...)
			break
		}
	}
	for _, names := range plain[field] {
		if columns == nil {
			columns = m.claim(match, h, Rule{Field: field}, h.free(names))
		}
	}
	return columns
}

// claim takes the one column at these indexes. More is a doubt, unless all they hold is a name.
func (m *Matcher) claim(match *Match, h *headerRow, rule Rule, at []int) []Column {
	if len(at) == 0 {
		return nil
	}
	first := h.headers[at[0]]
	if len(at) > 1 && rule.Field != Name && match.Doubt == nil {
		advice := "choose one, as in " + m.flag(rule.Field, first)
		if first == h.headers[at[1]] {
			advice = "rename or remove one"
		}
		match.Doubt = fmt.Errorf("the columns %s and %s could both be %s; %s", quote(first), quote(h.headers[at[1]]), rule.Field, advice)
	}
	h.take(at[:1])
	return []Column{{Field: rule.Field, Header: first, Words: rule.Words, At: at[:1]}}
}
