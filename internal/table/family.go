package table

import (
	"cmp"
	"slices"
	"strings"

	"github.com/replenish/replenish/internal/table/grid"
	"github.com/replenish/replenish/internal/table/layout"
	"github.com/replenish/replenish/schemas"
)

// heirloom names a cell by what other rows call its row, and by its column.
type heirloom struct {
	owner  string
	column int
}

// bequeath keeps the cells of a record that others may inherit. The record need not be an item, nor
// come before its heirs.
func (k *keeper) bequeath(record grid.Row, sku string) {
	var owners []string
	for _, c := range k.Columns {
		switch text := Key(record.At(c.At[0])); {
		case c.Field == layout.Group:
			owners = append(owners, text)
		case c.Field == layout.Parent:
			owners = append(owners, sku)
		case c.Field == layout.RowID && text != "":
			owners = append(owners, "id:"+text)
		}
	}
	for i := range k.Columns {
		c := &k.Columns[i]
		if !c.Inherited {
			continue
		}
		cell := c.Cell(record, 0)
		for _, owner := range owners {
			if _, known := k.heirlooms[heirloom{owner, i}]; !known && owner != "" && cell.Text != "" {
				k.survey(i, cell, record.Line)
				k.heirlooms[heirloom{strings.Clone(owner), i}] = grid.Cell{Kind: cell.Kind, Text: strings.Clone(cell.Text)}
			}
		}
	}
}

// Inherit returns what a row's parent or group has in a column.
func (t *Rows) Inherit(r *Row, column int) grid.Cell {
	return t.heirlooms[heirloom{cmp.Or(t.Text(r, layout.Parent), t.Text(r, layout.Group)), column}]
}

// separateSites puts its site before the name of a location that several sites have.
func (k *keeper) separateSites() {
	if k.location == nil || !slices.ContainsFunc(k.Columns, func(c Column) bool { return c.Field == layout.Site }) {
		return
	}
	siteOf, shared := map[string]string{}, map[string]bool{}
	for i := range k.All {
		r := &k.All[i]
		if site := k.Text(r, layout.Site); site != "" {
			siteOf[r.Location] = cmp.Or(siteOf[r.Location], site)
			shared[r.Location] = shared[r.Location] || siteOf[r.Location] != site
		}
	}
	for i := range k.All {
		if r := &k.All[i]; shared[r.Location] {
			var fault string
			r.Location, fault = checkKey("location", schemas.Clip(k.Text(r, layout.Site), 100)+"/"+r.Location, grid.Cell{}, int(r.Line))
			r.fail(fault)
		}
	}
}
