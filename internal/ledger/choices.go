package ledger

import (
	"context"
	"maps"
	"slices"

	"github.com/replenish/replenish/internal/policy"
)

// pairsRead bounds the work of Choices where nearly every item has a location of its own.
const pairsRead = 10_000

// Choices returns up to limit each of the suppliers and the locations of the items that a filter picks, in order.
// Spellings that a filter cannot tell apart are given once.
func (r reader) Choices(ctx context.Context, f Filter, limit int) (suppliers, locations []string, err error) {
	where, args := f.where()
	found := [2]map[policy.NameKey]string{{}, {}}
	for pair, err := range stream(ctx, r, func(row scanner) (pair [2]string, err error) {
		err = row.Scan((*text)(&pair[0]), (*text)(&pair[1]))
		return pair, err
	}, `SELECT DISTINCT i.supplier, i.location`+f.from()+where+` LIMIT ?`, append(args, pairsRead)...) {
		if err != nil {
			return nil, nil, err
		}
		for i, name := range pair {
			if key := policy.KeyOf(name); key != "" && found[i][key] == "" {
				found[i][key] = name
			}
		}
	}
	inOrder := func(names map[policy.NameKey]string) (first []string) {
		for _, key := range slices.Sorted(maps.Keys(names))[:min(len(names), limit)] {
			first = append(first, names[key])
		}
		return first
	}
	return inOrder(found[0]), inOrder(found[1]), nil
}
