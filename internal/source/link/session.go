package link

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/schemas"
)

// purpose matters over HTTP, where a tapped connection gets no notifications.
type purpose int

const (
	forCalls purpose = iota
	forNotifications
)

// session is one connection. Once retired it takes no new users, and closes when the last is done.
type session struct {
	link    *Link
	purpose purpose
	users   sync.WaitGroup
	usable  context.Context
	retire  context.CancelFunc

	// These are set before opened is closed.
	opened          chan struct{}
	failure         *Failure
	client          *mcp.ClientSession
	tap             *tap
	hangUp          func()
	child           *child
	server, edition string
	// older means that the server has the HTTP transport of 2024-11-05.
	older bool

	tools atomic.Pointer[[]Tool]
	stale atomic.Bool

	updated      chan struct{}
	acknowledged context.Context
	acknowledge  context.CancelFunc
}

func newSession(l *Link, use purpose) *session {
	s := &session{
		link: l, purpose: use, tap: newTap(), hangUp: func() {},
		opened: make(chan struct{}), updated: make(chan struct{}, 1),
	}
	s.acknowledged, s.acknowledge = context.WithCancel(context.Background())
	s.usable, s.retire = context.WithCancel(l.life)
	return s
}

// await waits until the session is open. On an error the caller is no longer a user.
func (s *session) await(ctx context.Context) error {
	select {
	case <-s.opened:
		if s.failure == nil {
			return nil
		}
		s.users.Done()
		return s.failure
	case <-ctx.Done():
		s.users.Done()
		return ctx.Err()
	}
}

func (s *session) open() *Failure {
	cfg := s.link.cfg
	ctx, cancel := s.bounded(context.Background())
	defer cancel()
	transport, err := s.transport()
	if err != nil {
		return s.explain(err)
	}
	client := mcp.NewClient(&mcp.Implementation{Name: "replenish", Version: s.link.options.Version}, &mcp.ClientOptions{
		Capabilities:   &mcp.ClientCapabilities{},
		MultiRoundTrip: &mcp.MultiRoundTripOptions{Disabled: true},
	})
	client.AddReceivingMiddleware(s.listen)
	offer := cfg.Edition
	if s.older {
		offer = cmp.Or(offer, lastWithEventStream)
	}
	// Connect closes the session when it fails, and that waits for a write that may be stuck.
	keep := context.AfterFunc(ctx, s.tap.abort)
	s.client, err = client.Connect(ctx, transport, &mcp.ClientSessionOptions{ProtocolVersion: offer})
	if !keep() {
		err = ctx.Err()
	}
	if err != nil {
		return s.explain(err)
	}
	s.link.running.Go(func() {
		_ = s.client.Wait() // Calls in flight report why it ended.
		s.retire()
	})

	agreed := s.client.InitializeResult()
	s.edition = agreed.ProtocolVersion
	if info := agreed.ServerInfo; info != nil {
		s.server = s.link.Secrets.quote(strings.TrimSpace(info.Name+" "+info.Version), 200)
	}
	switch {
	case cfg.Edition != "" && s.edition != cfg.Edition:
		return broken("The server speaks MCP %s, not the pinned %s. Change or remove edition.", s.edition, cfg.Edition)
	case !slices.Contains(config.Editions, s.edition):
		return broken("The server speaks MCP %s. Upgrade it to one of %s.", s.edition, strings.Join(config.Editions, ", "))
	}
	if err := s.listTools(ctx); err != nil {
		return s.explain(err)
	}
	return nil
}

func (s *session) transport() (_ mcp.Transport, err error) {
	switch l := s.link; {
	case l.options.Server != nil:
		ours, theirs := newPipe()
		served, err := l.options.Server.Connect(l.life, theirs, nil)
		if err != nil {
			return nil, err
		}
		s.tap.transport, s.hangUp = ours, func() { _ = errors.Join(ours.Close(), served.Close()) }
	case len(l.cfg.Command) > 0:
		if s.child, err = startChild(l.cfg, l.options.Getenv); err != nil {
			return nil, err
		}
		s.tap.transport, s.hangUp = &mcp.IOTransport{Reader: s.child.stdout, Writer: s.child.stdin}, s.child.stop
	default:
		if s.tap.transport, err = s.overHTTP(); err != nil || s.purpose == forNotifications && !s.older {
			return s.tap.transport, err
		}
	}
	return s.tap, nil
}

func (s *session) close() {
	s.tap.abort()
	if s.client != nil {
		_ = s.client.Close() // The server may be gone, which is often why we are closing.
	}
	s.hangUp()
}

// bounded limits one exchange by the source's timeout and the link's life.
func (s *session) bounded(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithTimeout(ctx, s.link.cfg.Timeout.Std())
	forget := context.AfterFunc(s.link.life, cancel)
	return ctx, func() { forget(); cancel() }
}

func (s *session) call(caller context.Context, name string, args any) (Result, error) {
	ctx, cancel := s.bounded(caller)
	defer cancel()
	declared, err := s.declared(ctx, name)
	if err != nil {
		return Result{}, s.fail(caller, err)
	}
	result := Result{Server: s.server, Edition: s.edition, Declared: declared, At: s.link.options.Now().UTC()}
	ctx, answer := divert(ctx)
	if _, err := s.client.CallTool(ctx, &mcp.CallToolParams{Name: name, Arguments: args}); err != nil {
		return Result{}, s.fail(caller, err)
	}
	response := <-answer
	if response.Error != nil {
		return Result{}, s.explain(response.Error)
	}
	if len(response.Result) > schemas.MaxJSONBytes {
		return Result{}, tooLarge()
	}
	result.Bytes = response.Result
	return result, nil
}

// fail retires the session, because the SDK leaves it dead after some errors and does not say which.
func (s *session) fail(caller context.Context, err error) error {
	if caller.Err() != nil {
		return caller.Err()
	}
	failure := s.explain(err)
	if !failure.sessionIsSound {
		s.retire()
	}
	return failure
}

// explain sorts an error into a failure of the transport or of the protocol.
func (s *session) explain(err error) *Failure {
	quote := func(err error) string { return s.link.Secrets.quote(err.Error(), 250) }
	if s.link.life.Err() != nil {
		return closed()
	}
	if failure, ok := errors.AsType[*Failure](err); ok {
		own := *failure
		return &own
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return unavailable("The server did not answer within %s. Check it, or raise timeout.%s", s.link.cfg.Timeout, s.lastWords())
	}
	cause := s.tap.ended()
	if refusal, ok := errors.AsType[*jsonrpc.Error](err); ok && !errors.Is(err, cause) {
		return broken("The server answered with JSON-RPC error %d: %s", refusal.Code, quote(refusal))
	}
	var failure *Failure
	switch {
	case cause == nil && !errors.Is(err, mcp.ErrConnectionClosed):
		return broken("The server's answer is not MCP: %s.", quote(err))
	case cause == nil, errors.Is(cause, io.EOF), errors.Is(cause, io.ErrUnexpectedEOF), errors.Is(cause, os.ErrClosed):
		failure = unavailable("The server closed the connection.%s", s.lastWords())
	case s.child != nil:
		failure = broken("The command's output is not MCP: %s. It must log to standard error, and keep messages under %d MiB.", quote(cause), schemas.MaxJSONBytes>>20)
	default:
		failure = broken("The server's stream is not MCP: %s.", quote(cause))
	}
	failure.lost = true
	return failure
}

// lastWords is the end of what a child wrote to standard error.
func (s *session) lastWords() string {
	if s.child == nil {
		return ""
	}
	words := []rune(strings.TrimSpace(s.link.Secrets.Redact(s.child.lastWords(s.tap.ended() != nil))))
	if len(words) == 0 {
		return ""
	}
	return " It last wrote: " + string(words[max(0, len(words)-300):])
}
