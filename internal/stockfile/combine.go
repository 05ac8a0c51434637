package stockfile

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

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
		s = add(s, t.rows.snapshot(&t.rows.all[r]))
	}
	return s
}

// total sums the rows of one SKU, which come sorted by location.
func (t *Table) total(members []int32) (s schemas.Snapshot) {
	for start, end := 0, 1; start < len(members); start, end = end, end+1 {
		for end < len(members) && t.rows.all[members[end]].Item == t.rows.all[members[start]].Item {
			end++
		}
		part := t.atLocation(members[start:end])
		negative := part.StockUnits.Negative() && !t.backorders || part.OnOrder.Negative() || part.Committed.Negative()
		if negative && end-start < len(members) {
			part.Problem = graver(part.Problem, schemas.Faultf(schemas.SnapshotInvalid,
				"A quantity on line %d is negative, which the total would hide. Correct it, or set negative_stock: backorder if stock below zero is owed to customers.", part.Line))
		}
		if start == 0 {
			s = part
		} else {
			s = add(s, part)
		}
	}
	s.Location = ""
	return s
}

// add sums two parts of one item. The sum is as old as its older part, and unknown if either is.
func add(a, b schemas.Snapshot) schemas.Snapshot {
	if b.Line < a.Line {
		a, b = b, a
	}
	if a.Untracked != b.Untracked { // a location that does not stock the item adds nothing
		if a.Untracked {
			a, b = b, a
		}
		return a
	}
	s := a
	s.EvidenceID, s.Problem = "", graver(a.Problem, b.Problem)
	s.Name, s.Supplier, s.Note = cmp.Or(a.Name, b.Name), cmp.Or(a.Supplier, b.Supplier), cmp.Or(a.Note, b.Note)
	s.Discontinued = a.Discontinued && b.Discontinued
	if b.AsOf.Before(a.AsOf) {
		s.AsOf, s.AsOfFrom = b.AsOf, b.AsOfFrom
	}
	s.OnOrder, s.Committed = sum(a.OnOrder, b.OnOrder), sum(a.Committed, b.Committed)
	s.StockUnits, s.Position = "", ""
	if a.StockUnits.Given() && b.StockUnits.Given() {
		s.StockUnits = sum(a.StockUnits, b.StockUnits)
	} else if a.StockUnits.Given() {
		s.Line = b.Line // where the blank is
	}
	if a.Position.Given() && b.Position.Given() {
		s.Position = sum(a.Position, b.Position)
	} else if a.Position != b.Position {
		s.Problem = graver(s.Problem, schemas.Faultf(schemas.SnapshotInvalid, "Only one of lines %d and %d gives a position, so they cannot be summed.", a.Line, b.Line))
	}
	var agreed bool
	if s.Levels, agreed = common(a.Levels, b.Levels); !agreed {
		s.Problem = graver(s.Problem, schemas.Faultf(schemas.PolicyInvalid,
			"Lines %d and %d are summed but give different reorder levels. Make them the same, or use --scope location.", a.Line, b.Line))
	}
	return s
}

// common returns the levels that either gives, and whether they agree wherever both do.
func common(a, b schemas.Levels) (schemas.Levels, bool) {
	agreed := true
	return schemas.Levels{
		ReorderPoint:  either(a.ReorderPoint, b.ReorderPoint, &agreed),
		OrderUpTo:     either(a.OrderUpTo, b.OrderUpTo, &agreed),
		OrderQuantity: either(a.OrderQuantity, b.OrderQuantity, &agreed),
		MinimumOrder:  either(a.MinimumOrder, b.MinimumOrder, &agreed),
		Multiple:      either(a.Multiple, b.Multiple, &agreed),
		Trigger:       either(a.Trigger, b.Trigger, &agreed),
		Rounding:      either(a.Rounding, b.Rounding, &agreed),
		// These two differ by location as a matter of course, and decide nothing.
		LeadTimeDays: longer(a.LeadTimeDays, b.LeadTimeDays),
		DailyDemand:  sum(a.DailyDemand, b.DailyDemand),
	}, agreed
}

func either[T ~string](a, b T, agreed *bool) T {
	if a != "" && b != "" && a != b {
		*agreed = false
	}
	return cmp.Or(a, b)
}

func longer(a, b schemas.Number) schemas.Number {
	if a == "" || b != "" && b.Decimal().GreaterThan(a.Decimal()) {
		return b
	}
	return a
}

// withinDigits catches a sum that has outgrown the contract's numbers.
func withinDigits(s schemas.Snapshot) schemas.Snapshot {
	for _, number := range [...]*schemas.Number{&s.StockUnits, &s.OnOrder, &s.Committed, &s.Position, &s.DailyDemand} {
		if len(*number) <= schemas.MaxDigits {
			continue
		}
		if _, err := schemas.ParseNumber(string(*number)); err != nil {
			*number = ""
			s.Problem = graver(s.Problem, schemas.Faultf(schemas.SnapshotInvalid, "The quantities from line %d add up to more than %d digits.", s.Line, schemas.MaxDigits))
		}
	}
	return s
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
