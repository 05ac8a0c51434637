package link_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"

	"github.com/replenish/replenish/internal/config"
	st "github.com/replenish/replenish/internal/source/sourcetest"
	"github.com/replenish/replenish/schemas"
)

func TestEachKindOfHTTPFailure(t *testing.T) {
	t.Parallel()
	down, wrong := schemas.SourceUnavailable, schemas.SourceProtocolError
	as := func(media, body string) st.Answer {
		return st.Answer{Status: http.StatusOK, Body: body, Header: http.Header{"Content-Type": {media}}}
	}
	for title, c := range map[string]struct {
		answer    st.Answer
		reason    schemas.Reason
		detail    string
		transient bool
		wait      time.Duration
	}{
		"401":           {st.Status(401), down, "token_env", false, 0},
		"403":           {st.Status(403), down, "403", false, 0},
		"404":           {st.Status(404), wrong, "Check url", false, 0},
		"400":           {st.Answer{Status: 400, Member: st.RPCError(-32602, "bad limit").Member}, wrong, "bad limit", false, 0},
		"429":           {st.Status(429, "Retry-After", "7"), down, "429", true, 7 * time.Second},
		"429 for ever":  {st.Status(429, "Retry-After", "999999999"), down, "429", true, time.Hour},
		"500":           {st.Status(500), down, "500", true, 0},
		"503 to a date": {st.Status(503, "Retry-After", noon.Add(time.Minute).Format(http.TimeFormat)), down, "503", true, time.Minute},
		"202":           {st.Status(202), wrong, "not a JSON-RPC response", false, 0},
		"a web page":    {as("text/html", "<h1>Sign in</h1>"), wrong, "MCP endpoint", false, 0},
		"cut off":       {as("application/json", `{"jsonrpc":"2.0","id":3,"result":{`), wrong, "not a JSON-RPC response", false, 0},
		"another's ID":  {as("application/json", `{"jsonrpc":"2.0","id":999,"result":{}}`), wrong, "not a JSON-RPC response", false, 0},
		"empty stream":  {as("text/event-stream", ": hello\n\n"), down, "ended before", true, 0},
	} {
		for _, method := range []string{"initialize", "tools/call"} {
			t.Run(title+" to "+method, func(t *testing.T) {
				var mended atomic.Bool
				server := serving(st.Always(fine))
				server.Intercept = func(call st.Call) (st.Answer, bool) { return c.answer, call.Method == method && !mended.Load() }
				l := open(t, config.Source{URL: server.Start(t)}, nil, nil)
				failure := fails(t, l, "stock", c.reason, c.detail)
				assert.Equal(t, []any{c.transient, c.wait}, []any{failure.Transient, failure.RetryAfter})
				assert.Len(t, server.Calls(method), 1, "retrying is the caller's business")
				mended.Store(true)
				call(t, l, "stock")
			})
		}
	}
}

func TestUnreachableServers(t *testing.T) {
	t.Parallel()
	rude := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer rude.Close()
	failure := fails(t, open(t, config.Source{URL: rude.URL + "/?tenant=private"}, nil, nil), "stock", schemas.SourceUnavailable, "could not be reached")
	assert.True(t, failure.Transient && failure.Down)
	assert.NotContains(t, failure.Detail, "private")

	selfSigned := httptest.NewTLSServer(serving(st.Always(fine)))
	defer selfSigned.Close()
	assert.False(t, fails(t, open(t, config.Source{URL: selfSigned.URL}, nil, nil), "stock", schemas.SourceUnavailable, "certificate").Transient)

	silent := serving(func(call st.Call) st.Answer { <-call.Done; return fine })
	cfg := config.Source{URL: silent.Start(t), Timeout: schemas.Duration(100 * time.Millisecond)}
	assert.True(t, fails(t, open(t, cfg, nil, nil), "stock", schemas.SourceUnavailable, "within 100ms").Transient)
}

func TestAnswersAreCapped(t *testing.T) {
	t.Parallel()
	const envelope = len(`{"jsonrpc":"2.0","id":4,"result":""}`)
	sized := func(size int) st.Tool {
		return st.Tool{Answer: st.Always(st.Result(`"` + strings.Repeat("x", size-envelope) + `"`))}
	}
	tools := map[string]st.Tool{"largest": sized(schemas.MaxJSONBytes), "larger": sized(schemas.MaxJSONBytes + 1)}
	l := open(t, config.Source{URL: (&st.Server{Tools: tools}).Start(t)}, nil, nil)
	call(t, l, "largest")
	_ = fails(t, l, "larger", schemas.SourceProtocolError, "larger than 16 MiB")
	l = open(t, config.Source{URL: (&st.Server{Tools: tools, Stream: true}).Start(t)}, nil, nil)
	_ = fails(t, l, "larger", schemas.SourceProtocolError, "exceeded")
}

func TestTheTokenGoesOnlyToItsServer(t *testing.T) {
	t.Parallel()
	server, other := serving(st.Always(fine)), serving(st.Always(fine))
	routes := http.NewServeMux()
	routes.Handle("/mcp", server)
	routes.Handle("/moved", http.RedirectHandler("/mcp", http.StatusTemporaryRedirect))
	routes.Handle("/away", http.RedirectHandler(other.Start(t), http.StatusTemporaryRedirect))
	front := httptest.NewServer(routes)
	defer front.Close()
	token := map[string]string{"ERP_TOKEN": "hush-hush\n"}

	call(t, open(t, config.Source{URL: front.URL + "/moved", TokenEnv: "ERP_TOKEN"}, nil, token), "stock")
	assert.Equal(t, "Bearer hush-hush", server.Calls("tools/call")[0].Header.Get("Authorization"))
	_ = fails(t, open(t, config.Source{URL: front.URL + "/away", TokenEnv: "ERP_TOKEN"}, nil, token), "stock", schemas.SourceProtocolError, "redirects")
	assert.Empty(t, append(other.Calls("server/discover"), other.Calls("initialize")...))
	unset := open(t, config.Source{URL: front.URL + "/mcp", TokenEnv: "ERP_UNSET"}, nil, nil)
	assert.False(t, fails(t, unset, "stock", schemas.SourceUnavailable, "ERP_UNSET").Transient)
}

func TestAForgottenSessionIsReplaced(t *testing.T) {
	t.Parallel()
	server := sdkServer()
	front := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil))
	defer front.Close()
	l := open(t, config.Source{URL: front.URL, Edition: "2025-11-25"}, nil, nil)
	call(t, l, "stock")
	for session := range server.Sessions() {
		assert.NoError(t, session.Close())
	}
	call(t, l, "stock")
	l.Close()
	for range server.Sessions() {
		t.Error("a session outlived its link")
	}
}
