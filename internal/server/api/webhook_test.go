package api

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/replenish/replenish/internal/server/listen"
	"github.com/replenish/replenish/schemas"
)

func (s *site) hook(source, body string) *httptest.ResponseRecorder {
	return s.do(http.MethodPost, "/v1/sources/"+source+"/stock-changed", body)
}

func TestTheWebhookSendsTheSignal(t *testing.T) {
	s := stocked(t)
	s.notify = func(context.Context, schemas.SourceName, []schemas.Item) error { return nil }
	for _, body := range []string{"", " \n", "{}", `{"items": []}`, `{"items": [{"sku": "007"}, {"sku": "B", "location": "North"}]}`} {
		assert.Equal(t, http.StatusAccepted, s.hook("default", body).Code, body)
	}
	assert.Equal(t, [][]schemas.Item{nil, nil, nil, nil, {{SKU: "007"}, {SKU: "B", Location: "North"}}}, s.signals)
	assert.Equal(t, http.StatusAccepted, s.hook("default", naming(10_000)).Code)

	s.notify = func(context.Context, schemas.SourceName, []schemas.Item) error {
		return errors.New("dial temporal.internal")
	}
	down := s.hook("default", "")
	assert.Equal(t, http.StatusServiceUnavailable, down.Code)
	assert.NotContains(t, down.Body.String(), "temporal.internal")
}

func naming(count int) string {
	return `{"items": [{"sku":"A"}` + strings.Repeat(`,{"sku":"A"}`, count-1) + `]}`
}

func TestABadWebhookSendsNothing(t *testing.T) {
	s := stocked(t)
	assert.Equal(t, http.StatusNotFound, s.hook("nope", "").Code)
	for body, want := range map[string]int{
		"{": 400, "[]": 400, "{} {}": 400, `{"sku": "A"}`: 400, `{"Items": []}`: 400, `{"items": [{"sku": "A", "stock": 4}]}`: 400,
		`{"items": [{"sku": 7}]}`: 400, `{"items": [{}]}`: 400, `{"items": [{"sku": "A"}], "items": []}`: 400,
		`{"items": [{"sku": "` + strings.Repeat("x", 201) + `"}]}`: 400,
		naming(10_001): 413, strings.Repeat(" ", listen.MaxBodyBytes+1): 413,
	} {
		w := s.hook("default", body)
		assert.Equal(t, want, w.Code, schemas.Clip(body, 60))
		assert.Contains(t, w.Body.String(), `{"error":`)
	}
	assert.Empty(t, s.signals)
}
