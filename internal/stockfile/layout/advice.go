package layout

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/replenish/replenish/schemas"
)

// doubt looks for a header that the user named and the file lacks, or that should not be passed over.
func (m *Matcher) doubt(match *Match, h *headerRow) {
	for _, field := range m.fields {
		for _, header := range m.chosen[field] {
			if h.named(strings.TrimSpace(header)) == nil {
				match.Doubt = fmt.Errorf("%s names a header that the file lacks; its headers are %s", m.flag(field, header), list(h.headers))
				return
			}
		}
	}
	_, settled := m.chosen[OrderQuantity]
	if at := h.free(twoFaced); at != nil && !settled && match.Doubt == nil {
		header := h.headers[at[0]]
		match.Doubt = fmt.Errorf("the column %s is the size of an order in some systems and the level to reorder at in others; say which with %s or %s",
			quote(header), m.flag(OrderQuantity, header), m.flag(ReorderPoint, header))
	}
	// A policy file may have no reorder point, but seldom does.
	_, settled = m.chosen[ReorderPoint]
	if header := guess(match.Unread, ReorderPoint); header != "" && !settled && match.Doubt == nil && m.needs[0] == ReorderPoint && !match.Has(ReorderPoint) {
		match.Doubt = fmt.Errorf("no column was recognised as the reorder point; if it is %s, say %s, and if there is none, %s",
			quote(header), m.flag(ReorderPoint, header), m.flag(ReorderPoint, ""))
	}
}

// hints are parts of headers that are worth suggesting, though never enough to act on.
var hints = map[Field][]string{
	SKU:          {"sku", "code", "artikel", "ref", "item", "product", "part", "number", "id"},
	StockUnits:   {"hand", "qty", "quant", "stock", "bestand", "menge", "count", "units", "balance"},
	ReorderPoint: {"reorder", "min", "melde", "point", "level", "threshold", "safety"},
}

// Lacks explains why headers make no table, and suggests the flags that would help.
func (m *Matcher) Lacks(headers []string) error {
	match := m.Match(headers)
	var missing, flags []string
	suggest := func(field Field, what string) {
		header := cmp.Or(guess(match.Unread, field), "HEADER")
		match.Unread = slices.DeleteFunc(match.Unread, func(unread string) bool { return unread == header })
		missing, flags = append(missing, what), append(flags, m.flag(field, header))
	}
	if !match.Has(SKU) {
		suggest(SKU, "the SKU")
	}
	if !slices.ContainsFunc(m.needs, match.Has) {
		suggest(m.needs[0], m.needed)
	}
	return fmt.Errorf("no column was recognised as %s. The headers are %s. Say which to use, as in %s; a file with no header row needs one",
		strings.Join(missing, " or "), list(headers), strings.Join(flags, " "))
}

func guess(headers []string, field Field) string {
	for _, hint := range hints[field] {
		for _, header := range headers {
			if strings.Contains(Fold(header), hint) {
				return header
			}
		}
	}
	return ""
}

// flag spells a mapping so that it can be pasted into a shell.
func (m *Matcher) flag(field Field, header string) string {
	header = schemas.Printable(schemas.Clip(header, 60))
	if strings.ContainsAny(header, " !\"#$%&'()*;<>?[\\]^`{|}~") {
		header = "'" + strings.ReplaceAll(header, "'", `'\''`) + "'"
	}
	return fmt.Sprintf("%s %s=%s", m.Flag, field, header)
}

func list(headers []string) string {
	const shown = 40
	var quoted []string
	for _, header := range headers {
		if header != "" {
			quoted = append(quoted, quote(header))
		}
	}
	if len(quoted) > shown {
		quoted = append(quoted[:shown], fmt.Sprintf("and %d more", len(quoted)-shown))
	}
	return strings.Join(quoted, ", ")
}

func quote(header string) string { return strconv.Quote(schemas.Clip(header, 60)) }
