package cli

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"os"

	"github.com/spf13/cobra"

	"github.com/replenish/replenish/internal/app"
	"github.com/replenish/replenish/internal/server"
	"github.com/replenish/replenish/internal/server/listen"
	"github.com/replenish/replenish/internal/temporal/cluster"
	"github.com/replenish/replenish/internal/temporal/connect"
	"github.com/replenish/replenish/internal/temporal/metrics"
	"github.com/replenish/replenish/internal/temporal/work"
)

const (
	defaultListen = "127.0.0.1:8080"
	anyFreePort   = "127.0.0.1:0"
	// tokenVariable holds the token that our endpoints need when they are not on loopback.
	tokenVariable = "REPLENISH_TOKEN"
	// These name the PEM files with which our endpoints speak HTTPS.
	certificateVariable, keyVariable = "REPLENISH_TLS_CERT", "REPLENISH_TLS_KEY"
)

func (c *cli) serve() *cobra.Command {
	var listen string
	options := connect.Options{}
	command := &cobra.Command{
		Use:   "serve",
		Short: "Stay up: worker, schedules, watching, webhook, the page and Temporal UI",
		Long: `Runs until stopped. Everything listens on loopback; to listen elsewhere, set ` + tokenVariable + `.
With TEMPORAL_ADDRESS or a Temporal profile it uses that cluster in place of the embedded one.`,
		Example: `  replenish serve
  replenish serve --listen 127.0.0.1:9090 --ui-listen 127.0.0.1:9233`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return c.stayUp(command.Context(), listen, options, func(ctx context.Context, s *server.Server) error {
				return s.Serve(ctx, func() { s.App.Log.InfoContext(ctx, "ready", "page", s.Endpoint.URL(), "temporal_ui", s.Links.UI) })
			})
		},
	}
	flags := command.Flags()
	flags.StringVar(&listen, "listen", defaultListen, "the `ADDRESS` of the page, webhook, health and metrics")
	flags.StringVar(&options.TemporalAddress, "temporal-listen", connect.DefaultTemporalAddress, "the loopback `ADDRESS` of the embedded Temporal")
	flags.StringVar(&options.UIAddress, "ui-listen", connect.DefaultUIAddress, "the loopback `ADDRESS` of Temporal UI")
	return command
}

func (c *cli) worker() *cobra.Command {
	var listen string
	command := &cobra.Command{
		Use:   "worker",
		Short: "Run only a worker, for an external Temporal",
		Long: `Serves the cluster named by Temporal's standard settings: TEMPORAL_ADDRESS, TEMPORAL_NAMESPACE,
TEMPORAL_API_KEY, TEMPORAL_TLS and the like, or a profile. Workers on several machines share a
PostgreSQL ledger.`,
		Example: "  TEMPORAL_ADDRESS=127.0.0.1:7233 replenish worker --listen 127.0.0.1:8081",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if _, named, err := cluster.External(); err != nil || !named {
				return usage(cmp.Or(err, errors.New("worker needs a cluster: set TEMPORAL_ADDRESS or a Temporal profile. On one machine, replenish serve has its own")))
			}
			return c.stayUp(command.Context(), listen, connect.Options{}, func(ctx context.Context, s *server.Server) error {
				s.App.Log.InfoContext(ctx, "ready", "health", s.Endpoint.URL()+"/healthz")
				return s.ServeHealth(ctx)
			})
		},
	}
	command.Flags().StringVar(&listen, "listen", anyFreePort, "the `ADDRESS` of /healthz and /metrics")
	return command
}

// stayUp runs a long-lived worker and serve beside it. Being told to stop is how it succeeds.
func (c *cli) stayUp(ctx context.Context, listen string, options connect.Options, serve func(context.Context, *server.Server) error) error {
	if _, err := c.loadConfig(); err != nil {
		return err
	}
	endpoint, err := openEndpoint(listen)
	if err != nil {
		// The port's owner is most often the same command, already running.
		return cmp.Or(connect.CheckNotServed(c.dataDir), err)
	}
	defer func() { _ = endpoint.Close() }()

	log := c.logger(slog.LevelInfo)
	slog.SetDefault(log)
	err = c.withLoggingApp(ctx, creating, log, func(a *app.App) error {
		if err := a.PrepareToServe(ctx); err != nil {
			return err
		}
		registry := metrics.New(a)
		options.Kind, options.Metrics, options.SDKLog = work.LongLived, registry.Temporal(), c.logger(slog.LevelWarn)
		return connect.Use(ctx, a, options, func(ctx context.Context, s *connect.Session) error {
			return serve(ctx, &server.Server{App: a, Temporal: s.Temporal, Links: s.Links, Metrics: registry, Endpoint: endpoint})
		})
	})
	if ctx.Err() != nil {
		return nil // whatever was cut short is retried by the next worker
	}
	return err
}

// openEndpoint opens one of our own endpoints, protected as the environment says.
func openEndpoint(address string) (listen.Endpoint, error) {
	endpoint, err := listen.On(address, os.Getenv(tokenVariable))
	if err != nil {
		return endpoint, usagef("--listen: %w", err)
	}
	if certificate, key := os.Getenv(certificateVariable), os.Getenv(keyVariable); certificate != "" || key != "" {
		if err := endpoint.UseTLS(certificate, key); err != nil {
			return endpoint, errors.Join(usagef("%s and %s: %w", certificateVariable, keyVariable, err), endpoint.Close())
		}
	}
	return endpoint, nil
}
