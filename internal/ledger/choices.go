package ledger

import (
	"context"
	"maps"
	"slices"

	"github.com/replenish/replenish/internal/policy"
)

// pairsRead bounds the work of Choices where nearly every item has a location of its own.
const pairsRead = 10_000

// Choices returns up to limit each of the suppliers and the locations of all items, in order.
// Spellings that a filter cannot tell apart are given once.
func (r reader) Choices(ctx context.Context, limit int) (suppliers, locations []string, err error) {
	found := [2]map[policy.NameKey]string{{}, {}}
	for pair, err := range stream(ctx, r, func(row scanner) (pair [2]string, err error) {
		err = row.Scan((*text)(&pair[0]), (*text)(&pair[1]))
		return pair, err
	}, `SELECT DISTINCT supplier, location FROM items WHERE tier < 4 LIMIT ?`, pairsRead) {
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

// Stamp changes whenever a pass begins or is decided. It takes no time to read, so it can date what is slow to.
type Stamp struct{ newest, undecided int64 }

// Stamp returns how far the passes have got.
func (r reader) Stamp(ctx context.Context) (p Stamp, err error) {
	err = r.row(ctx, `SELECT (SELECT COALESCE(MAX(id), 0) FROM passes), (SELECT COUNT(*) FROM passes WHERE decided_at = 0)`).Scan(&p.newest, &p.undecided)
	return p, err
}
