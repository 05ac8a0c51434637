package layout

import "regexp"

// How likely a guess is.
const (
	surely = iota
	perhaps
)

// hint has the words of headers that are worth suggesting for a field, and those that rule one out.
type hint struct {
	likely [perhaps + 1]*regexp.Regexp
	never  *regexp.Regexp
}

func hintOf(sure, possible, never string) hint {
	return hint{[...]*regexp.Regexp{regexp.MustCompile(sure), regexp.MustCompile(possible)}, regexp.MustCompile(never)}
}

var hints = map[Field]hint{
	SKU: hintOf(`sku|artikel ?(n|$)|^(item|product|part|material|article|stock) (#|code|number|no|nr|id|ref)`, `^(ref|reference|référence|material|model|id|barcode|upc|ean|código|codigo)$|\b(item|product|part|article)\b`,
		`name|desc|title|type|group|categ|status|price|cost|qty|quantity|supplier|vendor|parent`),
	StockUnits: hintOf(`\bhand\b|onhand|\bstock\b|bestand|inventory|voorraad|existencia`, `\b(qty|count|counted|units|balance|left)\b|\bquant|menge|cantidad`,
		`\b(min|max|minimum|maximum|new|in out|out|opening|safety|target|ideal|alert|low|sold|received|per|pack|case|take)\b|stocktake|mindest|melde|sicherheit|höchst|\?`),
	Quantity:     hintOf(`\b(qty|units|pcs|pieces|count|sold|anzahl|stück|aantal)\b|\bquant|menge|cantidad`, `\b(sales|volume|demand|amount|absatz|verkauft)\b`, `\b(stock|hand|per|pack|case|min|max)\b`),
	Date:         hintOf(`date|datum|fecha|\b(data|day|week|month|time|when)\b`, `.`, `birth|\bdob\b`),
	ReorderPoint: hintOf(`re ?order|melde|mindest|threshold`, `\b(min|minimum|point|level|safety)\b`, `order (qty|quantity|size|amount)|min(imum)? order`),
}

// guess finds headers to suggest for a field. None is one that speaks of something else, or whose
// cells could not be that field's.
func (m *matching) guess(field Field, atLeast int) []int {
	h, hinted := hints[field]
	if !hinted {
		return nil
	}
	for _, likely := range h.likely[:atLeast+1] {
		at := m.freeWhere(func(i int) bool {
			said := words(m.headers[i])
			if !likely.MatchString(said) || h.never.MatchString(said) {
				return false
			}
			if field == Date {
				return m.mostly(i, isDate)
			}
			if !field.Numeric() {
				return len(m.sample) == 0 || m.shows(i, isFilled)
			}
			topic := m.topicOf(i)
			return !harmless(said) && (topic == nil || topic.fields[0] == field) && (len(m.sample) == 0 || m.shows(i, isNumber))
		})
		if at != nil {
			return at
		}
	}
	return nil
}
