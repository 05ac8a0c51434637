package stockfile

import (
	"cmp"
	"regexp"

	"github.com/replenish/replenish/internal/policy"
	"github.com/replenish/replenish/internal/table"
	"github.com/replenish/replenish/internal/table/grid"
	"github.com/replenish/replenish/internal/table/layout"
	"github.com/replenish/replenish/schemas"
)

// lotInUnits is a minimum, a multiple or a lot that says which unit it is in.
type lotInUnits struct {
	column *column
	amount schemas.Number
	unit   string
}

var (
	unitInCell   = regexp.MustCompile(`^(\d[\d.,]*) ?(\pL[\pL ().]*)$`)
	unitInHeader = regexp.MustCompile(`(?i)(?:^|[\s_(\[])(cases|packs|boxes|cartons|sacks|bags|pallets|purchase[ _]units)[)\]]?$`)
)

// headerUnit is the unit that a column of lots is headed with, as in "MOQ (cases)".
func headerUnit(c table.Column) string {
	if field := c.Field.Policy(); field != nil && field.Kind == schemas.Lot {
		if parts := unitInHeader.FindStringSubmatch(c.Header); parts != nil {
			return parts[1]
		}
	}
	return ""
}

// cutUnit parts a cell that is not empty, such as "5 cases".
func cutUnit(text string) (amount, unit string) {
	if last := text[len(text)-1]; last < '0' || last > '9' {
		if parts := unitInCell.FindStringSubmatch(text); parts != nil {
			return parts[1], parts[2]
		}
	}
	return text, ""
}

// deferLot keeps back a cell that has a unit, of its own or from its header.
func (t *rows) deferLot(s *reading, c *column, cell grid.Cell) bool {
	var unit string
	cell.Text, unit = cutUnit(cell.Text)
	if unit = cmp.Or(unit, c.unit); unit == "" || c.Packs {
		return false
	}
	amount, err := table.Number(cell, t.numbers)
	if err == nil && amount != "0" {
		s.lots = append(s.lots, lotInUnits{c, amount, unit})
	}
	return err == nil && amount != "0"
}

// convertLots puts those cells in the stock's own unit, which is how every level is kept.
func (t *rows) convertLots(s *reading) {
	s.UoM = cmp.Or(s.UoM, schemas.Clip(t.Text(s.row, layout.Unit), schemas.MaxKeyLength))
	if s.lots == nil {
		return
	}
	pack, err := policy.PackOf(&s.Levels)
	for _, lot := range s.lots {
		// A pack is a purchase unit, whatever that is called.
		unit := lot.unit
		if layout.Fold(unit) == "packs" && unit == lot.column.unit {
			unit = "purchase units"
		}
		amount, ok := pack.InOwnUnit(lot.amount, unit, s.UoM)
		if _, tooLong := schemas.ParseNumber(string(amount)); ok && tooLong == nil {
			*lot.column.level.In(&s.Levels) = string(amount)
			continue
		}
		why := `give the row a Purchase unit such as "case of 12", or write the number of the stock's own unit`
		if err != nil {
			why = err.Error()
		}
		s.Problem = policy.Graver(s.Problem, schemas.Faultf(schemas.PolicyInvalid, "On line %d, %s is %s %s, which cannot be converted: %s.",
			s.Line, schemas.Clip(lot.column.Header, 60), lot.amount, schemas.Clip(lot.unit, 40), why))
	}
}
