// Package web serves the planner's page and the HTTP API. It expects to stand behind guard.Protect.
package web

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/report"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/schemas"
)

// Options are what the page depends on.
type Options struct {
	Worklist *worklist.Worklist
	Config   *config.Config
	Links    report.Links
	// Notify sends fresh-snapshot. No items means every held item.
	Notify func(context.Context, schemas.SourceName, []schemas.Item) error
	// Paused says which sources' schedules are paused. It may be nil.
	Paused func(context.Context) map[schemas.SourceName]bool
	// Who signs takes and snoozes, unless the browser signed in with a name.
	Who string
	Log *slog.Logger
}

type server struct {
	Options
}

// New returns the handler of the page and of /v1.
func New(o Options) http.Handler {
	o.Log = cmp.Or(o.Log, slog.Default())
	s := &server{Options: o}
	mux := http.NewServeMux()
	mux.Handle("GET /v1/decisions", s.api(s.decisions))
	mux.Handle("POST /v1/sources/{source}/stock-changed", s.api(s.stockChanged))
	return mux
}
