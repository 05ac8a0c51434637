package terminal

import (
	"cmp"
	"slices"

	"github.com/charmbracelet/x/ansi"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/present"
	"github.com/replenish/replenish/internal/present/phrase"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/schemas"
)

func anyOf(n int) string { return phrase.If(n > 0, schemas.Grouped(n)) }

// Suppliers says who to order from. Held counts the items that may need ordering too.
func (t Printer) Suppliers(suppliers []worklist.Supplier, held int) error {
	type one = worklist.Supplier
	return t.write(func(s screen) {
		if len(suppliers) == 0 {
			s.say(0, plain, "Nothing is ready to order.")
		} else {
			grid(s, []*column[one]{
				{header: "Supplier", value: func(o one) string { return present.SupplierName(o.Name) }, least: 18},
				{header: "Source", value: func(o one) string { return string(o.Source) }, shared: unsaid},
				{header: "Order", value: present.OrderOn},
				{header: "Lines", value: func(o one) string { return schemas.Grouped(o.Lines) }, number: true},
				{header: "Urgent", value: func(o one) string { return anyOf(o.Urgent) }, number: true, expendable: 1, style: func(one) ansi.Style { return bad }},
				{header: "Value", value: func(o one) string { return present.Worth(o.Total) }, number: true},
				{header: "No cost", value: func(o one) string { return anyOf(o.Uncosted) }, number: true},
				{header: "Minimum", value: func(o one) string { return present.Amount(o.Minimum, o.Currency) }, number: true, expendable: 3},
				{header: "Short by", value: present.ShortBy, number: true, style: func(one) ansi.Style { return warn }},
				{header: "Runs out", value: func(o one) string { return o.StockOut.String() }},
			}, suppliers, 0)
			s.say(0, faint, "replenish suppliers NAME shows an order"+phrase.If(slices.ContainsFunc(suppliers, func(o one) bool { return o.Short() }), ", and what would top it up")+
				". Add --output order.xlsx for the sheet to send.")
		}
		s.alsoHeld(held)
	})
}

func (s screen) alsoHeld(held int) {
	s.say(0, warn, phrase.If(held > 0, "Held, and may need ordering too: "+schemas.Count(held, "item")+". See replenish list --outcome hold."))
}

func stockColumns() []*column[row] {
	return []*column[row]{
		{header: "On hand", value: func(r row) string { onHand, _ := present.OnHand(&r.Entry); return string(onHand) }, number: true, expendable: 3},
		{header: "On order", value: func(r row) string { _, onOrder := present.OnHand(&r.Entry); return string(onOrder) }, number: true, expendable: 4},
		{header: "Days of cover", value: func(r row) string { return string(r.CoverDays) }, number: true, expendable: 5},
	}
}

func draftColumns() []*column[row] {
	value := valueColumn()
	value.expendable = 0
	return slices.Concat(naming(), []*column[row]{
		orderColumn(), {header: "As", value: func(r row) string { return present.Packs(r.Entry, r.Units) }, expendable: 1}, value,
	}, stockColumns())
}

// Draft shows a supplier's order, and what would top it up.
func (t Printer) Draft(d worklist.Draft) error {
	return t.write(func(s screen) {
		s.say(0, bold, present.SupplierName(d.Name)+": "+present.TotalWords(d.Total))
		s.say(0, plain, phrase.Join(" ", present.MinimumWords(d.Supplier), phrase.If(d.OrderDays != 0, "Order "+phrase.If(!d.Today, "on ")+present.OrderOn(d.Supplier)+".")))
		rows := rowsOf(d.Open)
		s.listing(len(rows), d.Lines, func() { grid(s, append(draftColumns(), s.statusColumn(), offerColumn()), rows, 2) })
		s.warnings(rows, 2)
		switch {
		case d.TopUps != nil:
			s.gap()
			s.say(0, bold, "Top-up, if you choose: "+present.TotalWords(worklist.TotalOf(d.TopUps)))
			s.say(0, plain, "These have enough for now, and will be needed soonest. They are not recommended, and --top-up includes them.")
			grid(s, draftColumns(), rowsOf(d.TopUps), 2)
			s.say(0, warn, phrase.If(d.StillShort != "0", "That still leaves it "+present.Amount(d.StillShort, d.Currency)+" short."))
		case d.Short():
			s.say(0, plain, "No other item of this supplier has a cost, and room for more.")
		}
		s.alsoHeld(d.Held)
		s.say(0, faint, "Add --output order.xlsx for the sheet to send. replenish take --from order.xlsx, or take --supplier NAME --ref NUMBER, records it as ordered.")
	})
}

// Orders lists open takes by reference. With their lines, each order is a table of its own.
func (t Printer) Orders(orders []worklist.Order, lines bool) error {
	type one = worklist.Order
	ref := func(o one) string { return cmp.Or(o.Ref, "No reference") }
	return t.write(func(s screen) {
		switch {
		case len(orders) == 0:
			s.say(0, plain, "No open takes match.")
			return
		case lines:
			for _, o := range orders {
				s.say(0, bold, ref(o)+", "+present.Party(o.Supplier, o.From)+": "+present.TotalWords(o.Total))
				s.takeTable(o.Takes, 2)
			}
		default:
			grid(s, []*column[one]{
				{header: "Ref", value: ref},
				{header: "Supplier", value: func(o one) string { return present.Party(o.Supplier, o.From) }, least: 14},
				{header: "Source", value: func(o one) string { return string(o.Source) }, shared: unsaid},
				{header: "Lines", value: func(o one) string { return schemas.Grouped(o.Lines) }, number: true},
				{header: "Value", value: func(o one) string { return present.Worth(o.Total) }, number: true},
				{header: "No cost", value: func(o one) string { return anyOf(o.Uncosted) }, number: true},
				{header: "Ordered", value: func(o one) string { return present.Day(o.MadeAt, s.Zone) }, expendable: 1},
				{header: "Due", value: func(o one) string { return present.Day(o.Due, s.Zone) }},
				{header: "Needs attention", value: present.OrderWords, style: func(one) ansi.Style { return bad }},
			}, orders, 0)
		}
		s.say(0, faint, "replenish take --ref REF changes a whole order, with --due DATE, --cancel or --shown.")
	})
}

// Overstock lists what is far past need, the most valuable first.
func (t Printer) Overstock(o worklist.Overstock) error {
	return t.write(func(s screen) {
		if o.Lines == 0 {
			s.say(0, plain, "No items match: none has cover far past its need.")
			return
		}
		s.say(0, bold, "Overstock: "+present.TotalWords(o.Total))
		value := valueColumn()
		value.expendable = 0
		s.listing(len(o.Page), o.Lines, func() {
			grid(s, slices.Concat(naming(), []*column[row]{{header: "Excess", value: func(r row) string { return string(r.Units) }, number: true}, value}, stockColumns(), []*column[row]{
				{header: "Supplier", value: func(r row) string { return r.Supplier }, least: 10, expendable: 6, shared: after("supplier ")},
				{header: "Note", value: func(r row) string { return phrase.If(r.Reason == schemas.NoDemand, "never sold") }},
			}), rowsOf(o.Page), 0)
		})
	})
}

// Actions lists what planners have done, newest first.
func (t Printer) Actions(actions []ledger.Action) error {
	type one = ledger.Action
	return t.write(func(s screen) {
		if len(actions) == 0 {
			s.say(0, plain, "Nothing has been done that could be undone.")
			return
		}
		grid(s, []*column[one]{
			{header: "Action", value: func(a one) string { return a.ID.String() }},
			{header: "When", value: func(a one) string { return present.When(a.MadeAt, s.Zone) }},
			{header: "Who", value: func(a one) string { return a.Who }, least: 8},
			{header: "What", value: func(a one) string { return a.What }, least: 20},
			{header: "Undone", value: func(a one) string { return phrase.If(!a.UndoneAt.IsZero(), present.When(a.UndoneAt, s.Zone)) }},
		}, actions, 0)
	})
}

// Sentences writes each on a line of its own, however long.
func (t Printer) Sentences(sentences []string) error {
	return t.write(func(s screen) {
		for _, sentence := range sentences {
			s.line(s.paint(plain, sentence))
		}
	})
}
