package stockfile

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/replenish/replenish/internal/policy"
	"github.com/replenish/replenish/schemas"
)

// atLocation reads the rows of one SKU at one location. Only lots may have several.
func (t *Table) atLocation(members []int32) schemas.Snapshot {
	s := t.rows.snapshot(&t.rows.all[members[0]])
	if len(members) > 1 && !t.rows.layout.Lots {
		conflict := schemas.Faultf(schemas.EvidenceConflict, "The item is on %s. Keep one row for it, or give each its own location.", t.rows.lines(members))
		return schemas.Snapshot{Item: s.Item, Name: s.Name, Supplier: s.Supplier, AsOf: s.AsOf, AsOfFrom: s.AsOfFrom, Line: s.Line, Problem: conflict}
	}
	for _, r := range members[1:] {
		s = policy.Add(s, t.rows.snapshot(&t.rows.all[r]))
	}
	return policy.WithinDigits(s)
}

// total sums the rows of one SKU, which come sorted by location, in the file's order.
func (t *Table) total(members []int32) schemas.Snapshot {
	parts := make([]schemas.Snapshot, 0, len(members))
	for start, end := 0, 1; start < len(members); start, end = end, end+1 {
		for end < len(members) && t.rows.all[members[end]].Item == t.rows.all[members[start]].Item {
			end++
		}
		parts = append(parts, t.atLocation(members[start:end]))
	}
	slices.SortStableFunc(parts, func(a, b schemas.Snapshot) int { return cmp.Compare(a.Line, b.Line) })
	return policy.Total(parts, t.options.tolerance())
}

// tolerance gives what a location may show, at the moment it is asked, and still be summed.
func (o Options) tolerance() policy.Tolerance {
	now := time.Now
	if o.Now != nil {
		now = o.Now
	}
	return policy.Tolerance{Backorders: o.Backorders, Latest: now().Add(o.ClockSkew.Std())}
}

// lines names where several rows are.
func (t *rows) lines(members []int32) string {
	const shown = 5
	var lines []string
	for _, r := range members[:min(len(members), shown)] {
		lines = append(lines, strconv.Itoa(int(t.all[r].line)))
	}
	if len(members) > shown {
		lines = append(lines, fmt.Sprintf("%d more", len(members)-shown))
	}
	return "lines " + strings.Join(lines[:len(lines)-1], ", ") + " and " + lines[len(lines)-1]
}
