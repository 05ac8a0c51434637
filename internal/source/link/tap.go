package link

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// tap takes tool results off a connection before the SDK reads them. The SDK would round their
// numbers, hide duplicate keys and nulls, and spend as long on it as we spend on everything else.
type tap struct {
	transport mcp.Transport
	diverted  sync.Map // of jsonrpc.ID to chan *jsonrpc.Response

	// alive ends with the connection, and its cause says why.
	alive context.Context
	end   context.CancelCauseFunc

	mu         sync.Mutex
	conn       mcp.Connection
	initialize jsonrpc.ID
	edition    string
}

func newTap() *tap {
	alive, end := context.WithCancelCause(context.Background())
	return &tap{alive: alive, end: end}
}

var errHungUp = errors.New("closed from this side")

type (
	divertKey struct{}
	callKey   struct{} // Holds the ID that the answer to an HTTP request must carry.
)

// divert sends the response to a tool call made with the returned context to the channel.
func divert(ctx context.Context) (context.Context, <-chan *jsonrpc.Response) {
	answer := make(chan *jsonrpc.Response, 1)
	return context.WithValue(ctx, divertKey{}, answer), answer
}

func (t *tap) Connect(ctx context.Context) (mcp.Connection, error) {
	conn, err := t.transport.Connect(ctx)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.conn = conn
	return t, err
}

func (t *tap) Write(ctx context.Context, message jsonrpc.Message) error {
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() {
		ctx = context.WithValue(ctx, callKey{}, request.ID)
		switch request.Method {
		case "tools/call":
			t.diverted.Store(request.ID, ctx.Value(divertKey{}))
			context.AfterFunc(ctx, func() { t.diverted.Delete(request.ID) })
		case "initialize":
			t.mu.Lock()
			t.initialize = request.ID
			t.mu.Unlock()
		}
	}
	// A write to a child that has stopped reading blocks whatever its context says, and a write over
	// HTTP lasts until the answer begins even if the session has ended.
	written := make(chan error, 1)
	go func() { written <- t.conn.Write(ctx, message) }()
	select {
	case err := <-written:
		if ctx.Err() != nil && err != nil {
			return ctx.Err()
		}
		if _, explained := errors.AsType[*Failure](err); err != nil && !explained {
			t.end(io.EOF)
			return mcp.ErrConnectionClosed
		}
		return err
	case <-t.alive.Done():
		return mcp.ErrConnectionClosed
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (t *tap) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := t.conn.Read(ctx)
	if err != nil {
		t.end(err)
		return nil, err
	}
	response, ok := message.(*jsonrpc.Response)
	if !ok {
		return message, nil
	}
	if _, sent := errors.AsType[*jsonrpc.Error](response.Error); response.Error != nil && !sent {
		return &jsonrpc.Response{ID: response.ID, Error: unavailable("The server's stream ended before its answer.")}, nil
	}
	if answer, ok := t.diverted.LoadAndDelete(response.ID); ok {
		answer.(chan *jsonrpc.Response) <- response
		return &jsonrpc.Response{ID: response.ID, Result: json.RawMessage(`{}`)}, nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	var agreed mcp.InitializeResult
	if response.ID == t.initialize && json.Unmarshal(response.Result, &agreed) == nil {
		t.edition = agreed.ProtocolVersion
	}
	return response, nil
}

func (t *tap) SessionID() string { return t.conn.SessionID() }

func (t *tap) Close() error {
	t.end(errHungUp)
	return t.conn.Close()
}

// abort closes the connection under the SDK, which would otherwise wait for what is in flight.
func (t *tap) abort() {
	if t.connected() {
		_ = t.Close() // Nothing more is wanted from it.
	}
}

func (t *tap) connected() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.conn != nil
}

// ended returns how the server ended the connection, or nil if it did not.
func (t *tap) ended() error {
	if cause := context.Cause(t.alive); !errors.Is(cause, errHungUp) {
		return cause
	}
	return nil
}

// agreedEdition is the answer to initialize. The SDK tells it only to connections of its own.
func (t *tap) agreedEdition() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.edition
}
