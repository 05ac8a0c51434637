// Package connect gives a command a Temporal client, and a worker if it needs one: an external
// cluster's, another process's embedded server, or its own.
package connect

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/interceptor"
	"go.temporal.io/sdk/log"
	sdk "go.temporal.io/sdk/worker"

	"github.com/replenish/replenish/internal/app"
	"github.com/replenish/replenish/internal/present"
	"github.com/replenish/replenish/internal/temporal/cluster"
	"github.com/replenish/replenish/internal/temporal/tracing"
	"github.com/replenish/replenish/internal/temporal/work"
	"github.com/replenish/replenish/internal/version"
	"github.com/replenish/replenish/starter"
)

// Options say what kind of session a command needs.
type Options struct {
	Kind work.Kind
	// Embedded ignores any external cluster that the environment names.
	Embedded bool
	// TemporalAddress and UIAddress are where an embedded server listens. With no TemporalAddress
	// it takes a free port; with no UIAddress it has no UI.
	TemporalAddress, UIAddress string
	Metrics                    client.MetricsHandler
	// SDKLog takes the Temporal SDK's own messages. Nil discards them.
	SDKLog *slog.Logger
}

// Session is a connection to Temporal with a worker behind it.
type Session struct {
	*starter.Client
	Temporal client.Client
	Links    present.Links

	app     *app.App
	options Options
	tracing []interceptor.ClientInterceptor
	fail    context.CancelCauseFunc
	// background is whatever may yet start a server or a worker.
	background sync.WaitGroup
	// stops undo what was started, last first. Only one goroutine at a time adds to them.
	stops []func()
}

// Use opens a session, runs do, and closes the session. If the server or the worker fails
// meanwhile, do's context ends and Use returns that failure.
func Use(ctx context.Context, a *app.App, o Options, do func(context.Context, *Session) error) error {
	external, named, err := cluster.External()
	if err != nil && !o.Embedded {
		return err
	}
	interceptors, flush := tracing.Start(ctx, a.Log)
	defer flush()
	s := &Session{app: a, options: o, tracing: interceptors}
	inner, fail := context.WithCancelCause(ctx)
	s.fail = fail
	defer s.close()
	s.background.Go(func() { s.reportFullDisk(inner) })

	if named && !o.Embedded {
		err = s.joinCluster(inner, external)
	} else {
		err = s.hostOrAttach(inner)
	}
	if err == nil {
		s.Client = starter.New(s.Temporal).OnQueue(s.app.Config.TaskQueue)
		err = do(inner, s)
	}
	if cause := context.Cause(inner); ctx.Err() == nil && cause != nil && !errors.Is(cause, context.Canceled) {
		return cause
	}
	return err
}

func (s *Session) close() {
	s.fail(nil)
	s.background.Wait()
	for _, stop := range slices.Backward(s.stops) {
		stop()
	}
	if s.Temporal != nil {
		s.Temporal.Close()
	}
}

func (s *Session) complete(ctx context.Context, options client.Options) client.Options {
	handler := cmp.Or(s.options.SDKLog, slog.New(slog.DiscardHandler)).Handler()
	options.Logger = log.NewStructuredLogger(slog.New(untilDone{handler, ctx.Done()}))
	options.MetricsHandler, options.Interceptors = s.options.Metrics, s.tracing
	return options
}

func (s *Session) startWorker(ctx context.Context) error {
	// Otherwise the SDK hashes the whole binary, which adds 0.4 s to every command.
	sdk.SetBinaryChecksum(version.String())
	w, err := work.Start(ctx, s.app, s.Temporal, work.Options{Namespace: s.Links.Namespace, Kind: s.options.Kind})
	if err != nil {
		return err
	}
	s.stops = append(s.stops, w.Stop)
	go func() {
		if err := w.Wait(ctx); err != nil {
			s.fail(err)
		}
	}()
	return nil
}
