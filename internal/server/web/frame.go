package web

import (
	"bytes"
	"cmp"
	"html/template"
	"net/http"
	"strings"
	"time"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/present"
	"github.com/replenish/replenish/internal/present/phrase"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/schemas"
)

// frame is what every view has around it: the tabs with their counts, the sources and a notice.
type frame struct {
	Title string
	// Tab is the path of the tab that the view belongs to, Path the view's own, and Here its whole address.
	Tab, Path, Here                         string
	Open, Taken, Late, Held, Snoozed, Items int
	// SnoozedHolds are among Snoozed, and not among Held.
	SnoozedHolds int
	Sources      []present.SourceStatus
	Notice       *notice
	Draft        draft
	TemporalUI   string
}

func (s *server) frame(r *http.Request, tab, title string) (frame, error) {
	ctx, query := r.Context(), r.URL.Query()
	f := frame{
		Title: title, Tab: tab, Path: r.URL.Path, Here: address(r.URL.Path, query, noticeParameter, ""),
		Notice: s.notices.take(query.Get(noticeParameter)), TemporalUI: s.Links.Workflows(),
	}
	if f.Notice != nil {
		f.Draft = f.Notice.draft
	}
	var errs [5]error
	f.Sources, errs[0] = present.Statuses(ctx, s.Worklist, s.Config)
	f.Open, errs[1] = s.Worklist.Count(ctx, ledger.Filter{Open: true})
	f.Taken, f.Snoozed, errs[2] = s.Worklist.Ledger.CountMarked(ctx, "", s.Worklist.Now())
	f.Late, errs[3] = s.Worklist.Count(ctx, ledger.Filter{Chase: true})
	if f.Snoozed > 0 {
		f.SnoozedHolds, errs[4] = s.Worklist.Count(ctx, ledger.Filter{Outcome: schemas.Hold, Snoozed: true})
	}
	for _, source := range f.Sources {
		f.Held, f.Items = f.Held+present.CountHeld(source.Holds), f.Items+source.Items
	}
	return f, cmp.Or(errs[:]...)
}

// page answers a handler's error as a page.
func (s *server) page(handle handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		err := handle(w, r)
		if err == nil {
			return
		}
		refused := s.refusalOf(r, err)
		view := struct{ Title, Message string }{http.StatusText(refused.status), refused.message}
		if s.render(w, refused.status, "error.html", view) != nil {
			http.Error(w, refused.message, refused.status)
		}
	})
}

// render writes nothing unless the whole page can be written.
func (s *server) render(w http.ResponseWriter, status int, name string, view any) error {
	var page bytes.Buffer
	if err := s.templates.ExecuteTemplate(&page, name, view); err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = page.WriteTo(w) // It fails only when the client has gone.
	return nil
}

func (s *server) functions() template.FuncMap {
	return template.FuncMap{
		"when":        func(t time.Time) string { return present.When(t, s.Zone) },
		"day":         func(t time.Time) string { return present.Day(t, s.Zone) },
		"relative":    func(t time.Time) string { return present.Relative(t, s.Worklist.Now()) },
		"since":       func(t time.Time) string { return schemas.Spoken(max(0, s.Worklist.Now().Sub(t))) },
		"inDays":      func(days int) string { return s.Worklist.Now().In(s.Zone).AddDate(0, 0, days).Format(time.DateOnly) },
		"standing":    func(e worklist.Entry) string { return reworded(present.StateWords(e, s.Zone)) },
		"deed":        func(m ledger.Mark) string { return markWords(m, s.Zone) },
		"words":       func(state schemas.CheckState) string { return strings.ReplaceAll(string(state), "_", " ") },
		"isoDay":      func(t time.Time) string { return t.In(s.Zone).Format(time.DateOnly) },
		"describe":    func(t ledger.Take) string { return worklist.Describe(t, s.Zone) },
		"progress":    func(t ledger.Take) string { return present.Progress(t, s.Worklist.Now(), s.Zone) },
		"takeWords":   func(t ledger.Take) string { return present.TakeWords(t, s.Worklist.Now(), s.Zone) },
		"reworded":    reworded,
		"deedWords":   deedWords,
		"upper":       phrase.Upper,
		"amount":      present.Amount,
		"worth":       present.Worth,
		"uncosted":    present.Uncosted,
		"totalWords":  present.TotalWords,
		"party":       present.Party,
		"shortBy":     present.ShortBy,
		"orderOn":     present.OrderOn,
		"packs":       present.Packs,
		"offer":       present.OfferWords,
		"lateWords":   lateWords,
		"orderWords":  present.OrderWords,
		"choice":      func() string { return present.Choice },
		"stock":       stockWords,
		"orderLink":   orderLink,
		"orderOf":     orderOf,
		"token":       takeToken,
		"undelivered": present.AlertTrouble,
		"earlier":     present.Earlier,
		"pressing":    present.Pressing,
		"stale":       present.StaleAdvice,
		"age":         present.Age,
		"lasts":       present.Lasts,
		"verdict":     present.Verdict,
		"mark":        present.CheckMark,
		"count":       schemas.Count,
		"grouped":     schemas.Grouped,
		"itemLink":    itemLink,
		"gauge":       gaugeOf,
		"link":        func(path string, pairs ...string) string { return address(path, nil, pairs...) },
	}
}
