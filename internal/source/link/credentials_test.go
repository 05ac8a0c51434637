package link_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/source/link"
	st "github.com/replenish/replenish/internal/source/sourcetest"
	"github.com/replenish/replenish/schemas"
)

func listening(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func TestHeaders(t *testing.T) {
	t.Parallel()
	server := serving(st.Always(fine))
	cfg := config.Source{URL: server.Start(t), Headers: map[string]string{"x-tenant": "north-shop"}, HeadersEnv: map[string]string{"X-Api-Key": "GATE"}}
	l := open(t, cfg, nil, map[string]string{"GATE": "Key k123\n"})
	call(t, l, "stock")
	sent := server.Calls("tools/call")[0].Header
	assert.Equal(t, []string{"north-shop", "Key k123"}, []string{sent.Get("X-Tenant"), sent.Get("X-Api-Key")})
	assert.Equal(t, "north-shop refused $GATE", l.Secrets.Redact("north-shop refused k123"))

	assert.False(t, fails(t, open(t, cfg, nil, nil), "stock", schemas.SourceUnavailable, "GATE, which headers_env names, is not set").Transient)
	assert.False(t, fails(t, open(t, cfg, nil, map[string]string{"GATE": "a\nb"}), "stock", schemas.SourceUnavailable, "line break").Transient)
}

func TestNoSecretCrossesTheNetworkUnencrypted(t *testing.T) {
	t.Parallel()
	for _, cfg := range []config.Source{
		{URL: "http://erp.example", HeadersEnv: map[string]string{"X-Key": "KEY"}},
		{URL: "http://erp.example", OAuth: &config.OAuth{TokenURL: "https://id.example"}},
		{URL: "https://erp.example", OAuth: &config.OAuth{TokenURL: "http://id.example"}},
	} {
		assert.ErrorContains(t, link.CheckURL(cfg), "unencrypted")
	}
}

var clientSecret = map[string]string{"CLIENT_SECRET": "open/sesame"}

func oauthSource(url, tokenURL string) config.Source {
	return config.Source{URL: url, OAuth: &config.OAuth{
		TokenURL: tokenURL, ClientID: "planner", ClientSecretEnv: "CLIENT_SECRET", Scopes: []string{"stock", "orders"}, Audience: "erp",
	}}
}

func TestATokenIsSharedUntilItExpiresOrIsRefused(t *testing.T) {
	t.Parallel()
	var issued, revoked, lifetime atomic.Int32
	lifetime.Store(3600)
	issuer := listening(t, func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("client_secret") != "open/sesame" { // This issuer takes no Basic credentials.
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		assert.Equal(t, "client_credentials stock orders erp", r.FormValue("grant_type")+" "+r.FormValue("scope")+" "+r.FormValue("audience"))
		w.Header().Set("Content-Type", "application/json")
		_, _ = fmt.Fprintf(w, `{"access_token":"issued-%d","token_type":"bearer","expires_in":%d}`, issued.Add(1), lifetime.Load())
	})
	server := serving(st.Always(fine))
	server.Intercept = func(call st.Call) (st.Answer, bool) {
		var n int32
		_, _ = fmt.Sscanf(call.Header.Get("Authorization"), "Bearer issued-%d", &n)
		return st.Status(http.StatusUnauthorized), n <= revoked.Load()
	}
	l := open(t, oauthSource(server.Start(t), issuer), nil, clientSecret)
	burst := func() {
		var calls sync.WaitGroup
		for range 8 {
			calls.Go(func() { _, err := l.Call(t.Context(), "stock", nil); assert.NoError(t, err) })
		}
		calls.Wait()
	}
	burst()
	assert.EqualValues(t, 1, issued.Load())
	revoked.Store(1)
	burst()
	assert.EqualValues(t, 2, issued.Load())
	assert.Equal(t, "$access_token $access_token $CLIENT_SECRET", l.Secrets.Redact("issued-1 issued-2 open/sesame"))

	lifetime.Store(1)
	revoked.Store(2)
	call(t, l, "stock")
	before := len(server.Calls("tools/call"))
	call(t, l, "stock")
	assert.Equal(t, "Bearer issued-4", server.Calls("tools/call")[before].Header.Get("Authorization"), "a token that is about to expire is not sent")

	revoked.Store(100)
	assert.False(t, fails(t, l, "stock", schemas.SourceUnavailable, "under oauth").Transient)
	assert.EqualValues(t, 6, issued.Load())
}

func TestWhenNoTokenIsIssued(t *testing.T) {
	t.Parallel()
	elsewhere := listening(t, func(http.ResponseWriter, *http.Request) { t.Error("the client's secret followed a redirect") })
	for _, c := range []struct {
		status       int
		body, detail string
		transient    bool
	}{
		{401, `{"error":"invalid_client","error_description":"open/sesame is wrong"}`, "(invalid_client: $CLIENT_SECRET is wrong)", false},
		{503, `down for open/sesame`, "HTTP 503", true},
		{307, ``, "HTTP 307", false},
		{200, `{"token":"open/sesame"}`, "no access token", false},
	} {
		issuer := listening(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			w.Header().Set("Location", elsewhere)
			w.WriteHeader(c.status)
			_, _ = w.Write([]byte(c.body))
		})
		_, err := open(t, oauthSource(elsewhere, issuer), nil, clientSecret).Call(t.Context(), "stock", nil)
		var failure *link.Failure
		require.ErrorAs(t, err, &failure)
		assert.Contains(t, failure.Detail, c.detail)
		assert.NotContains(t, failure.Detail, "sesame")
		assert.Equal(t, c.transient, failure.Transient, c.status)
	}
}

func TestA401InASessionGetsOneNewSession(t *testing.T) {
	t.Parallel()
	server := sdkServer()
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil)
	var (
		known    sync.Map
		opened   atomic.Int32
		shutDoor atomic.Bool
	)
	l := open(t, config.Source{Edition: "2025-11-25", URL: listening(t, func(w http.ResponseWriter, r *http.Request) {
		id := r.Header.Get("Mcp-Session-Id")
		if id == "" {
			opened.Add(1)
		}
		if refused, _ := known.LoadOrStore(id, false); refused == true || shutDoor.Load() {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		handler.ServeHTTP(w, r)
	})}, nil, nil)
	call(t, l, "stock")
	for session := range server.Sessions() {
		known.Store(session.ID(), true)
	}
	call(t, l, "stock")
	assert.EqualValues(t, 2, opened.Load())
	shutDoor.Store(true)
	assert.False(t, fails(t, l, "stock", schemas.SourceUnavailable, "401").Transient)
	assert.EqualValues(t, 3, opened.Load())
}

func TestTheOlderHTTPTransport(t *testing.T) {
	t.Parallel()
	server := sdkServer()
	handler := mcp.NewSSEHandler(func(*http.Request) *mcp.Server { return server }, nil)
	elsewhere := listening(t, func(http.ResponseWriter, *http.Request) { t.Error("the token went to another server") })
	address := listening(t, func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "Bearer hush-hush", r.Header.Get("Authorization"))
		if r.URL.Path != "/away" || r.Method != http.MethodGet {
			handler.ServeHTTP(w, r)
			return
		}
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = fmt.Fprintf(w, "event: endpoint\ndata: %s/messages\n\n", elsewhere)
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	})
	token := map[string]string{"TOKEN": "hush-hush"}
	for _, edition := range []string{"", "2024-11-05"} {
		l := open(t, config.Source{URL: address + "/sse", TokenEnv: "TOKEN", Edition: edition}, nil, token)
		result := call(t, l, "stock")
		assert.Contains(t, string(result.Bytes), "9.99999999999999999")
		assert.True(t, strings.HasPrefix(result.Edition, edition))
		for session := range server.Sessions() {
			assert.NoError(t, session.Close())
		}
		call(t, l, "stock")
	}
	_ = fails(t, open(t, config.Source{URL: address + "/away", TokenEnv: "TOKEN"}, nil, token), "stock", schemas.SourceProtocolError, "another address")
}
