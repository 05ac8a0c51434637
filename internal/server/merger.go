package server

import (
	"context"
	"sync"
	"time"

	"github.com/replenish/replenish/schemas"
)

// sendTimeout bounds one signal, whoever is still waiting for it.
const sendTimeout = 20 * time.Second

// merger turns webhooks that arrive while a signal is on its way into one further signal. Each
// caller still returns only once Temporal has its items.
type merger struct {
	send func(context.Context, schemas.SourceName, ...schemas.Item) error

	mu      sync.Mutex
	waiting map[mergeKey]*merged
	// sending is held for the length of one signal.
	sending sync.Mutex
}

// mergeKey keeps "every held item" apart from named ones, which it does not include.
type mergeKey struct {
	source     schemas.SourceName
	everything bool
}

type merged struct {
	items []schemas.Item
	done  chan struct{}
	err   error
}

func (m *merger) notify(ctx context.Context, source schemas.SourceName, items []schemas.Item) error {
	key := mergeKey{source, len(items) == 0}
	m.mu.Lock()
	signal := m.waiting[key]
	if signal == nil {
		if m.waiting == nil {
			m.waiting = map[mergeKey]*merged{}
		}
		signal = &merged{done: make(chan struct{})}
		m.waiting[key] = signal
		go m.flush(context.WithoutCancel(ctx), key, signal)
	}
	signal.items = append(signal.items, items...)
	m.mu.Unlock()

	select {
	case <-signal.done:
		return signal.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (m *merger) flush(ctx context.Context, key mergeKey, signal *merged) {
	m.sending.Lock()
	defer m.sending.Unlock()
	m.mu.Lock()
	delete(m.waiting, key)
	m.mu.Unlock()

	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	signal.err = m.send(ctx, key.source, signal.items...)
	close(signal.done)
}
