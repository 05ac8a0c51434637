package read

import (
	"cmp"
	"fmt"
	"path/filepath"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/policy"
	"github.com/replenish/replenish/internal/source"
	"github.com/replenish/replenish/internal/stockfile"
	"github.com/replenish/replenish/schemas"
)

// ScopeQuestion asks what a reorder point applies to, if the levels were not set for each location and
// the user has not said. The stock is nil for a live source, any of whose items may have other locations.
func ScopeQuestion(s config.Settings, stock *stockfile.Table, file *stockfile.Policies) string {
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
	if s.Policy.Levels != (schemas.Levels{Trigger: schemas.Below, Rounding: schemas.RoundUp}) {
		item.Origin.Defaults = true
	}
	if o.Snapshot != nil && o.Snapshot.Levels != (schemas.Levels{}) {
		item.Levels, item.Origin.StockRow = policy.Override(item.Levels, o.Snapshot.Levels), true
	}
	if file != nil {
		if row, ok := file.For(o.Item); ok {
			item.Levels = policy.Override(item.Levels, row.Levels)
			item.Supplier, item.Note, item.Discontinued, item.Problem = row.Supplier, row.Note, row.Discontinued, row.Problem
			item.Origin.File, item.Origin.Line = filepath.Base(file.Path), row.Line
		}
		if row, missed := file.NearMiss(o.Item, stock); missed {
			item.Problem = fmt.Sprintf("The stock has %s, and line %d of %s has %s, which differs only by case, spaces or leading zeros. Spell them alike or, if they are two items, give each a row.",
				spelling(o.Item, row.Location != ""), row.Line, filepath.Base(file.Path), spelling(row.Item, row.Location != ""))
		}
	}
	return item
}

func spelling(item schemas.Item, located bool) string {
	if located {
		return fmt.Sprintf("%q at %q", item.SKU, item.Location)
	}
	return fmt.Sprintf("%q", item.SKU)
}

// CategoryOf is the category that PolicyFor would give.
func CategoryOf(s config.Settings, o source.Observation, file *stockfile.Policies) string {
	category := s.Policy.Category
	if o.Snapshot != nil {
		category = cmp.Or(o.Snapshot.Category, category)
	}
	if file != nil {
		row, _ := file.For(o.Item)
		category = cmp.Or(row.Category, category)
	}
	return category
}
