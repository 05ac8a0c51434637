package stockfile

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/replenish/replenish/internal/policy"
	"github.com/replenish/replenish/internal/table"
	"github.com/replenish/replenish/internal/table/layout"
	"github.com/replenish/replenish/schemas"
)

// atLocation reads the rows of one SKU at one location. Only lots may have several.
func (t *Table) atLocation(members []int32) schemas.Snapshot {
	s := t.rows.snapshot(&t.rows.All[members[0]])
	if advice := t.rows.notLots(members); advice != "" {
		conflict := schemas.Faultf(schemas.EvidenceConflict, "The item is on %s. %s", t.rows.lines(members), advice)
		return schemas.Snapshot{Item: s.Item, Name: s.Name, Supplier: s.Supplier, AsOf: s.AsOf, AsOfFrom: s.AsOfFrom, Line: s.Line, Problem: conflict}
	}
	for _, r := range members[1:] {
		s = policy.Add(s, t.rows.snapshot(&t.rows.All[r]))
	}
	return policy.WithinDigits(s)
}

// notLots says what to do about an item's rows, unless they are parts that can be summed.
func (t *rows) notLots(members []int32) (advice string) {
	if len(members) == 1 {
		return ""
	}
	lots := map[string]bool{}
	for _, r := range members {
		lot := t.Text(&t.All[r], layout.Lot)
		if !t.layout.Lots && (lot == "" || lots[lot] || table.IsTotal(lot)) {
			return "Keep one row for it, or give each its own location or lot."
		}
		lots[lot] = true
	}
	// What is on order belongs to no lot, and a sheet may well repeat it beside each.
	for _, field := range [...]layout.Field{layout.OnOrder, layout.Position} {
		first := t.Text(&t.All[members[0]], field)
		if !t.layout.Lots && strings.ContainsAny(first, "123456789") && !slices.ContainsFunc(members, func(r int32) bool { return t.Text(&t.All[r], field) != first }) {
			return fmt.Sprintf("Each of its lots has %s for %s, which may be the item's figure repeated. Give it on one row only.", first, field)
		}
	}
	return ""
}

// total sums the rows of one SKU, which come sorted by location, in the file's order.
func (t *Table) total(members []int32) schemas.Snapshot {
	parts := make([]schemas.Snapshot, 0, len(members))
	for start, end := 0, 1; start < len(members); start, end = end, end+1 {
		for end < len(members) && t.rows.All[members[end]].Item == t.rows.All[members[start]].Item {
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
		lines = append(lines, strconv.Itoa(int(t.All[r].Line)))
	}
	if len(members) > shown {
		lines = append(lines, fmt.Sprintf("%d more", len(members)-shown))
	}
	return "lines " + strings.Join(lines[:len(lines)-1], ", ") + " and " + lines[len(lines)-1]
}
