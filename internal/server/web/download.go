package web

import (
	"cmp"
	"context"
	"mime"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/present"
	"github.com/replenish/replenish/internal/present/export"
	"github.com/replenish/replenish/internal/present/phrase"
	"github.com/replenish/replenish/internal/stages/checkpoint"
	"github.com/replenish/replenish/internal/worklist"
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
	name, list, err := s.listed(r.Context(), filter, r.URL.Query().Get(viewParameter))
	if err != nil {
		return err
	}
	return s.send(w, r, name+"-"+s.today(), list)
}

func (s *server) listed(ctx context.Context, f ledger.Filter, view string) (name string, list export.Download, err error) {
	switch {
	case view == suppliersView:
		suppliers, err := s.suppliersOf(ctx, f)
		return "suppliers", export.Suppliers(suppliers), err
	case f.Overstock:
		over, err := s.Worklist.Overstock(ctx, f)
		return "overstock", export.Overstock(over), err
	case f.Chase:
		chase, err := present.ToChase(ctx, s.Worklist, f)
		return "to-chase", export.Chase(chase.Groups), err
	case f.Taken:
		return "ordered", export.Takes(s.Worklist.Taken(ctx, f)), nil
	default:
		return "replenish", export.Items(s.Worklist.List(ctx, f)), nil
	}
}

func (s *server) today() string { return s.Worklist.Now().Format(time.DateOnly) }

// send writes a file in the format that the address ends with.
func (s *server) send(w http.ResponseWriter, r *http.Request, name string, file export.Download) (err error) {
	switch r.PathValue("format") {
	case "csv":
		attach(w, name+".csv", "text/csv; charset=utf-8")
		err = file.CSV(w)
	case "xlsx":
		attach(w, name+".xlsx", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet")
		err = file.XLSX(w)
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

// sendSheet gives a supplier's sheet as a file, or as a page to print.
func (s *server) sendSheet(w http.ResponseWriter, r *http.Request, sheet export.OrderSheet) error {
	name := phrase.Join(" ", cmp.Or(sheet.Ref, "Order "+sheet.Date.String()), sheet.Supplier)
	if r.PathValue("format") != "print" {
		return s.send(w, r, strings.Join(wordsInAName.FindAllString(schemas.Clip(name, 100), -1), "-"), sheet)
	}
	return s.render(w, http.StatusOK, "print.html", struct {
		Title string
		export.OrderSheet
		Total worklist.Total
	}{name, sheet, worklist.TotalOf(sheet.Lines)})
}

var wordsInAName = regexp.MustCompile(`[\pL\pM\pN]+`)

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
