// Package export writes a list for other programs: CSV and xlsx to edit and hand in, and JSON Lines.
package export

import (
	"slices"
	"strings"
	"time"

	"github.com/replenish/replenish/internal/present"
	"github.com/replenish/replenish/internal/present/phrase"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/internal/worklist/handin"
)

// cellKind is how a spreadsheet is to treat a column.
type cellKind int

const (
	textCell cellKind = iota
	numberCell
	dateCell
)

// column is a column of an exported list.
type column struct {
	header string
	kind   cellKind
	width  float64
	value  func(*worklist.Entry) string
}

// columns are the same in CSV and xlsx. The planner fills in due and ref.
var columns = []column{
	{handin.ColumnSKU, textCell, 18, func(e *worklist.Entry) string { return string(e.SKU) }},
	{handin.ColumnLocation, textCell, 14, func(e *worklist.Entry) string { return e.Location }},
	{"name", textCell, 34, func(e *worklist.Entry) string { return e.Name }},
	{"supplier", textCell, 22, func(e *worklist.Entry) string { return e.Supplier }},
	{handin.ColumnQuantity, numberCell, 11, func(e *worklist.Entry) string { return string(e.ToOrder) }},
	{handin.ColumnDue, dateCell, 12, func(*worklist.Entry) string { return "" }},
	{handin.ColumnRef, textCell, 14, func(*worklist.Entry) string { return "" }},
	{"position", numberCell, 10, func(e *worklist.Entry) string { return string(e.Position) }},
	{"reorder_point", numberCell, 14, func(e *worklist.Entry) string { return string(e.ReorderPoint) }},
	{"already_taken", numberCell, 14, func(e *worklist.Entry) string { return string(present.AlreadyTaken(*e)) }},
	{"state", textCell, 11, func(e *worklist.Entry) string { return string(e.State) }},
	{"outcome", textCell, 23, func(e *worklist.Entry) string { return string(e.Outcome()) }},
	{"reason", textCell, 22, func(e *worklist.Entry) string { return string(e.Reason) }},
	{"detail", textCell, 30, func(e *worklist.Entry) string { return e.Detail }},
	{"stock_as_of", textCell, 22, func(e *worklist.Entry) string {
		if e.AsOf.IsZero() {
			return ""
		}
		return e.AsOf.UTC().Format(time.RFC3339)
	}},
	{handin.ColumnSource, textCell, 12, func(e *worklist.Entry) string { return string(e.Source) }},
	{handin.ColumnDecision, textCell, 13, func(e *worklist.Entry) string { return e.Decision.String() }},
	{handin.ColumnTake, textCell, 9, func(e *worklist.Entry) string {
		if e.LastTake == 0 {
			return ""
		}
		return e.LastTake.String()
	}},
	{"urgent", textCell, 8, func(e *worklist.Entry) string { return phrase.If(present.Pressing(*e), "urgent") }},
	{"stale", textCell, 8, func(e *worklist.Entry) string { return phrase.If(e.Stale, "stale") }},
	{"takes", textCell, 60, takesWords},
}

// takesWords describes every take that bears on an entry.
func takesWords(e *worklist.Entry) string {
	var words []string
	for _, take := range slices.Concat(e.Takes, present.Earlier(*e)) {
		words = append(words, present.TakeWords(take, e.At, e.At.Location()))
	}
	return strings.Join(words, " | ")
}
