package table

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/table/grid"
	"github.com/replenish/replenish/internal/table/layout"
	"github.com/replenish/replenish/schemas"
)

const (
	// MaxTitleRows is how many rows may stand above the header.
	MaxTitleRows = 100
	// SampleRows is how many rows under a header help to tell what it means.
	SampleRows = 50
)

// header is a row that may head a table.
type header struct {
	sheet grid.Sheet
	// index counts the rows above it.
	index, line int
	names       []string
	filled      int
	// sample has the first rows under it.
	sample []grid.Row
	match  *layout.Match
}

// findHeader looks for the one table in a file, or else the row most like its header. It returns nil
// for an empty JSON list.
func findHeader(ctx context.Context, sheets []grid.Sheet, name string, matcher *layout.Matcher) (*header, error) {
	sheets, err := chooseSheets(sheets, name)
	if err != nil {
		return nil, err
	}
	var tables []grid.Sheet
	var best *header
	var incidental []*header // which count only if there is no other table
	for _, sheet := range sheets {
		found, err := headerOf(ctx, sheet, matcher)
		switch {
		case err != nil:
			return nil, err
		case found == nil:
		case found.match.Complete() && found.match.Incidental() && sheet.Format != grid.Delimited:
			incidental = append(incidental, found)
		case found.match.Complete():
			if best, tables = found, append(tables, sheet); sheet.Format == grid.Delimited {
				return found, nil
			}
		case tables == nil && found.likelier(best):
			best = found
		}
	}
	if tables == nil {
		for _, best = range incidental {
			tables = append(tables, best.sheet)
		}
	}
	switch {
	case len(tables) > 1:
		return nil, whichSheet(tables, "there is a table in each of "+sheetNames(tables), "; choose one with --sheet, or save it as a file of its own")
	case len(tables) == 1:
		return best, nil
	case slices.ContainsFunc(sheets, func(s grid.Sheet) bool { return s.EmptyList }) && (best == nil || best.sheet.Name == "" && !best.match.Has(layout.SKU)):
		return nil, nil
	case best == nil:
		return nil, ErrEmpty
	}
	return best, nil
}

// chooseSheets keeps the named sheet, or else the visible ones. Text has no sheets to choose from.
func chooseSheets(sheets []grid.Sheet, name string) ([]grid.Sheet, error) {
	if name == "" || !slices.ContainsFunc(sheets, func(s grid.Sheet) bool { return s.Name != "" }) {
		return slices.DeleteFunc(sheets, func(s grid.Sheet) bool { return s.Hidden }), nil
	}
	for _, sheet := range sheets {
		if strings.EqualFold(trim(sheet.Name), trim(name)) {
			return []grid.Sheet{sheet}, nil
		}
	}
	return nil, whichSheet(sheets, fmt.Sprintf("--sheet %q is not in the file, which has %s", name, sheetNames(sheets)), "")
}

func whichSheet(sheets []grid.Sheet, doubt, advice string) error {
	question := &config.Unsettled{Setting: config.SetSheet, Doubt: doubt, Advice: advice}
	for _, sheet := range sheets {
		question.Options = append(question.Options, strings.Clone(sheet.Name))
	}
	return question
}

// headerOf returns the first row that makes a table, or else the one most like a header.
func headerOf(ctx context.Context, sheet grid.Sheet, matcher *layout.Matcher) (best *header, _ error) {
	top, indexes, err := topOf(sheet)
	for n, row := range top[:min(len(top), MaxTitleRows+1)] {
		h := &header{sheet: sheet, index: indexes[n], line: row.Line, names: namesOf(row), filled: filled(row.Cells)}
		h.sample = top[n+1 : min(len(top), n+1+SampleRows)]
		if h.match = matcher.Match(h.names, h.sample); h.match.Complete() {
			return h, nil
		}
		if h.likelier(best) {
			best = h
		}
	}
	if len(top) > MaxTitleRows { // so the error is in no row that could be the header
		err = nil
	}
	return best, cmp.Or(err, ctx.Err())
}

func namesOf(row grid.Row) (names []string) {
	for _, cell := range row.Cells {
		names = append(names, strings.Clone(schemas.Clip(trim(cell.Text), 300)))
	}
	return names
}

// topOf returns a sheet's first rows that are not empty, and how many rows are above each.
func topOf(sheet grid.Sheet) (top []grid.Row, indexes []int, _ error) {
	index := -1
	for row, err := range sheet.Rows {
		if err != nil || len(top) > MaxTitleRows+SampleRows {
			return top, indexes, err
		}
		if index++; filled(row.Cells) > 0 {
			row.Cells = slices.Clone(row.Cells)
			top, indexes = append(top, row), append(indexes, index)
		}
	}
	return top, indexes, nil
}

func (h *header) likelier(other *header) bool {
	score := func(h *header) int { return 2*len(h.match.Columns) + h.filled }
	return other == nil || score(h) > score(other)
}

// shape tells one program's files from another's.
func (h *header) shape() schemas.Digest {
	return schemas.DigestOf(fmt.Appendf(nil, "%d %d %q", h.sheet.Format, h.sheet.Separator, h.names))[:16]
}

func sheetNames(sheets []grid.Sheet) string {
	var names []string
	for _, sheet := range sheets {
		if sheet.Name != "" {
			names = append(names, strconv.Quote(sheet.Name))
		}
	}
	return schemas.Clip(strings.Join(names, ", "), 400)
}

func filled(cells []grid.Cell) (count int) {
	for _, cell := range cells {
		if trim(cell.Text) != "" {
			count++
		}
	}
	return count
}

func blank(cells []grid.Cell) bool {
	return !slices.ContainsFunc(cells, func(cell grid.Cell) bool { return trim(cell.Text) != "" })
}
