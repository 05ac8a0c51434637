package learn

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/source"
	"github.com/replenish/replenish/internal/stages/read"
	"github.com/replenish/replenish/internal/stockfile"
	"github.com/replenish/replenish/internal/table"
	"github.com/replenish/replenish/schemas"
)

// Catalogue is the items of a source's stock, with their categories.
type Catalogue struct {
	categories map[schemas.Item]string
	// skus has the first category of each SKU, for sales that have no locations.
	skus      map[schemas.SKU]string
	locations map[string]bool
	// counted is when the newest of a file's stock was.
	counted time.Time
	// policies may be nil.
	policies *stockfile.Policies
	// digest is the same for any order of the same categories, successors and promotions.
	digest schemas.Digest
}

// CatalogueOf is that of a stock file, or of what the ledger knows if there is none.
func (l *Learner) CatalogueOf(ctx context.Context, s config.Settings, stock *stockfile.Table) (*Catalogue, error) {
	if stock != nil && !s.Source.Partial {
		return l.catalogueOfFile(ctx, s, stock)
	}
	return l.catalogue(ctx, s, func(yield func(source.Observation, error) bool) {
		for known, err := range l.Ledger.Categories(ctx, s.Name) {
			if !yield(source.Observation{Item: known.Item, Snapshot: &schemas.Snapshot{Levels: schemas.Levels{Category: known.Category}}}, err) {
				return
			}
		}
		for i := 0; stock != nil && i < stock.Len(); i++ {
			if row := stock.Snapshot(i); !yield(source.Observation{Item: row.Item, Snapshot: &row}, nil) {
				return
			}
		}
		for _, item := range s.Source.Items {
			if !yield(source.Observation{Item: item}, nil) {
				return
			}
		}
	})
}

// catalogueOfFile keeps its last answer, since each step of a run asks.
func (l *Learner) catalogueOfFile(ctx context.Context, s config.Settings, stock *stockfile.Table) (*Catalogue, error) {
	files := []table.File{stock.File}
	if policies, _ := l.Sources.Policies(ctx, s); policies != nil {
		files = append(files, policies.File)
	}
	stamp := read.StampOf(s.Source.AsOf, s.Flags.AsOfDigest, stock).AsOf
	reading := config.Settings{Source: s.Source, Policy: s.Policy, Flags: config.Flags{FileFormat: s.PolicyFormat()}}
	key, k := fingerprint(fingerprint(files, stamp), reading), l.kept(s.Name)
	if last := k.catalogue.Load(); last != nil && last.key == key {
		return last.Catalogue, nil
	}
	var counted time.Time
	c, err := l.catalogue(ctx, s, func(yield func(source.Observation, error) bool) {
		var row schemas.Snapshot
		for i := range stock.Len() {
			row = stock.Snapshot(i)
			if at := cmp.Or(row.AsOf, stamp); at.After(counted) {
				counted = at
			}
			if !yield(source.Observation{Item: row.Item, Snapshot: &row}, nil) {
				return
			}
		}
	})
	if err == nil {
		c.counted = counted
		k.catalogue.Store(&keptCatalogue{c, key})
	}
	return c, err
}

type keptCatalogue struct {
	*Catalogue
	key schemas.Fingerprint
}

// catalogueAt is that of whatever a run has read or, outside a run, of the source as it is.
func (l *Learner) catalogueAt(ctx context.Context, s config.Settings, at schemas.Bookmark) (*Catalogue, error) {
	switch {
	case at.Doubt.Found() || at.Failure.Found():
	case at.Kept != 0:
		export, err := l.Kept(ctx, s, at.Kept, at.Fingerprint)
		if err != nil {
			return nil, err
		}
		return l.CatalogueOf(ctx, s, export.Table)
	case at.Listed && !s.Source.Partial:
		return l.catalogue(ctx, s, l.Listed(ctx, at))
	case s.IsFile() && at.Run == 0:
		if stock, err := l.Sources.Table(ctx, s); err == nil {
			return l.CatalogueOf(ctx, s, stock)
		}
	}
	return l.CatalogueOf(ctx, s, nil)
}

func (l *Learner) catalogue(ctx context.Context, s config.Settings, items iter.Seq2[source.Observation, error]) (*Catalogue, error) {
	policies, _ := l.Sources.Policies(ctx, s) // one that cannot be read holds the items itself
	c := &Catalogue{policies: policies, categories: map[schemas.Item]string{}, skus: map[schemas.SKU]string{}, locations: map[string]bool{}}
	for o, err := range items {
		if err != nil {
			return nil, err
		}
		if _, known := c.categories[o.Item]; known && o.Snapshot == nil {
			continue
		}
		if s.Policy.Scope == config.ScopeTotal {
			o.Location = ""
		}
		category := read.CategoryOf(s, o, policies)
		c.categories[o.Item], c.locations[o.Location] = category, true
		if c.skus[o.SKU] == "" {
			c.skus[o.SKU] = category
		}
	}
	c.digest = digestOf(c.categories) + policies.ChangesDigest()
	return c, ctx.Err()
}

func (c *Catalogue) category(item schemas.Item) string {
	if category, ok := c.categories[item]; ok {
		return category
	}
	return c.skus[item.SKU]
}

func (c *Catalogue) shapeOf(item schemas.Item) (shape Shape) {
	if item.Location == "" && len(c.locations) == 1 { // the sales have been summed, and the policy file may name it
		for only := range c.locations {
			item.Location = only
		}
	}
	changes := c.policies.ChangesOf(item)
	if shape.Uplifts = changes.Uplifts; changes.Successor != "" {
		shape.Heir = c.policies.Heir(item).SKU
	}
	return shape
}

// byLocation reports whether rows at these locations are to be kept apart. They are summed for stock
// that has no locations, or has only the one that they name.
func (c *Catalogue) byLocation(locations []string) bool {
	if len(c.locations) == 1 && c.locations[""] {
		return false
	}
	return slices.ContainsFunc(locations, func(name string) bool { return name != "" && (len(c.locations) != 1 || !c.locations[name]) })
}

func digestOf(categories map[schemas.Item]string) schemas.Digest {
	var all [sha256.Size]byte
	for item, category := range categories {
		if category != "" {
			for i, b := range sha256.Sum256([]byte(string(item.SKU) + "\x00" + item.Location + "\x00" + category)) {
				all[i] ^= b
			}
		}
	}
	return schemas.Digest(hex.EncodeToString(all[:8]))
}

// fewSKUs is too few to say that most match nothing, as long as one does.
const fewSKUs = 10

// fits says why a file's items cannot be this stock's. Old sales have many items that are no longer
// stocked, and much stock may not have sold lately, so it takes both sides to match little. It quotes nothing
// of the file: the wrong column may hold customers' names, and a refusal is stored.
func (c *Catalogue) fits(name, columnFlag string, items []schemas.Item) error {
	if len(c.categories) == 0 || len(items) == 0 {
		return nil
	}
	locations := map[string]bool{}
	skus, stocked := map[schemas.SKU]bool{}, 0
	for _, item := range items {
		if _, ok := c.skus[item.SKU]; ok && !skus[item.SKU] {
			stocked++
		}
		skus[item.SKU], locations[item.Location] = true, true
	}
	if stocked*2 < len(skus) && stocked*2 < len(c.skus) && (stocked == 0 || len(skus) >= fewSKUs) {
		return unsettled(config.SetConfirmed, ". If another column has the stock's codes, give "+columnFlag+" sku=HEADER; if the file is right, use --confirm",
			"%s has %s, and only %s of them are in the stock, whose codes are like %q", name, schemas.Count(len(skus), "SKU"), schemas.Grouped(stocked),
			schemas.Clip(string(slices.Min(slices.Collect(maps.Keys(c.skus)))), 60))
	}
	delete(locations, "")
	known := 0
	for location := range locations {
		if c.locations[location] {
			known++
		}
	}
	switch {
	case c.locations[""] && len(c.locations) == 1:
	case len(locations) == 0 && len(c.categories) > len(c.skus)*3/2:
		return unsettled(config.SetScope, ". Export it with them, or plan each SKU as a whole with --scope total", "%s has no locations, and the stock has several", name)
	case known*2 < len(locations) && known*2 < len(c.locations):
		return unsettled(config.SetScope, ". Name them alike, or plan each SKU as a whole with --scope total", "%s has %s, and only %s of them are the stock's, which are like %q",
			name, schemas.Count(len(locations), "location"), schemas.Grouped(known), schemas.Clip(slices.Max(slices.Collect(maps.Keys(c.locations))), 60))
	}
	return nil
}
