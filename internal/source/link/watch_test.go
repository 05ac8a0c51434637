package link_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/source/link"
	"github.com/replenish/replenish/schemas"
)

const changes = "stock://changes"

// watch starts watching, and returns a function that waits for the next call of changed.
func watch(t *testing.T, l *link.Link, renewal time.Duration) (next func()) {
	t.Helper()
	ctx, stop := context.WithCancel(t.Context())
	changed, done := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(done)
		l.Watch(ctx, changes, renewal, func() {
			select {
			case changed <- struct{}{}:
			case <-ctx.Done():
			}
		}, func(schemas.Fault) {})
	}()
	t.Cleanup(func() { stop(); <-done })
	return func() {
		t.Helper()
		select {
		case <-changed:
		case <-time.After(time.Minute):
			t.Fatal("changed was not called")
		}
	}
}

func TestWatch(t *testing.T) {
	t.Parallel()
	for _, edition := range []string{"2025-11-25", "2026-07-28"} {
		for _, transport := range []string{"in process", "HTTP"} {
			start := func(t *testing.T) (server *mcp.Server, l *link.Link, cut func()) {
				server = sdkServer()
				if transport != "HTTP" {
					return server, open(t, config.Source{Edition: edition}, server, nil), nil
				}
				front := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server },
					&mcp.StreamableHTTPOptions{Stateless: edition == "2026-07-28"}))
				t.Cleanup(front.Close)
				return server, open(t, config.Source{URL: front.URL, Edition: edition}, nil, nil), front.CloseClientConnections
			}
			t.Run("updates/"+edition+"/"+transport, func(t *testing.T) {
				t.Parallel()
				server, l, cut := start(t)
				next := watch(t, l, time.Hour)
				update := func() {
					require.NoError(t, server.ResourceUpdated(t.Context(), &mcp.ResourceUpdatedNotificationParams{URI: changes}))
					next()
				}
				next()
				update()
				call(t, l, "stock")
				if cut != nil {
					cut()
					next()
				}
				update()
			})
			t.Run("renewal/"+edition+"/"+transport, func(t *testing.T) {
				t.Parallel()
				_, l, _ := start(t)
				next := watch(t, l, time.Millisecond)
				for range 3 {
					next()
				}
			})
		}
	}
}
