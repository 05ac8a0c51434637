//go:build unix

package service

import (
	"database/sql"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/client"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/schemas"
	"github.com/replenish/replenish/tests/harness"
)

// age makes all that the ledger holds so much older, as far as upkeep looks.
func age(t *testing.T, f *harness.Folder, by time.Duration) {
	db, err := sql.Open("sqlite", "file:"+filepath.Join(f.Path, config.DefaultData, ledger.FileName)+"?_pragma=busy_timeout(60000)")
	require.NoError(t, err)
	defer func() { require.NoError(t, db.Close()) }()
	for _, statement := range []string{
		`UPDATE passes SET decided_at = decided_at - ? WHERE decided_at > 0`, `UPDATE sources SET added_at = added_at - ?`,
		`UPDATE items SET decided_at = decided_at - ? WHERE tier = 4`,
	} {
		_, err := db.Exec(statement, int64(by))
		require.NoError(t, err)
	}
}

func TestUpkeepRunsOnItsScheduleAndKeepsAPause(t *testing.T) {
	t.Parallel()
	f := harness.NewFolder(t)
	f.Write("stock.csv", "sku,stock_units,reorder_point\nA,3,10\n")
	for range 4 {
		f.OK("run", "stock.csv", "--as-of", "saved")
	}
	s := f.Serve()
	f.Call("notify", "TYPO")
	age(t, f, 91*schemas.Day)

	w := harness.Dial(t, s.Temporal)
	schedule := w.ScheduleClient().GetHandle(t.Context(), schemas.UpkeepID)
	s.Until("the schedule was triggered", func() bool { return schedule.Trigger(t.Context(), client.ScheduleTriggerOptions{}) == nil })
	var d *client.ScheduleDescription
	s.Until("upkeep began", func() bool { d, _ = schedule.Describe(t.Context()); return d != nil && len(d.Info.RecentActions) > 0 })
	var done schemas.Upkept
	require.NoError(t, w.GetWorkflow(t.Context(), d.Info.RecentActions[0].StartWorkflowResult.WorkflowID, "").Get(t.Context(), &done))
	require.Equal(t, 1, done.UnknownSKUs)
	require.Positive(t, done.Repeats)
	require.Contains(t, f.OK("verify"), fmt.Sprintf("%d decisions recomputed", 4-done.Repeats))

	require.NoError(t, schedule.Pause(t.Context(), client.SchedulePauseOptions{Note: "audit"}))
	s.Until("the pause was taken", func() bool { d, _ = schedule.Describe(t.Context()); return d.Schedule.State.Paused })
	require.Zero(t, s.Interrupt().Code)
	s = f.Serve()
	schedule = harness.Dial(t, s.Temporal).ScheduleClient().GetHandle(t.Context(), schemas.UpkeepID)
	s.Until("it was brought up to date", func() bool {
		now, _ := schedule.Describe(t.Context())
		if now == nil || !now.Info.LastUpdateAt.After(d.Info.LastUpdateAt) {
			return false
		}
		require.True(t, now.Schedule.State.Paused)
		return true
	})
}

func TestACommandDoesTheUpkeepThatIsOverdue(t *testing.T) {
	t.Parallel()
	f, erp := harness.NewFolder(t), harness.NewERP(t, map[string]string{"A": harness.Low})
	f.Write("replenish.yaml", erp.Config())
	for range 4 {
		f.OK("run")
	}
	age(t, f, 91*schemas.Day)
	runs := 4
	harness.Eventually(t, "repeats were thinned", func() bool {
		f.OK("run")
		runs++
		return !strings.HasPrefix(f.OK("verify"), fmt.Sprint(runs, " "))
	})
}
