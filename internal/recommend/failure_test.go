package recommend

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/recommend/modeltest"
	"github.com/replenish/replenish/schemas"
)

func TestFailures(t *testing.T) {
	html := http.Header{"Content-Type": {"text/html"}}
	bothAPIs(t, func(t *testing.T, api config.API) {
		for name, c := range map[string]struct {
			reply     modeltest.Reply
			transient bool
			detail    string
		}{
			"rate limit":       {modeltest.Fail(429, "rate_limit_exceeded", "Not insufficient_quota."), true, "HTTP 429"},
			"no quota":         {modeltest.Fail(429, "insufficient_quota", "Rate limit."), false, "billing"},
			"bad request":      {modeltest.Fail(400, "", "No temperature."), false, `HTTP 400: "No temperature."`},
			"bad key":          {modeltest.Fail(401, "", "No."), false, "OPENAI_API_KEY"},
			"retired model":    {modeltest.Fail(404, "model_not_found", "Gone."), false, "model.name"},
			"server error":     {modeltest.Fail(500, "", ""), true, "HTTP 500."},
			"not implemented":  {modeltest.Fail(501, "", ""), false, "HTTP 501."},
			"numeric code":     {modeltest.Reply{Status: 503, Raw: `{"error": {"code": 503, "message": "Loading model"}}`}, true, "Loading model"},
			"error as text":    {modeltest.Reply{Status: 500, Raw: `{"error": "out of memory"}`}, true, "HTTP 500"},
			"a proxy's page":   {modeltest.Reply{Status: 502, Raw: "<html>", Header: html}, true, "HTTP 502"},
			"a login page":     {modeltest.Reply{Raw: "<html>", Header: html}, false, "model.base_url"},
			"null":             {modeltest.Reply{Raw: "null"}, false, "model.api"},
			"an error as 200":  {modeltest.Reply{Raw: `{"error": {"message": "No."}}`}, true, `"No."`},
			"a body cut short": {modeltest.Reply{Raw: `{"id":`, Header: http.Header{"Content-Length": {"99"}}}, true, "connection"},
			"redirect":         {modeltest.Reply{Status: 307, Header: http.Header{"Location": {"/v1/responses"}}}, false, "Redirects"},
		} {
			t.Run(name, func(t *testing.T) {
				result := hear(t, api, c.reply)
				assert.Equal(t, schemas.ModelUnavailable, result.Fault.Reason)
				assert.Contains(t, result.Fault.Detail, c.detail)
				assert.Equal(t, c.transient, result.Transient)
				assert.Equal(t, schemas.ByModel, result.Author)
			})
		}
	})
}

func TestConnectionFailures(t *testing.T) {
	hangUp := http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	plain := httptest.NewServer(hangUp)
	defer plain.Close()
	result := ask(t, config.Model{Name: "m", BaseURL: plain.URL + "/private"}, "")
	assert.Equal(t, schemas.ModelUnavailable, result.Fault.Reason)
	assert.NotContains(t, result.Fault.Detail, "private")
	assert.True(t, result.Transient)

	selfSigned := httptest.NewUnstartedServer(hangUp)
	selfSigned.Config.ErrorLog = log.New(io.Discard, "", 0)
	selfSigned.StartTLS()
	defer selfSigned.Close()
	result = ask(t, config.Model{Name: "m", BaseURL: selfSigned.URL}, testKey)
	assert.Contains(t, result.Fault.Detail, "certificate")
	assert.False(t, result.Transient)
}

func TestRetryAfterIsReportedAndPausesOtherCalls(t *testing.T) {
	server := modeltest.New(t, func(modeltest.Request) modeltest.Reply { return modeltest.Busy("3000") })
	model, err := NewModel(server.Config(config.Chat), "")
	require.NoError(t, err)
	result, err := model.Ask(t.Context(), lowStock())
	require.NoError(t, err)
	assert.True(t, result.Transient)
	assert.Equal(t, 50*time.Minute, result.RetryAfter)
	assert.Greater(t, model.pace.takeTurn(), 30*time.Minute)
}

func TestRetryAfter(t *testing.T) {
	now := time.Date(2026, 10, 12, 12, 0, 0, 0, time.UTC)
	for value, want := range map[string]time.Duration{
		"7": 7 * time.Second, "0.5": time.Second / 2, "3600": time.Hour, "3601": time.Hour, "1e999": time.Hour,
		"": 0, "-1": 0, "soon": 0, "NaN": 0,
		"Mon, 12 Oct 2026 12:01:00 GMT": time.Minute, "Mon, 12 Oct 2026 11:00:00 GMT": 0,
	} {
		assert.Equal(t, want, retryAfter(http.Header{"Retry-After": {value}}, now), value)
	}
	assert.Equal(t, 250*time.Millisecond, retryAfter(http.Header{"Retry-After": {"1"}, "Retry-After-Ms": {"250"}}, now))
}
