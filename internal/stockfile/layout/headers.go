package layout

import (
	"slices"
	"strings"
	"sync"
)

// headerRow tracks which headers have been given to a field.
type headerRow struct {
	headers, folded []string
	taken           []bool
}

func newHeaderRow(headers []string) *headerRow {
	h := &headerRow{headers: headers, taken: make([]bool, len(headers))}
	for _, header := range headers {
		h.folded = append(h.folded, Fold(header))
	}
	return h
}

// free finds the headers of a list that are not yet taken.
func (h *headerRow) free(list string) (at []int) {
	names := folded(list)
	for i, header := range h.folded {
		fits := func(name string) bool {
			prefix, open := strings.CutSuffix(name, "*")
			return header == name || open && len(header) > len(prefix) && strings.HasPrefix(header, prefix)
		}
		if header != "" && !h.taken[i] && slices.ContainsFunc(names, fits) {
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

func (h *headerRow) take(at []int) {
	for _, i := range at {
		h.taken[i] = true
	}
}

// byPlace takes a set of columns that each name a location. The first set says which there are.
func (h *headerRow) byPlace(match *Match, rule Rule, at []int) Column {
	prefix := Fold(rule.Headers)
	places := make([]string, len(at))
	for n, i := range at {
		header := h.headers[i]
		for end := range header {
			if Fold(header[:end]) == prefix {
				places[n] = strings.TrimLeft(header[end:], " _")
				break
			}
		}
	}
	column := Column{Field: rule.Field, Header: strings.Replace(rule.Headers, "*", "<location>", 1), Words: rule.Words, At: at}
	if match.Places[0] == "" {
		match.Places = places
	} else {
		column.At = slices.Repeat([]int{-1}, len(match.Places))
		for n, place := range places {
			if p := slices.Index(match.Places, place); p >= 0 {
				column.At[p] = at[n]
			}
		}
	}
	h.take(at)
	return column
}

var foldedLists sync.Map

// folded splits and folds one of the table's lists of headers, once.
func folded(list string) []string {
	if names, ok := foldedLists.Load(list); ok {
		return names.([]string)
	}
	names := strings.Split(list, "|")
	for i, name := range names {
		if names[i] = Fold(name); strings.HasSuffix(name, "*") {
			names[i] += "*"
		}
	}
	foldedLists.Store(list, names)
	return names
}
