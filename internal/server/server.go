// Package server is what stays up: the page, the API and MCP, health and metrics, schedules, and the
// watching of files and MCP resources.
package server

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"time"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"
	"golang.org/x/sync/errgroup"

	"github.com/replenish/replenish/internal/app"
	"github.com/replenish/replenish/internal/present"
	"github.com/replenish/replenish/internal/server/api"
	"github.com/replenish/replenish/internal/server/decisionmcp"
	"github.com/replenish/replenish/internal/server/exchange"
	"github.com/replenish/replenish/internal/server/listen"
	"github.com/replenish/replenish/internal/server/watch"
	"github.com/replenish/replenish/internal/server/web"
	"github.com/replenish/replenish/internal/temporal/metrics"
	"github.com/replenish/replenish/internal/version"
	"github.com/replenish/replenish/schemas"
	"github.com/replenish/replenish/starter"
)

// Server is a process that has a worker and stays up.
type Server struct {
	App      *app.App
	Temporal client.Client
	Links    present.Links
	Metrics  *metrics.Registry
	Endpoint listen.Endpoint
}

// ServeHealth serves only /healthz and /metrics, until ctx ends.
func (s *Server) ServeHealth(ctx context.Context) error { return s.Endpoint.Serve(ctx, s.routes()) }

// Serve brings schedules into line with the configuration, then serves and watches until ctx ends.
func (s *Server) Serve(ctx context.Context, ready func()) error {
	client := starter.New(s.Temporal).OnQueue(s.App.Config.TaskQueue)
	// Started in the wrong folder, it has no configuration, which is not one with no schedules.
	if s.App.Config.Path != "" {
		if err := client.SyncSchedules(ctx, s.App.Config.Schedules); err != nil {
			return err
		}
	}
	watching := watch.New(s.App, client)
	defer watching.Stop()
	if err := watching.Refresh(ctx); err != nil {
		return err
	}

	inbox, err := s.openInbox(ctx, client, watching)
	if err != nil {
		return err
	}
	defer inbox.Close()

	routes, notify := s.routes(), (&merger{send: client.Notify}).notify
	x := exchange.New(s.App.Worklist, s.App.Config, s.App.Log)
	api.Register(routes, x, notify)
	routes.Handle("/mcp", decisionmcp.NewServer(version.String(), x).Handler())
	routes.Handle("/", web.New(web.Options{
		Worklist: s.App.Worklist, Config: s.App.Config, Links: s.Links, Who: "the web page", Log: s.App.Log, Inbox: inbox,
		Notify:  notify,
		Confirm: func(ctx context.Context, source schemas.SourceName) error { return confirm(ctx, client, source) },
	}))
	lastMark, err := s.App.Ledger.LastMark(ctx)
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return s.Endpoint.Serve(ctx, routes, web.UploadPath) })
	group.Go(func() error { watching.KeepFresh(ctx); return nil })
	group.Go(func() error { s.followTemporal(ctx); return nil })
	group.Go(func() error { s.logTakes(ctx, lastMark); return nil })
	ready()
	return group.Wait()
}

// confirm reports a run that could not read its source in that run's own words.
func confirm(ctx context.Context, client *starter.Client, source schemas.SourceName) error {
	id, err := client.StartWith(ctx, source, schemas.Once{Confirm: true})
	if err != nil {
		return errors.New("the run could not be started; try again in a moment")
	}
	result, err := client.Wait(ctx, id)
	if refused, ok := errors.AsType[*temporal.ApplicationError](err); ok {
		return errors.New(refused.Message())
	}
	if err != nil {
		return cmp.Or(ctx.Err(), err)
	}
	if result.Problem != "" {
		return errors.New(result.Problem)
	}
	return nil
}

func (s *Server) routes() *http.ServeMux {
	routes := http.NewServeMux()
	routes.Handle("GET /metrics", s.Metrics.Handler())
	routes.HandleFunc("GET /healthz", s.health)
	return routes
}

// health needs no token, so it says which part is down and nothing more.
func (s *Server) health(w http.ResponseWriter, r *http.Request) {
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
