package web

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	strict "github.com/go-json-experiment/json"

	"github.com/replenish/replenish/internal/present/export"
	"github.com/replenish/replenish/internal/server/listen"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/schemas"
)

// The API's limits.
const (
	maxSignalItems = 10_000
	defaultLimit   = 100
	maxLimit       = 1000
	// signalTimeout is how long Temporal gets to take a signal before the sender is told to retry.
	signalTimeout = 20 * time.Second
)

// api answers a handler's error as JSON.
func (s *server) api(handle handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if err := handle(w, r); err != nil {
			refused := s.refusalOf(r, err)
			answer(w, refused.status, map[string]string{"error": refused.message})
		}
	})
}

func answer(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = schemas.NewEncoder(w).Encode(body) // It fails only when the client has gone.
}

// decisionPage is one page of GET /v1/decisions.
type decisionPage struct {
	Decisions []json.RawMessage `json:"decisions"`
	Total     int               `json:"total"`
	// Next is the address of the next page, if there is one.
	Next *string `json:"next"`
}

func (s *server) decisions(w http.ResponseWriter, r *http.Request) error {
	// A misspelt filter that was ignored would return everything.
	query, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return refuse(http.StatusBadRequest, "The query cannot be read: %v.", err)
	}
	known := append([]string{"limit", cursorParameter}, filterParameters...)
	for name := range query {
		if !slices.Contains(known, name) {
			return refuse(http.StatusBadRequest, "%q is not a parameter. They are %s.", schemas.Clip(name, 40), strings.Join(known, ", "))
		}
	}
	f, filterErr := filterOf(query)
	limit, limitErr := limitOf(query)
	at, cursorErr := cursorOf(query)
	if err := cmp.Or(filterErr, limitErr, cursorErr); err != nil {
		return err
	}
	if f.Source != "" {
		if _, err := s.Worklist.Ledger.Settings(r.Context(), f.Source); err != nil {
			return err
		}
	}

	total, countErr := s.Worklist.Count(r.Context(), f)
	found, readErr := s.read(r.Context(), f, at, limit)
	if err := cmp.Or(countErr, readErr); err != nil {
		return err
	}
	var lines bytes.Buffer
	if err := export.JSON(r.Context(), &lines, s.Worklist, func(yield func(worklist.Entry, error) bool) {
		for _, e := range found.Entries {
			if !yield(e, nil) {
				return
			}
		}
	}); err != nil {
		return err
	}
	page := decisionPage{Decisions: []json.RawMessage{}, Total: total}
	for line := range bytes.Lines(lines.Bytes()) {
		page.Decisions = append(page.Decisions, line)
	}
	if found.Next != nil {
		page.Next = new(address(r.URL.Path, query, cursorParameter, found.Next.String()))
	}
	answer(w, http.StatusOK, page)
	return nil
}

func limitOf(query url.Values) (int, error) {
	limit, err := strconv.Atoi(cmp.Or(query.Get("limit"), strconv.Itoa(defaultLimit)))
	if err != nil || limit < 1 || limit > maxLimit {
		return 0, refuse(http.StatusBadRequest, "limit is a whole number from 1 to %d.", maxLimit)
	}
	return limit, nil
}

func (s *server) stockChanged(w http.ResponseWriter, r *http.Request) error {
	source := schemas.SourceName(r.PathValue("source"))
	if _, err := s.Worklist.Ledger.Settings(r.Context(), source); err != nil {
		return err
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, listen.MaxBodyBytes))
	if err != nil {
		return err
	}
	items, err := signalItems(body)
	if err != nil {
		return err
	}
	if err := s.signal(r.Context(), source, items); err != nil {
		w.Header().Set("Retry-After", "5")
		return err
	}
	answer(w, http.StatusAccepted, map[string]any{"source": source, "items": len(items)})
	return nil
}

// signalItems is strict, since a body that was misread as empty would leave its items unread.
func signalItems(body []byte) ([]schemas.Item, error) {
	var signal schemas.FreshSnapshot
	if len(bytes.TrimSpace(body)) > 0 {
		if err := strict.Unmarshal(body, &signal, strict.RejectUnknownMembers(true)); err != nil {
			return nil, refuse(http.StatusBadRequest, `The body is not {"items": [{"sku": "...", "location": "..."}]}: %s`, schemas.Clip(err.Error(), 200))
		}
	}
	if len(signal.Items) > maxSignalItems {
		return nil, refuse(http.StatusRequestEntityTooLarge, "A request names at most %s; send several.", schemas.Count(maxSignalItems, "item"))
	}
	if i := slices.IndexFunc(signal.Items, func(item schemas.Item) bool { return !item.Valid() }); i >= 0 {
		return nil, refuse(http.StatusBadRequest, "items[%d] needs a sku. A sku or a location has at most %d characters, and no NUL.", i, schemas.MaxKeyLength)
	}
	if len(signal.Items) == 0 {
		return nil, nil
	}
	return signal.Items, nil
}

func (s *server) signal(ctx context.Context, source schemas.SourceName, items []schemas.Item) error {
	ctx, cancel := context.WithTimeout(ctx, signalTimeout)
	defer cancel()
	if err := s.Notify(ctx, source, items); err != nil {
		s.Log.WarnContext(ctx, "Temporal did not take a signal", "source", source, "error", err)
		return refuse(http.StatusServiceUnavailable, "Temporal did not take the signal. Try again in a moment.")
	}
	return nil
}
