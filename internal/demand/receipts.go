package demand

import (
	"cmp"
	"slices"

	"github.com/replenish/replenish/internal/forecast"
	"github.com/replenish/replenish/schemas"
)

// Limits on the closed lines that are kept. The latest stay.
const (
	MaxReceiptsOfItem = 100
	MaxReceipts       = 500_000
)

// Receipts are the closed order lines of all files so far. A nil Receipts has none.
type Receipts struct {
	// lines are sorted, and have no Row.
	lines []Line
}

func (r *Receipts) all() []Line {
	if r == nil {
		return nil
	}
	return r.lines
}

// Len counts the lines.
func (r *Receipts) Len() int { return len(r.all()) }

// identity is what stays the same of a line from one export to the next. Either of its dates may be
// corrected, so it is known by each in turn.
type identity struct {
	item          schemas.Item
	ref           string
	ordered       schemas.Date
	due, received schemas.Date
	// open is set instead of received, for a line that a file says has not come after all.
	open schemas.Number
}

func (l Line) byDue() identity {
	return identity{item: l.Item, ref: l.Ref, ordered: l.Ordered, due: l.Due}
}

func (l Line) byReceipt() identity {
	return identity{item: l.Item, ref: l.Ref, ordered: l.Ordered, received: l.Received}
}

func (l Line) asOpen(quantity schemas.Number) identity {
	id := l.byDue()
	id.open = quantity
	return id
}

// Merge returns the lines with a later file's, which replace any that they repeat. That is r itself
// if nothing changes.
func (r *Receipts) Merge(o *Orders, today schemas.Date) *Receipts {
	o = o.orEmpty()
	var lines []Line
	repeated := map[identity]bool{}
	for _, l := range o.Closed {
		// A line with no date to hold its receipt against says nothing of its supplier.
		if l.Row = 0; l.Received <= today+1 && l.Ordered+l.Due != 0 {
			lines, repeated[l.byDue()], repeated[l.byReceipt()] = append(lines, l), true, true
		}
	}
	for _, l := range o.Open {
		repeated[l.asOpen(l.Open)] = true
	}
	for _, l := range r.all() {
		if !repeated[l.byDue()] && !repeated[l.byReceipt()] && !repeated[l.asOpen(l.Quantity)] {
			lines = append(lines, l)
		}
	}
	if lines = latest(lines); slices.Equal(lines, r.all()) {
		return r
	}
	return &Receipts{lines}
}

// latest sorts lines, and keeps those within the limits.
func latest(lines []Line) []Line {
	slices.SortFunc(lines, Line.compare)
	kept := lines[:0]
	for rest := lines; len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n].Item == rest[0].Item {
			n++
		}
		kept, rest = append(kept, newest(rest[:n], MaxReceiptsOfItem)...), rest[n:]
	}
	return slices.Clone(newest(kept, MaxReceipts))
}

// newest keeps, in place and in order, at most limit of sorted lines.
func newest(lines []Line, limit int) []Line {
	if len(lines) > limit {
		slices.SortFunc(lines, func(a, b Line) int { return cmp.Or(cmp.Compare(b.Received, a.Received), a.compare(b)) })
		lines = lines[:limit]
		slices.SortFunc(lines, Line.compare)
	}
	return lines
}

// Deliveries returns every closed and open line, for learning lead times. Unless byLocation, they have no locations.
func Deliveries(r *Receipts, o *Orders, byLocation bool) []forecast.Delivery {
	deliveries := make([]forecast.Delivery, 0, r.Len()+len(o.orEmpty().Open))
	for _, lines := range [...][]Line{r.all(), o.orEmpty().Open} {
		for _, l := range lines {
			if !byLocation {
				l.Item.Location = ""
			}
			deliveries = append(deliveries, l.Delivery())
		}
	}
	return deliveries
}
