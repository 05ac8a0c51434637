package terminal

import (
	"github.com/replenish/replenish/internal/present"
	"github.com/replenish/replenish/internal/present/phrase"
	"github.com/replenish/replenish/internal/stages/backtest"
)

// Backtest prints each comparison, with the items that gain and lose most.
func (t Printer) Backtest(r *backtest.Result) error {
	return t.write(func(s screen) {
		s.say(0, bold, present.BacktestTitle(r))
		for i := range r.Comparisons {
			c := &r.Comparisons[i]
			s.gap()
			s.say(0, bold, present.Compared(c))
			s.scores(c)
			style := warn
			if c.Verdict == backtest.Better {
				style = good
			}
			s.say(2, style, present.Finding(c))
			s.say(2, plain, present.Tally(c))
			s.say(2, faint, present.CostNote(c))
			for _, list := range present.PlayedLists(c) {
				s.played(list.Title, list.Items)
			}
		}
		s.gap()
		for _, caveat := range present.Caveats(r) {
			s.say(0, faint, caveat)
		}
		s.say(0, faint, "--output FILE lists every item.")
	})
}

func (s screen) scores(c *backtest.Comparison) {
	type measure = present.Measure
	columns := []*column[measure]{
		{value: func(m measure) string { return m.Name }},
		{header: present.BaselineName(c.Against), value: func(m measure) string { return m.Of(c.Baseline) }, number: true},
		{header: "Forecast", value: func(m measure) string { return m.Of(c.Forecast) }, number: true},
	}
	if m := c.Match; m != nil {
		columns = append(columns, &column[measure]{header: "Forecast at " + string(m.ServiceLevel), value: func(o measure) string { return o.Of(m.Score) }, number: true})
	}
	grid(s, columns, present.Measures(c), 2)
}

func (s screen) played(title string, items []backtest.ItemResult) {
	type one = backtest.ItemResult
	pair := func(header string, expendable int, of func(backtest.Score) string) *column[one] {
		return &column[one]{header: header, number: true, expendable: expendable, value: func(o one) string { return of(o.Baseline) + " → " + of(o.Forecast) }}
	}
	value := pair("Its value", 1, func(o backtest.Score) string { return present.Figure(o.StockValue) })
	values := value.value
	value.value = func(o one) string { return phrase.If(o.Baseline.StockValue+o.Forecast.StockValue > 0, values(o)) }
	s.gap()
	s.say(2, plain, title+":")
	grid(s, []*column[one]{
		{header: "SKU", value: func(o one) string { return string(o.SKU) }},
		{header: "Location", value: func(o one) string { return o.Location }},
		{header: "Name", value: func(o one) string { return o.Name }, least: 14, expendable: 3},
		pair("Fill rate", 2, func(o backtest.Score) string { return present.Percent(o.FillRate) }),
		pair("Units short", 0, func(o backtest.Score) string { return present.Figure(o.LostUnits) }),
		pair("Average stock", 0, func(o backtest.Score) string { return present.Figure(o.AverageStock) }),
		value,
	}, items, 4)
}
