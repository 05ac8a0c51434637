package layout

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/replenish/replenish/internal/table/grid"
	"github.com/replenish/replenish/internal/table/notation"
)

// topic is something that an unknown header may speak of. Its words are enough to ask about a
// column, and never enough to read it.
type topic struct {
	// fields are what such a column may hold, the likeliest first. With none, it is harmless.
	fields []Field
	speaks *regexp.Regexp
	// matters reports whether a cell could change an order.
	matters func(grid.Cell) bool
}

func about(pattern string, matters func(grid.Cell) bool, fields ...Field) topic {
	return topic{fields, regexp.MustCompile(pattern), matters}
}

// topics are tried in order, on a header's words.
var topics = []topic{
	about(`status|life ?cycle`, isNotGoingOn, Discontinued),
	about(`discontinu|obsolete|inactive|archived|retired|delisted|deleted|\beol\b|end of life|phas\w+ out|do not (re ?)?order|^(is |purchas\w+ )?blocked( \?)?$`, isYes, Discontinued),
	about(`\bactive( \?| flag)?$|^(is )?(enabled|live|(re ?)?orderable)( \?)?$`, isNo, Discontinued),
	about(`\b(state|stage|phase|availability|condition|disposition)\b`, isStopped, Discontinued),

	about(`\?|\bto (re ?)?order$|\bmax(imum)? order|^re ?order( now| needed| flag)?$`, nil),
	about(`(sales|demand|usage|revenue) (forecast|project)|(forecast|project)\w* (\w+ )?(sales|demand|usage|revenue)`, nil),
	about(`order up to`, isCount, OrderUpTo),
	about(`\bmin(imum)? (re ?order|order|purchase)|(\border|purchase) min|\bmoq\b`, isCount, MinimumOrder),
	about(`(order|purchase)\w* .*(multiple|increment)`, isCount, Multiple),
	about(`(order|restock|replenish)\w* (point|pt|level|lvl|threshold|trigger|min|below)|threshold|low stock|stock alert|\bpar\b|meldebestand|mindestbestand`, isCount, ReorderPoint),
	about(`\bre ?ordered|on re ?order|(re ?order|restock|replenish)\w* (placed|in|due|pending|open|on|expected|requested)|(open|pending|incoming) (re ?order|restock|replenish)`, isCount, OnOrder, Committed),
	about(`\bre ?order|restock|replenish|order (size|lot|pack)|(standard|default|economic|fixed|usual|per) order`, isCount, OrderQuantity, ReorderPoint),

	about(`project(ed|ion)|forecast|\b(proj|fcst|atp)\b|expected (stock|balance|on hand)|to promise|(net|virtual|effective|economic|future) (stock|inventory|qty|quantity|avail|position)|(stock|inv) position`, isCount, Position),
	about(`(supplier|vendor|purchase|\bpo\b).*(order|owe|commit|confirmed)|(order|owed|owing).*(supplier|vendor)`, isCount, OnOrder, Committed),
	about(`\b(owed?|owing|so|b o|bo|res|resv|rsvd|layaway|spoken for|set aside|held|hold|picked|picking|assigned|promised|backlog|unavailable|damaged)\b|\breserv|reserved|r[ée]serv[ée]|gereserveerd|commit|alloc|earmark|quarantin|`+
		`back ?order|pre ?order|(sales?|customers?|client|web) ?order|outgoing|outbound|unfulfilled|unshipped|to (be )?(ship|deliver|pick|fulfil)|`+
		`awaiting (ship|dispatch|pick)|sold (but )?not|due (out|to cust)|open demand|required for`, isCount, Committed, OnOrder),
	about(`(\b|on|open|qty|units)order|\b(pos?|p o|ord|q?oo|wip|due|coming|to come|building|purchase[sd]?|at sea|transfers?|receipts)\b|in ?coming|in ?bound|(with|at|from|by) (the )?(supplier|vendor)|transit\b|arriv|expected|pending|await|outstanding|pipeline|`+
		`on (the |its )?(way|water)|en route|(un|not |not yet |to |to be )receive|receiving|request|requisition|planned|in production|shipments?\b|deliver(y|ies)|undelivered|`+
		`bestell|besteld|zulauf|command[ée]|pedido|ordinat`, isCount, OnOrder, Committed),
}

var (
	// notUnits has the words of money, time, history, settings and a system's own advice.
	notUnits = regexp.MustCompile(`[\p{Sc}%]|\b(price|costs?|value|val|rate|margin|tax|vat|account|usd|eur|gbp|weight|uom|` +
		`ytd|mtd|lifetime|average|avg|recommended|suggested|suggestion|proposed|allow|allowed|cycle|frequency|interval|sort|display|menu)\b|` +
		`lead ?time|lead days|^(last|previous|prior)\b|\b(last|past) (\d|week|month|year)|per (day|week|month|year)|^(total )?(days|weeks|months|date)\b|(date|time|wert|preis)$`)
	// A label's last word says that it names something, unless another says that it counts.
	label  = regexp.MustCompile(`(#|\b(id|ref|reference|code|number|no|nr|num|line|notes?|comments?|name|unit|days|weeks|eta))$`)
	counts = regexp.MustCompile(`\b(qty|quantity|units|pcs|on order|incoming|inbound)\b|\d (days|weeks)$`)
)

// harmless reports whether a header's words rule out a count of units or a status.
func harmless(said string) bool {
	return notUnits.MatchString(said) || label.MatchString(said) && !counts.MatchString(said) && !strings.Contains(said, "status")
}

func (m *matching) topicOf(i int) *topic { return topicIn(m.topics, m.headers[i]) }

func topicIn(topics []topic, header string) *topic {
	said := words(header)
	for t := range topics {
		if topic := &topics[t]; topic.speaks.MatchString(said) {
			if topic.fields == nil || harmless(said) && !strings.Contains(said, "life cycle") {
				return nil
			}
			return topic
		}
	}
	return nil
}

// words spells a header in lower case with one space between words, however it marked them.
func words(header string) string {
	var spaced strings.Builder
	last := ' '
	for _, r := range header {
		switch {
		case unicode.IsLetter(r) || unicode.IsDigit(r):
			if unicode.IsUpper(r) && unicode.IsLower(last) || unicode.IsDigit(r) != unicode.IsDigit(last) {
				spaced.WriteByte(' ')
			}
			spaced.WriteRune(unicode.ToLower(r))
		case r == '#' || Fold(string(r)) != "":
			spaced.WriteString(" " + string(r) + " ")
		default:
			spaced.WriteByte(' ')
		}
		last = r
	}
	return strings.Join(strings.Fields(spaced.String()), " ")
}

var month = regexp.MustCompile(`(?i)^\W*(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)`)

// isNumber reports whether a cell starts with a number, as "95 pcs" does and a date or a code does not.
func isNumber(cell grid.Cell) bool {
	if cell.Kind != grid.Text {
		return cell.Kind == grid.Number
	}
	first, rest, _ := strings.Cut(strings.TrimSpace(cell.Text), " ")
	first = strings.TrimRightFunc(first, unicode.IsLetter)
	if first == "" || strings.ContainsAny(first, "/:") || strings.Count(first, "-") > 1 || strings.ContainsFunc(first[:1], unicode.IsLetter) && first[0] < 0x80 {
		return false
	}
	_, point := notation.Point.Read(first)
	_, comma := notation.Comma.Read(first)
	return (point || comma) && !month.MatchString(rest)
}

// isCount reports whether a cell is a number other than zero, or a formula that may be one.
func isCount(cell grid.Cell) bool {
	return cell.Kind == grid.Unreadable || strings.ContainsAny(cell.Text, "123456789") && isNumber(cell)
}

var knownStatuses, yesWords, noWords = statuses(), listOf(yes), listOf(no)

func isNotGoingOn(cell grid.Cell) bool {
	flag, known := knownStatuses[Fold(cell.Text)]
	return !known || flag != ""
}

func isStopped(cell grid.Cell) bool { return knownStatuses[Fold(cell.Text)] != "" }
func isYes(cell grid.Cell) bool     { return yesWords.has(Fold(cell.Text)) || isStopped(cell) }
func isNo(cell grid.Cell) bool      { return noWords.has(Fold(cell.Text)) || isStopped(cell) }
