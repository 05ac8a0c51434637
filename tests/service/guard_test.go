package service

import (
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.temporal.io/api/enums/v1"

	"github.com/replenish/replenish/tests/harness"
)

func TestOtherHostsAndOriginsAreRefused(t *testing.T) {
	t.Parallel()
	_, _, s, w := serveERP(t, map[string]string{"A": harness.Blank})
	for _, request := range []struct{ method, base, path string }{
		{http.MethodGet, s.URL, "/"},
		{http.MethodGet, s.URL, "/v1/decisions"},
		{http.MethodGet, s.URL, "/metrics"},
		{http.MethodPost, s.URL, "/v1/sources/erp/stock-changed"},
		{http.MethodGet, s.UI, "/"},
		{http.MethodGet, s.UI, "/api/v1/namespaces/default/workflows"},
		{http.MethodPost, s.UI, "/api/v1/namespaces/default/workflows/stock%2Ferp/signal/fresh-snapshot"},
	} {
		status := func(headers ...string) int {
			status, _ := harness.HTTP(t, request.method, request.base+request.path, "{}", headers...)
			return status
		}
		require.Equal(t, http.StatusForbidden, status("Host", "shop.example"), request)
		require.Equal(t, http.StatusForbidden, status("Origin", "http://shop.example"), request)
		require.Contains(t, []int{http.StatusOK, http.StatusAccepted}, status("Origin", request.base), request)
	}
	// A signal that arrives during a workflow task joins the history only after it.
	signals := func() int { return w.Count("stock/erp", enums.EVENT_TYPE_WORKFLOW_EXECUTION_SIGNALED) }
	s.Until("the signals were recorded", func() bool { return signals() >= 2 })
	require.Equal(t, 2, signals(), "one from the webhook and one from the UI")
}

func TestATokenGuardsAllButHealth(t *testing.T) {
	t.Parallel()
	f := harness.NewFolder(t)
	f.Env = append(f.Env, "REPLENISH_TOKEN=a-long-token")
	s := f.Serve()
	for _, path := range []string{"/", "/metrics", "/v1/decisions"} {
		without, _ := harness.HTTP(t, http.MethodGet, s.URL+path, "")
		with, _ := harness.HTTP(t, http.MethodGet, s.URL+path, "", "Authorization", "Bearer a-long-token")
		require.Equal(t, [2]int{http.StatusUnauthorized, http.StatusOK}, [2]int{without, with}, path)
	}
}

// requireRefusal requires exit 2 and a single line.
func requireRefusal(t *testing.T, result harness.Result, words ...string) {
	t.Helper()
	require.Equal(t, 2, result.Code, result.Stderr)
	require.Equal(t, 1, strings.Count(result.Stderr, "\n"), result.Stderr)
	for _, word := range words {
		require.Contains(t, result.Stderr, word)
	}
}

func TestAnAddressOffLoopbackIsRefused(t *testing.T) {
	t.Parallel()
	// Reserved for documentation, so that even a broken guard could not listen there.
	const elsewhere = "192.0.2.1:8080"
	f := harness.NewFolder(t)
	requireRefusal(t, f.StartServing("--listen", elsewhere).Wait(), "REPLENISH_TOKEN")
	requireRefusal(t, f.Call("inventory", f.Write("stock.csv", stockFile("1", "2")), "--as-of", "saved", "--listen", elsewhere), "REPLENISH_TOKEN")
	f.Env = append(f.Env, "REPLENISH_TOKEN=a-long-token")
	for _, flag := range []string{"--temporal-listen", "--ui-listen"} {
		requireRefusal(t, f.StartServing(flag, elsewhere).Wait(), flag, "not a loopback address")
	}
}

func TestAPortInUseIsOneMessage(t *testing.T) {
	t.Parallel()
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer func() { _ = taken.Close() }()
	for _, flag := range []string{"--listen", "--temporal-listen", "--ui-listen"} {
		requireRefusal(t, harness.NewFolder(t).StartServing(flag, taken.Addr().String()).Wait(), taken.Addr().String(), "in use", flag)
	}
}
