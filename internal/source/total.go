package source

import (
	"cmp"
	"slices"

	"github.com/replenish/replenish/internal/policy"
	"github.com/replenish/replenish/schemas"
)

// Totals is how the locations of a SKU are summed.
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
		if totals[i] = t.total(source, parts[sku]); truncated {
			totals[i].Snapshot, totals[i].Fault = nil, protocolFault("The result may be cut short, so a total could lack a location. Raise the limit in args.")
		}
	}
	return totals
}

// total sums the rows of one SKU, whatever order the server sent them in.
func (t *Totals) total(source schemas.SourceName, rows []*row) Observation {
	slices.SortFunc(rows, func(a, b *row) int { return a.Compare(b.Item) })
	o := Observation{Item: schemas.Item{SKU: rows[0].SKU}}
	parts, allow := make([]schemas.Snapshot, 0, len(rows)), policy.Tolerance{Backorders: t.Backorders}
	for _, r := range rows {
		o.Replies = union(o.Replies, r.Replies)
		if latest := r.reply.At.Add(t.Ahead.Std()); latest.After(allow.Latest) {
			allow.Latest = latest
		}
		switch {
		case r.Snapshot != nil:
			parts = append(parts, *r.Snapshot)
		case r.Location == "":
			o.Fault = cmp.Or(o.Fault, r.Fault)
		default:
			o.Fault = cmp.Or(o.Fault, schemas.Faultf(r.Fault.Reason, "At %s: %s", r.Location, r.Fault.Detail))
		}
	}
	if o.Fault.Found() {
		return o
	}
	total := policy.Total(parts, allow)
	if len(parts) > 1 && total.Problem.Found() && total.Problem.Reason != schemas.PolicyInvalid {
		o.Fault = total.Problem
		return o
	}
	if rows[0].reply.Mapping.Version == 0 {
		asVersion0(&total, parts)
	}
	total.EvidenceID = total.DeriveEvidenceID(source)
	o.Snapshot = &total
	return o
}

// asVersion0 gives a total the form in which version 0 stored it, so that it still verifies. That
// named no locations, and took demand and lead time for levels, which must agree.
func asVersion0(total *schemas.Snapshot, parts []schemas.Snapshot) {
	total.Locations = ""
	if parts = slices.DeleteFunc(parts, func(part schemas.Snapshot) bool { return part.Untracked }); len(parts) < 2 {
		return
	}
	differ := func(a, b schemas.Number) bool { return a.Given() && b.Given() && a != b }
	var (
		levels       schemas.Snapshot
		demand, lead schemas.Number
		problem      schemas.Fault
	)
	for _, part := range parts {
		levels, problem = policy.Add(levels, schemas.Snapshot{Levels: part.Levels}), cmp.Or(problem, part.Problem)
		if levels.Problem.Found() || differ(demand, part.DailyDemand) || differ(lead, part.LeadTimeDays) {
			problem = cmp.Or(problem, schemas.Faultf(schemas.PolicyInvalid,
				"The item's locations give different levels, so its total has none. Make them the same, or use scope: location."))
		}
		demand, lead = cmp.Or(demand, part.DailyDemand), cmp.Or(lead, part.LeadTimeDays)
	}
	total.DailyDemand, total.LeadTimeDays, total.Problem = demand, lead, problem
}
