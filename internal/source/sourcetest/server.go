// Package sourcetest is a scripted MCP server for tests. It is written on bare JSON-RPC, so a test
// decides each byte of an answer, including those that no SDK would send.
package sourcetest

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
)

// Server answers from its tools. Set its fields before it starts.
type Server struct {
	// Edition is the only one it speaks. The default is 2025-11-25.
	Edition string
	// Stream answers HTTP calls with server-sent events.
	Stream bool
	Tools  map[string]Tool
	// Intercept sees each request first, and may answer it.
	Intercept func(Call) (Answer, bool)

	mu    sync.Mutex
	calls []Call
}

// Tool is a scripted tool.
type Tool struct {
	// Schema is its outputSchema, or "" for none.
	Schema string
	Answer func(Call) Answer
}

// Call is a request as it arrived.
type Call struct {
	Method, Tool string
	// Args are a tool call's arguments, with numbers as json.Number.
	Args   map[string]any
	Params json.RawMessage
	Header http.Header
	// Done is closed when the caller has gone.
	Done <-chan struct{}
}

// Text returns an argument as text, or "" if it is absent.
func (c Call) Text(name string) string {
	if c.Args[name] == nil {
		return ""
	}
	return fmt.Sprint(c.Args[name])
}

// Start serves over HTTP on loopback until the test ends, and returns the URL.
func (s *Server) Start(t testing.TB) string {
	server := httptest.NewServer(s)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return server.URL + "/mcp"
}

// Calls returns the requests so far with this method, such as tools/call.
func (s *Server) Calls(method string) []Call {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.calls), func(c Call) bool { return c.Method != method })
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil || r.Method != http.MethodPost {
		w.WriteHeader(http.StatusMethodNotAllowed)
		return
	}
	answer := s.answer(r.Context(), body, r.Header)
	maps.Copy(w.Header(), answer.Header)
	media := "application/json"
	if s.Stream && answer.Status == 0 {
		media, answer.Body = "text/event-stream", "event: message\ndata: "+answer.Body+"\n\n"
	}
	w.Header().Set("Content-Type", cmp.Or(w.Header().Get("Content-Type"), media))
	w.WriteHeader(cmp.Or(answer.Status, http.StatusOK))
	_, _ = io.WriteString(w, answer.Body) // The caller may have gone.
}

// ServeStdio answers a line at a time, each request on its own goroutine, until the input ends.
func (s *Server) ServeStdio(in io.Reader, out io.Writer) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	var writing sync.Mutex
	for lines := bufio.NewReader(in); ; {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return
		}
		go func() {
			if answer := s.answer(ctx, line, nil); answer.Body != "" {
				writing.Lock()
				defer writing.Unlock()
				_, _ = fmt.Fprintln(out, answer.Body) // The caller may have gone.
			}
		}()
	}
}

func (s *Server) answer(ctx context.Context, message []byte, header http.Header) Answer {
	var request struct {
		ID     json.RawMessage
		Method string
		Params json.RawMessage
	}
	if json.Unmarshal(message, &request) != nil {
		return Status(http.StatusBadRequest)
	}
	var params struct {
		Name      string
		Arguments map[string]any
	}
	decoder := json.NewDecoder(bytes.NewReader(request.Params))
	decoder.UseNumber()
	_ = decoder.Decode(&params) // Only tool calls have these.
	call := Call{Method: request.Method, Tool: params.Name, Args: params.Arguments, Params: request.Params, Header: header, Done: ctx.Done()}
	s.mu.Lock()
	s.calls = append(s.calls, call)
	s.mu.Unlock()
	if request.ID == nil {
		return Status(http.StatusAccepted)
	}
	answer := s.dispatch(call)
	if answer.Member != "" {
		answer.Body = fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,%s}`, request.ID, answer.Member)
	}
	return answer
}

func (s *Server) dispatch(call Call) Answer {
	if s.Intercept != nil {
		if answer, taken := s.Intercept(call); taken {
			return answer
		}
	}
	const identity, offers = `{"name":"scripted","version":"1"}`, `{"tools":{}}`
	edition := cmp.Or(s.Edition, "2025-11-25")
	tool, known := s.Tools[call.Tool]
	switch {
	case call.Method == "server/discover" && edition >= "2026":
		return Result(fmt.Sprintf(`{"supportedVersions":[%q],"capabilities":%s,"_meta":{"io.modelcontextprotocol/serverInfo":%s}}`, edition, offers, identity))
	case call.Method == "initialize":
		return Result(fmt.Sprintf(`{"protocolVersion":%q,"capabilities":%s,"serverInfo":%s}`, edition, offers, identity))
	case call.Method == "tools/list":
		return s.toolList()
	case call.Method == "tools/call" && known:
		return tool.Answer(call)
	}
	return RPCError(-32601, "method not found")
}

func (s *Server) toolList() Answer {
	tools := []map[string]any{}
	for _, name := range slices.Sorted(maps.Keys(s.Tools)) {
		tool := map[string]any{"name": name, "inputSchema": map[string]any{"type": "object"}, "annotations": map[string]any{"readOnlyHint": true}}
		if schema := s.Tools[name].Schema; schema != "" {
			tool["outputSchema"] = json.RawMessage(schema)
		}
		tools = append(tools, tool)
	}
	return Result(JSON(map[string]any{"tools": tools}))
}
