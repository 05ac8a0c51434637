//go:build all && unix

package faults

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/schemas"
	"github.com/replenish/replenish/tests/harness"
)

func TestCommandsStartedAtOnceOnANewFolder(t *testing.T) {
	t.Parallel()
	c := newCatalogue(t, 2000)
	for _, run := range []*harness.Process{c.Start("run", "--format", "json"), c.Start("run", "--format", "json"), c.Start("run", "--format", "json")} {
		c.requireRan(t, run)
	}
	c.Ledger("", "shop").RequireIntact(c.items)
}

func TestAnAttachedCommandOutlivesItsHost(t *testing.T) {
	t.Parallel()
	for _, signal := range []os.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			c := newCatalogue(t, 6000)
			host, l := c.Serve(), c.Ledger("", "shop")
			host.Until("its own first run finished", l.Finished)
			attached := c.Start("run", "--format", "json")
			attached.Until("the run was under way", l.Underway)
			host.Stop(signal)
			c.requireRan(t, attached)
			require.Len(t, l.AllRuns(), 2, "the run was begun again, not carried on")
			l.RequireIntact(c.items)
		})
	}
}

func TestTemporalsFileDeletedWithHoldsParked(t *testing.T) {
	t.Parallel()
	f, erp := harness.NewFolder(t), harness.NewERP(t, map[string]string{"A": harness.Blank, "B": harness.Blank, "C": harness.Plenty})
	f.Write("replenish.yaml", erp.Config()+"    max_age: 5s\n")
	s := f.Serve()
	f.OK("run")
	before := s.Await("B", schemas.QuantityMissing)
	// The kill leaves a write-ahead log, which must not be played into the new file.
	s.Kill()
	require.NoError(t, os.Remove(filepath.Join(f.Path, ".replenish", "temporal.db")))

	erp.Set(harness.Low, "A")
	s = f.Serve()
	s.Await("A", schemas.BelowReorderPoint) // with no signal and no run
	l := f.Ledger("", "erp")
	l.AwaitHolders(harness.Dial(t, s.Temporal))
	require.Equal(t, before.HeldSince, s.Await("B", schemas.QuantityMissing).HeldSince)
	l.RequireIntact(3)
}

func TestTemporalsFileDeletedMidRun(t *testing.T) {
	t.Parallel()
	c := newCatalogue(t, 6000)
	l, run := c.Ledger("", "shop"), c.Start("run")
	run.Until("the run was under way", l.Underway)
	run.Kill()
	require.NoError(t, os.Remove(filepath.Join(c.Path, ".replenish", "temporal.db")))

	s := c.Serve()
	s.Until("the export was read to its end", l.Finished)
	l.AwaitHolders(harness.Dial(t, s.Temporal))
	c.requireDecided(t, c.Decisions("list"))
	l.RequireIntact(c.items)
}
