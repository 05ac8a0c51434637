// Package api serves the HTTP API, which openapi.yaml describes. It expects to stand behind listen.Protect.
package api

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	strict "github.com/go-json-experiment/json"

	"github.com/replenish/replenish/internal/server/exchange"
	"github.com/replenish/replenish/internal/server/listen"
	"github.com/replenish/replenish/schemas"
)

// The sizes of a page.
const (
	defaultLimit = 100
	maxLimit     = 1000
)

type server struct {
	*exchange.Exchange
	notify exchange.Notify
}

// handler answers a request, or returns why it could not.
type handler func(http.ResponseWriter, *http.Request) error

func (s *server) routes() map[string]handler {
	return map[string]handler{
		"GET /v1/changes":                         s.changes,
		"GET /v1/decisions":                       s.decisions,
		"GET /v1/decisions/{id}":                  s.decision,
		"POST /v1/takes":                          s.take,
		"GET /v1/takes/{id}":                      s.findTake,
		"POST /v1/takes/{id}/cancel":              s.cancel,
		"POST /v1/sources/{source}/stock-changed": s.stockChanged,
		"GET /openapi.json":                       describe,
	}
}

// Register has a mux serve /v1 and /openapi.json.
func Register(mux *http.ServeMux, x *exchange.Exchange, notify exchange.Notify) {
	s, own := &server{x, notify}, http.NewServeMux()
	for pattern, handle := range s.routes() {
		own.Handle(pattern, s.answering(handle))
	}
	mux.Handle("/v1/", own)
	mux.Handle("/openapi.json", own)
}

var statuses = map[schemas.RefusalCode]int{
	schemas.RefusedInvalid:      http.StatusBadRequest,
	schemas.RefusedNotFound:     http.StatusNotFound,
	schemas.RefusedAlreadyTaken: http.StatusConflict,
	schemas.RefusedSuperseded:   http.StatusConflict,
	schemas.RefusedHeld:         http.StatusConflict,
	schemas.RefusedTakeClosed:   http.StatusConflict,
	schemas.RefusedCursorGone:   http.StatusGone,
	schemas.RefusedTooLarge:     http.StatusRequestEntityTooLarge,
	schemas.RefusedKeyReused:    http.StatusUnprocessableEntity,
	schemas.RefusedFailed:       http.StatusInternalServerError,
	schemas.RefusedUnavailable:  http.StatusServiceUnavailable,
}

func (s *server) answering(handle handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if err := handle(w, r); err != nil {
			refusal := s.Refusal(r.Context(), err)
			answer(w, statuses[refusal.Code], refusal)
		}
	})
}

func answer(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_ = schemas.NewEncoder(w).Encode(body) // It fails only when the client has gone.
}

func invalid(format string, args ...any) error {
	return exchange.Refuse(schemas.RefusedInvalid, format, args...)
}

// pageQuery reads the query of a list. A misspelt filter that was ignored would return everything.
func pageQuery(r *http.Request, known ...string) (query url.Values, limit int, err error) {
	if query, err = url.ParseQuery(r.URL.RawQuery); err != nil {
		return nil, 0, invalid("The query cannot be read: %v.", err)
	}
	known = append([]string{"limit"}, known...)
	for name, values := range query {
		if !slices.Contains(known, name) {
			return nil, 0, invalid("%q is not a parameter. They are %s.", schemas.Clip(name, 40), strings.Join(known, ", "))
		} else if len(values) > 1 {
			return nil, 0, invalid("Give %s once.", name)
		}
	}
	if limit, err = strconv.Atoi(cmp.Or(query.Get("limit"), strconv.Itoa(defaultLimit))); err != nil || limit < 1 || limit > maxLimit {
		return nil, 0, invalid("limit is a whole number from 1 to %d.", maxLimit)
	}
	return query, limit, nil
}

// readBody is strict, since a misspelt member that was ignored would get its default. An empty body sets nothing.
func readBody(w http.ResponseWriter, r *http.Request, into any, shape string) error {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, listen.MaxBodyBytes))
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return exchange.Refuse(schemas.RefusedTooLarge, "The request's body is larger than 1 MiB.")
	}
	if err == nil && len(bytes.TrimSpace(body)) > 0 {
		err = strict.Unmarshal(body, into, strict.RejectUnknownMembers(true))
	}
	if err != nil {
		return invalid("The body is not %s: %s", shape, schemas.Clip(err.Error(), 200))
	}
	return nil
}
