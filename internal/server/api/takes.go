package api

import (
	"cmp"
	"net/http"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/schemas"
)

// caller signs for a request that has no name in its body.
func caller(r *http.Request) string {
	name, _, _ := r.BasicAuth()
	return cmp.Or(name, "the API")
}

func (s *server) take(w http.ResponseWriter, r *http.Request) error {
	var request schemas.TakeRequest
	if err := readBody(w, r, &request, `{"recommendation_id": "...", "quantity": 5, "due": "2026-01-31", "ref": "..."}`); err != nil {
		return err
	}
	key := r.Header.Get("Idempotency-Key")
	if keys := r.Header.Values("Idempotency-Key"); len(keys) > 1 || len(keys) == 1 && key == "" {
		return invalid("Give one Idempotency-Key that is not empty, or none.")
	}
	take, repeated, err := s.Take(r.Context(), request, ledger.RequestKey(key), caller(r))
	if err != nil {
		return err
	}
	if w.Header().Set("Location", "/v1/takes/"+string(take.ID)); repeated {
		w.Header().Set("Idempotent-Replayed", "true")
	}
	answer(w, http.StatusCreated, take)
	return nil
}

func (s *server) findTake(w http.ResponseWriter, r *http.Request) error {
	take, err := s.FindTake(r.Context(), schemas.TakeID(r.PathValue("id")))
	if err == nil {
		answer(w, http.StatusOK, take)
	}
	return err
}

func (s *server) cancel(w http.ResponseWriter, r *http.Request) error {
	var by struct {
		Who string `json:"who"`
		Why string `json:"why"`
	}
	if err := readBody(w, r, &by, `{"who": "...", "why": "..."}`); err != nil {
		return err
	}
	take, err := s.Cancel(r.Context(), schemas.TakeID(r.PathValue("id")), worklist.Signature{Who: cmp.Or(by.Who, caller(r)), Why: by.Why})
	if err == nil {
		answer(w, http.StatusOK, take)
	}
	return err
}
