package harness

import (
	"encoding/json"
	"path/filepath"

	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/schemas"
)

// Ledger is a view of one source in a folder's ledger.
type Ledger struct {
	*ledger.Ledger
	folder *Folder
	source schemas.SourceName
}

// Ledger opens the PostgreSQL ledger at an address or, with none, the folder's own.
func (f *Folder) Ledger(address string, source schemas.SourceName) Ledger {
	f.t.Helper()
	l, err := ledger.Open(f.t.Context(), filepath.Join(f.Path, config.DefaultData), address)
	require.NoError(f.t, err)
	f.t.Cleanup(func() { _ = l.Close() })
	return Ledger{l, f, source}
}

// AllRuns returns the source's runs, newest first.
func (l Ledger) AllRuns() []ledger.Run {
	l.folder.t.Helper()
	runs, err := l.Runs(l.folder.t.Context(), l.source, 1000)
	require.NoError(l.folder.t, err)
	return runs
}

// Latest returns the newest run, which is zero if there is none, and how many items it has decided.
func (l Ledger) Latest() (ledger.Run, int) {
	t := l.folder.t
	t.Helper()
	runs := l.AllRuns()
	if len(runs) == 0 {
		return ledger.Run{}, 0
	}
	decided, _, err := l.Progress(t.Context(), runs[0].ID)
	require.NoError(t, err)
	return runs[0], decided
}

// Underway reports whether the newest run has decided some items and is not over.
func (l Ledger) Underway() bool {
	run, decided := l.Latest()
	return run.State == schemas.Running && decided > 0
}

// Finished reports whether the newest run has finished.
func (l Ledger) Finished() bool {
	run, _ := l.Latest()
	return run.State == schemas.Finished
}

// RequireIntact requires that no run decided an item twice, that each finished run decided all of
// the source's items, that at least one did finish, and that verify finds no difference.
func (l Ledger) RequireIntact(items int) {
	t := l.folder.t
	t.Helper()
	finished := 0
	for _, run := range l.AllRuns() {
		seen := map[schemas.Item]bool{}
		for record, err := range l.RunRecords(t.Context(), run.ID) {
			require.NoError(t, err)
			var d struct {
				SKU      schemas.SKU
				Location string
			}
			require.NoError(t, json.Unmarshal(record, &d))
			item := schemas.Item{SKU: d.SKU, Location: d.Location}
			require.False(t, seen[item], "run %d decided %s twice", run.ID, item)
			seen[item] = true
		}
		if run.State == schemas.Finished {
			decided, _, err := l.Progress(t.Context(), run.ID)
			require.NoError(t, err)
			require.Equal(t, [2]int{items, items}, [2]int{len(seen), decided}, "items and decisions of run %d", run.ID)
			finished++
		}
	}
	require.NotZero(t, finished, "no run finished")
	require.Contains(t, l.folder.OK("verify"), "no difference")
}

// AwaitHolders waits until every hold has a running workflow. There must be holds.
func (l Ledger) AwaitHolders(w Workflows) {
	t := l.folder.t
	t.Helper()
	Eventually(t, "every hold had a running workflow", func() bool {
		holders, err := l.Holders(t.Context(), l.source)
		require.NoError(t, err)
		require.NotEmpty(t, holders)
		for _, holder := range holders {
			if !w.Running(holder) {
				return false
			}
		}
		return true
	})
}
