package terminal

import (
	"github.com/charmbracelet/x/ansi"

	"github.com/replenish/replenish/internal/present"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/schemas"
)

// ToOrder lists open entries, which are the first of total, and then what there is to chase.
func (t Printer) ToOrder(entries []worklist.Entry, total int, c present.Chase) error {
	return t.write(func(s screen) {
		if total == 0 && c.Count > 0 {
			s.say(0, plain, "No items to order match.")
		} else {
			s.listing(len(entries), total, func() { s.table(entries, 0) })
		}
		s.chase(c)
	})
}

// Chase lists what there is to chase, by supplier.
func (t Printer) Chase(c present.Chase) error {
	return t.write(func(s screen) {
		if c.Count == 0 {
			s.say(0, plain, "No items match: there is nothing to chase.")
			return
		}
		s.listing(len(c.First), c.Count, func() { s.late(c.Groups, 0) })
	})
}

func (s screen) chase(c present.Chase) {
	if c.Count == 0 {
		return
	}
	s.gap()
	s.say(0, bold, "To chase: "+schemas.Count(c.Count, "item"))
	s.late(c.Groups, 2)
	s.more(2, c.Count-len(c.First), "--chase", c.Source)
}

func (s screen) late(groups []worklist.Chasing, indent int) {
	var all []row
	for _, group := range groups {
		var rows []row
		for i := range group.Lines {
			rows = append(rows, &group.Lines[i])
		}
		inset := indent
		if len(groups) > 1 || group.Supplier+group.From != "" {
			s.say(indent, bold, present.Party(group.Supplier, group.From)+": "+schemas.Count(len(rows), "line"))
			inset += 2
		}
		grid(s, append(naming(), []*column[row]{
			{header: "Awaited", value: func(r row) string { return string(r.Units) }, number: true},
			{header: "Ref", value: func(r row) string { return r.Ref }},
			{header: "Due", value: func(r row) string { return r.Due.String() }},
			{header: "Why", value: func(r row) string { return present.LateWords(*r) }, style: func(row) ansi.Style { return bad }},
		}...), rows, inset)
		all = append(all, rows...)
	}
	s.hints(all, indent)
}
