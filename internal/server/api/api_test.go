package api

import (
	"context"
	"encoding/json"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/client"
	"github.com/replenish/replenish/internal/server/exchange"
	"github.com/replenish/replenish/internal/worklist/worklisttest"
	"github.com/replenish/replenish/schemas"
)

// site is the API over a real ledger.
type site struct {
	*worklisttest.Desk
	t        testing.TB
	handler  http.Handler
	contract contract
	// notify stands where Temporal would, and signals records what it was given.
	notify  exchange.Notify
	signals [][]schemas.Item
}

func newSite(t testing.TB) *site {
	s := &site{Desk: worklisttest.New(t), t: t}
	s.restart()
	s.contract = served(t, s.handler)
	return s
}

func (s *site) restart() {
	x, mux := exchange.New(s.Worklist, s.Config, slog.New(slog.DiscardHandler)), http.NewServeMux()
	x.Zone = time.FixedZone("EDT", -4*3600)
	Register(mux, x, func(ctx context.Context, source schemas.SourceName, items []schemas.Item) error {
		s.signals = append(s.signals, items)
		return s.notify(ctx, source, items)
	})
	s.handler = mux
}

const header = "sku,name,supplier,on hand,min,max"

// stocked has two items to order, one with enough stock and one held.
func stocked(t testing.TB) *site {
	s := newSite(t)
	s.Run(header, "BOLT,Hex bolt,Acme,2,10,30", "NUT,Wing nut,Brass,8,10,30", "PIN,Split pin,Acme,50,10,30", "GAP,Shim,Acme,,10,30")
	return s
}

// do sends a request with pairs of header names and values, and holds the answer to the description.
func (s *site) do(method, path, body string, headers ...string) *httptest.ResponseRecorder {
	s.t.Helper()
	r, w := httptest.NewRequest(method, path, strings.NewReader(body)), httptest.NewRecorder()
	for pair := range slices.Chunk(headers, 2) {
		r.Header.Add(pair[0], pair[1])
	}
	s.handler.ServeHTTP(w, r)
	s.contract.check(s.t, r, body, w)
	return w
}

func (s *site) get(path string) *httptest.ResponseRecorder { return s.do(http.MethodGet, path, "") }

func read[T any](s *site, status int, w *httptest.ResponseRecorder) (answer T) {
	s.t.Helper()
	require.Equal(s.t, status, w.Code, w.Body.String())
	require.NoError(s.t, json.Unmarshal(w.Body.Bytes(), &answer))
	return answer
}

func (s *site) changes(after client.Cursor) client.Changes {
	s.t.Helper()
	return read[client.Changes](s, http.StatusOK, s.get("/v1/changes?after="+string(after)))
}

func TestAFailingLedgerSaysNothingOfItself(t *testing.T) {
	s := stocked(t)
	require.NoError(t, s.Ledger.Close())
	for _, path := range []string{"/v1/changes", "/v1/decisions", "/v1/decisions/d2-0", "/v1/takes/t1"} {
		refusal := read[schemas.Refusal](s, http.StatusInternalServerError, s.get(path))
		assert.NotContains(t, refusal.Message, "sql")
	}
}
