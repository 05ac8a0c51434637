package layout

import (
	"maps"
	"slices"
	"strings"
)

// choose takes the columns that the user named for a field.
func (m *matching) choose(field Field) {
	headers, chosen := m.chosen[field]
	m.settled[field] = chosen && len(headers) == 0
	for _, entry := range headers {
		at, value, valued := m.find(field, entry)
		if at == nil {
			continue
		}
		m.settled[field] = true
		same := slices.IndexFunc(m.Match.Columns, func(c Column) bool { return c.Field == field && c.At[0] == at[0] })
		if same < 0 {
			rule := m.ruleOf(field, at[0])
			if rule.Asks = false; valued && !listOf(rule.Headers).has(m.folded[at[0]]) {
				rule.Words = m.statuses() // and a yes may mean either
			}
			same = len(m.Match.Columns)
			m.claim(rule, at)
		}
		if valued {
			column := &m.Match.Columns[same]
			column.Words = maps.Clone(column.Words).with("", anyOther)
			column.Words[Fold(value)] = field
			for _, answers := range [...]string{yes, no} { // a spreadsheet respells them
				if listOf(answers).has(Fold(value)) {
					column.Words.with(field, answers)
				}
			}
		}
	}
}

// find looks up a header. That of a flag may go on with a value that sets it, as in Status=D.
func (m *matching) find(field Field, entry string) (at []int, value string, valued bool) {
	if cut := strings.LastIndexByte(entry, '='); cut > 0 && field.Flag() && !slices.Contains(m.headers, entry) {
		entry, value, valued = strings.TrimSpace(entry[:cut]), entry[cut+1:], true
	}
	return m.named(entry), value, valued
}

// absent raises a doubt for each header that the user named and the file lacks. One that was named
// for an earlier file is let go, if nothing depends on it or this file holds its field elsewhere.
func (m *matching) absent() (doubts []Doubt) {
	for _, field := range m.fields {
		for _, entry := range m.chosen[field] {
			if at, _, _ := m.find(field, entry); at != nil {
				continue
			}
			replaced := !m.settled[field] && (m.Has(field) || field.Quantity() && m.Has(Position) || field == Committed && m.net())
			switch {
			case !slices.Contains(m.earlier, string(field)):
				doubts = append(doubts, misnamed(field, entry, m.Answer(field, entry), m.headers))
			case field.decides() && !replaced && m.Complete():
				doubts = append(doubts, lost(field, entry))
			}
		}
	}
	return doubts
}
