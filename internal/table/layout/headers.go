package layout

import (
	"slices"
	"strings"
	"sync"

	"github.com/replenish/replenish/internal/table/grid"
)

// headerRow tracks which headers have been given to a field.
type headerRow struct {
	headers, folded []string
	taken           []bool
	// sample has the first rows under the headers.
	sample []grid.Row
}

// newHeaderRow takes whether the table may rightly have no rows.
func newHeaderRow(headers []string, sample []grid.Row, mayBeEmpty bool) *headerRow {
	h := &headerRow{headers: slices.Clone(headers), taken: make([]bool, len(headers)), sample: sample}
	for _, header := range headers {
		h.folded = append(h.folded, Fold(header))
	}
	// A column with no header can be taken for the SKU only when nothing else could.
	if !h.has(itemCode + "|" + itemName) {
		for i, header := range headers {
			if header == "" && (h.shows(i, isFilled) || mayBeEmpty && len(sample) == 0) {
				h.headers[i], h.folded[i] = unnamed, Fold(unnamed)
			}
		}
	}
	return h
}

// has reports whether the row has one of a list, taken or not.
func (h *headerRow) has(list string) bool { return slices.ContainsFunc(h.folded, listOf(list).has) }

// free finds the headers of a list that are not yet taken.
func (h *headerRow) free(list string) []int {
	names := listOf(list)
	return h.freeWhere(func(i int) bool { return names.has(h.folded[i]) })
}

func (h *headerRow) freeWhere(fits func(i int) bool) (at []int) {
	for i, header := range h.headers {
		if header != "" && !h.taken[i] && fits(i) {
			at = append(at, i)
		}
	}
	return at
}

// named finds a header that the user typed. The exact spelling tells apart two that fold alike.
func (h *headerRow) named(header string) []int {
	var exact, alike []int
	name := Fold(header)
	for i := range h.headers {
		if h.headers[i] == header {
			exact = append(exact, i)
		} else if name != "" && h.folded[i] == name {
			alike = append(alike, i)
		}
	}
	if exact != nil {
		return exact
	}
	return alike
}

func (h *headerRow) take(at ...int) {
	for _, i := range at {
		h.taken[i] = true
	}
}

func (h *headerRow) names(at []int) []string {
	names := make([]string, len(at))
	for n, i := range at {
		names[n] = h.headers[i]
	}
	return names
}

// shows reports whether one of a column's first cells fits.
func (h *headerRow) shows(i int, fits func(cell grid.Cell) bool) bool {
	return slices.ContainsFunc(h.sample, func(row grid.Row) bool { return fits(row.At(i)) })
}

func isFilled(cell grid.Cell) bool { return strings.TrimSpace(cell.Text) != "" }

// list is one of the tables' lists of headers, folded.
type list struct {
	names    map[string]bool
	prefixes []string
}

func (l *list) has(folded string) bool {
	return l.names[folded] || slices.ContainsFunc(l.prefixes, func(prefix string) bool {
		return len(folded) > len(prefix) && strings.HasPrefix(folded, prefix)
	})
}

var lists sync.Map

// listOf splits and folds a list, once.
func listOf(text string) *list {
	if known, ok := lists.Load(text); ok {
		return known.(*list)
	}
	l := &list{names: map[string]bool{}}
	for name := range strings.SplitSeq(text, "|") {
		switch folded := Fold(name); {
		case folded == "":
		case strings.HasSuffix(name, "*"):
			l.prefixes = append(l.prefixes, folded)
		default:
			l.names[folded] = true
		}
	}
	lists.Store(text, l)
	return l
}
