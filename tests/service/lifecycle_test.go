//go:build unix

package service

import (
	"database/sql"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/source/sourcetest"
	"github.com/replenish/replenish/schemas"
	"github.com/replenish/replenish/tests/harness"
)

func TestOneServeOwnsAPrivateDataFolder(t *testing.T) {
	t.Parallel()
	f := harness.NewFolder(t)
	data := filepath.Join(f.Path, ".replenish")
	require.NoError(t, os.Mkdir(data, 0o755))
	s := f.Serve()
	require.NoError(t, filepath.Walk(data, func(path string, info fs.FileInfo, err error) error {
		require.NoError(t, err)
		require.Zero(t, info.Mode().Perm()&0o077, path)
		return nil
	}))

	requireRefusal(t, f.StartServing().Wait(), "already serving", strconv.Itoa(s.PID()))
	// Typing the same command twice is how it usually happens.
	requireRefusal(t, f.StartServing("--listen", strings.TrimPrefix(s.URL, "http://")).Wait(), "already serving")
	s.Get("/healthz")
}

func TestAKilledServeIsNotMistakenForItsPortsNextOwner(t *testing.T) {
	t.Parallel()
	f, erp := harness.NewFolder(t), harness.NewERP(t, map[string]string{})
	f.Write("replenish.yaml", erp.Config()+"schedules: [{source: erp, cron: '0 6 1 1 *'}]\n")
	killed := f.Serve()
	killed.Kill()
	harness.NewFolder(t).Serve("--temporal-listen", killed.Temporal)
	require.Contains(t, f.Call("status").Stderr, "replenish serve is not running")
}

func TestAStopIsCleanAndTheRunCarriesOn(t *testing.T) {
	t.Parallel()
	for _, signal := range []os.Signal{syscall.SIGINT, syscall.SIGTERM} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			f, erp := harness.NewFolder(t), harness.NewERP(t, map[string]string{"A": harness.Low})
			// Only the stop can end this call, so a serve that waited for it would never exit.
			erp.Trouble(func(call sourcetest.Call) (sourcetest.Answer, bool) { <-call.Done; return sourcetest.Answer{}, false })
			f.Write("replenish.yaml", erp.Config()+"    timeout: 1h\n")
			s := f.Serve()
			s.Webhook("erp", `{"items": [{"sku": "A"}]}`)
			s.Until("the source was called", func() bool { return len(erp.Calls("tools/call")) > 0 })

			stopped := s.Stop(signal)
			require.Zero(t, stopped.Code)
			for _, line := range logOf(t, stopped.Stderr) {
				require.Equal(t, "INFO", line.Level, line.Msg)
			}
			require.NoFileExists(t, filepath.Join(f.Path, ".replenish", "host.json"))

			erp.Trouble(nil)
			f.Serve().Await("A", schemas.BelowReorderPoint)
		})
	}
}

func TestAnotherLedgersWorkflowsAreRefused(t *testing.T) {
	t.Parallel()
	f := harness.NewFolder(t)
	run := []string{"run", f.Write("stock.csv", stockFile("", "3")), "--as-of", "saved", "--reorder-point", "10"}
	f.OK(run...)
	require.NoError(t, os.Remove(filepath.Join(f.Path, ".replenish", "ledger.db")))
	refused := f.Call(run...)
	require.Equal(t, 2, refused.Code)
	require.Contains(t, refused.Stderr, "temporal.db belongs to another ledger")
	require.NoError(t, os.Remove(filepath.Join(f.Path, ".replenish", "temporal.db")))
	f.OK(run...)
}

func TestABackupTakenWhileServingRestoresItsHolds(t *testing.T) {
	t.Parallel()
	f, erp, s, _ := serveERP(t, map[string]string{"A": harness.Blank})
	held, restored := s.Await("A", schemas.QuantityMissing), harness.NewFolder(t)
	restored.Write("replenish.yaml", erp.Config())
	db, err := sql.Open("sqlite", filepath.Join(f.Path, ".replenish", "ledger.db"))
	require.NoError(t, err)
	_, err = db.Exec(`VACUUM INTO ?`, filepath.Join(restored.Path, restored.Write(".replenish/ledger.db", "")))
	require.NoError(t, errors.Join(err, db.Close()))
	s.Kill()

	s = restored.Serve()
	restored.Ledger("", "erp").AwaitHolders(harness.Dial(t, s.Temporal))
	require.Equal(t, held, s.Await("A", schemas.QuantityMissing))
	erp.Set(harness.Low, "A")
	require.Equal(t, schemas.BelowReorderPoint, restored.Decisions("notify")[0].Reason)
	restored.OK("verify")
}
