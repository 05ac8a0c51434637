package web_test

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/server/listen"
	"github.com/replenish/replenish/schemas"
)

func (s *site) hook(source, body string) *httptest.ResponseRecorder {
	return s.do(httptest.NewRequest(http.MethodPost, "/v1/sources/"+source+"/stock-changed", strings.NewReader(body)))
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

// skus follows a query through all its pages.
func (s *site) skus(query string) (skus []schemas.SKU) {
	for next := "/v1/decisions?" + query; next != ""; {
		var page struct {
			Decisions []schemas.Decision
			Total     int
			Next      string
		}
		require.NoError(s.t, json.Unmarshal([]byte(s.html(next)), &page))
		for _, d := range page.Decisions {
			skus = append(skus, d.SKU)
		}
		if next = page.Next; next == "" {
			assert.Len(s.t, skus, page.Total)
		}
	}
	return skus
}

func TestDecisionsAreFilteredAndPaged(t *testing.T) {
	s := stocked(t)
	s.MustTake("NUT", "")
	for query, want := range map[string][]schemas.SKU{
		"": {"BOLT", "NUT", "GAP", "PIN"}, "limit=1": {"BOLT", "NUT", "GAP", "PIN"}, "supplier=Acme&limit=2": {"BOLT", "GAP", "PIN"},
		"open=true": {"BOLT"}, "taken=true": {"NUT"}, "outcome=hold": {"GAP"}, "reason=stock_sufficient&source=default": {"PIN"},
		"sku=NUT": {"NUT"}, "search=WING": {"NUT"}, "search=%25": nil, "location=North": nil,
	} {
		assert.Equal(t, want, s.skus(query), query)
	}
	for query, want := range map[string]int{
		"outcom=hold": 400, "outcome=held": 400, "reason=old": 400, "open=perhaps": 400, "limit=0": 400, "limit=1001": 400, "limit=1000": 200,
		"cursor=x": 400, "sku=A&sku=B": 400, "sku=%zz": 400, "search=" + strings.Repeat("x", 1001): 400, "source=nope": 404,
	} {
		assert.Equal(t, want, s.get("/v1/decisions?"+query).Code, query)
	}
}
