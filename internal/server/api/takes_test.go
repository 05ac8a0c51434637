package api

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/schemas"
)

// asking is the body of a take of an item's present recommendation.
func (s *site) asking(sku schemas.SKU, more string) string {
	return fmt.Sprintf(`{"recommendation_id": %q%s}`, new(s.Entry(sku)).Recommendation(), more)
}

func (s *site) take(body string, headers ...string) *httptest.ResponseRecorder {
	return s.do(http.MethodPost, "/v1/takes", body, headers...)
}

func TestAKeyGetsItsTakeBack(t *testing.T) {
	s := stocked(t)
	start, body := s.changes("").Next, s.asking("BOLT", `, "quantity": 2.5, "due": "2026-10-20", "ref": "PO-7"`)
	made := s.take(body, "Idempotency-Key", "one")
	take := read[schemas.Take](s, http.StatusCreated, made)
	assert.Equal(t, []any{schemas.Number("2.5"), "2026-10-21T03:59:59Z", "PO-7", "the API"}, []any{take.Quantity, take.Due.Format(time.RFC3339), take.Ref, take.Who})
	assert.Equal(t, take, read[schemas.Take](s, http.StatusOK, s.get(made.Header().Get("Location"))))

	s.restart()
	again := s.take(strings.Replace(body, "2.5", " 2.50", 1), "Idempotency-Key", "one")
	assert.Equal(t, take, read[schemas.Take](s, http.StatusCreated, again))
	assert.Equal(t, "true", again.Header().Get("Idempotent-Replayed"))
	for _, other := range []string{strings.Replace(body, "2.5", "3", 1), s.asking("NUT", "")} {
		assert.Equal(t, schemas.RefusedKeyReused, read[schemas.Refusal](s, http.StatusUnprocessableEntity, s.take(other, "Idempotency-Key", "one")).Code)
	}
	late := read[schemas.Refusal](s, http.StatusConflict, s.take(body, "Idempotency-Key", "two"))
	assert.Equal(t, []any{schemas.RefusedAlreadyTaken, &take}, []any{late.Code, late.Take})

	changes := s.changes(start).Changes
	require.Len(t, changes, 2)
	assert.Equal(t, &take, changes[0].Take)
	assert.Equal(t, []schemas.Number{"25.5", "28"}, []schemas.Number{changes[1].ToOrder, changes[1].Decision.Quantity})
	assert.EqualValues(t, "25.5", read[schemas.Take](s, http.StatusCreated, s.take(s.asking("BOLT", ""))).Quantity)
}

func TestOneOfManyIsFirst(t *testing.T) {
	s := stocked(t)
	for sku, key := range map[schemas.SKU]func(int) string{"BOLT": func(i int) string { return fmt.Sprint(i) }, "NUT": func(int) string { return "same" }} {
		body, codes := s.asking(sku, `, "quantity": 1`), make([]int, 8)
		var racing sync.WaitGroup
		for i := range codes {
			racing.Go(func() { codes[i] = s.take(body, "Idempotency-Key", key(i)).Code })
		}
		racing.Wait()
		assert.Len(t, s.Entry(sku).Takes, 1)
		assert.Equal(t, map[schemas.SKU]int{"BOLT": 1, "NUT": 8}[sku], strings.Count(fmt.Sprint(codes), "201"), codes)
	}
}

func TestATakeIsRefusedWithItsCause(t *testing.T) {
	s := stocked(t)
	for _, more := range []string{
		`, "quantity": 0`, `, "quantity": -1`, `, "quantity": "5"`, `, "quantity": 1e99`, `, "qty": 5`, `, "due": "20/10/2026"`, `, "due": "2020-01-01"`,
		`, "due": "0001-01-01T00:00:00Z"`, `, "due": "9999-01-01"`, `, "ref": 7`, `, "ref": "` + strings.Repeat("x", 501) + `"`,
	} {
		assert.Equal(t, http.StatusBadRequest, s.take(s.asking("BOLT", more)).Code, more)
	}
	for _, key := range []string{"", "é", strings.Repeat("k", 256)} {
		assert.Equal(t, http.StatusBadRequest, s.take(s.asking("BOLT", ""), "Idempotency-Key", key).Code, key)
	}
	for body, want := range map[string]int{"": 400, "{}": 400, "[]": 400, `{"recommendation_id": "d2-0"}`: 404} {
		assert.Equal(t, want, s.take(body).Code, body)
	}

	bolt, nut := s.asking("BOLT", ""), s.asking("NUT", "")
	s.Run(header, "BOLT,,,,10,30", "NUT,,,50,10,30", "PIN,,,50,10,30", "GAP,,,50,10,30")
	assert.Equal(t, schemas.RefusedHeld, read[schemas.Refusal](s, http.StatusConflict, s.take(bolt, "Idempotency-Key", "k")).Code)
	assert.Equal(t, schemas.RefusedSuperseded, read[schemas.Refusal](s, http.StatusConflict, s.take(nut)).Code)
	s.Run(header, "BOLT,,,1,10,30", "NUT,,,8,10,30", "PIN,,,50,10,30", "GAP,,,50,10,30")
	assert.Equal(t, http.StatusConflict, s.take(nut).Code, "it needs ordering anew")
	assert.EqualValues(t, "29", read[schemas.Take](s, http.StatusCreated, s.take(bolt, "Idempotency-Key", "k")).Quantity, "a refusal does not use up a key")
}

func TestATakeIsCancelledUntilTheStockShowsIt(t *testing.T) {
	s := stocked(t)
	cancel := func(id schemas.TakeID, body string) *httptest.ResponseRecorder {
		return s.do(http.MethodPost, "/v1/takes/"+string(id)+"/cancel", body)
	}
	bolt, nut := read[schemas.Take](s, http.StatusCreated, s.take(s.asking("BOLT", ""))), read[schemas.Take](s, http.StatusCreated, s.take(s.asking("NUT", "")))
	start := s.changes("").Next
	for _, body := range []string{`{"who": "Buying", "why": "declined"}`, ""} {
		cancelled := read[schemas.Take](s, http.StatusOK, cancel(bolt.ID, body))
		assert.Equal(t, []any{schemas.TakeCancelled, "cancelled by Buying: declined"}, []any{cancelled.State, cancelled.ClosedWhy})
	}
	changes := s.changes(start).Changes
	require.Len(t, changes, 1)
	assert.NotEqual(t, bolt.RecommendationID, changes[0].RecommendationID)
	assert.Len(t, s.page("/v1/decisions?open=true").Decisions, 1)

	s.Run(header, "BOLT,,,2,10,30", "NUT,,,30,10,30", "PIN,,,50,10,30", "GAP,,,50,10,30")
	assert.Equal(t, schemas.RefusedTakeClosed, read[schemas.Refusal](s, http.StatusConflict, cancel(nut.ID, "")).Code)
	assert.Equal(t, http.StatusNotFound, cancel("t999", "").Code)
	assert.Equal(t, http.StatusNotFound, s.get("/v1/takes/bolt").Code)
	assert.Equal(t, http.StatusBadRequest, cancel(bolt.ID, `{"reason": "x"}`).Code)
}
