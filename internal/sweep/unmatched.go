package sweep

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/replenish/replenish/internal/policy"
	"github.com/replenish/replenish/internal/stockfile"
	"github.com/replenish/replenish/schemas"
)

// Miss is some things, on one side of a join, that found no partner.
type Miss struct {
	// Noun is what each is, and Where follows their count, as in "3 rows in min-max.csv matching no stock".
	Noun, Where string
	Names       []string
}

// Unmatched sets a source's items, after a run, against the policy file and the suppliers file.
func (p *Planner) Unmatched(ctx context.Context, name schemas.SourceName, survey Survey) (misses []Miss, err error) {
	if survey.Policies != nil {
		if misses, err = p.unmatchedPolicies(ctx, name, survey.Policies); err != nil {
			return nil, err
		}
	}
	if file := survey.Suppliers; file != nil {
		names, err := p.Ledger.AllSuppliers(ctx, name)
		if err != nil {
			return nil, err
		}
		misses = append(misses, unmatchedSuppliers(names, file)...)
	}
	return slices.DeleteFunc(misses, func(m Miss) bool { return len(m.Names) == 0 }), nil
}

func (p *Planner) unmatchedPolicies(ctx context.Context, name schemas.SourceName, policies *stockfile.Policies) ([]Miss, error) {
	matched, stocked := map[schemas.Item]bool{}, map[schemas.Item]bool{}
	var without, unused, orphans []string
	var replaced []schemas.Item
	for item, err := range p.Ledger.Present(ctx, name) {
		if err != nil {
			return nil, err
		}
		row, ok := policies.For(item)
		if matched[row.Item] = true; !ok {
			without = append(without, item.String())
		}
		if policies.ChangesDigest() != "" {
			if stocked[item], stocked[schemas.Item{SKU: item.SKU}] = true, true; row.Successor != "" {
				replaced = append(replaced, item)
			}
		}
	}
	for row := range policies.Rows() {
		// A replaced item is expected to leave the stock, and its row then still hands its sales on.
		if heir := policies.Heir(row.Item); !matched[row.Item] && (!row.Bare || !stocked[row.Item]) && (row.Successor == "" || !stocked[heir]) {
			unused = append(unused, fmt.Sprintf("%s (line %d)", row.Item, row.Line))
		}
	}
	for _, item := range replaced {
		if heir := policies.Heir(item); !stocked[heir] {
			orphans = append(orphans, fmt.Sprintf("%s (by %s)", item, heir.SKU))
		}
	}
	file := filepath.Base(policies.Path)
	return []Miss{
		{"item", "in stock with no row in " + file, without}, {"row", "in " + file + " matching no stock", unused},
		{"item", "replaced by one that is not in the stock, so that neither is ordered", orphans},
	}, nil
}

func unmatchedSuppliers(names []string, file *stockfile.Suppliers) []Miss {
	var without, unused []string
	seen := map[policy.NameKey]bool{}
	for _, name := range names {
		if _, ok := file.For(name); !ok && !seen[policy.KeyOf(name)] {
			without = append(without, name)
		}
		seen[policy.KeyOf(name)] = true
	}
	for _, row := range file.Rows {
		if !seen[policy.KeyOf(row.Name)] {
			unused = append(unused, fmt.Sprintf("%s (line %d)", row.Name, row.Line))
		}
	}
	base := filepath.Base(file.Path)
	return []Miss{{"supplier", "with no row in " + base, without}, {"row", "in " + base + " matching no item's supplier", unused}}
}
