package exchange

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/schemas"
)

// FilterParameters are those that Filter reads.
var FilterParameters = []string{"source", "outcome", "reason", "sku", "location", "supplier", "search", "open", "chase", "urgent", "taken", "snoozed"}

// Filter reads the filters that the page, its downloads and the API share. An empty value is no
// filter, which is what a form sends for a field left alone.
func Filter(query url.Values) (ledger.Filter, error) {
	f := ledger.Filter{
		Source: schemas.SourceName(query.Get("source")), Outcome: schemas.Outcome(query.Get("outcome")), Reason: schemas.Reason(query.Get("reason")),
		SKU: schemas.SKU(query.Get("sku")), Search: strings.TrimSpace(query.Get("search")),
	}
	for _, name := range FilterParameters {
		if values := query[name]; len(values) > 1 || len([]rune(query.Get(name))) > 1000 {
			return f, Refuse(schemas.RefusedInvalid, "Give %s once, with at most 1,000 characters.", name)
		}
	}
	for name, field := range map[string]**string{"location": &f.Location, "supplier": &f.Supplier} {
		if value := query.Get(name); value != "" {
			*field = &value
		}
	}
	for name, field := range map[string]*bool{"open": &f.Open, "chase": &f.Chase, "urgent": &f.Urgent, "taken": &f.Taken, "snoozed": &f.Snoozed} {
		var err error
		if value := query.Get(name); value != "" {
			if *field, err = strconv.ParseBool(value); err != nil {
				return f, Refuse(schemas.RefusedInvalid, "%s is true or false.", name)
			}
		}
	}
	if f.Outcome != "" && !slices.Contains(schemas.Outcomes, f.Outcome) {
		return f, Refuse(schemas.RefusedInvalid, "outcome is one of %v.", schemas.Outcomes)
	}
	if f.Reason != "" && f.Reason.Outcome() == "" {
		return f, Refuse(schemas.RefusedInvalid, "%q is not a reason, such as %s.", schemas.Clip(string(f.Reason), 40), schemas.EvidenceStale)
	}
	return f, nil
}
