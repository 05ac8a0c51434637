package terminal

import (
	"cmp"
	"slices"

	"github.com/charmbracelet/x/ansi"

	"github.com/replenish/replenish/internal/present"
	"github.com/replenish/replenish/internal/present/phrase"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/schemas"
)

// row is a line of any table of items. Only one to chase has all of it.
type row = *worklist.Late

func rowsOf(lines []worklist.Line) []row {
	rows := make([]row, len(lines))
	for i, line := range lines {
		rows[i] = &worklist.Late{Line: line}
	}
	return rows
}

func toOrder(entries []worklist.Entry) []row {
	rows := make([]row, len(entries))
	for i, e := range entries {
		rows[i] = &worklist.Late{Line: e.Line()}
	}
	return rows
}

// Table lists entries, which are the first of total.
func (t Printer) Table(entries []worklist.Entry, total int) error {
	return t.write(func(s screen) {
		s.listing(len(entries), total, func() { s.table(entries, 0) })
		s.fewHolds(entries)
	})
}

// Takes lists the takes of some items, which are the first of total.
func (t Printer) Takes(lines []worklist.Line, total int) error {
	items := slices.CompactFunc(slices.Clone(lines), func(a, b worklist.Line) bool { return a.ID == b.ID })
	return t.write(func(s screen) { s.listing(len(items), total, func() { s.takeTable(lines, 0) }) })
}

func (s screen) takeTable(lines []worklist.Line, indent int) {
	grid(s, append(naming(), []*column[row]{
		{header: "Supplier", value: func(r row) string { return cmp.Or(phrase.Label("from ", r.Take.From), r.Supplier) }, least: 10, expendable: 4, shared: after("")},
		{header: "Take", value: func(r row) string { return r.Take.ID.String() }},
		{header: "Quantity", value: func(r row) string { return string(r.Units) }, number: true},
		valueColumn(),
		{header: "Due", value: func(r row) string { return present.Day(r.Take.Due, s.Zone) }},
		{header: "Ref", value: func(r row) string { return r.Take.Ref }, least: 14},
		{header: "By", value: func(r row) string { return r.Take.Who }, least: 8, expendable: 5},
		{header: "Progress", value: func(r row) string {
			return phrase.Join(", ", cmp.Or(present.Progress(r.Take, r.At, s.Zone), "taken"), phrase.If(r.Take.Choice, present.Choice), phrase.If(r.Dropped, "item forgotten"))
		}},
	}...), rowsOf(lines), indent)
	s.hints(rowsOf(lines), indent)
}

func (s screen) listing(shown, total int, table func()) {
	if shown == 0 {
		s.say(0, plain, "No items match. replenish list shows every item, replenish status what is held, and replenish run reads the stock again.")
		return
	}
	if table(); total > shown {
		s.say(0, faint, "Showing "+schemas.Grouped(shown)+" of "+schemas.Grouped(total)+"; --limit 0 shows all.")
	}
}

func (s screen) table(entries []worklist.Entry, indent int) {
	rows := toOrder(entries)
	grid(s, append(naming(), []*column[row]{
		orderColumn(), valueColumn(),
		{header: "Position", value: func(r row) string { return string(r.Position) }, number: true, expendable: 3},
		{header: "Reorder at", value: func(r row) string { return string(r.ReorderPoint) }, number: true, expendable: 4, shared: after("reorder point ")},
		{header: "Days left", value: func(r row) string { return phrase.If(!r.ReorderPoint.Given(), string(r.CoverDays)) }, number: true, expendable: 4},
		{header: "Supplier", value: func(r row) string { return r.Supplier }, least: 10, expendable: 5, shared: after("supplier ")},
		{header: "Stock age", value: func(r row) string { return present.Age(r.Entry) }, expendable: 1, shared: after("stock age ")},
		s.statusColumn(), offerColumn(),
	}...), rows, indent)
	s.warnings(rows, indent)
}

// warnings says what a planner must know before ordering from some rows.
func (s screen) warnings(rows []row, indent int) {
	for _, r := range rows {
		for _, take := range present.Earlier(r.Entry) {
			s.say(indent, warn, r.String()+" was taken before: "+present.TakeWords(take, r.At, s.Zone)+".")
		}
	}
	if slices.ContainsFunc(rows, func(r row) bool { return present.StaleAdvice(r.Entry) }) {
		s.say(indent, faint, "Stale: the stock is now older than its limit. replenish run reads it again.")
	}
	if slices.ContainsFunc(rows, func(r row) bool { return r.Transfer.From != "" }) {
		s.say(indent, faint, "To move stock in place of buying it: replenish take SKU --location HERE --transfer-from THERE.")
	}
	s.hints(rows, indent)
}

// hints says what to do about takes that need a planner.
func (s screen) hints(rows []row, indent int) {
	unconfirmed, overdue := false, false
	for _, r := range rows {
		for _, take := range r.Takes {
			unconfirmed, overdue = unconfirmed || take.Unconfirmed, overdue || take.Overdue(r.At)
		}
	}
	s.say(indent, faint, phrase.If(unconfirmed, "Unconfirmed: the stock may already include the take, so it is not counted. Settle it with replenish take SKU --shown or --not-shown."))
	s.say(indent, faint, phrase.If(overdue, "Overdue: chase the order, then replenish take SKU with --correct --due DATE, --shown or --cancel. For a whole order, give --ref in place of the SKU."))
}

// fewHolds says why, when that takes only a few lines.
func (s screen) fewHolds(entries []worklist.Entry) {
	const few = 3
	var held []worklist.Entry
	for _, e := range entries {
		if e.State != worklist.Held {
			continue
		}
		if held = append(held, e); len(held) > few {
			s.say(0, faint, "replenish explain SKU says what would release a hold.")
			return
		}
	}
	for _, e := range held {
		s.gap()
		s.say(0, plain, e.String()+": "+e.Detail)
		s.say(0, faint, "Released by: "+e.Reason.Release(e.Detail))
	}
}

func naming() []*column[row] {
	return []*column[row]{
		{header: "SKU", value: func(r row) string { return string(r.SKU) }},
		{header: "Location", value: func(r row) string { return r.Location }, shared: after("at ")},
		{header: "Source", value: func(r row) string { return string(r.Source) }, shared: unsaid},
		{header: "Name", value: func(r row) string { return r.Name }, least: 14, expendable: 2},
	}
}

func orderColumn() *column[row] {
	return &column[row]{header: "Order", value: func(r row) string { return string(r.Units) }, number: true, style: func(row) ansi.Style { return bold }}
}

func valueColumn() *column[row] {
	return &column[row]{header: "Value", value: func(r row) string { return present.Amount(r.Value(), r.Price.Currency) }, number: true, expendable: 6}
}

func offerColumn() *column[row] {
	return &column[row]{header: "Or transfer", value: func(r row) string { return present.OfferWords(r.Entry) }}
}

// statusColumn shortens the status of an item to order or chase, and never cuts it.
func (s screen) statusColumn() *column[row] {
	return &column[row]{
		header: "Status", value: func(r row) string { return present.Status(r.Entry, s.Zone) }, least: 14, shared: after(""), style: statusStyle,
		brief: func(r row) (string, bool) {
			return briefStatus(r.Entry), r.State != worklist.Held && (r.State != worklist.Settled || present.Pressing(r.Entry))
		},
	}
}

func statusStyle(r row) ansi.Style {
	switch {
	case present.Pressing(r.Entry) || r.State == worklist.Overdue:
		return bad
	case r.State == worklist.Open:
		return plain
	case r.State == worklist.Held || r.State == worklist.Remainder || r.State == worklist.Unconfirmed:
		return warn
	default:
		return faint
	}
}

// briefStatus is Status with no figures, for where half of it could be half a quantity.
func briefStatus(e worklist.Entry) string {
	state := string(e.State)
	if present.Pressing(e) && (e.State == worklist.Open || e.State == worklist.Settled) {
		state = ""
	}
	return phrase.Join("; ", phrase.If(present.Pressing(e), "urgent"), state, phrase.If(present.StaleAdvice(e), "stale"))
}
