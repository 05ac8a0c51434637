package export

import (
	"slices"

	"github.com/replenish/replenish/internal/present"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/schemas"
)

// Cell is a heading or a value of a sheet, as text.
type Cell struct {
	Text   string
	Number bool
}

// shown are the columns of a sheet that a person reads. What every line shares is said once, outside them.
func (s OrderSheet) shown(rows []row, total worklist.Total) []column[row] {
	return slices.DeleteFunc(filled(sent, rows), func(c column[row]) bool {
		return c.header == currencyHeader && total.Others == nil && total.Value.Given() || c.header == dueHeader && s.Due.Given()
	})
}

// Table returns the sheet's lines for a page to print. The first row has the headings.
func (s OrderSheet) Table() [][]Cell {
	rows := s.rows()
	table := make([][]Cell, 1+len(rows))
	for _, c := range s.shown(rows, worklist.TotalOf(s.Lines)) {
		table[0] = append(table[0], Cell{c.header, c.kind == numberCell})
		for i := range rows {
			text := c.value(&rows[i])
			// A price keeps any fraction of a cent.
			if n := schemas.Number(text); c.header == valueHeader || c.header == priceHeader && n.Decimal().Exponent() >= -2 {
				text = present.Amount(n, "")
			}
			table[i+1] = append(table[i+1], Cell{text, c.kind == numberCell})
		}
	}
	return table
}
