//go:build all && unix

package faults

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/schemas"
	"github.com/replenish/replenish/tests/harness"
)

var seed = flag.Uint64("seed", 1, "chooses the moments of the kills")

// appears waits for a file to hold some text. It looks often, as a first start passes quickly.
func appears(t *testing.T, p *harness.Process, path, text string) {
	t.Helper()
	for deadline := time.Now().Add(harness.Patience); ; time.Sleep(time.Millisecond) {
		if content, err := os.ReadFile(path); err == nil && strings.Contains(string(content), text) || p.Ended() {
			return
		}
		require.True(t, time.Now().Before(deadline), "gave up waiting for %s", path)
	}
}

// Each kill comes a random time after a milestone, so that a slow machine is hit in the same places
// as a fast one. The folders take turns, so one's lost tasks time out while another is being killed.
func TestAHundredKills(t *testing.T) {
	const folders, killsAtWork = 8, 10
	t.Log("seed", *seed)
	random := rand.New(rand.NewPCG(*seed, 0))
	kills, midRun := 0, 0
	kill := func(p *harness.Process, within time.Duration) {
		time.Sleep(time.Duration(random.Int64N(int64(within))))
		p.Kill()
		if result := p.Wait(); result.Code == -1 {
			kills++
		} else {
			require.Zero(t, result.Code, "a start after a kill failed")
		}
	}

	var catalogues []*catalogue
	var ledgers []harness.Ledger
	for range folders {
		c := newCatalogue(t, 8000)
		for _, milestone := range []struct {
			file   string
			within time.Duration
		}{
			{"ledger.db.lock", 20 * time.Millisecond}, // the ledger's migration
			{"host.lock", 150 * time.Millisecond},     // Temporal's schema
			{"temporal.db", 150 * time.Millisecond},   // the server's first start
		} {
			p := c.Start("run")
			appears(t, p, filepath.Join(c.Path, ".replenish", milestone.file), "")
			kill(p, milestone.within)
		}
		catalogues, ledgers = append(catalogues, c), append(ledgers, c.Ledger("", "shop"))
	}
	for round := 0; round < killsAtWork || kills < 100; round++ {
		for i, c := range catalogues {
			// serve carries the killed run on; run begins another, which supersedes it.
			var p *harness.Process
			if run, _ := ledgers[i].Latest(); run.State == schemas.Running && random.IntN(4) > 0 {
				p = c.StartServing().Process
			} else {
				p = c.Start("run")
			}
			appears(t, p, filepath.Join(c.Path, ".replenish", "host.json"), fmt.Sprintf(`"pid":%d,`, p.PID()))
			kill(p, 1500*time.Millisecond)
			if ledgers[i].Underway() {
				midRun++
			}
		}
	}
	t.Logf("%d kills, %d of them with a run part decided", kills, midRun)
	require.NotZero(t, midRun)

	var servers []harness.Served
	for _, c := range catalogues {
		servers = append(servers, c.Serve())
	}
	for i, c := range catalogues {
		w := harness.Dial(t, servers[i].Temporal)
		servers[i].Until("the interrupted run finished by itself", ledgers[i].Finished)
		servers[i].Until("nothing was left in flight", func() bool {
			return len(w.List(`ExecutionStatus = "Running" AND (WorkflowType = "Sweep" OR ReplenishState = "evaluating")`)) == 0
		})
		require.Empty(t, w.List(`ExecutionStatus = "Failed"`))
		ledgers[i].AwaitHolders(w)
		require.Zero(t, servers[i].Interrupt().Code)
		c.requireDecided(t, c.Decisions("list"))
		ledgers[i].RequireIntact(c.items)
	}
}
