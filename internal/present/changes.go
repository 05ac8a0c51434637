package present

import (
	"github.com/replenish/replenish/internal/gate"
	"github.com/replenish/replenish/internal/policy"
	"github.com/replenish/replenish/internal/present/phrase"
	"github.com/replenish/replenish/schemas"
)

// The points of an argument that rest on a supplier's terms, a successor or a promotion.

func supplierPoint(d *schemas.Decision) Point {
	t := d.Policy.Terms
	terms := phrase.Join("; ", phrase.Label("orders on ", t.OrderDays.String()), phrase.If(t.ReviewDays.Given(), "orders every "+string(t.ReviewDays)+" days"),
		phrase.Label("a minimum of ", Amount(t.Minimum, t.Currency)), phrase.If(t.LeadDays.Given(), string(t.LeadDays)+" days to deliver"))
	if terms == "" {
		return Point{}
	}
	return Point{Label: "Supplier", Lines: []string{
		phrase.Upper(terms) + ". From " + t.Origin + ".",
		phrase.If(t.SetsReview && d.FromForecast(), "So this order must last "+schemas.Count(policy.ReviewDays(d.Policy.Levels), "day")+", until the next one comes."),
	}}
}

func replacesPoint(d *schemas.Decision) Point {
	p := Point{Label: "Replaces"}
	if len(d.Predecessors) == 0 || d.Snapshot == nil {
		return p
	}
	position := policy.Position(d.Snapshot)
	for i, earlier := range d.Predecessors {
		adds := policy.Inherited(&d.Predecessors[i])
		words := "no longer listed"
		if position = position.Add(adds); earlier.Fault.Found() {
			words = "could not be read"
		} else if s := earlier.Snapshot; s != nil {
			words = string(s.StockUnits) + " on hand"
		}
		p.Lines = append(p.Lines, string(earlier.SKU)+": "+words+phrase.If(gate.Countable(&d.Facts), ", and "+adds.String()+" in all with its orders")+".")
	}
	p.Lines = append(p.Lines, phrase.If(gate.Countable(&d.Facts), "That makes a position of "+position.String()+"."+phrase.If(d.Demand != nil, " Past sales are inherited too.")))
	return p
}

func promotionsPoint(d *schemas.Decision) Point {
	p := Point{Label: "Promotion"}
	for _, u := range d.Uplifts {
		p.Lines = append(p.Lines, "Demand "+phrase.If(!u.Share.Negative(), "+")+u.Share.Decimal().Shift(2).String()+"% from "+u.From.String()+" to "+u.Until.String()+".")
	}
	if raise := policy.Raise(&d.Facts); !raise.IsZero() && !d.FromForecast() {
		p.Lines = append(p.Lines, "That moves the reorder point, and any maximum, by "+raise.String()+".")
	}
	return p
}
