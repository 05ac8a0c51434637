package source

import (
	"context"
	"fmt"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/schemas"
)

// Derive recomputes, with no I/O, the records that were taken from retained replies. It fails if a
// reply's bytes have changed. From the replies of a Pick it gives the picked items' records exactly,
// and also those of the other items on the same pages.
func Derive(name schemas.SourceName, replies []Reply) ([]schemas.Snapshot, error) {
	all, err := reread(name, replies)
	if err != nil {
		return nil, err
	}
	var (
		got     findings
		records []*schemas.Snapshot
	)
	keep := func(observations []Observation) {
		for _, o := range observations {
			records = append(records, o.Snapshot)
		}
	}
	for _, s := range all {
		switch mapping := s.replies[0].Mapping; mapping.Role {
		case RoleGet:
			s.mapper.observe(&got, mapping.Items, &s.answer, mapping.Totals)
		case RoleList:
			keep(s.observations(name, mapping.Totals))
		case RoleEvidence:
			for _, lookup := range s.mapper.lookUp(mapping.Cited, &s.answer) {
				records = append(records, lookup.Record)
			}
		}
	}
	keep(got.observations())

	snapshots := make([]schemas.Snapshot, 0, len(records))
	for _, record := range records {
		if record != nil {
			snapshots = append(snapshots, *record)
		}
	}
	return snapshots, nil
}

// series is the pages that were read together.
type series struct {
	answer
	mapper *mapper
}

func reread(name schemas.SourceName, replies []Reply) (all []*series, err error) {
	type use struct {
		role Role
		tool config.Tool
	}
	mappers, byID := map[use]*mapper{}, map[string]*series{}
	for _, reply := range replies {
		mapping := reply.Mapping
		if schemas.DigestOf(reply.Bytes) != reply.Digest {
			return nil, fmt.Errorf("the retained reply %s has changed", reply.Digest)
		}
		m := mappers[use{mapping.Role, mapping.Tool}]
		if m == nil {
			if m, err = newMapper(name, mapping.Role, &mapping.Tool); err != nil {
				return nil, fmt.Errorf("the retained reply %s: %w", reply.Digest, err)
			}
			mappers[use{mapping.Role, mapping.Tool}] = m
		}
		if m.single() && len(mapping.Items)+len(mapping.Cited) != 1 {
			return nil, fmt.Errorf("the retained reply %s does not say what it answers", reply.Digest)
		}
		s := byID[mapping.Series]
		if s == nil {
			s = &series{mapper: m}
			byID[mapping.Series], all = s, append(all, s)
		}
		if s.replies = append(s.replies, reply); mapping.Unused {
			continue
		}
		page, _, fault := m.read(context.Background(), &reply, nil)
		if fault.Found() {
			return nil, fmt.Errorf("the retained reply %s cannot be read again: %s", reply.Digest, fault.Detail)
		}
		s.add(page)
	}
	return all, nil
}
