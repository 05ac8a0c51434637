package api

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/http"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/present/export"
	"github.com/replenish/replenish/internal/server/exchange"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/schemas"
)

func (s *server) changes(w http.ResponseWriter, r *http.Request) error {
	query, limit, err := pageQuery(r, "after")
	if err != nil {
		return err
	}
	page, err := s.Changes(r.Context(), query.Get("after"), limit)
	if err == nil {
		answer(w, http.StatusOK, page)
	}
	return err
}

// decisionPage is one page of GET /v1/decisions.
type decisionPage struct {
	Decisions []json.RawMessage `json:"decisions"`
	Total     int               `json:"total"`
	// Next is the address of the next page, if there is one.
	Next *string `json:"next"`
	schemas.Health
}

func (s *server) decisions(w http.ResponseWriter, r *http.Request) error {
	query, limit, err := pageQuery(r, append([]string{"cursor"}, exchange.FilterParameters...)...)
	if err != nil {
		return err
	}
	f, err := exchange.Filter(query)
	if err != nil {
		return err
	}
	found, err := s.Page(r.Context(), f, query.Get("cursor"), limit)
	if err != nil {
		return err
	}
	page := decisionPage{Total: found.Total, Health: found.Health}
	if page.Decisions, err = s.listed(r.Context(), found.Entries...); err != nil {
		return err
	}
	if found.Next != "" {
		query.Set("cursor", found.Next)
		page.Next = new(r.URL.Path + "?" + query.Encode())
	}
	answer(w, http.StatusOK, page)
	return nil
}

// listed gives entries as replenish list writes them.
func (s *server) listed(ctx context.Context, entries ...worklist.Entry) ([]json.RawMessage, error) {
	var lines bytes.Buffer
	err := export.JSON(ctx, &lines, s.Worklist, func(yield func(worklist.Entry, error) bool) {
		for _, e := range entries {
			if !yield(e, nil) {
				return
			}
		}
	})
	records := []json.RawMessage{}
	for line := range bytes.Lines(lines.Bytes()) {
		records = append(records, line)
	}
	return records, err
}

func (s *server) decision(w http.ResponseWriter, r *http.Request) error {
	ctx := r.Context()
	var id schemas.DecisionID
	if err := id.UnmarshalText([]byte(r.PathValue("id"))); err != nil {
		return exchange.Refuse(schemas.RefusedNotFound, "%v.", err)
	}
	if err := s.Worklist.Announce(ctx); err != nil {
		return err
	}
	e, err := s.Worklist.FindByDecision(ctx, id)
	if err != nil {
		return err
	}
	if e.Decision == id {
		current, err := s.listed(ctx, e)
		if err == nil {
			answer(w, http.StatusOK, current[0])
		}
		return err
	}
	earlier, err := s.Worklist.Ledger.Records(ctx, []schemas.DecisionID{id})
	if errors.Is(err, ledger.ErrNotFound) {
		return exchange.Refuse(schemas.RefusedNotFound, "Decision %s has just been pruned.", id)
	} else if err == nil {
		answer(w, http.StatusOK, json.RawMessage(earlier[0]))
	}
	return err
}
