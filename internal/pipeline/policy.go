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

const scopeQuestion = "the stock has locations and %s has none, so say what a reorder point applies to: --scope location (each location) or --scope total (their sum)"

// joinPolicies gives each fetched item its policy.
func (p *Pipeline) joinPolicies(ctx context.Context, f *fetched) error {
	file, fileErr := p.Feeds.Policies(ctx, f.Settings)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	ambiguous := file != nil && !file.HasLocations && f.Settings.Policy.Scope == ""
	if ambiguous && f.Settings.IsFile() {
		// A file can be seen whole. Any located item of a live source may have other locations.
		table, err := p.Feeds.Table(ctx, f.Settings)
		ambiguous = err != nil || table.SeveralLocations
	}
	places := map[schemas.Policy]int{}
	f.PolicyOf = make([]int, len(f.Observations))
	for i, o := range f.Observations {
		item := PolicyFor(f.Settings, o, file)
		if fileErr != nil {
			item.Problem = "The policy file cannot be read: " + fileErr.Error()
		} else if ambiguous && o.Location != "" {
			item.Problem = "Unclear scope: " + fmt.Sprintf(scopeQuestion, filepath.Base(file.Path)) + "."
		}
		place, known := places[item]
		if !known {
			place, places[item], f.Policies = len(f.Policies), len(f.Policies), append(f.Policies, item)
		}
		f.PolicyOf[i] = place
	}
	return ctx.Err()
}

// PolicyFor layers the defaults, the stock row and the policy file, which may be nil.
func PolicyFor(s config.Settings, o source.Observation, file *stockfile.Policies) schemas.Policy {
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
	}
	if item.Origin = strings.Join(origins, ", then "); item.Origin == "" {
		item.Origin = "nowhere"
	}
	return item
}
