package source

import (
	"slices"

	"github.com/replenish/replenish/schemas"
)

// observations gives one for each item of a sheet, in the order first seen.
func (s sheet) observations(source schemas.SourceName, totals *Totals) []Observation {
	rows := merge(s.rows)
	if totals != nil {
		return totals.sum(source, rows, s.truncated)
	}
	observations := make([]Observation, len(rows))
	for i := range rows {
		observations[i] = rows[i].Observation
	}
	return observations
}

// merge leaves one row for each item. Only a record that the source itself names can be repeated
// harmlessly: two equal rows with no evidence ID may as well be two lots of the same size.
func merge(rows []row) []row {
	merged, shared := rows[:0], true // they are copied only once an item is repeated
	place := make(map[schemas.Item]int, len(rows))
	for _, r := range rows {
		i, seen := place[r.Item]
		if !seen {
			if place[r.Item] = len(merged); shared {
				merged = rows[:len(merged)+1]
			} else {
				merged = append(merged, r)
			}
			continue
		}
		if shared {
			merged, shared = slices.Clone(merged), false
		}
		first := &merged[i]
		first.Replies = union(first.Replies, r.Replies)
		switch {
		case first.Fault.Found():
		case r.Fault.Found():
			first.Snapshot, first.Fault = nil, r.Fault
		case r.named == "" || !sameRecord(first.Snapshot, r.Snapshot):
			first.Snapshot, first.Fault = nil, schemas.Faultf(schemas.EvidenceConflict,
				"The source gave more than one row for this item, with stock of %s and %s. If they are locations, map location; if lots, sum them in rows.",
				orBlank(first.Snapshot.StockUnits), orBlank(r.Snapshot.StockUnits))
		}
	}
	return merged
}

func sameRecord(a, b *schemas.Snapshot) bool {
	bothRead := a.AsOfFrom == schemas.TimeFromRead && b.AsOfFrom == schemas.TimeFromRead
	return a.EvidenceID == b.EvidenceID && a.Values() == b.Values() && (bothRead || a.AsOf.Equal(b.AsOf))
}

func orBlank(n schemas.Number) string {
	if !n.Given() {
		return "blank"
	}
	return string(n)
}

// union never writes to either list, since rows share them.
func union(have, more []schemas.Digest) []schemas.Digest {
	for _, digest := range more {
		if !slices.Contains(have, digest) {
			have = append(slices.Clip(have), digest)
		}
	}
	return have
}
