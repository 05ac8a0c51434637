package link

import (
	"context"
	"io"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// pipe is one end of a connection within this process. It hands messages over as they are, where
// the SDK's in-memory transport would write each out and scan it three times.
type pipe struct {
	in    <-chan jsonrpc.Message
	out   chan<- jsonrpc.Message
	done  <-chan struct{}
	close func()
}

func newPipe() (client, server *pipe) {
	up, down := make(chan jsonrpc.Message), make(chan jsonrpc.Message)
	open, hangUp := context.WithCancel(context.Background())
	return &pipe{down, up, open.Done(), hangUp}, &pipe{up, down, open.Done(), hangUp}
}

func (p *pipe) Connect(context.Context) (mcp.Connection, error) { return p, nil }

func (p *pipe) Read(ctx context.Context) (jsonrpc.Message, error) {
	select {
	case message := <-p.in:
		return message, nil
	case <-p.done:
		return nil, io.EOF
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (p *pipe) Write(ctx context.Context, message jsonrpc.Message) error {
	if response, ok := message.(*jsonrpc.Response); ok && response.Error != nil {
		// A handler's error is any Go value until it has been through its wire form.
		data, err := jsonrpc.EncodeMessage(response)
		if err != nil {
			return err
		}
		if message, err = jsonrpc.DecodeMessage(data); err != nil {
			return err
		}
	}
	select {
	case p.out <- message:
		return nil
	case <-p.done:
		return io.ErrClosedPipe
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (p *pipe) Close() error {
	p.close()
	return nil
}

func (p *pipe) SessionID() string { return "" }
