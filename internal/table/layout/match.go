package layout

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/table/grid"
)

// Column is a rule and the header that met it.
type Column struct {
	Rule
	Header string
	// At is the column's index for each of the match's places, or -1 where it has none.
	At []int
}

// Match is what a header row means.
type Match struct {
	*Layout
	Columns []Column
	// Places are the locations that the headers name, each of which makes an item of every row.
	// Most layouts have the one place "".
	Places []string
	// Periods are the columns of a table that has one for each date.
	Periods []Period
	// Unread are the other headers.
	Unread []string

	state *matching
}

// Has reports whether a column holds the field.
func (m *Match) Has(field Field) bool { return m.column(field) != nil }

func (m *Match) column(field Field) *Column {
	if i := slices.IndexFunc(m.Columns, func(c Column) bool { return c.Field == field }); i >= 0 {
		return &m.Columns[i]
	}
	return nil
}

// Complete reports whether the match has the columns that make a table.
func (m *Match) Complete() bool {
	return m.identifies() && (m.Periods != nil || slices.ContainsFunc(m.state.needs, m.Has) && (!m.state.dated || m.Has(Date)))
}

func (m *Match) identifies() bool { return m.Has(SKU) || m.Has(m.state.alias) }

// Incidental reports whether the table owes being complete to such headers as Category or Cost.
func (m *Match) Incidental() bool {
	return m.Periods == nil && !slices.ContainsFunc(m.state.needs, func(f Field) bool { return m.Has(f) && !f.incidental() })
}

// Matcher matches header rows for one purpose.
type Matcher struct {
	Purpose
	// chosen has the user's own headers for some fields. A field with none is left unread.
	chosen  map[Field][]string
	ignored []string
	// earlier are the fields whose headers were chosen for another file, which this one may lack.
	earlier []string
}

// Matcher takes the user's own choice of headers, and the fields for which it was made earlier.
func (p Purpose) Matcher(columns config.Columns, earlier []string) (*Matcher, error) {
	m := &Matcher{Purpose: p, chosen: map[Field][]string{}, earlier: earlier}
	for _, name := range slices.Sorted(maps.Keys(columns)) {
		var headers []string
		for _, header := range columns[name] {
			if header = strings.TrimSpace(header); header != "" && !slices.Contains(headers, header) {
				headers = append(headers, header)
			}
		}
		switch field := Field(name); {
		case name == config.IgnoreField:
			m.ignored = headers
		case !slices.Contains(p.fields, field):
			return nil, fmt.Errorf("%s names the field %q, which is not %s or one of %s", p.Flag, name, config.IgnoreField, strings.Trim(fmt.Sprint(p.fields), "[]"))
		case len(headers) > 1 && !field.adds():
			return nil, fmt.Errorf("%s gives %s the headers %s, and it takes only one", p.Flag, name, quoted(headers))
		default:
			m.chosen[field] = headers
		}
	}
	return m, nil
}

// matching is one row on its way to being a Match.
type matching struct {
	*Matcher
	*headerRow
	*Match
	doubts []Doubt
	// settled has the fields that the user's choice stands for in this file.
	settled map[Field]bool
	// displaced has the columns that would have been read, but for that choice.
	displaced map[int]Field
	// spokenFor marks the columns that the user chose or ignored.
	spokenFor []bool
}

// Match reads a row as headers, given some of the rows under it. They match exactly once folded,
// never loosely.
func (m *Matcher) Match(headers []string, sample []grid.Row) *Match {
	s := &matching{Matcher: m, headerRow: newHeaderRow(headers, sample, m.subject != nil), settled: map[Field]bool{}, displaced: map[int]Field{}}
	s.Match = &Match{Places: []string{""}, state: s}
	for i := range m.layouts {
		if s.Layout = &m.layouts[i]; s.fits() {
			break
		}
	}
	for _, field := range m.fields {
		s.choose(field)
	}
	for _, header := range m.ignored {
		s.take(s.named(header)...)
	}
	s.spokenFor = slices.Clone(s.taken)
	// The layout's own columns go first, since it may have another use for a plain name.
	for _, field := range slices.Concat(m.fields, links) {
		s.byLayout(field)
	}
	for _, field := range slices.Concat(m.fields, links) {
		s.byPlain(field)
	}
	s.deriveCommitted()
	s.spread()

	slices.SortStableFunc(s.Match.Columns, func(a, b Column) int { return slices.Index(m.fields, a.Field) - slices.Index(m.fields, b.Field) })
	read := make([]bool, len(headers))
	for i, column := range s.Match.Columns {
		if len(column.At) != len(s.Places) { // an ordinary column serves every place
			s.Match.Columns[i].At = slices.Repeat(column.At, len(s.Places))
		}
		for _, at := range column.At {
			read[max(at, 0)] = read[max(at, 0)] || at >= 0
		}
	}
	for _, period := range s.Periods {
		read[period.At] = true
	}
	for i, header := range headers {
		if !read[i] && header != "" {
			s.Unread = append(s.Unread, header)
		}
	}
	return s.Match
}

// fits reports whether the row is in the layout being tried.
func (m *matching) fits() bool {
	marked := func(mark string) bool {
		return !slices.ContainsFunc(strings.Split(mark, " + "), func(list string) bool { return !m.has(list) })
	}
	spelled := func(rule Rule) bool {
		return rule.Spelling != nil && slices.ContainsFunc(m.free(rule.Headers), func(i int) bool {
			return m.shows(i, func(cell grid.Cell) bool { _, name := rule.Spelling(cell.Text); return name != "" })
		})
	}
	return m.Marks == nil || slices.ContainsFunc(m.Marks, marked) && !m.has(m.Unless) &&
		(!m.Spelled || slices.ContainsFunc(m.Layout.Columns, spelled)) &&
		(!m.wide() || !m.has(onHand+"|"+available+"|"+inventory))
}

// byLayout finds a field by the layout's own headers.
func (m *matching) byLayout(field Field) {
	if field == SKU && !m.settled[SKU] {
		if literal := m.free("SKU"); literal != nil {
			m.claim(m.ruleOf(SKU, literal[0]), literal)
			return
		}
	}
	for _, rule := range m.Layout.Columns {
		if rule.Field != field || field == Available || !m.holds(rule) {
			continue
		}
		for header := range strings.SplitSeq(rule.Headers, "|") {
			if m.byHeader(rule, header) {
				break
			}
		}
	}
}

// byHeader tries one of a rule's headers, and reports whether the row has it.
func (m *matching) byHeader(rule Rule, header string) bool {
	if strings.HasSuffix(header, "*") {
		// The user may have picked one location's column.
		at := m.placed(rule, header)
		if at != nil && !m.settled[StockUnits] && m.wanted(rule.Field, at) {
			m.Match.Columns = append(m.Match.Columns, m.byPlace(rule, header, at))
		}
		return at != nil
	}
	at := m.free(header)
	switch {
	case at == nil:
		return false
	case !m.wanted(rule.Field, at):
	case header == unnamed:
		for _, i := range at { // an outline indents its items
			m.claim(rule, []int{i})
		}
	case rule.Field.Level() && !rule.Field.incidental(): // a planner's own column may stand beside the system's
		m.claim(rule, m.free(header+"|"+m.plainRules(rule.Field)[0].Headers))
	default:
		m.claim(rule, at)
	}
	return true
}

// byPlain finds a field by its everyday names, unless the layout has found it.
func (m *matching) byPlain(field Field) {
	for _, rule := range m.plainRules(field) {
		if m.Has(field) && !field.Flag() && !m.settled[field] {
			return
		}
		at := slices.DeleteFunc(m.free(rule.Headers), func(i int) bool {
			return m.harmless(i) || !m.holds(rule) || rule.Holds != nil && !m.mostly(i, rule.Holds)
		})
		moving := field == OnOrder || field == Committed
		switch {
		case len(at) == 0 || !m.holds(rule) || !m.wanted(field, at):
		case field == Location && m.Places[0] != "", moving && len(m.Places) > 1:
		case field.Flag():
			for _, i := range at {
				m.claim(rule, []int{i})
			}
		case moving: // whether the others add to it is asked only if they hold anything
			m.claim(rule, at[:1])
		default:
			m.claim(rule, at)
		}
	}
}

// wanted reports whether columns that hold a field are to be read. It notes those that the user's
// own choice has pushed aside.
func (m *matching) wanted(field Field, at []int) bool {
	switch {
	case (field == Committed || field == Returned) && m.net():
		return false
	case !m.settled[field]:
		return true
	case m.unread(field):
		return false
	case field == OnOrder || field == Committed:
		for _, i := range at {
			m.displaced[i] = field
		}
	}
	return field.Flag()
}

// deriveCommitted reads what is available in place of committed columns that the export left out.
func (m *matching) deriveCommitted() {
	if !slices.Contains(m.fields, Available) || m.settled[Available] || m.settled[Committed] || m.net() || m.Has(Position) {
		return
	}
	whole := m.Has(Committed) && !slices.ContainsFunc(m.Layout.Columns, func(r Rule) bool { return r.Field == Committed && !m.has(r.Headers) })
	for _, rule := range m.Layout.Columns {
		if at := m.free(rule.Headers); rule.Field == Available && at != nil && !whole {
			m.claim(rule, at[:1])
		}
	}
}

// claim takes the one column at these indexes. More is a doubt, unless they only describe the item.
func (m *matching) claim(rule Rule, at []int) {
	if len(at) > 1 && rule.Field != Name && rule.Field != Lot && (m.subject == nil || !rule.Field.Link()) && !rule.Field.incidental() {
		m.doubts = append(m.doubts, rivals(rule.Field, m.names(at)))
	}
	m.take(at[0])
	m.Match.Columns = append(m.Match.Columns, Column{Rule: rule, Header: m.headers[at[0]], At: at[:1]})
}

func (m *matching) holds(rule Rule) bool {
	return (rule.If == "" || m.has(rule.If)) && !m.has(rule.Unless)
}

// net reports whether the stock that is read has had what is committed taken off, or the sales what was returned.
func (m *matching) net() bool {
	counted := cmp.Or(m.column(StockUnits), m.column(Quantity))
	return counted != nil && counted.Net
}

// unread reports whether the user has said to read no such field.
func (m *matching) unread(field Field) bool {
	headers, chosen := m.chosen[field]
	return chosen && len(headers) == 0
}

func (m *matching) harmless(i int) bool { return listOf(m.Harmless).has(m.folded[i]) }

func (p Purpose) plainRules(field Field) []Rule {
	return slices.DeleteFunc(slices.Clone(p.plain), func(r Rule) bool { return r.Field != field })
}

// ruleFor returns the first rule, of any field, that knows a header.
func (m *matching) ruleFor(i int) (Rule, bool) {
	for _, rule := range slices.Concat(m.Layout.Columns, m.plain) {
		if listOf(rule.Headers).has(m.folded[i]) {
			return rule, true
		}
	}
	return Rule{}, false
}

// ruleOf returns what is known about reading a header as a field.
func (m *matching) ruleOf(field Field, i int) Rule {
	for _, rule := range slices.Concat(m.Layout.Columns, m.plain) {
		if rule.Field == field && listOf(rule.Headers).has(m.folded[i]) {
			return rule
		}
	}
	if field.Flag() || field == InStock { // the first plain rule takes yes for an answer
		return m.plainRules(field)[0]
	}
	return Rule{Field: field}
}
