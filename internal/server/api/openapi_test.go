package api

import (
	"encoding/json"
	"maps"
	"mime"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/server/exchange"
	"github.com/replenish/replenish/internal/server/listen"
	"github.com/replenish/replenish/schemas"
)

// contract is the description as it is served. Every test's requests and answers are held to it.
type contract map[string]any

func served(t testing.TB, handler http.Handler) (c contract) {
	w := httptest.NewRecorder()
	handler.ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/openapi.json", nil))
	require.NoError(t, json.Unmarshal(w.Body.Bytes(), &c))
	// Callers are told to expect new members. We must still describe each one that we send.
	var closed func(node any)
	closed = func(node any) {
		members, _ := node.(map[string]any)
		if _, open := members["additionalProperties"]; members["properties"] != nil && !open && members["title"] == nil {
			members["unevaluatedProperties"] = false
		}
		for _, member := range members {
			if members["title"] == nil {
				closed(member)
			}
		}
	}
	closed(map[string]any(c))
	return c
}

// at follows keys, and any references on the way.
func (c contract) at(keys ...string) map[string]any { return c.from(c, keys...) }

func (c contract) from(node map[string]any, keys ...string) map[string]any {
	for _, key := range keys {
		node, _ = node[key].(map[string]any)
		if ref, ok := node["$ref"].(string); ok {
			node = c.at(strings.Split(ref, "/")[1:]...)
		}
	}
	return node
}

func (c contract) validate(t testing.TB, schema map[string]any, body []byte) {
	t.Helper()
	text, err := json.Marshal(map[string]any{"allOf": []any{schema}, "components": c["components"]})
	require.NoError(t, err)
	compiled, err := schemas.Compile("the description", text)
	require.NoError(t, err)
	value, err := schemas.Parse(body)
	require.NoError(t, err)
	require.NoError(t, compiled.Validate(value), string(body))
}

func (c contract) check(t testing.TB, r *http.Request, sent string, w *httptest.ResponseRecorder) {
	t.Helper()
	described := http.NewServeMux()
	for path := range c.at("paths") {
		described.Handle(path, http.NotFoundHandler())
	}
	_, path := described.Handler(r)
	operation := c.at("paths", path, strings.ToLower(r.Method))
	media, _, _ := mime.ParseMediaType(w.Header().Get("Content-Type"))
	schema := c.from(operation, "responses", strconv.Itoa(w.Code), "content", media, "schema")
	require.NotNil(t, schema, "%s %s does not describe %d in %s", r.Method, path, w.Code, media)
	if media == "application/json" {
		c.validate(t, schema, w.Body.Bytes())
	}
	if w.Code/100 == 2 && strings.TrimSpace(sent) != "" {
		c.validate(t, c.from(operation, "requestBody", "content", "application/json", "schema"), []byte(sent))
	}
}

func TestTheDescriptionHasEveryRouteParameterAndCode(t *testing.T) {
	c := newSite(t).contract
	var described []string
	for path := range c.at("paths") {
		for method := range c.at("paths", path) {
			described = append(described, strings.ToUpper(method)+" "+path)
		}
	}
	assert.ElementsMatch(t, slices.AppendSeq([]string{"GET /healthz", "GET /metrics"}, maps.Keys((&server{}).routes())), described)

	var parameters []string
	for _, parameter := range c.at("paths", "/v1/decisions", "get")["parameters"].([]any) {
		parameters = append(parameters, c.from(map[string]any{"it": parameter}, "it")["name"].(string))
	}
	assert.ElementsMatch(t, append([]string{"limit", "cursor"}, exchange.FilterParameters...), parameters)

	var codes []string
	for code := range statuses {
		codes = append(codes, string(code))
	}
	assert.ElementsMatch(t, codes, c.at("components", "schemas", "Refusal", "properties", "code")["enum"])
}

func TestTheGuardsAnswersAreDescribed(t *testing.T) {
	s := stocked(t)
	s.handler = listen.Protect(s.handler, "secret", false)
	for route := range (&server{}).routes() {
		method, path, _ := strings.Cut(strings.NewReplacer("{", "", "}", "").Replace(route), " ")
		assert.Equal(t, http.StatusUnauthorized, s.do(method, path, "").Code)
		assert.Equal(t, http.StatusForbidden, s.do(method, path, "", "Authorization", "Bearer secret", "Origin", "https://shop.example").Code)
	}
	assert.Equal(t, http.StatusRequestEntityTooLarge, s.do(http.MethodPost, "/v1/takes", strings.Repeat(" ", listen.MaxBodyBytes+1), "Authorization", "Bearer secret").Code)
}
