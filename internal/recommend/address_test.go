package recommend

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/recommend/modeltest"
	"github.com/replenish/replenish/schemas"
)

func TestAzureGetsItsVersionItsKeyAndItsBudget(t *testing.T) {
	const deployment, version = "/openai/deployments/planner", "?api-version=2025-01-01-preview"
	for _, c := range []struct{ base, key, path, apiKey, bearer, budget string }{
		{deployment + version, "k3y", deployment + "/chat/completions" + version, "k3y", "", "max_completion_tokens"},
		{deployment + "/chat/completions" + version, "eyJ.a.b", deployment + "/chat/completions" + version, "", "Bearer eyJ.a.b", "max_completion_tokens"},
		{"/?api-version=preview", "k3y", "/openai/v1/chat/completions?api-version=preview", "k3y", "", "max_completion_tokens"},
		{"/v1?team=a", "k3y", "/v1/chat/completions?team=a", "", "Bearer k3y", "max_tokens"},
	} {
		var got []string
		server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			got = []string{r.RequestURI, r.Header.Get("Api-Key"), r.Header.Get("Authorization")}
			for _, budget := range []string{"max_tokens", "max_completion_tokens"} {
				if fieldsOf(t, body)[budget] != nil {
					got = append(got, budget)
				}
			}
		}))
		ask(t, config.Model{Name: "planner", BaseURL: server.URL + c.base}, c.key)
		server.Close()
		assert.Equal(t, []string{c.path, c.apiKey, c.bearer, c.budget}, got)
	}
	for host, want := range map[string]bool{"a.openai.azure.com": true, "a.cognitiveservices.azure.com": true, "a.services.ai.azure.com": true, "a.cloudapp.azure.com": false} {
		assert.Equal(t, want, isAzure(&url.URL{Host: host}), host)
	}
	_, err := NewModel(config.Model{Name: "planner", BaseURL: "https://a.openai.azure.com" + deployment}, "k3y")
	require.ErrorContains(t, err, "api-version")
}

func TestAnErrorInsideA200IsThatError(t *testing.T) {
	for _, c := range []struct {
		body, detail string
		transient    bool
	}{
		{`{"error":{"code":429,"message":"Slow down."}}`, `error 429 inside a reply: "Slow down."`, true},
		{`{"error":{"code":402,"message":"No credits."}}`, "billing", false},
		{`{"error":{"code":400,"message":"Bad ` + testKey + `"}}`, `"Bad [key]"`, false},
		{`{"choices":[{"finish_reason":"error","message":{"content":"{\"sku"},"error":{"code":502,"message":"Provider gone."}}]}`, "Provider gone.", true},
		{`{"choices":[{"finish_reason":"stop","message":{"content":"{}"}}],"error":{"code":"server_error","message":"Gone."}}`, "Gone.", true},
		{`{"choices":[{"finish_reason":"error","message":{"content":""}}]}`, "an error inside a reply.", true},
	} {
		result := hear(t, config.Chat, modeltest.Reply{Raw: c.body})
		assert.Equal(t, schemas.ModelUnavailable, result.Fault.Reason, c.body)
		assert.Contains(t, result.Fault.Detail, c.detail)
		assert.Equal(t, c.transient, result.Transient, c.body)
	}
	assert.True(t, hear(t, config.Responses, modeltest.Reply{Raw: `{"error":{"code":503,"message":"No provider."}}`}).Transient)
	assert.False(t, hear(t, config.Chat, modeltest.Reply{Raw: `{"error":null,"choices":[{"finish_reason":"stop","error":null,"message":{"content":"{}"}}]}`}).Fault.Found())
}
