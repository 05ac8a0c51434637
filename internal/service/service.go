// Package service is what stays up: the page and webhook, health and metrics, schedules, and the
// watching of files and MCP resources.
package service

import (
	"context"
	"net/http"
	"time"

	"go.temporal.io/sdk/client"
	"golang.org/x/sync/errgroup"

	"github.com/replenish/replenish/internal/app"
	"github.com/replenish/replenish/internal/metrics"
	"github.com/replenish/replenish/internal/report"
	"github.com/replenish/replenish/internal/web"
	"github.com/replenish/replenish/schemas"
	"github.com/replenish/replenish/starter"
)

// Service is a process that has a worker and stays up.
type Service struct {
	App      *app.App
	Temporal client.Client
	Links    report.Links
	Metrics  *metrics.Registry
	Endpoint Endpoint
}

// ServeHealth serves only /healthz and /metrics, until ctx ends.
func (s *Service) ServeHealth(ctx context.Context) error { return s.Endpoint.Serve(ctx, s.routes()) }

// Serve brings schedules into line with the configuration, then serves and watches until ctx ends.
func (s *Service) Serve(ctx context.Context, ready func()) error {
	client := starter.New(s.Temporal)
	// Started in the wrong folder, it has no configuration, which is not one with no schedules.
	if s.App.Config.Path != "" {
		if err := client.SyncSchedules(ctx, s.App.Config.Schedules); err != nil {
			return err
		}
	}
	watching := &watching{app: s.App, starter: client, running: map[schemas.SourceName]*watcher{}}
	defer watching.stop()
	if err := watching.refresh(ctx); err != nil {
		return err
	}

	routes := s.routes()
	routes.Handle("/", web.New(web.Options{
		Worklist: s.App.Worklist, Config: s.App.Config, Links: s.Links, Who: "the web page", Log: s.App.Log,
		Notify: (&merger{send: client.Notify}).notify,
		Paused: func(ctx context.Context) map[schemas.SourceName]bool {
			if len(s.App.Config.Schedules) == 0 {
				return nil
			}
			ctx, cancel := context.WithTimeout(ctx, time.Second)
			defer cancel()
			paused, _ := client.Paused(ctx) // the page is still right without it
			return paused
		},
	}))
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return s.Endpoint.Serve(ctx, routes) })
	group.Go(func() error { watching.keepFresh(ctx); return nil })
	ready()
	return group.Wait()
}

func (s *Service) routes() *http.ServeMux {
	routes := http.NewServeMux()
	routes.Handle("GET /metrics", s.Metrics.Handler())
	routes.HandleFunc("GET /healthz", s.health)
	return routes
}

// health needs no token, so it says which part is down and nothing more.
func (s *Service) health(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), 5*time.Second)
	defer cancel()
	if app.CheckRoom(s.App.Dir) != nil {
		http.Error(w, "the disk is full", http.StatusServiceUnavailable)
	} else if err := s.App.Ledger.Ping(ctx); err != nil {
		http.Error(w, "the ledger cannot be read", http.StatusServiceUnavailable)
	} else if _, err := s.Temporal.CheckHealth(ctx, nil); err != nil {
		http.Error(w, "Temporal cannot be reached", http.StatusServiceUnavailable)
	} else {
		_, _ = w.Write([]byte("ok\n"))
	}
}
