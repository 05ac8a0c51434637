package pipeline

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/policy"
	"github.com/replenish/replenish/internal/source"
	"github.com/replenish/replenish/internal/stockfile"
	"github.com/replenish/replenish/schemas"
)

// scopeQuestion asks what a reorder point applies to, if the levels were not set for each location and
// the user has not said. The stock is nil for a live source, any of whose items may have other locations.
func scopeQuestion(s config.Settings, stock *stockfile.Table, file *stockfile.Policies) string {
	const advice = ", so say what a reorder point applies to: --scope location (each location) or --scope total (their sum)"
	switch {
	case s.Policy.Scope != "":
	case file != nil && !file.HasLocations && (stock == nil || stock.SeveralLocations):
		return fmt.Sprintf("the stock has locations and %s has none", filepath.Base(file.Path)) + advice
	case file == nil && stock != nil && stock.LevelsOfItem:
		return fmt.Sprintf("%s repeats each item's one level at all its locations", filepath.Base(stock.Path)) + advice
	}
	return ""
}

// joinPolicies gives each fetched item its policy.
func (p *Pipeline) joinPolicies(ctx context.Context, f *fetched, stock *stockfile.Table) error {
	file, fileErr := p.Feeds.Policies(ctx, f.Settings)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	question := scopeQuestion(f.Settings, stock, file)
	places := map[schemas.Policy]int{}
	f.PolicyOf = make([]int, len(f.Observations))
	for i, o := range f.Observations {
		item := PolicyFor(f.Settings, o, file, stock)
		if fileErr != nil {
			item.Problem = "The policy file cannot be read: " + fileErr.Error()
		} else if question != "" && o.Location != "" {
			item.Problem = "Unclear scope: " + question + "."
		}
		place, known := places[item]
		if !known {
			place, places[item], f.Policies = len(f.Policies), len(f.Policies), append(f.Policies, item)
		}
		f.PolicyOf[i] = place
	}
	return ctx.Err()
}

// PolicyFor layers the defaults, the stock row and the policy file, which may be nil. So may the stock
// file that the item is from.
func PolicyFor(s config.Settings, o source.Observation, file *stockfile.Policies, stock *stockfile.Table) schemas.Policy {
	item := schemas.Policy{
		Levels: s.Policy.Levels, RuleVersion: policy.RuleVersion, NegativeStock: s.Policy.NegativeStock,
		MaxAge: s.Source.MaxAge, ClockSkew: s.Source.ClockSkew,
	}
	if s.Model != nil {
		item.QuantityBand = s.Model.QuantityBand
	}
	origins := make([]string, 0, 3)
	if s.Policy.Levels != (schemas.Levels{Trigger: schemas.Below, Rounding: schemas.RoundUp}) {
		origins = append(origins, "the defaults")
	}
	if o.Snapshot != nil && o.Snapshot.Levels != (schemas.Levels{}) {
		item.Levels, origins = policy.Override(item.Levels, o.Snapshot.Levels), append(origins, "the stock row")
	}
	if file != nil {
		if row, ok := file.For(o.Item); ok {
			item.Levels = policy.Override(item.Levels, row.Levels)
			item.Supplier, item.Note, item.Discontinued, item.Problem = row.Supplier, row.Note, row.Discontinued, row.Problem
			origins = append(origins, fmt.Sprintf("%s line %d", filepath.Base(file.Path), row.Line))
		}
		if row, missed := file.NearMiss(o.Item, stock); missed {
			item.Problem = fmt.Sprintf("The stock has %s, and line %d of %s has %s, which differs only by case, spaces or leading zeros. Spell them alike or, if they are two items, give each a row.",
				spelling(o.Item, row.Location != ""), row.Line, filepath.Base(file.Path), spelling(row.Item, row.Location != ""))
		}
	}
	if item.Origin = strings.Join(origins, ", then "); item.Origin == "" {
		item.Origin = "nowhere"
	}
	return item
}

func spelling(item schemas.Item, located bool) string {
	if located {
		return fmt.Sprintf("%q at %q", item.SKU, item.Location)
	}
	return fmt.Sprintf("%q", item.SKU)
}
