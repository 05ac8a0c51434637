package terminal

import (
	"cmp"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/replenish/replenish/internal/present"
	"github.com/replenish/replenish/internal/present/phrase"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/schemas"
)

// Table lists entries, which are the first of total.
func (t Printer) Table(entries []worklist.Entry, total int) error {
	return t.write(func(s screen) {
		s.listing(entries, total, func() { s.table(entries, 0) })
		s.fewHolds(entries)
	})
}

// Takes lists the open takes of entries, which are the first of total.
func (t Printer) Takes(entries []worklist.Entry, total int) error {
	var lines []worklist.Entry
	for _, e := range entries {
		for i := range e.Takes {
			lines = append(lines, e)
			lines[len(lines)-1].Takes = e.Takes[i : i+1]
		}
	}
	return t.write(func(s screen) {
		s.listing(entries, total, func() {
			s.grid(s.takeColumns(), lines, 0)
			s.hints(entries, 0)
		})
	})
}

func (s screen) listing(entries []worklist.Entry, total int, table func()) {
	if len(entries) == 0 {
		s.say(0, plain, "No items match. replenish list shows every item, replenish status what is held, and replenish run reads the stock again.")
		return
	}
	if table(); total > len(entries) {
		s.say(0, faint, "Showing "+schemas.Grouped(len(entries))+" of "+schemas.Grouped(total)+"; --limit 0 shows all.")
	}
}

func (s screen) table(entries []worklist.Entry, indent int) {
	s.grid(s.columns(), entries, indent)
	for _, e := range entries {
		for _, take := range present.Earlier(e) {
			s.say(indent, warn, e.String()+" was taken before: "+present.TakeWords(take, e.At, s.Zone)+".")
		}
	}
	if slices.ContainsFunc(entries, present.StaleAdvice) {
		s.say(indent, faint, "Stale: the stock is now older than its limit. replenish run reads it again.")
	}
	s.hints(entries, indent)
}

// hints says what to do about takes that need a planner.
func (s screen) hints(entries []worklist.Entry, indent int) {
	unconfirmed, overdue := false, false
	for _, e := range entries {
		for _, take := range e.Takes {
			unconfirmed, overdue = unconfirmed || take.Unconfirmed, overdue || take.Overdue(e.At)
		}
	}
	s.say(indent, faint, phrase.If(unconfirmed, "Unconfirmed: the stock may already include the take, so it is not counted. Settle it with replenish take SKU --shown or --not-shown."))
	s.say(indent, faint, phrase.If(overdue, "Overdue: chase the order, then replenish take SKU with --correct --due DATE, --shown or --cancel."))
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
		s.say(0, faint, "Released by: "+e.Reason.Meaning().Release)
	}
}

// column is one column of a table, and how it gives way when there is no room.
type column struct {
	header string
	value  func(worklist.Entry) string
	number bool
	// least is the width it may be cut to. Zero means that it is never cut.
	least int
	// expendable columns are left out, highest first. Zero means never.
	expendable int
	// shared, if set, words a value that every row has, so that it is said once under the table.
	shared func(string) string

	cells []string
	width int
}

const statusHeader = "Status"

func (s screen) columns() []*column {
	after := func(label string) func(string) string { return func(value string) string { return label + value } }
	return []*column{
		{header: "SKU", value: func(e worklist.Entry) string { return string(e.SKU) }},
		{header: "Location", value: func(e worklist.Entry) string { return e.Location }, shared: after("at ")},
		{header: "Source", value: func(e worklist.Entry) string { return string(e.Source) }, shared: after("")},
		{header: "Name", value: func(e worklist.Entry) string { return e.Name }, least: 14, expendable: 2},
		{header: "Order", value: func(e worklist.Entry) string { return string(e.ToOrder) }, number: true},
		{header: "Position", value: func(e worklist.Entry) string { return string(e.Position) }, number: true, expendable: 3},
		{header: "Reorder at", value: func(e worklist.Entry) string { return string(e.ReorderPoint) }, number: true, expendable: 4, shared: after("reorder point ")},
		{header: "Supplier", value: func(e worklist.Entry) string { return e.Supplier }, least: 10, expendable: 5, shared: after("supplier ")},
		{header: "Stock age", value: present.Age, expendable: 1, shared: after("stock age ")},
		{header: statusHeader, value: func(e worklist.Entry) string { return present.Status(e, s.Zone) }, least: 14, shared: after("")},
	}
}

// takeColumns are for entries that have one take each.
func (s screen) takeColumns() []*column {
	const naming = 4
	return append(s.columns()[:naming], []*column{
		{header: "Take", value: func(e worklist.Entry) string { return e.Takes[0].ID.String() }},
		{header: "Quantity", value: func(e worklist.Entry) string { return string(e.Takes[0].Quantity) }, number: true},
		{header: "Due", value: func(e worklist.Entry) string { return present.Day(e.Takes[0].Due, s.Zone) }},
		{header: "Ref", value: func(e worklist.Entry) string { return e.Takes[0].Ref }, least: 14},
		{header: "By", value: func(e worklist.Entry) string { return e.Takes[0].Who }, least: 8, expendable: 3},
		{header: "Progress", value: func(e worklist.Entry) string {
			return phrase.Join(", ", cmp.Or(present.Progress(e.Takes[0], e.At, s.Zone), "taken"), phrase.If(e.Dropped, "item forgotten"))
		}},
	}...)
}

// fill reads the columns' cells. It drops empty columns, and words those that never vary.
func fill(columns []*column, entries []worklist.Entry) (kept []*column, shared []string) {
	for _, c := range columns {
		c.width = len(c.header)
		varies := false
		for _, e := range entries {
			cell := schemas.Printable(c.value(e))
			c.cells, c.width = append(c.cells, cell), max(c.width, ansi.StringWidth(cell))
			if c.header == statusHeader {
				c.least = max(c.least, len(briefStatus(e)))
			}
			varies = varies || cell != c.cells[0]
		}
		switch {
		case !varies && (c.cells[0] == "" || c.header == "Source"):
		case !varies && c.shared != nil && len(entries) > 1:
			shared = append(shared, c.shared(c.cells[0]))
		default:
			kept = append(kept, c)
		}
	}
	return kept, shared
}

const gutter = 2

// fit leaves columns out until the rest could fit, then cuts the widest text until they do. What
// names an item or a quantity stays whole, even if the line overflows.
func fit(columns []*column, room int) []*column {
	excess := func(tight bool) int {
		used := -gutter
		for _, c := range columns {
			if used += gutter + c.width; tight && c.least > 0 {
				used -= max(0, c.width-c.least)
			}
		}
		return used - room
	}
	for excess(true) > 0 {
		next := slices.MaxFunc(columns, func(a, b *column) int { return a.expendable - b.expendable })
		if next.expendable == 0 {
			break
		}
		columns = slices.DeleteFunc(columns, func(c *column) bool { return c == next })
	}
	slack := func(c *column) int { return min(c.least, 1) * (c.width - c.least) }
	for range excess(false) {
		if widest := slices.MaxFunc(columns, func(a, b *column) int { return slack(a) - slack(b) }); slack(widest) > 0 {
			widest.width--
		}
	}
	return columns
}

func (s screen) grid(columns []*column, entries []worklist.Entry, indent int) {
	columns, shared := fill(columns, entries)
	if s.Width > 0 {
		columns = fit(columns, s.Width-indent)
	}
	row := func(cell func(*column) string) {
		cells := make([]string, len(columns))
		for i, c := range columns {
			cells[i] = pad(cell(c), c.width, c.number)
		}
		s.line(strings.Repeat(" ", indent) + strings.Join(cells, strings.Repeat(" ", gutter)))
	}
	row(func(c *column) string { return s.paint(faint, c.header) })
	for i := range entries {
		row(func(c *column) string {
			return s.paint(c.style(&entries[i]), c.cut(i, &entries[i]))
		})
	}
	if len(shared) > 0 {
		s.say(indent, faint, "All of these: "+strings.Join(shared, "; ")+".")
	}
}

// cut fits a cell to its column. The status of an item to order or chase is shortened, never cut.
func (c *column) cut(row int, e *worklist.Entry) string {
	if c.header == statusHeader && e.State != worklist.Held && (e.State != worklist.Settled || present.Pressing(*e)) && ansi.StringWidth(c.cells[row]) > c.width {
		return briefStatus(*e)
	}
	return ansi.Truncate(c.cells[row], c.width, "…")
}

func (c *column) style(e *worklist.Entry) ansi.Style {
	switch {
	case c.header == "Order":
		return bold
	case c.header != statusHeader:
		return plain
	case present.Pressing(*e) || e.State == worklist.Overdue:
		return bad
	case e.State == worklist.Open:
		return plain
	case e.State == worklist.Held || e.State == worklist.Remainder || e.State == worklist.Unconfirmed:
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
