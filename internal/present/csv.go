package present

import (
	"encoding/csv"
	"io"
	"iter"
	"regexp"
	"strings"
	"time"

	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/schemas"
)

// cellKind is how a spreadsheet is to treat a column.
type cellKind int

const (
	textCell cellKind = iota
	numberCell
	dateCell
)

// exported is a column of an exported list.
type exported struct {
	header string
	kind   cellKind
	width  float64
	value  func(*worklist.Entry) string
}

// exportedColumns are the same in CSV and xlsx. The planner fills in due and ref.
var exportedColumns = []exported{
	{fieldSKU, textCell, 18, func(e *worklist.Entry) string { return string(e.SKU) }},
	{fieldLocation, textCell, 14, func(e *worklist.Entry) string { return e.Location }},
	{"name", textCell, 34, func(e *worklist.Entry) string { return e.Name }},
	{"supplier", textCell, 22, func(e *worklist.Entry) string { return e.Supplier }},
	{fieldQuantity, numberCell, 11, func(e *worklist.Entry) string { return string(e.ToOrder) }},
	{fieldDue, dateCell, 12, func(*worklist.Entry) string { return "" }},
	{fieldRef, textCell, 14, func(*worklist.Entry) string { return "" }},
	{"position", numberCell, 10, func(e *worklist.Entry) string { return string(e.Position) }},
	{"reorder_point", numberCell, 14, func(e *worklist.Entry) string { return string(e.ReorderPoint) }},
	{"already_taken", numberCell, 14, func(e *worklist.Entry) string { return string(AlreadyTaken(*e)) }},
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
	{fieldSource, textCell, 12, func(e *worklist.Entry) string { return string(e.Source) }},
	{fieldDecision, textCell, 13, func(e *worklist.Entry) string { return e.Decision.String() }},
	{fieldTake, textCell, 9, func(e *worklist.Entry) string {
		if e.LastTake == 0 {
			return ""
		}
		return e.LastTake.String()
	}},
	{"urgent", textCell, 8, func(e *worklist.Entry) string { return flag(Pressing(*e), "urgent") }},
	{"stale", textCell, 8, func(e *worklist.Entry) string { return flag(e.Stale, "stale") }},
	{"takes", textCell, 60, takesWords},
}

// WriteCSV writes a list that a spreadsheet opens as UTF-8, with no cell that it would run.
func WriteCSV(out io.Writer, entries iter.Seq2[worklist.Entry, error]) error {
	if _, err := io.WriteString(out, "\uFEFF"); err != nil {
		return err
	}
	writer := csv.NewWriter(out)
	writer.UseCRLF = true
	record := make([]string, len(exportedColumns))
	for i, c := range exportedColumns {
		record[i] = c.header
	}
	if err := writer.Write(record); err != nil {
		return err
	}
	for e, err := range entries {
		if err != nil {
			return err
		}
		for i, c := range exportedColumns {
			if record[i] = c.value(&e); c.kind == textCell {
				record[i] = defuse(record[i])
			}
		}
		if err := writer.Write(record); err != nil {
			return err
		}
	}
	writer.Flush()
	return writer.Error()
}

const formulaSigns = "=+@＝＋＠－-"

// A cell also starts after a semicolon, for a spreadsheet whose locale splits there.
var (
	formulaStart = regexp.MustCompile(`(^|;)([\pZ"]*[` + formulaSigns + `])`)
	defusedStart = regexp.MustCompile(`(^|;)'([\pZ"]*[` + formulaSigns + `])`)
)

// defuse puts an apostrophe before whatever could start a formula.
func defuse(text string) string {
	text = schemas.Printable(text)
	// Most cells are spared the pattern.
	if text == "" || text[0] >= '0' && text[0] <= 'z' && !strings.ContainsAny(text, ";=@") {
		return text
	}
	return formulaStart.ReplaceAllString(text, "$1'$2")
}

func undefuse(text string) string { return defusedStart.ReplaceAllString(text, "$1$2") }
