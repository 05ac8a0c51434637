package listen_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/replenish/replenish/internal/server/listen"
)

var readsBody = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
	if _, err := io.ReadAll(r.Body); err != nil {
		w.WriteHeader(http.StatusRequestEntityTooLarge)
	}
})

func answer(h http.Handler, method, host, path string, headers ...string) *httptest.ResponseRecorder {
	r, w := httptest.NewRequest(method, path, nil), httptest.NewRecorder()
	r.Host = host
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	h.ServeHTTP(w, r)
	return w
}

func TestOnLoopbackOnlyLoopbackNamesPass(t *testing.T) {
	h := listen.Protect(readsBody, "", true)
	for host, want := range map[string]int{
		"localhost": 200, "LOCALHOST:8080": 200, "127.0.0.1:8080": 200, "127.8.0.1": 200, "[::1]:8080": 200,
		"shop.example": 403, "localhost.shop.example:8080": 403, "127.0.0.1.shop.example": 403, "0.0.0.0:8080": 403, "": 403,
	} {
		assert.Equal(t, want, answer(h, "GET", host, "/").Code, host)
	}
}

func TestOtherSitesAreRefused(t *testing.T) {
	h := listen.Protect(readsBody, "", true)
	for name, c := range map[string]struct {
		method  string
		headers []string
		want    int
	}{
		"a program":                  {"POST", nil, 200},
		"our own form":               {"POST", []string{"Origin", "http://localhost:8080", "Sec-Fetch-Site", "same-origin"}, 200},
		"our form in an old browser": {"POST", []string{"Origin", "http://localhost:8080"}, 200},
		"a link from elsewhere":      {"GET", []string{"Sec-Fetch-Site", "cross-site"}, 200},
		"another site's form":        {"POST", []string{"Origin", "https://shop.example"}, 403},
		"another site's script":      {"GET", []string{"Origin", "https://shop.example"}, 403},
		"another port":               {"POST", []string{"Origin", "http://localhost:3000", "Sec-Fetch-Site", "same-site"}, 403},
		"a sandboxed frame":          {"POST", []string{"Origin", "null"}, 403},
		"fetch metadata alone":       {"DELETE", []string{"Sec-Fetch-Site", "cross-site"}, 403},
	} {
		assert.Equal(t, c.want, answer(h, c.method, "localhost:8080", "/", c.headers...).Code, name)
	}
}

func TestATokenGuardsAllButHealth(t *testing.T) {
	h := listen.Protect(readsBody, "secret", false)
	for authorization, want := range map[string]int{
		"Bearer secret": 200, "bearer secret": 200, "Basic cGxhbm5lcjpzZWNyZXQ=": 200, // planner:secret
		"": 401, "Bearer ": 401, "Bearer secre": 401, "Bearer secrets": 401, "secret": 401, "Basic c2VjcmV0Og==": 401, // secret:
	} {
		assert.Equal(t, want, answer(h, "GET", "planning.example", "/metrics", "Authorization", authorization).Code, authorization)
	}
	assert.Equal(t, 200, answer(h, "GET", "planning.example", "/healthz").Code)
	refused := answer(h, "GET", "planning.example", "/healthz/../metrics")
	assert.Equal(t, 401, refused.Code)
	assert.Contains(t, refused.Header().Get("WWW-Authenticate"), "Basic")
	assert.NotContains(t, refused.Body.String(), "secret")
}

func TestBodiesAreCapped(t *testing.T) {
	for size, want := range map[int]int{listen.MaxBodyBytes: 200, listen.MaxBodyBytes + 1: 413} {
		for _, stated := range []int{size, -1} {
			r, w := httptest.NewRequest("POST", "http://localhost/", strings.NewReader(strings.Repeat("x", size))), httptest.NewRecorder()
			r.ContentLength = int64(stated)
			listen.Protect(readsBody, "", true).ServeHTTP(w, r)
			assert.Equal(t, want, w.Code, "%d bytes, stated as %d", size, stated)
		}
	}
}
