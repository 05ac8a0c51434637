// Package link keeps an MCP session to one server, and returns tool results as the bytes that
// were sent. It knows nothing about stock.
package link

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/sync/semaphore"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/schemas"
)

// Options are what a link needs beyond the source's configuration.
type Options struct {
	Version string
	Now     func() time.Time
	Getenv  func(string) string
	// Server is served in process, in place of the URL or command.
	Server *mcp.Server
}

// Link opens a session when one is first needed, and another when that one fails. It is safe for
// concurrent use. Each error it returns is a *Failure or the context's.
type Link struct {
	// Secrets are the values that the server was given and must not give back.
	Secrets *Secrets

	cfg     config.Source
	options Options
	slots   *semaphore.Weighted
	life    context.Context
	end     context.CancelFunc
	running sync.WaitGroup
	grant   grant

	mu      sync.Mutex
	current *session
}

// Result is a tool's answer, not yet looked at.
type Result struct {
	Bytes           []byte
	Server, Edition string
	// At is the time just before the call was sent.
	At time.Time
	// Declared is the tool's outputSchema, or nil.
	Declared *schemas.Schema
}

// New prepares a link without any I/O.
func New(cfg config.Source, o Options) *Link {
	life, end := context.WithCancel(context.Background())
	return &Link{
		Secrets: secretsOf(cfg, o.Getenv),
		cfg:     cfg, options: o, life: life, end: end, grant: grant{turn: make(chan struct{}, 1)},
		slots: semaphore.NewWeighted(int64(cfg.Concurrency)),
	}
}

// Close ends every session and child process, and waits for them.
func (l *Link) Close() {
	l.mu.Lock()
	l.end()
	l.mu.Unlock()
	l.running.Wait()
}

// Call calls one tool.
func (l *Link) Call(ctx context.Context, tool string, args any) (Result, error) {
	result, err := l.call(ctx, 1, tool, args)
	if failure, ok := errors.AsType[*Failure](err); ok && failure.lost {
		// The session expired while idle, or one call ended it for all that were in flight. Going
		// again alone, on a new session, leaves the failure with the call that causes it.
		return l.call(ctx, l.cfg.Concurrency, tool, args)
	}
	return result, err
}

func (l *Link) call(ctx context.Context, slots int, tool string, args any) (Result, error) {
	if err := l.slots.Acquire(ctx, int64(slots)); err != nil {
		return Result{}, err
	}
	defer l.slots.Release(int64(slots))
	s, err := l.acquire(ctx)
	if err != nil {
		return Result{}, err
	}
	defer s.users.Done()
	return s.call(ctx, tool, args)
}

// Relist has the next call list the tools again, in case the server has changed their schemas.
func (l *Link) Relist() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.current != nil {
		l.current.stale.Store(true)
	}
}

// acquire returns the shared session once it is open. The caller ends its use with users.Done.
func (l *Link) acquire(ctx context.Context) (*session, error) {
	l.mu.Lock()
	if l.current == nil || l.current.usable.Err() != nil {
		l.current = l.start(forCalls)
	} else {
		l.current.users.Add(1)
	}
	s := l.current
	l.mu.Unlock()
	return s, s.await(ctx)
}

// start opens a session in the background, so that no one caller's deadline decides for the others
// who wait for it. The caller holds mu, and is the session's first user.
func (l *Link) start(use purpose) *session {
	s := newSession(l, use)
	s.users.Add(1)
	if l.life.Err() != nil {
		s.failure = closed()
		close(s.opened)
		return s
	}
	l.running.Go(func() {
		if s.failure = s.openEither(); s.failure != nil {
			s.failure.Down, s.failure.lost = true, false
			s.retire()
		}
		close(s.opened)
		<-s.usable.Done()
		l.mu.Lock() // After this no one can become a user.
		if l.current == s {
			l.current = nil
		}
		l.mu.Unlock()
		s.users.Wait()
		s.close()
	})
	return s
}
