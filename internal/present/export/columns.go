package export

import (
	"io"
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/replenish/replenish/internal/present"
	"github.com/replenish/replenish/internal/present/phrase"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/internal/worklist/handin"
	"github.com/replenish/replenish/schemas"
)

// row is a line of any list of items. Only one to chase has all of it.
type row = worklist.Late

// The columns of a list, in three groups. Where a row is no take or order line, the planner fills in due and ref.
var (
	ordering = []column[row]{
		text(handin.ColumnSKU, 18, func(r *row) string { return string(r.SKU) }),
		text(handin.ColumnLocation, 14, func(r *row) string { return r.Location }),
		text("name", 34, func(r *row) string { return r.Name }),
		text("supplier", 22, func(r *row) string { return r.Supplier }),
		number(handin.ColumnQuantity, func(r *row) schemas.Number { return r.ToOrder }),
		date(handin.ColumnDue, func(r *row) string { return r.Due.String() }),
		text(handin.ColumnRef, 14, func(r *row) string { return r.Ref }),
	}
	deciding = []column[row]{
		number("position", func(r *row) schemas.Number { return r.Position }),
		number("reorder_point", func(r *row) schemas.Number { return r.ReorderPoint }),
		number("already_taken", func(r *row) schemas.Number { return present.AlreadyTaken(r.Entry) }),
		text("state", 11, func(r *row) string { return string(r.State) }),
		text("outcome", 23, func(r *row) string { return string(r.Outcome()) }),
		text("reason", 22, func(r *row) string { return string(r.Reason) }),
		text("detail", 30, func(r *row) string { return r.Detail }),
		text("stock_as_of", 22, func(r *row) string { return phrase.If(!r.AsOf.IsZero(), r.AsOf.UTC().Format(time.RFC3339)) }),
		text(handin.ColumnSource, 12, func(r *row) string { return string(r.Source) }),
		decisionID, takeID,
		text("urgent", 8, func(r *row) string { return phrase.If(present.Pressing(r.Entry), "urgent") }),
		text("stale", 8, func(r *row) string { return phrase.If(r.Stale, "stale") }),
		text("takes", 60, takesWords),
	}
	buying = []column[row]{
		number("on_hand", func(r *row) schemas.Number { onHand, _ := present.OnHand(&r.Entry); return onHand }),
		number("on_order", func(r *row) schemas.Number { _, onOrder := present.OnHand(&r.Entry); return onOrder }),
		number("days_of_cover", func(r *row) schemas.Number { return r.CoverDays }),
		date("stock_out", func(r *row) string { return r.StockOut.String() }),
		text("supplier_code", 16, func(r *row) string { return r.Code }),
		text("purchase_unit", 16, func(r *row) string { return r.Pack.Name }),
		number("unit_cost", func(r *row) schemas.Number { return r.Price.Of("1") }),
		number("value", func(r *row) schemas.Number { return r.Value() }),
		text("currency", 10, func(r *row) string { return r.Price.Currency }),
		text("transfer_offer", 22, func(r *row) string { return present.OfferWords(r.Entry) }),
	}

	decisionID = text(handin.ColumnDecision, 13, func(r *row) string { return r.Decision.String() })
	takeID     = text(handin.ColumnTake, 9, func(r *row) string { return phrase.If(r.LastTake != 0, r.LastTake.String()) })
)

// takesWords describes every take that bears on an entry.
func takesWords(r *row) string {
	var words []string
	for _, take := range slices.Concat(r.Takes, present.Earlier(r.Entry)) {
		words = append(words, present.TakeWords(take, r.At, r.At.Location()))
	}
	return strings.Join(words, " | ")
}

// list is a list of items, with any columns of its own. CSV is for programs too, so each column keeps
// its place there. A workbook is for people, and has first what they read.
type list struct {
	rows iter.Seq2[row, error]
	own  []column[row]
}

func (l list) CSV(out io.Writer) error {
	return table[row]{columns: slices.Concat(ordering, deciding, buying, l.own), rows: l.rows}.CSV(out)
}

func (l list) XLSX(out io.Writer) error {
	sheet := func(r *row) string {
		return present.Party(phrase.If(!r.Take.Transfer(), r.Supplier), r.Take.From)
	}
	return table[row]{slices.Concat(ordering, l.own, buying, deciding), l.rows, sheet}.XLSX(out)
}

// Items is a list to edit and hand in. Its value is that of what is to order.
func Items(entries iter.Seq2[worklist.Entry, error]) Download {
	return list{rows: convert(entries, func(e worklist.Entry) row { return row{Line: e.Line()} })}
}

func ofTake(line worklist.Line) row {
	return row{Line: line, Ref: line.Take.Ref, Due: schemas.DateOf(line.Take.Due.In(line.At.Location()))}
}

// Takes has a row for each take, with its date and reference. Its value is that of what was ordered.
func Takes(lines iter.Seq2[worklist.Line, error]) Download {
	return list{convert(lines, ofTake), []column[row]{
		number("ordered", func(r *row) schemas.Number { return r.Take.Quantity }),
		number("seen", func(r *row) schemas.Number { return r.Take.Seen }),
		date("ordered_on", func(r *row) string { return r.Take.MadeAt.In(r.At.Location()).Format(time.DateOnly) }),
		text("ordered_by", 14, func(r *row) string { return r.Take.Who }),
		text("take", 9, func(r *row) string { return r.Take.ID.String() }),
		text("progress", 28, func(r *row) string { return present.Progress(r.Take, r.At, r.At.Location()) }),
	}}
}

func lateLines(groups []worklist.Chasing) (lines []row) {
	for _, group := range groups {
		lines = append(lines, group.Lines...)
	}
	return lines
}

// Chase has a row for each late line. Its value is that of what is awaited.
func Chase(groups []worklist.Chasing) Download {
	return list{Values(lateLines(groups)), []column[row]{
		number("awaited", func(r *row) schemas.Number { return r.Units }),
		text("late", 40, func(r *row) string { return present.LateWords(*r) }),
	}}
}

// Overstock has a row for each item. Its value is that of the excess.
func Overstock(o worklist.Overstock) Download {
	return list{convert(Values(o.Page), func(line worklist.Line) row { return row{Line: line} }), []column[row]{
		number("excess", func(r *row) schemas.Number { return r.Units }),
	}}
}

// Suppliers has a row for each supplier, under the names that JSON gives.
func Suppliers(suppliers []worklist.Supplier) Download {
	type s = worklist.Supplier
	return table[s]{rows: Values(suppliers), sheet: func(*s) string { return "Suppliers" }, columns: []column[s]{
		text("supplier", 28, func(s *s) string { return s.Name }),
		date("order_on", func(s *s) string { return s.OrderOn.String() }),
		number("lines", func(s *s) string { return strconv.Itoa(s.Lines) }),
		number("urgent", func(s *s) string { return strconv.Itoa(s.Urgent) }),
		number("value", func(s *s) schemas.Number { return s.Value }),
		text("currency", 10, func(s *s) string { return s.Currency }),
		number("minimum_order_value", func(s *s) schemas.Number { return s.Minimum }),
		number("ordered_today", func(s *s) schemas.Number { return s.OrderedToday }),
		number("short_by", func(s *s) schemas.Number { return s.ShortBy }),
		date("earliest_stock_out", func(s *s) string { return s.StockOut.String() }),
		number("lines_without_cost", func(s *s) string { return strconv.Itoa(s.Uncosted) }),
		text("other_values", 20, func(s *s) string { return present.Worth(worklist.Total{Others: s.Others}) }),
		text("order_days", 16, func(s *s) string { return s.OrderDays.String() }),
		text("source", 12, func(s *s) string { return string(s.Source) }),
	}}
}
