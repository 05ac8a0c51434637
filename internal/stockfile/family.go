package stockfile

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
func (s *scanner) bequeath(record grid.Row, sku string) {
	var owners []string
	for _, c := range s.columns {
		switch text := key(record.At(c.At[0])); {
		case c.Field == layout.Group:
			owners = append(owners, text)
		case c.Field == layout.Parent:
			owners = append(owners, sku)
		case c.Field == layout.RowID && text != "":
			owners = append(owners, "id:"+text)
		}
	}
	for i := range s.columns {
		c := &s.columns[i]
		if !c.Inherited {
			continue
		}
		cell := c.keep(record.At(c.At[0]))
		for _, owner := range owners {
			if _, known := s.heirlooms[heirloom{owner, i}]; !known && owner != "" && cell.Text != "" {
				s.survey(c, cell, record.Line)
				s.heirlooms[heirloom{strings.Clone(owner), i}] = grid.Cell{Kind: cell.Kind, Text: strings.Clone(cell.Text)}
			}
		}
	}
}

// inherit returns what a row's parent or group has in a column.
func (t *rows) inherit(r *row, column int) grid.Cell {
	return t.heirlooms[heirloom{cmp.Or(t.text(r, layout.Parent), t.text(r, layout.Group)), column}]
}

// separateSites puts its site before the name of a location that several sites have.
func (s *scanner) separateSites() {
	if s.location == nil || !slices.ContainsFunc(s.columns, func(c column) bool { return c.Field == layout.Site }) {
		return
	}
	siteOf, shared := map[string]string{}, map[string]bool{}
	for i := range s.all {
		r := &s.all[i]
		if site := s.text(r, layout.Site); site != "" {
			siteOf[r.Location] = cmp.Or(siteOf[r.Location], site)
			shared[r.Location] = shared[r.Location] || siteOf[r.Location] != site
		}
	}
	for i := range s.all {
		if r := &s.all[i]; shared[r.Location] {
			r.Location = r.checkKey("location", schemas.Clip(s.text(r, layout.Site), 100)+"/"+r.Location, grid.Cell{})
		}
	}
}
