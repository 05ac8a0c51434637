package layout

import (
	"slices"
	"strings"

	"github.com/replenish/replenish/internal/table/grid"
	"github.com/replenish/replenish/schemas"
)

// Inquiry finds out what must be asked about a table. A column is worth a question only if it holds
// something that could change an order, so the inquiry sees every row before it concludes.
type Inquiry struct {
	*matching
	line     int
	suspects []*suspect
	// days watches a column of dates, where stock would have only one.
	days *suspect
}

// suspect is a column that is being watched.
type suspect struct {
	at      int
	fields  []Field
	matters func(grid.Row) bool
	// values are the first that matter, and line is where the very first is.
	values []string
	line   int
}

// maxValues is how many of a status column's values a question lists.
const maxValues = 6

// Inquire starts on the match of a line. If the headers alone rule the table out, it says why.
func (m *Match) Inquire(line int) (*Inquiry, error) {
	if refusal := m.state.otherReport(); refusal != nil {
		return nil, refusal
	}
	q := &Inquiry{matching: m.state, line: line}
	q.suspectColumns()
	if m.Complete() {
		return q, nil
	}
	for _, row := range q.sample {
		q.See(row)
	}
	return nil, q.Conclude()
}

func (q *Inquiry) suspectColumns() {
	for _, c := range q.Match.Columns {
		if c.Asks {
			q.watch(c.At[0], []Field{c.Field}, func(cell grid.Cell) bool {
				_, known := c.Words.Meaning(cell.Text)
				return !known && Fold(cell.Text) != ""
			})
		}
	}
	for _, i := range q.freeWhere(func(i int) bool { return !q.harmless(i) }) {
		rule, known := q.ruleFor(i)
		field, displaced := q.displaced[i]
		switch own := slices.ContainsFunc(q.Layout.Columns, func(r Rule) bool { return listOf(r.Headers).has(q.folded[i]) }); {
		case displaced:
			q.watch(i, []Field{field}, isCount)
		case own, q.folded[i] == Fold(twoFaced):
		case q.folded[i] == "expected" && q.Has(OnOrder):
			// Alone, the word is some systems' name for on order. Beside that column it is a count's target.
		case !known:
			if topic := q.topicOf(i); topic != nil {
				q.watch(i, topic.fields, topic.matters)
			}
		case rule.Field == OnOrder, rule.Field == Committed && !q.net():
			q.watch(i, []Field{rule.Field}, isCount)
		case rule.Net:
			q.watchAvailable(i)
		}
	}
	if at := q.free(dated); at != nil && q.subject == nil && q.Complete() && q.unsure() && !q.Has(Lot) {
		q.days = &suspect{at: at[0], matters: func(grid.Row) bool { return true }}
	}
}

// watch suspects a column, unless the field that it probably holds could make no difference.
func (q *Inquiry) watch(at int, fields []Field, matters func(grid.Cell) bool) {
	switch likely := fields[0]; {
	case !slices.Contains(q.fields, likely), q.unread(likely):
	case likely.Quantity() && q.Has(Position): // which replaces the sum
	case likely == Returned && (q.net() || q.Periods != nil), q.Has(OpenQuantity), q.subject != nil && q.Has(likely):
	case likely.Level() && q.Has(likely), likely == OrderQuantity && (q.Has(OrderUpTo) || q.Has(MinimumOrder)):
	default:
		q.suspects = append(q.suspects, &suspect{at: at, fields: fields, matters: func(row grid.Row) bool { return matters(row.At(at)) }})
	}
}

// watchAvailable suspects a column of available stock that differs from what is on hand, when no
// other column accounts for that.
func (q *Inquiry) watchAvailable(at int) {
	stock := q.column(StockUnits)
	if stock == nil || stock.Net || q.settled[StockUnits] || q.settled[Committed] || q.Has(Committed) || q.Has(Available) || q.Has(Position) {
		return
	}
	q.suspects = append(q.suspects, &suspect{at: at, fields: []Field{Available, Position}, matters: func(row grid.Row) bool {
		return row.At(at).Text != row.At(stock.At[0]).Text && isNumber(row.At(at))
	}})
}

// See looks at an item's row.
func (q *Inquiry) See(row grid.Row) {
	for _, s := range q.suspects {
		if s.fields[0].Flag() {
			s.see(row, maxValues)
		} else {
			s.see(row, 1)
		}
	}
	if q.days != nil {
		q.days.see(row, 2)
	}
}

func (s *suspect) see(row grid.Row, enough int) {
	text := strings.TrimSpace(row.At(s.at).Text)
	if len(s.values) == enough || text == "" || !s.matters(row) {
		return
	}
	if text = schemas.Clip(text, 60); !slices.ContainsFunc(s.values, func(seen string) bool { return strings.EqualFold(seen, text) }) {
		if s.values = append(s.values, strings.Clone(text)); len(s.values) == 1 {
			s.line = row.Line
		}
	}
}

// Conclude returns nil, an *OtherReport, or one *Question about everything in doubt.
func (q *Inquiry) Conclude() error {
	if q.days != nil && len(q.days.values) > 1 {
		return q.refuse("a history of sales or orders, day by day", []int{q.days.at})
	}
	doubts := slices.Concat(q.absent(), q.lacking(), q.doubts, q.uncertainLevels())
	for _, s := range q.suspects {
		if s.values != nil && !slices.ContainsFunc(doubts, func(d Doubt) bool { return slices.Contains(d.Headers, q.headers[s.at]) }) {
			doubts = append(doubts, q.unknown(s))
		}
	}
	if doubts == nil {
		return nil
	}
	return &Question{Line: q.line, Doubts: doubts, Flag: q.Flag}
}
