package read

import (
	"cmp"
	"fmt"
	"path/filepath"
	"time"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/policy"
	"github.com/replenish/replenish/internal/source"
	"github.com/replenish/replenish/internal/stockfile"
	"github.com/replenish/replenish/schemas"
)

// ScopeQuestion asks what a reorder point applies to, if the levels were not set for each location and
// the user has not said. The stock is nil for a live source, any of whose items may have other locations.
func ScopeQuestion(s config.Settings, stock *stockfile.Table, file *stockfile.Policies) error {
	ask := func(format, path string) error {
		return &config.Unsettled{
			Setting: config.SetScope, Doubt: fmt.Sprintf(format, filepath.Base(path)), Options: []string{string(config.ScopeLocation), string(config.ScopeTotal)},
			Advice: ", so say what a reorder point applies to: --scope location (each location) or --scope total (their sum)",
		}
	}
	switch {
	case s.Policy.Scope != "":
	case file != nil && !file.HasLocations && (stock == nil || stock.SeveralLocations):
		return ask("the stock has locations and %s has none", file.Path)
	case file == nil && stock != nil && stock.LevelsOfItem:
		return ask("%s repeats each item's one level at all its locations", stock.Path)
	}
	return nil
}

// Layers are what gives items their policies. Any of the files may be nil.
type Layers struct {
	Settings  config.Settings
	Suppliers *stockfile.Suppliers
	Policies  *stockfile.Policies
	// Stock is the file that the items are from. Now is in the source's time zone.
	Stock *stockfile.Table
	Now   time.Time
}

// PolicyFor layers the defaults, the supplier's terms, the stock row and the policy file.
func (l *Layers) PolicyFor(o source.Observation) schemas.Policy {
	return l.layered(o, schemas.Levels{})
}

func (l *Layers) layered(o source.Observation, last schemas.Levels) schemas.Policy {
	s := &l.Settings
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
	var own schemas.Levels
	var supplier string
	counted := l.Now
	if o.Snapshot != nil {
		own, supplier, counted = o.Snapshot.Levels, o.Snapshot.Supplier, o.Snapshot.AsOf.In(l.Now.Location())
		item.Origin.StockRow = own != schemas.Levels{}
	}
	if l.Policies != nil {
		l.fromFile(&item, &own, o.Item)
	}
	if last != (schemas.Levels{}) {
		own = policy.Override(own, last)
	}
	if own != (schemas.Levels{}) {
		item.Levels = policy.Override(item.Levels, own)
	}
	if row, ok := l.Suppliers.For(cmp.Or(item.Supplier, supplier)); ok {
		policy.UnderTerms(&item, &own, row.SupplierTerms, policy.UntilNextOrder(row.OrderDays, counted, l.Now, item.MaxAge.Std()))
		item.Problem = cmp.Or(item.Problem, row.Problem)
	}
	if item.Terms.Minimum.Given() {
		item.Terms.Currency = cmp.Or(item.Terms.Currency, s.Policy.Currency)
	}
	item.Currency = policy.CurrencyOf(own.Currency, cmp.Or(item.Terms.Currency, s.Policy.Currency))
	if err := policy.InPacks(&item.Levels); err != nil && item.Problem == "" {
		item.Problem = fmt.Sprintf("In the levels from %s, %s.", item.Origin, err)
	}
	return item
}

func (l *Layers) fromFile(item *schemas.Policy, own *schemas.Levels, of schemas.Item) {
	file := filepath.Base(l.Policies.Path)
	if row, ok := l.Policies.For(of); ok {
		*own = policy.Override(*own, row.Levels)
		item.Supplier, item.Note, item.Discontinued, item.Problem = row.Supplier, row.Note, row.Discontinued, row.Problem
		item.Origin.File, item.Origin.Line, item.Successor = file, row.Line, row.Successor
	}
	// A mistyped successor would otherwise leave the item unordered, and nothing ordered for it.
	if heir := l.Policies.Heir(of); item.Successor != "" && l.Stock != nil && !l.Settings.Source.Partial {
		if _, stocked := l.Stock.Lookup(heir); !stocked {
			item.Successor, item.Problem = "", fmt.Sprintf("%s replaces it with %q, which the stock does not have. Correct that SKU, or give it a row, with 0 on hand.", file, heir)
		}
	}
	if row, missed := l.Policies.NearMiss(of, l.Stock); missed {
		item.Problem = fmt.Sprintf("The stock has %s, and line %d of %s has %s, which differs only by case, spaces or leading zeros. Spell them alike or, if they are two items, give each a row.",
			spelling(of, row.Location != ""), row.Line, file, spelling(row.Item, row.Location != ""))
	}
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
