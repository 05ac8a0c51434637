package web

import (
	"mime"
	"net/http"
	"time"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/present/export"
	"github.com/replenish/replenish/internal/stages/checkpoint"
	"github.com/replenish/replenish/schemas"
)

func attach(w http.ResponseWriter, name, contentType string) {
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
}

// download writes every page of a list.
func (s *server) download(w http.ResponseWriter, r *http.Request) error {
	filter, err := filterOf(r.URL.Query())
	if err != nil {
		return err
	}
	name := "replenish-" + s.Worklist.Now().In(s.Zone).Format(time.DateOnly)
	entries := s.Worklist.List(r.Context(), filter)
	switch r.PathValue("format") {
	case "csv":
		attach(w, name+".csv", "text/csv; charset=utf-8")
		err = export.CSV(w, entries)
	case "xlsx":
		attach(w, name+".xlsx", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet")
		err = export.XLSX(w, entries)
	default:
		return refuse(http.StatusNotFound, "A list downloads as csv or xlsx.")
	}
	if err != nil {
		s.Log.WarnContext(r.Context(), "a download broke off", "error", err)
		// Breaking the connection is the only way left to keep half a list from passing for a whole one.
		panic(http.ErrAbortHandler)
	}
	return nil
}

// record downloads a decision as stored.
func (s *server) record(w http.ResponseWriter, r *http.Request) error {
	id, err := parseID(r.PathValue("decision"))
	if err != nil {
		return err
	}
	records, err := s.Worklist.Ledger.Records(r.Context(), []schemas.DecisionID{id})
	if err != nil {
		return err
	}
	attach(w, id.String()+".json", "application/json")
	_, _ = w.Write(append(records[0], '\n')) // It fails only when the client has gone.
	return nil
}

// reply downloads a source's reply byte for byte, so that its SHA-256 sum is its digest.
func (s *server) reply(w http.ResponseWriter, r *http.Request) error {
	id, err := parseID(r.PathValue("decision"))
	if err != nil {
		return err
	}
	for _, part := range []ledger.PartName{ledger.Evidence, ledger.Lookups} {
		replies, err := checkpoint.Retained(r.Context(), s.Worklist.Ledger, schemas.PassID(id.Pass()), part)
		if err != nil {
			return err
		}
		for _, reply := range replies {
			if string(reply.Digest) == r.PathValue("digest") {
				attach(w, string(reply.Digest)+".json", "application/json")
				_, _ = w.Write(reply.Bytes)
				return nil
			}
		}
	}
	return refuse(http.StatusNotFound, "Decision %s retains no reply with that digest.", id)
}
