package verify

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/source"
	"github.com/replenish/replenish/internal/stages/checkpoint"
	"github.com/replenish/replenish/schemas"
)

// evidence is what a pass's retained replies say when they are read again.
type evidence struct {
	digests map[schemas.Digest]bool
	records map[schemas.Snapshot]bool
	err     error
}

// derived says why a record does not come out of the retained replies that it names.
func (a *passAudit) derived(ctx context.Context, name schemas.SourceName, part ledger.PartName, from *schemas.Read, record *schemas.Snapshot) error {
	if from == nil && record == nil {
		return nil
	}
	e := a.reread(ctx, name, part)
	switch {
	case e.err != nil:
		return fmt.Errorf("cannot be derived again: %w", e.err)
	case from == nil || slices.ContainsFunc(from.Digests, func(digest schemas.Digest) bool { return !e.digests[digest] }):
		return errors.New("rests on a reply that is not retained")
	case record != nil && !e.records[normal(*record)]:
		return errors.New("is not what the retained reply says")
	}
	return nil
}

func normal(s schemas.Snapshot) schemas.Snapshot {
	s.AsOf = s.AsOf.UTC().Round(0)
	return s
}

func (a *passAudit) reread(ctx context.Context, name schemas.SourceName, part ledger.PartName) *evidence {
	if a.evidence[part] != nil {
		return a.evidence[part]
	}
	heads, err := a.ledger.Part(ctx, a.pass, part)
	derive := func() *evidence { return a.derive(ctx, name, part) }
	if err == nil {
		derive = a.recent.share(citing{name, schemas.DigestOf(heads)}, derive)
	}
	if a.evidence == nil {
		a.evidence = map[ledger.PartName]*evidence{}
	}
	a.evidence[part] = derive()
	return a.evidence[part]
}

func (a *passAudit) derive(ctx context.Context, name schemas.SourceName, part ledger.PartName) *evidence {
	e := &evidence{digests: map[schemas.Digest]bool{}}
	replies, err := checkpoint.Retained(ctx, a.ledger, a.pass, part)
	var records []schemas.Snapshot
	if e.err = err; err == nil {
		records, e.err = source.Derive(name, replies)
	}
	for _, reply := range replies {
		e.digests[reply.Digest] = true
	}
	e.records = make(map[schemas.Snapshot]bool, len(records))
	for _, record := range records {
		e.records[normal(record)] = true
	}
	return e
}

// citing is the same for passes that retain the same replies, read in the same way.
type citing struct {
	source schemas.SourceName
	part   schemas.Digest
}

// recent is the evidence that was last asked for. The batches of one large page follow one another, and each
// would otherwise read all of it again.
type recent struct {
	mu     sync.Mutex
	of     citing
	derive func() *evidence
}

// share returns derive, or an earlier one of the same replies. It is called only once.
func (r *recent) share(of citing, derive func() *evidence) func() *evidence {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.of != of {
		r.of, r.derive = of, sync.OnceValue(derive)
	}
	return r.derive
}
