package stockfile

import (
	"cmp"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/replenish/replenish/internal/policy"
	"github.com/replenish/replenish/internal/table"
	"github.com/replenish/replenish/internal/table/grid"
	"github.com/replenish/replenish/internal/table/layout"
	"github.com/replenish/replenish/schemas"
)

// maxNameLength is what INVENTORY-v2 allows. A note may be as long as any cell.
const maxNameLength = 1000

// reading is a snapshot, and what else its row says that bears on it.
type reading struct {
	schemas.Snapshot
	row       *table.Row
	available schemas.Number
	// uncounted means that a part of the stock is blank, and atLevel that the row's level is inclusive.
	uncounted, atLevel bool
	// sign is the currency that its cost was written with.
	sign string
	// lots wait for the row's units to be known.
	lots []lotInUnits
}

// snapshot reads one row's cells.
func (t *rows) snapshot(r *table.Row) schemas.Snapshot {
	s := reading{Snapshot: schemas.Snapshot{Item: r.Item, Line: int(r.Line)}, row: r}
	if r.Fault != nil {
		s.Problem = schemas.Faultf(schemas.SnapshotInvalid, "%s", *r.Fault)
		return s.Snapshot
	}
	rest := r.Cells
	for i := range t.columns {
		c := &t.columns[i]
		var cell grid.Cell
		if cell, rest = rest.Next(); c.Inherited && cell.Text == "" {
			cell = t.Inherit(r, i)
		}
		if err := t.read(&s, c, cell); err != nil {
			reason := schemas.SnapshotInvalid
			if c.level != nil {
				reason = schemas.PolicyInvalid
			}
			s.Problem = policy.Graver(s.Problem, schemas.Faultf(reason, "On line %d, %s is %s.", r.Line, schemas.Clip(c.Header, 60), err))
		}
	}
	s.Currency = cmp.Or(s.Currency, s.sign)
	if s.lots != nil || s.PurchaseUnit != "" {
		t.convertLots(&s)
	}
	s.Name = schemas.Clip(cmp.Or(s.Name, string(rest)), maxNameLength) // what is left came with the SKU
	if s.uncounted {
		s.StockUnits = ""
	}
	if s.available.Given() && s.StockUnits.Given() {
		s.Committed = schemas.NumberOf(s.StockUnits.Decimal().Sub(s.available.Decimal()))
	}
	if t.layout.ZeroIsNoRule && cmp.Or(s.MinimumOrder, "0") == "0" {
		if s.MinimumOrder = ""; s.ReorderPoint == "0" && cmp.Or(s.OrderQuantity, "0") == "0" {
			s.ReorderPoint, s.OrderQuantity = "", ""
		}
	}
	if s.atLevel && s.ReorderPoint.Given() {
		s.Trigger = cmp.Or(s.Trigger, schemas.AtOrBelow)
	}
	return s.Snapshot
}

// read puts one cell in its field. An error completes the sentence "the cell is ...".
func (t *rows) read(s *reading, c *column, cell grid.Cell) (err error) {
	field, text := c.Field, cell.Text
	if c.Words != nil && cell.Kind != grid.Unreadable {
		if flag, ok := c.Words.Meaning(text); ok {
			s.Untracked = s.Untracked || flag == layout.Untracked
			s.Discontinued = s.Discontinued || flag == layout.Discontinued
			return nil
		}
	}
	switch {
	case text == "" && field == layout.AsOf && t.hasTime:
		return errors.New("blank, so the age of the stock is unknown")
	case text == "":
		s.uncounted = s.uncounted || field == layout.StockUnits
		return nil
	case c.level != nil:
		return t.readLevel(s, c, cell)
	case cell.Kind == grid.Unreadable && (field == layout.Name || field == layout.Supplier || field == layout.Note):
		return nil
	case cell.Kind == grid.Unreadable:
		return errors.New(text)
	case c.Numeric:
		number, err := table.Number(cell, t.numbers)
		into := s.number(field)
		*into = policy.Plus(*into, number)
		return err
	}
	switch field {
	case layout.Name:
		s.Name = text
	case layout.Supplier:
		s.Supplier = schemas.Clip(text, maxNameLength)
	case layout.Note:
		s.Note = text
	case layout.EvidenceID:
		if utf8.RuneCountInString(text) > schemas.MaxKeyLength {
			return fmt.Errorf("longer than %d characters", schemas.MaxKeyLength)
		}
		s.EvidenceID = schemas.EvidenceID(text)
	case layout.AsOf:
		if s.AsOf, err = t.times.Read(text); err == nil {
			s.AsOfFrom = schemas.TimeFromSource
		}
	case layout.Discontinued, layout.Untracked:
		if layout.Fold(text) != "" { // a dash is as good as a blank
			err = fmt.Errorf("%q, not yes or no", schemas.Clip(text, 40))
		}
	}
	return err
}

func (s *reading) number(field layout.Field) *schemas.Number {
	switch field {
	case layout.Available:
		return &s.available
	case layout.StockUnits:
		return &s.StockUnits
	case layout.OnOrder:
		return &s.OnOrder
	case layout.Committed:
		return &s.Committed
	case layout.Position:
		return &s.Position
	}
	panic("no number is kept for " + field)
}
