package link_test

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/source/link"
	st "github.com/replenish/replenish/internal/source/sourcetest"
	"github.com/replenish/replenish/schemas"
)

var noon = time.Date(2026, 10, 12, 12, 0, 0, 0, time.UTC)

func open(t *testing.T, cfg config.Source, server *mcp.Server, variables map[string]string) *link.Link {
	t.Helper()
	l := link.New(cfg.WithDefaults(), link.Options{
		Server: server,
		Now:    func() time.Time { return noon },
		Getenv: func(name string) string { return cmp.Or(variables[name], os.Getenv(name)) },
	})
	t.Cleanup(l.Close)
	return l
}

func serving(answer func(st.Call) st.Answer) *st.Server {
	return &st.Server{Tools: map[string]st.Tool{"stock": {Answer: answer}}}
}

var fine = st.Result(`{"structuredContent":{"n":9.99999999999999999}}`)

func call(t *testing.T, l *link.Link, tool string) link.Result {
	t.Helper()
	result, err := l.Call(t.Context(), tool, nil)
	require.NoError(t, err)
	return result
}

func fails(t *testing.T, l *link.Link, tool string, reason schemas.Reason, detail string) *link.Failure {
	t.Helper()
	_, err := l.Call(t.Context(), tool, nil)
	failure, ok := errors.AsType[*link.Failure](err)
	require.True(t, ok, "got %v", err)
	assert.Equal(t, reason, failure.Reason, failure.Detail)
	assert.Contains(t, failure.Detail, detail)
	return failure
}

// sdkServer is a server on the SDK, with one tool and one resource.
func sdkServer() *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "sdk", Version: "2"}, &mcp.ServerOptions{
		SubscribeHandler:   func(context.Context, *mcp.SubscribeRequest) error { return nil },
		UnsubscribeHandler: func(context.Context, *mcp.UnsubscribeRequest) error { return nil },
	})
	object := json.RawMessage(`{"type":"object"}`)
	server.AddTool(&mcp.Tool{Name: "stock", InputSchema: object}, func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return &mcp.CallToolResult{StructuredContent: json.RawMessage(`{"n":9.99999999999999999}`)}, nil
	})
	server.AddTool(&mcp.Tool{Name: "fail", InputSchema: object}, func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return nil, errors.New("the disk is full")
	})
	server.AddResource(&mcp.Resource{Name: "changes", URI: changes}, func(context.Context, *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
		return &mcp.ReadResourceResult{}, nil
	})
	return server
}

func TestInProcess(t *testing.T) {
	t.Parallel()
	for _, edition := range config.Editions {
		server := sdkServer()
		l := open(t, config.Source{Edition: edition}, server, nil)
		result := call(t, l, "stock")
		assert.Contains(t, string(result.Bytes), "9.99999999999999999")
		assert.Equal(t, []string{"sdk 2", edition}, []string{result.Server, result.Edition})
		_ = fails(t, l, "fail", schemas.SourceProtocolError, "the disk is full")

		l.Close()
		for range server.Sessions() {
			t.Error("a session outlived its link")
		}
		assert.True(t, fails(t, l, "stock", schemas.SourceUnavailable, "closed").Transient)
	}
}

func TestTheEditionIsTheServersAnswer(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ speaks, pinned, complaint string }{
		{"2025-06-18", "", ""},
		{"2025-11-25", "2025-11-25", ""},
		{"2026-07-28", "", ""},
		{"2025-06-18", "2025-11-25", "not the pinned 2025-11-25"},
		{"2025-11-25", "2026-07-28", "not the pinned 2026-07-28"},
		{"2025-03-26", "", ""},
		{"2024-11-05", "", ""},
		{"2024-10-07", "", "2024-10-07"},
		{"1999-01-01", "", "unsupported protocol version"},
	} {
		server := serving(st.Always(fine))
		server.Edition = c.speaks
		l := open(t, config.Source{URL: server.Start(t), Edition: c.pinned}, nil, nil)
		if c.complaint != "" {
			assert.True(t, fails(t, l, "stock", schemas.SourceProtocolError, c.complaint).Down)
			continue
		}
		assert.Equal(t, c.speaks, call(t, l, "stock").Edition)
		for _, method := range []string{"notifications/initialized", "tools/list", "tools/call"} {
			for _, request := range server.Calls(method) {
				assert.Equal(t, c.speaks, request.Header.Get("Mcp-Protocol-Version"), method)
			}
		}
	}
}

func TestNoCapabilityIsAdvertised(t *testing.T) {
	t.Parallel()
	server := serving(st.Always(fine))
	call(t, open(t, config.Source{URL: server.Start(t)}, nil, nil), "stock")
	var sent struct{ Capabilities json.RawMessage }
	require.NoError(t, json.Unmarshal(server.Calls("initialize")[0].Params, &sent))
	assert.JSONEq(t, "{}", string(sent.Capabilities))
}

func TestToolListsAreBounded(t *testing.T) {
	t.Parallel()
	for title, c := range map[string]struct {
		cursor func(page int32) string
		pages  int
		ends   bool
	}{
		"the longest": {func(page int32) string { return map[bool]string{true: fmt.Sprint(page)}[page < 100] }, 100, true},
		"endless":     {func(page int32) string { return fmt.Sprint(page) }, 100, false},
		"looping":     {func(page int32) string { return fmt.Sprint(page % 2) }, 3, false},
	} {
		var page atomic.Int32
		server := serving(st.Always(fine))
		server.Intercept = func(call st.Call) (st.Answer, bool) {
			if call.Method != "tools/list" {
				return st.Answer{}, false
			}
			return st.Result(`{"tools":[{"name":"stock","inputSchema":{}}],"nextCursor":"` + c.cursor(page.Add(1)) + `"}`), true
		}
		if l := open(t, config.Source{URL: server.Start(t)}, nil, nil); c.ends {
			call(t, l, "stock")
		} else {
			_ = fails(t, l, "stock", schemas.SourceProtocolError, "does not end")
		}
		assert.Len(t, server.Calls("tools/list"), c.pages, title)
	}
}

func TestAToolThatIsNotOfferedIsNotCalled(t *testing.T) {
	t.Parallel()
	server := serving(st.Always(fine))
	l := open(t, config.Source{URL: server.Start(t)}, nil, nil)
	_ = fails(t, l, "stok", schemas.SourceProtocolError, "Its tools are: stock.")
	assert.Empty(t, server.Calls("tools/call"))
	call(t, l, "stock")
	assert.Len(t, server.Calls("initialize"), 1)
}

func TestCallsAreNeverAnsweredFromACache(t *testing.T) {
	t.Parallel()
	var calls atomic.Int32
	server := serving(func(st.Call) st.Answer { return st.Result(fmt.Sprintf(`{"ttlMs":600000,"n":%d}`, calls.Add(1))) })
	server.Edition = "2026-07-28"
	l := open(t, config.Source{URL: server.Start(t)}, nil, nil)
	assert.NotEqual(t, call(t, l, "stock").Bytes, call(t, l, "stock").Bytes)
}

func TestACallThatEndsTheSessionFailsAlone(t *testing.T) {
	t.Parallel()
	const others = 4
	var waiting sync.WaitGroup
	var arrived atomic.Int32
	waiting.Add(others)
	server := serving(func(call st.Call) st.Answer {
		if arrived.Add(1) <= others {
			waiting.Done()
			<-call.Done
		}
		return fine
	})
	server.Stream = true
	server.Tools["poison"] = st.Tool{Answer: st.Always(st.Result(`{"n":NaN}`))}
	l := open(t, config.Source{URL: server.Start(t)}, nil, nil)
	var callers sync.WaitGroup
	for range others {
		callers.Go(func() {
			_, err := l.Call(t.Context(), "stock", nil)
			assert.NoError(t, err)
		})
	}
	waiting.Wait()
	_ = fails(t, l, "poison", schemas.SourceProtocolError, "not MCP")
	callers.Wait()
}
