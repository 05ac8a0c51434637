package policy

import (
	"cmp"
	"fmt"
	"time"

	"github.com/replenish/replenish/schemas"
)

// Tolerance is what a location may show and still count towards a total.
type Tolerance struct {
	// Backorders lets stock below zero count.
	Backorders bool
	// Latest is the time after which a date is in the future.
	Latest time.Time
}

// Total sums one SKU's locations, of which there is at least one, into an item with no location.
// Whatever would hold a location by itself stays in view, as a blank or as the total's Problem.
// The name, supplier and note are the first that are given.
func Total(parts []schemas.Snapshot, allow Tolerance) schemas.Snapshot {
	var (
		total   = parts[0]
		counted int
		names   = make([]string, 0, len(parts))
		hidden  schemas.Fault
	)
	for i := range parts {
		part := &parts[i]
		if len(parts) > 1 && !hidden.Found() {
			hidden = allow.check(part)
		}
		if part.Untracked {
			continue
		}
		if counted++; counted == 1 {
			total = *part
		} else {
			total = Add(total, *part)
		}
		if part.Location == "" { // it may be a total already
			names = append(names, part.Locations.Names()...)
		} else {
			names = append(names, part.Location)
		}
	}
	total.Location, total.Locations, total.Problem = "", schemas.LocationsOf(names...), cmp.Or(hidden, total.Problem)
	return total
}

// check says what a sum would hide about one of its parts.
func (allow Tolerance) check(part *schemas.Snapshot) schemas.Fault {
	switch {
	case part.Problem.Found() && part.Problem.Reason != schemas.PolicyInvalid:
		if part.Location == "" {
			return part.Problem
		}
		return schemas.Faultf(part.Problem.Reason, "At %s: %s", part.Location, part.Problem.Detail)
	case part.Location == "":
		return schemas.Faultf(schemas.EvidenceConflict,
			"The item has %s beside rows with one. It may be their total, so they are not summed. Give it a location, or leave it out.", describe(part))
	case part.Untracked:
	case part.StockUnits.Negative() && !allow.Backorders:
		return schemas.Faultf(schemas.NegativeStock,
			"The quantity on hand is %s in %s, which the total would hide. Correct it, or set negative_stock: backorder if it is owed to customers.", part.StockUnits, describe(part))
	case part.OnOrder.Negative(), part.Committed.Negative():
		return schemas.Faultf(schemas.NegativeStock, "The quantity on order or committed is below zero in %s, which the total would hide.", describe(part))
	case part.AsOf.After(allow.Latest):
		return schemas.Faultf(schemas.EvidenceFuture, "The stock is dated %s, in the future, in %s.", part.AsOf.UTC().Format("2006-01-02 15:04:05 MST"), describe(part))
	}
	return schemas.Fault{}
}

func describe(part *schemas.Snapshot) string {
	row := "the row for " + part.Location
	if part.Location == "" {
		row = "a row with no location"
	}
	if part.Line > 0 {
		row += fmt.Sprintf(" (line %d)", part.Line)
	}
	return row
}

// Add sums two parts of one item, such as lots. The sum is as old as the older part, and unknown if
// either is. It has no evidence ID, since neither part's names it.
func Add(a, b schemas.Snapshot) schemas.Snapshot {
	if a.Untracked != b.Untracked { // a place that does not stock the item adds nothing
		if a.Untracked {
			return b
		}
		return a
	}
	s := a
	s.EvidenceID, s.Problem = "", Graver(a.Problem, b.Problem)
	s.Name, s.Supplier, s.Note = cmp.Or(a.Name, b.Name), cmp.Or(a.Supplier, b.Supplier), cmp.Or(a.Note, b.Note)
	s.Discontinued = a.Discontinued && b.Discontinued
	if b.AsOf.Before(a.AsOf) {
		s.AsOf, s.AsOfFrom = b.AsOf, b.AsOfFrom
	}
	s.StockUnits, s.OnOrder, s.Committed = plusKnown(a.StockUnits, b.StockUnits), Plus(a.OnOrder, b.OnOrder), Plus(a.Committed, b.Committed)
	if a.StockUnits.Given() && !b.StockUnits.Given() {
		s.Line = b.Line // where the blank is
	}
	if a.Position.Given() || b.Position.Given() {
		s.Position = plusKnown(knownPosition(&a), knownPosition(&b))
	}
	var differs string
	if s.Levels, differs = common(a.Levels, b.Levels); differs != "" {
		s.Problem = Graver(s.Problem, schemas.Faultf(schemas.PolicyInvalid,
			"The rows that are summed give different values for %s, such as in %s. Make them the same, or use scope: location.", differs, describe(&b)))
	}
	return WithinDigits(s)
}

// WithinDigits catches a sum that has outgrown the contract's numbers.
func WithinDigits(s schemas.Snapshot) schemas.Snapshot {
	bound := func(number *string) {
		if len(*number) <= schemas.MaxDigits {
			return
		}
		if _, err := schemas.ParseNumber(*number); err != nil {
			*number = ""
			s.Problem = Graver(s.Problem, schemas.Faultf(schemas.SnapshotInvalid, "The item's quantities add up to more than %d digits.", schemas.MaxDigits))
		}
	}
	for _, number := range [...]*schemas.Number{&s.StockUnits, &s.OnOrder, &s.Committed, &s.Position} {
		bound((*string)(number))
	}
	for _, field := range schemas.Fields {
		if field.Total == schemas.Sum {
			bound(field.In(&s.Levels))
		}
	}
	return s
}

// common returns the levels of a sum, and names one that the two should give alike and do not.
func common(a, b schemas.Levels) (levels schemas.Levels, differs string) {
	for _, field := range schemas.Fields {
		x, y := schemas.Number(*field.In(&a)), schemas.Number(*field.In(&b))
		total := cmp.Or(x, y)
		switch {
		case x == "" || y == "", field.Total == schemas.First:
		case field.Total == schemas.Same:
			if x != y {
				differs = cmp.Or(differs, field.Name)
			}
		case x.Negative(): // which is kept, for Validate to refuse
		case y.Negative():
			total = y
		case field.Total == schemas.Sum:
			total = Plus(x, y)
		case y.Decimal().GreaterThan(x.Decimal()):
			total = y
		}
		*field.In(&levels) = string(total)
	}
	return levels, differs
}

func knownPosition(s *schemas.Snapshot) schemas.Number {
	if s.Position.Given() || !s.StockUnits.Given() {
		return s.Position
	}
	return schemas.NumberOf(Position(s))
}

// Plus adds two quantities, either of which may be left out.
func Plus(a, b schemas.Number) schemas.Number { return cmp.Or(plusKnown(a, b), a, b) }

// plusKnown adds two quantities whose sum is unknown if either is.
func plusKnown(a, b schemas.Number) schemas.Number {
	if !a.Given() || !b.Given() {
		return ""
	}
	return schemas.NumberOf(a.Decimal().Add(b.Decimal()))
}

// Graver keeps the first fault, unless it concerns only the levels and the second the stock itself.
func Graver(first, second schemas.Fault) schemas.Fault {
	if !first.Found() || first.Reason == schemas.PolicyInvalid && second.Found() && second.Reason != schemas.PolicyInvalid {
		return second
	}
	return first
}
