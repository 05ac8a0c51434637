package worklist

import (
	"cmp"
	"context"
	"slices"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/policy"
	"github.com/replenish/replenish/schemas"
)

// Lateness is why a line is to be chased.
type Lateness string

// The reasons.
const (
	PastDue      Lateness = "overdue"
	AfterRunsOut Lateness = "too_late" // it is due after the item runs out, or is needed
	Waiting      Lateness = "owed"     // customers are waiting for it
)

// Late is a take or an order line to chase. Its Units are what is still to come. What the stock has on order
// with no line to show for it has no reference and no date.
type Late struct {
	Line
	Why Lateness
	Ref string
	Due schemas.Date
	// RunsOut is when the item does, if that is known.
	RunsOut schemas.Date
}

// Chasing is what there is to ask of one supplier, or of a location that is to give a transfer.
type Chasing struct {
	Supplier, From string
	Lines          []Late
}

// Chase finds the late lines of entries that a filter's Chase has picked. The supplier of the most urgent comes first.
func (w *Worklist) Chase(ctx context.Context, entries []Entry) ([]Chasing, error) {
	var ids []schemas.DecisionID
	for _, e := range entries {
		if e.ChaseFrom.Given() || e.Owed.Given() {
			ids = append(ids, e.Decision)
		}
	}
	decisions, err := w.Ledger.Decisions(ctx, ids)
	if err != nil {
		return nil, err
	}
	entries = slices.SortedStableFunc(slices.Values(entries), func(a, b Entry) int { return cmp.Compare(a.Urgency, b.Urgency) })
	var groups []Chasing
	places := map[[2]policy.NameKey]int{}
	for _, e := range entries {
		for _, late := range lateLines(e, decisions[e.Decision]) {
			group := Chasing{Supplier: e.Supplier}
			if late.Take.Transfer() {
				group = Chasing{From: late.Take.From}
			}
			key := [2]policy.NameKey{policy.KeyOf(group.Supplier), policy.NameKey(group.From)}
			if _, known := places[key]; !known {
				places[key], groups = len(groups), append(groups, group)
			}
			groups[places[key]].Lines = append(groups[places[key]].Lines, late)
		}
	}
	return groups, nil
}

// lateLines must agree with ledger.Filter's Chase. The decision is nil unless the item may have late order lines.
func lateLines(e Entry, d *schemas.Decision) (late []Late) {
	owed := e.Owed.Given() && !e.ToOrder.Given()
	add := func(line schemas.Line, take ledger.Take, overdue, tooLate bool, runsOut schemas.Date) {
		l := Late{Line: Line{Entry: e, Units: line.Quantity, Take: take}, Ref: line.Ref, Due: line.Due, RunsOut: runsOut}
		switch {
		case overdue:
			l.Why = PastDue
		case owed:
			l.Why = Waiting
		case tooLate:
			l.Why = AfterRunsOut
		default:
			return
		}
		late = append(late, l)
	}
	if d != nil && d.Orders != nil && d.Orders.Problem == "" {
		pull, _ := policy.TooLate(&d.Facts)
		for _, line := range policy.OpenLines(&d.Facts) {
			add(line, ledger.Take{}, line.Due.Given() && line.Due < schemas.DateOf(e.At), line == pull || e.StockOut.Given() && line.Due > e.StockOut, e.StockOut)
		}
	} else if e.Last.OnOrder.Decimal().IsPositive() {
		add(schemas.Line{Quantity: e.Last.OnOrder}, ledger.Take{}, false, false, e.StockOut)
	}
	for _, take := range e.Takes {
		line := take.Line()
		add(line, take, take.Overdue(e.At), e.RunsOut.Given() && line.Due > e.RunsOut && !take.Unconfirmed, cmp.Or(e.RunsOut, e.StockOut))
	}
	if late == nil { // customers wait, and the stock does not say what for
		add(schemas.Line{}, ledger.Take{}, false, false, e.StockOut)
	}
	return late
}
