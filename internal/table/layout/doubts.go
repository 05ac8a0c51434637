package layout

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/replenish/replenish/internal/config"
)

// meanings say what choosing a field for a column means.
var meanings = map[Field]string{
	SKU:           "if it is the SKU",
	StockUnits:    "if it is what is on hand",
	OnOrder:       "if it is on its way in",
	Committed:     "if it is owed or reserved",
	Position:      "if it is on hand + on order - committed",
	Available:     "if it is on hand - committed",
	ReorderPoint:  "if it is the level to reorder at",
	OrderUpTo:     "if it is the level to order up to",
	OrderQuantity: "if it is the size of an order",
	MinimumOrder:  "if it is the smallest order",
	Multiple:      "if orders are multiples of it",

	Returned:          "if it is to be taken off what was sold",
	ReceivedQuantity:  "if it is what has come",
	OpenQuantity:      "if it is what is still to come",
	CancelledQuantity: "if it will never come",
}

func use(meaning string, field Field, headers ...string) Choice {
	return Choice{meaning, config.Columns{string(field): headers}}
}

func ignore(meaning, header string) Choice { return use(meaning, config.IgnoreField, header) }

// unknown asks about a column that was found to hold something.
func (m *matching) unknown(s *suspect) Doubt {
	header, likely := m.headers[s.at], s.fields[0]
	d := Doubt{Kind: Unknown, Headers: []string{header}, Likely: likely}
	if likely.Flag() {
		d.Text = fmt.Sprintf("%s may say which items not to order, with values such as %s (line %d). Name each value that does; the others are ordered as usual.",
			quote(header), quoted(s.values), s.line)
		for _, value := range s.values {
			d.Choices = append(d.Choices, use(fmt.Sprintf("if %s means %s", quote(value), likely), likely, append(m.inUse(likely), header+"="+value)...))
		}
		if m.taken[s.at] { // and so may have words that are understood, as well as these
			d.Choices = append(d.Choices, use("if none does", likely, append(m.inUse(likely), header+"="+string(likely))...))
		}
	} else {
		d.Text = fmt.Sprintf("%s could change what to order (%s on line %d), and its meaning is not certain.", quote(header), quote(s.values[0]), s.line)
		for _, field := range s.fields {
			d.Choices = append(d.Choices, m.adding(field, header))
		}
	}
	d.Choices = append(d.Choices, ignore("to ignore it", header))
	return d
}

// adding reads a header as a field, beside any columns that hold that field already.
func (m *matching) adding(field Field, header string) Choice {
	meaning, others := meanings[field], m.inUse(field)
	if others != nil {
		meaning += ", on top of " + quoted(others)
	}
	if len(m.Places) > 1 {
		meaning += ", at each location"
	}
	return use(meaning, field, append(others, header)...)
}

// inUse returns the headers that an answer must repeat if a field is to keep them.
func (m *matching) inUse(field Field) (headers []string) {
	if field.Flag() { // whose known columns are read whatever else is chosen
		return slices.DeleteFunc(slices.Clone(m.chosen[field]), func(entry string) bool { at, _, _ := m.find(field, entry); return at == nil })
	}
	for _, c := range m.Match.Columns {
		if c.Field == field && field.adds() {
			headers = append(headers, c.Header)
		}
	}
	return headers
}

func rivals(field Field, headers []string) Doubt {
	d := Doubt{Kind: Rivals, Headers: headers, Likely: field, Text: fmt.Sprintf("The columns %s and %s could both be %s", quote(headers[0]), quote(headers[1]), field)}
	if headers[0] == headers[1] {
		d.Text += "; rename or remove one."
		return d
	}
	d.Text += "."
	for _, header := range headers {
		d.Choices = append(d.Choices, use("to read "+quote(header), field, header))
	}
	return d
}

func misnamed(field Field, header, flag string, headers []string) Doubt {
	return Doubt{Kind: Absent, Headers: []string{header}, Likely: field, Text: fmt.Sprintf("%s names a header that the file lacks; its headers are %s.", flag, quoted(headers))}
}

func lost(field Field, header string) Doubt {
	return Doubt{
		Kind: Absent, Headers: []string{header}, Likely: field,
		Text:    fmt.Sprintf("%s was read from %s, which this file lacks. Export it again with that column, or name its new header.", field, quote(header)),
		Choices: []Choice{ignore("to do without it", header)},
	}
}

// lacking asks for the columns that make a table.
func (m *matching) lacking() (doubts []Doubt) {
	ask := func(field Field, what, advice string) {
		d := Doubt{Kind: Missing, Likely: field, Text: "No column was recognised as " + what + "."}
		if at := m.guess(field, perhaps); at != nil && advice == "" {
			m.take(at[0])
			d.Headers = m.names(at[:1])
			d.Choices = []Choice{use("if it is "+quote(d.Headers[0]), field, d.Headers[0])}
		} else {
			d.Text += " " + cmp.Or(advice, "Name it with "+m.Answer(field, "HEADER")+".")
		}
		doubts = append(doubts, d)
	}
	// A stock export only ever leaves out its quantities.
	advice := ""
	if m.subject != nil {
		advice = m.Lacking
	}
	if !m.identifies() {
		ask(SKU, "the SKU", advice)
	}
	if m.dated && m.Periods == nil && !m.Has(Date) {
		ask(Date, "the date", advice)
	}
	if m.Periods == nil && !slices.ContainsFunc(m.needs, m.Has) {
		if m.needs[0].Quantity() {
			advice = m.Lacking
		}
		ask(m.needs[0], m.needed, advice)
	}
	if doubts != nil {
		doubts[len(doubts)-1].Text += " The headers are " + quoted(m.headers) + "; a file with no header row needs one."
	}
	return doubts
}

// uncertainLevels asks about levels that are in doubt whatever their values.
func (m *matching) uncertainLevels() (doubts []Doubt) {
	if at := m.free(twoFaced); at != nil && slices.Contains(m.fields, OrderQuantity) && !m.settled[OrderQuantity] {
		header := m.headers[at[0]]
		m.take(at...)
		doubts = append(doubts, Doubt{
			Kind: Unknown, Headers: []string{header}, Likely: OrderQuantity,
			Text:    quote(header) + " is the size of an order in some systems and the level to reorder at in others.",
			Choices: []Choice{m.adding(OrderQuantity, header), m.adding(ReorderPoint, header), ignore("to ignore it", header)},
		})
	}
	// A policy file may have no reorder point, but seldom does.
	if m.needs[0] != ReorderPoint || !m.Complete() || m.settled[ReorderPoint] || m.Has(ReorderPoint) {
		return doubts
	}
	if at := m.guess(ReorderPoint, perhaps); at != nil {
		header := m.headers[at[0]]
		doubts = append(doubts, Doubt{
			Kind: Missing, Headers: []string{header}, Likely: ReorderPoint, Text: "No column was recognised as the reorder point.",
			Choices: []Choice{use("if it is "+quote(header), ReorderPoint, header), ignore("if not", header)},
		})
	}
	return doubts
}
