package recommend

import (
	"context"
	"sync"
	"time"

	"github.com/replenish/replenish/internal/config"
)

// pace bounds how many calls are in flight, and spaces their starts evenly.
type pace struct {
	slots    chan struct{}
	interval time.Duration

	mu   sync.Mutex
	next time.Time // no call starts before this
}

func newPace(cfg config.Model) *pace {
	return &pace{slots: make(chan struct{}, cfg.Concurrency), interval: time.Minute / time.Duration(cfg.CallsPerMinute)}
}

// wait takes a slot and then a turn. A turn is never booked ahead, so a pause also holds back the
// callers that were already waiting, and one that gives up costs the others nothing.
func (p *pace) wait(ctx context.Context) (release func(), err error) {
	select {
	case p.slots <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	release = sync.OnceFunc(func() { <-p.slots })
	for ctx.Err() == nil {
		delay := p.takeTurn()
		if delay == 0 {
			return release, nil
		}
		select {
		case <-time.After(delay):
		case <-ctx.Done():
		}
	}
	release()
	return nil, ctx.Err()
}

// takeTurn returns zero if the caller may start now, and otherwise how long to wait before asking again.
func (p *pace) takeTurn() time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	now := time.Now()
	if now.Before(p.next) {
		return p.next.Sub(now)
	}
	p.next = now.Add(p.interval)
	return 0
}

// pause keeps any call from starting for a while. It never shortens an earlier pause.
func (p *pace) pause(length time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if until := time.Now().Add(length); until.After(p.next) {
		p.next = until
	}
}
