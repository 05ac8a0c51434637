package link

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// lastWithEventStream is the newest edition that servers speak over an eventStream.
const lastWithEventStream = "2025-11-25"

// eventStream is the HTTP transport of 2024-11-05: one long GET brings every answer.
type eventStream struct {
	mcp.SSEClientTransport
	life context.Context
}

// Connect keeps the stream open past the context, which bounds only the opening.
func (t *eventStream) Connect(opening context.Context) (mcp.Connection, error) {
	ctx, cancel := context.WithCancel(t.life)
	defer context.AfterFunc(opening, cancel)()
	return t.SSEClientTransport.Connect(ctx)
}

// openEither tries the older HTTP transport at an address that refuses the newer, as the protocol
// advises. If the server has neither, the first failure is the one to tell.
func (s *session) openEither() *Failure {
	failure := s.open()
	if failure == nil || !failure.notStreamable {
		return failure
	}
	s.close()
	s.tap, s.client, s.older = newTap(), nil, true
	if again := s.open(); again == nil || s.tap.connected() {
		return again
	}
	return failure
}
