package source

import (
	"cmp"
	"slices"

	"github.com/replenish/replenish/schemas"
)

// Totals is how the locations of a SKU are summed. A sum must not hide what would have held one of
// its parts.
type Totals struct {
	// Backorders lets stock below zero count.
	Backorders bool `json:"backorders,omitempty"`
	// Ahead is how long after its call began a part may be dated.
	Ahead schemas.Duration `json:"ahead"`
}

func (t *Totals) sum(source schemas.SourceName, rows []row, truncated bool) []Observation {
	var order []schemas.SKU
	parts := make(map[schemas.SKU][]*row, len(rows))
	for i, r := range rows {
		if parts[r.SKU] == nil {
			order = append(order, r.SKU)
		}
		parts[r.SKU] = append(parts[r.SKU], &rows[i])
	}
	totals := make([]Observation, len(order))
	for i, sku := range order {
		total := &totals[i]
		total.SKU = sku
		slices.SortFunc(parts[sku], func(a, b *row) int { return a.Compare(b.Item) })
		for _, part := range parts[sku] {
			total.Replies = union(total.Replies, part.Replies)
			total.Fault = cmp.Or(total.Fault, t.check(part, len(parts[sku])))
		}
		if truncated {
			total.Fault = protocolFault("The result may be cut short, so a total could lack a location. Raise the limit in args.")
		}
		if !total.Fault.Found() {
			total.Snapshot = sumOf(parts[sku])
			total.Snapshot.EvidenceID = total.Snapshot.DeriveEvidenceID(source)
		}
	}
	return totals
}

// check says why a row cannot be one of so many parts of a total.
func (t *Totals) check(part *row, parts int) schemas.Fault {
	at := func(reason schemas.Reason, detail string) schemas.Fault {
		if part.Location == "" {
			return schemas.Fault{Reason: reason, Detail: detail}
		}
		return schemas.Faultf(reason, "At %s: %s", part.Location, detail)
	}
	switch s := part.Snapshot; {
	case s == nil:
		return at(part.Fault.Reason, part.Fault.Detail)
	case parts == 1:
	case s.Problem.Found() && s.Problem.Reason != schemas.PolicyInvalid:
		return at(s.Problem.Reason, s.Problem.Detail)
	case s.Location == "":
		return at(schemas.EvidenceConflict, "The item has a row with no location beside rows with one. It may be their total, so they are not summed.")
	case s.Untracked:
	case s.StockUnits.Negative() && !t.Backorders, s.OnOrder.Negative(), s.Committed.Negative():
		return at(schemas.NegativeStock, "A quantity is below zero, so the total cannot be relied on.")
	case s.AsOf.After(part.read.Add(t.Ahead.Std())):
		return at(schemas.EvidenceFuture, "The stock is dated in the future.")
	}
	return schemas.Fault{}
}

func sumOf(rows []*row) *schemas.Snapshot {
	var parts []*schemas.Snapshot
	for _, r := range rows {
		if !r.Snapshot.Untracked { // A place that does not stock the item adds nothing.
			parts = append(parts, r.Snapshot)
		}
	}
	if len(parts) == 0 {
		parts = append(parts, rows[0].Snapshot)
	}
	total := *parts[0]
	total.Location = ""
	for _, part := range parts[1:] {
		add(&total, part)
	}
	return &total
}

func add(total, part *schemas.Snapshot) {
	if total.Position.Given() || part.Position.Given() {
		total.Position = plusKnown(position(total), position(part))
	}
	if total.StockUnits.Given() && !part.StockUnits.Given() {
		total.Line = part.Line
	}
	total.StockUnits = plusKnown(total.StockUnits, part.StockUnits)
	total.OnOrder, total.Committed = plus(total.OnOrder, part.OnOrder), plus(total.Committed, part.Committed)
	if part.AsOf.Before(total.AsOf) {
		total.AsOf, total.AsOfFrom = part.AsOf, part.AsOfFrom
	}
	total.Name, total.Supplier, total.Note = cmp.Or(total.Name, part.Name), cmp.Or(total.Supplier, part.Supplier), cmp.Or(total.Note, part.Note)
	total.Discontinued = total.Discontinued && part.Discontinued
	total.Problem = cmp.Or(total.Problem, part.Problem)

	// Levels belong to the total, so each location that gives one must give the same.
	a, b := &total.Levels, part.Levels
	agreed := []bool{
		agree(&a.ReorderPoint, b.ReorderPoint), agree(&a.OrderUpTo, b.OrderUpTo), agree(&a.OrderQuantity, b.OrderQuantity),
		agree(&a.MinimumOrder, b.MinimumOrder), agree(&a.Multiple, b.Multiple), agree(&a.Trigger, b.Trigger),
		agree(&a.Rounding, b.Rounding), agree(&a.LeadTimeDays, b.LeadTimeDays), agree(&a.DailyDemand, b.DailyDemand),
	}
	if slices.Contains(agreed, false) {
		total.Problem = cmp.Or(total.Problem, schemas.Faultf(schemas.PolicyInvalid,
			"The item's locations give different levels, so its total has none. Make them the same, or use scope: location."))
	}
}

func agree[T comparable](total *T, part T) bool {
	*total = cmp.Or(*total, part)
	return cmp.Or(part, *total) == *total
}

func position(s *schemas.Snapshot) schemas.Number {
	if s.Position.Given() || !s.StockUnits.Given() {
		return s.Position
	}
	return schemas.NumberOf(s.StockUnits.Decimal().Add(s.OnOrder.Decimal()).Sub(s.Committed.Decimal()))
}

// plus adds quantities that may be left out; plusKnown, those whose absence makes the sum unknown.
func plus(a, b schemas.Number) schemas.Number {
	return cmp.Or(plusKnown(a, b), a, b)
}

func plusKnown(a, b schemas.Number) schemas.Number {
	if !a.Given() || !b.Given() {
		return ""
	}
	return schemas.NumberOf(a.Decimal().Add(b.Decimal()))
}
