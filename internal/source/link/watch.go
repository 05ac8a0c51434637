package link

import (
	"context"
	"errors"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/replenish/replenish/schemas"
)

const (
	firstPause = time.Second
	lastPause  = time.Minute
	// acknowledging is the first edition in which Subscribe returns before the server has agreed.
	acknowledging = "2026-07-28"
)

// Watch calls changed whenever the resource is updated, until ctx ends or the link is closed. A
// subscription can die in silence, so it is renewed; an update can fall between two subscriptions,
// so changed is also called after each. Failed is told why a subscription could not be made.
// A link has one watcher at a time.
func (l *Link) Watch(ctx context.Context, uri string, renewal time.Duration, changed func(), failed func(schemas.Fault)) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(l.life, cancel)()
	for pause := firstPause; ; pause = min(2*pause, lastPause) {
		began := time.Now()
		if err := l.subscribe(ctx, uri, renewal, changed); err != nil && ctx.Err() == nil {
			failure, ok := errors.AsType[*Failure](err)
			if !ok {
				failure = unavailable("The subscription failed: %s.", err)
			}
			failed(failure.Fault)
		}
		if time.Since(began) > lastPause {
			pause = firstPause
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(min(pause, renewal)):
		}
	}
}

// subscribe watches for as long as one session lasts. A child's or in-process session is the one
// that calls use. Over HTTP it is a session apart, and renewing means opening another.
func (l *Link) subscribe(ctx context.Context, uri string, renewal time.Duration, changed func()) (err error) {
	var s *session
	if l.options.Server != nil || len(l.cfg.Command) > 0 {
		s, err = l.acquire(ctx)
	} else {
		l.mu.Lock()
		s = l.start(forNotifications)
		l.mu.Unlock()
		defer s.retire()
		err = s.await(ctx)
	}
	if err != nil {
		return err
	}
	defer s.users.Done()
	for {
		if err := s.subscribe(ctx, uri); err != nil {
			return err
		}
		changed()
		if due := s.relay(ctx, renewal, changed); !due || s.purpose == forNotifications {
			return nil
		}
	}
}

func (s *session) subscribe(ctx context.Context, uri string) error {
	ctx, cancel := s.bounded(ctx)
	defer cancel()
	// On the newer edition Subscribe takes no notice of its context.
	sent := make(chan error, 1)
	go func() { sent <- s.client.Subscribe(ctx, &mcp.SubscribeParams{URI: uri}) }()
	select {
	case <-ctx.Done():
		return s.explain(ctx.Err())
	case err := <-sent:
		if err != nil {
			return s.explain(err)
		}
	}
	if s.edition < acknowledging {
		return nil
	}
	select {
	case <-s.acknowledged.Done():
		return nil
	case <-s.usable.Done():
	case <-ctx.Done():
	}
	return broken("The server did not acknowledge the subscription. Check watch.")
}

// relay passes updates on, and reports whether it stopped because a renewal is due.
func (s *session) relay(ctx context.Context, renewal time.Duration, changed func()) bool {
	for due := time.After(renewal); ; {
		select {
		case <-s.updated:
			changed()
		case <-due:
			return true
		case <-s.usable.Done():
			return false
		case <-ctx.Done():
			return false
		}
	}
}

// listen notes notifications without blocking the connection, so a burst becomes one.
func (s *session) listen(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		switch method {
		case "notifications/resources/updated":
			select {
			case s.updated <- struct{}{}:
			default:
			}
		case "notifications/subscriptions/acknowledged":
			s.acknowledge()
		case "notifications/tools/list_changed":
			s.stale.Store(true)
		}
		return next(ctx, method, request)
	}
}
