package read

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/schemas"
)

// sharedFor is the longest that batches share a read, and so how long it stays in memory.
const sharedFor = 30 * time.Second

// Freshness says which shared reads will do: one begun after a point in the ledger's order, or one
// that is only so old. The zero Freshness takes one begun after the asking.
type Freshness struct {
	after  ledger.Sequence
	within time.Duration
	// sweep is where the asker's run began, if it is part of one.
	sweep ledger.Sequence
}

// Wanted says which shared reads will do for a pass.
func Wanted(id schemas.PassID, batch schemas.Batch, s config.Settings) Freshness {
	wanted := Freshness{after: ledger.Sequence(cmp.Or(int64(batch.Run()), int64(id)))}
	if batch.Occasion == schemas.ByTimer {
		wanted.within = min(sharedFor, s.Source.MaxAge.Std()/4)
	}
	return wanted
}

// Shared lets the batches of a source share work on the whole of it, such as a listing. K is what the
// work was done on; work on anything else is not shared.
type Shared[K comparable, T any] struct{ sources sync.Map }

type sharedWork[K comparable, T any] struct {
	// turn is held while working. The batches that queue behind it then share the next result.
	turn chan struct{}
	last *sharedResult[K, T]
}

type sharedResult[K comparable, T any] struct {
	key   K
	value T
	order ledger.Sequence
	at    time.Time
}

// Get returns a result that is fresh enough, and its place in the order of reads.
func (s *Shared[K, T]) Get(ctx context.Context, r *Reader, name schemas.SourceName, key K, wanted Freshness, do func() (T, error)) (none T, _ ledger.Sequence, err error) {
	if wanted.after == 0 {
		if wanted.after, err = r.Ledger.Next(ctx); err != nil {
			return none, 0, err
		}
	}
	stored, _ := s.sources.LoadOrStore(name, &sharedWork[K, T]{turn: make(chan struct{}, 1)})
	work := stored.(*sharedWork[K, T])
	select {
	case work.turn <- struct{}{}:
		defer func() { <-work.turn }()
	case <-ctx.Done():
		return none, 0, ctx.Err()
	}
	if last := work.last; last != nil && last.key == key && (last.order >= wanted.after || r.Now().Sub(last.at) < wanted.within) {
		return last.value, last.order, nil
	}

	work.last = nil
	next := &sharedResult[K, T]{key: key, at: r.Now()}
	if next.order, err = r.Ledger.Next(ctx); err != nil {
		return none, 0, err
	}
	if next.value, err = do(); err != nil {
		return none, 0, err
	}
	order := next.order
	work.last = next
	time.AfterFunc(sharedFor, func() { work.expire(order) })
	return next.value, order, nil
}

func (w *sharedWork[K, T]) expire(order ledger.Sequence) {
	w.turn <- struct{}{}
	if w.last != nil && w.last.order == order {
		w.last = nil
	}
	<-w.turn
}
