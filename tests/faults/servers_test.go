//go:build all && unix

package faults

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/source/sourcetest"
	"github.com/replenish/replenish/schemas"
	"github.com/replenish/replenish/tests/harness"
)

func TestPostgresAndTemporalRestartedMidRun(t *testing.T) {
	t.Parallel()
	postgres, temporal, c := harness.StartPostgres(t), harness.StartTemporal(t), newCatalogue(t, 12_000)
	address := postgres.NewDatabase()
	c.Write("replenish.yaml", c.Read("replenish.yaml")+"ledger: "+address+"\n")
	c.Env = append(c.Env, "TEMPORAL_ADDRESS="+temporal.Address)
	worker, url := c.Listening("worker")
	l, run := c.Ledger(address, "shop"), c.Start("run", "--format", "json")

	run.Until("the run was under way", l.Underway)
	postgres.Crash()
	worker.AwaitHealth(url, http.StatusServiceUnavailable)
	worker.Says("will be retried")
	postgres.Start()
	worker.AwaitHealth(url, http.StatusOK)

	l = c.Ledger(address, "shop")
	_, before := l.Latest()
	run.Until("the run had moved on", func() bool { _, decided := l.Latest(); return decided > before })
	temporal.Kill()
	require.True(t, l.Underway(), "the run ended too soon to be harmed twice")
	worker.AwaitHealth(url, http.StatusServiceUnavailable)
	temporal.Start()

	c.requireRan(t, run)
	require.Len(t, l.AllRuns(), 1)
	l.AwaitHolders(harness.Dial(t, temporal.Address))
	l.RequireIntact(c.items)

	temporal.Kill()
	require.Zero(t, worker.Interrupt().Code, "a worker stops even with no Temporal to tell")
}

func TestASourceThatHangsHoldsOnlyItsOwnItem(t *testing.T) {
	t.Parallel()
	f, erp := harness.NewFolder(t), harness.NewERP(t, map[string]string{"hangs": harness.Low, "answers": harness.Low})
	erp.Trouble(func(call sourcetest.Call) (sourcetest.Answer, bool) {
		if call.Text("sku") == "hangs" {
			<-call.Done
		}
		return sourcetest.Answer{}, false
	})
	f.Write("replenish.yaml", strings.Replace(erp.Config(), "list: {tool: list_stock}", "items: [hangs, answers]", 1)+"    timeout: 3s\nretry_for: 1s\n")
	require.Equal(t, map[string]schemas.Reason{"hangs": schemas.SourceUnavailable, "answers": schemas.BelowReorderPoint},
		harness.Reasons(f.Decisions("run", "--batch-size", "2")))
	erp.Trouble(nil)
	require.Equal(t, map[string]schemas.Reason{"hangs": schemas.BelowReorderPoint}, harness.Reasons(f.Decisions("notify")))
	f.Ledger("", "erp").RequireIntact(2)
}

func TestASourceThatDiesMidRun(t *testing.T) {
	t.Parallel()
	c := newCatalogue(t, 6000)
	serve := []string{"inventory", "stock.csv", "--as-of", "saved"}
	inventory, address := c.Listening(serve...)
	// A listing is read whole before anything is decided, so the source must die between two of its pages.
	target, err := url.Parse(address)
	require.NoError(t, err)
	var callsLeft atomic.Int64
	proxy := httptest.NewServer(&httputil.ReverseProxy{ErrorLog: log.New(io.Discard, "", 0), Rewrite: func(r *httputil.ProxyRequest) {
		if r.SetURL(target); callsLeft.Add(-1) == 0 {
			inventory.Kill()
		}
	}})
	t.Cleanup(proxy.Close)
	c.Write("replenish.yaml", fmt.Sprintf(`retry_for: 1s
sources:
  shop: {url: "%s/mcp", list: {tool: list_stock}, get: {tool: list_stock, batch: 200}, max_age: 1d, batch_size: 200}
`, proxy.URL))
	s, l := c.Serve(), c.Ledger("", "shop")
	c.OK("run")
	callsLeft.Store(5)
	c.Call("run")

	down := 0
	for _, d := range c.Decisions("list") {
		if d.Reason != c.want[d.String()] {
			require.Contains(t, []schemas.Reason{schemas.SourceUnavailable, schemas.EvidenceUnresolved}, d.Reason)
			down++
		}
	}
	require.NotZero(t, down)
	l.AwaitHolders(harness.Dial(t, s.Temporal))

	c.Start(append(serve, "--listen", target.Host)...).AwaitHealth(address, http.StatusOK)
	c.OK("notify")
	c.requireDecided(t, c.Decisions("list"))
	l.RequireIntact(c.items)
}
