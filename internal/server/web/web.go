// Package web serves the planner's page. It expects to stand behind listen.Protect.
package web

import (
	"cmp"
	"context"
	"embed"
	"html/template"
	"log/slog"
	"net/http"
	"time"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/present"
	"github.com/replenish/replenish/internal/server/upload"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/schemas"
)

// Options are what the page depends on.
type Options struct {
	Worklist *worklist.Worklist
	Config   *config.Config
	Links    present.Links
	// Notify sends fresh-snapshot. No items means every held item.
	Notify func(context.Context, schemas.SourceName, []schemas.Item) error
	// Confirm starts a run that believes the source, and returns when that ends or the context does.
	Confirm func(context.Context, schemas.SourceName) error
	// Inbox takes uploads. Without one, the page has only the lists.
	Inbox *upload.Inbox
	// Who signs takes and snoozes, unless the browser signed in with a name.
	Who string
	Log *slog.Logger
	// Zone is the one that times are shown in, and dates are read in. Nil is the machine's.
	Zone *time.Location
}

//go:embed templates static
var files embed.FS

// contentPolicy lets a page load only its own files, run no inline script and post only to itself.
const contentPolicy = "default-src 'none'; style-src 'self'; script-src 'self'; connect-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

type server struct {
	Options
	templates *template.Template
	notices   notices
	menus     menus
}

// New returns the handler of the page.
func New(o Options) http.Handler {
	o.Log, o.Zone = cmp.Or(o.Log, slog.Default()), cmp.Or(o.Zone, time.Local)
	s := &server{Options: o}
	// The worklist and its sheets take their days from its clock.
	s.Worklist = new(*o.Worklist)
	s.Worklist.Now = func() time.Time { return o.Worklist.Now().In(o.Zone) }
	s.templates = template.Must(template.New("").Funcs(s.functions()).ParseFS(files, "templates/*.html"))

	mux := http.NewServeMux()
	mux.Handle("/", s.page(unknownAddress))
	mux.Handle("GET /{$}", s.page(s.first))
	mux.Handle("GET /suppliers", s.page(s.suppliers))
	mux.Handle("GET /open", s.page(s.open))
	mux.Handle("GET /supplier", s.page(s.supplier))
	mux.Handle("POST /supplier/record", s.action(s.recordDraft))
	mux.Handle("POST /supplier/find", s.action(s.findMore))
	mux.Handle("POST /supplier/total", s.form(s.draftTotal))
	mux.Handle("POST /supplier/sheet/{format}", s.form(s.draftSheet))
	mux.Handle("GET /supplier/sheet/{format}", s.page(s.wholeSheet))
	mux.Handle("GET /taken", s.page(s.orders))
	mux.Handle("GET /order", s.page(s.order))
	mux.Handle("GET /order/sheet/{format}", s.page(s.orderSheet))
	mux.Handle("POST /order/correct", s.action(s.amendOrder(ledger.Corrected)))
	mux.Handle("POST /order/cancel", s.action(s.amendOrder(ledger.Cancelled)))
	mux.Handle("POST /order/shown", s.action(s.amendOrder(ledger.SaidShown)))
	mux.Handle("POST /hand-in", s.action(s.handIn))
	mux.Handle("GET /actions", s.page(s.actions))
	mux.Handle("POST /undo", s.action(s.undo))
	mux.Handle("GET /chase", s.page(s.chase))
	mux.Handle("GET /held", s.page(s.held))
	mux.Handle("GET /items", s.page(s.entries(allItems, "items.html", func(f frame) int { return f.Items })))
	mux.Handle("GET /overstock", s.page(s.overstock))
	mux.Handle("GET /snoozed", s.page(s.entries(snoozed, "snoozed.html", func(f frame) int { return f.Snoozed })))
	mux.Handle("GET /item", s.page(s.item))
	mux.Handle("GET /download/{format}", s.page(s.download))
	mux.Handle("GET /retained/{decision}", s.page(s.record))
	mux.Handle("GET /retained/{decision}/{digest}", s.page(s.reply))
	mux.Handle("POST /take", s.action(s.take))
	mux.Handle("POST /transfer", s.action(s.transfer))
	mux.Handle("POST /take/correct", s.action(s.amend(ledger.Corrected)))
	mux.Handle("POST /take/cancel", s.action(s.amend(ledger.Cancelled)))
	mux.Handle("POST /take/shown", s.action(s.amend(ledger.SaidShown)))
	mux.Handle("POST /take/not-shown", s.action(s.amend(ledger.SaidNot)))
	mux.Handle("POST /snooze", s.action(s.snooze))
	mux.Handle("POST /snooze/cancel", s.action(s.cancelSnooze))
	mux.Handle("POST /forget", s.action(s.forget))
	mux.Handle("POST /check", s.action(s.checkAgain))
	mux.Handle("GET /levels", s.page(s.changedLevels))
	mux.Handle("POST /levels", s.action(s.setLevels))
	mux.Handle("POST /confirm", s.action(s.confirm))
	mux.Handle("GET /static/{file}", http.FileServerFS(files))
	routes := s.withUploads(mux)

	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", contentPolicy)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Referrer-Policy", "same-origin")
		// The back button must not show a list from before a take.
		w.Header().Set("Cache-Control", "no-store")
		routes.ServeHTTP(w, r)
	})
}
