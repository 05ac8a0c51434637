package service

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/tests/harness"
)

func TestOnlyAConfigurationRemovesSchedules(t *testing.T) {
	t.Parallel()
	f, erp := harness.NewFolder(t), harness.NewERP(t, map[string]string{"A": harness.Low})
	f.Write("replenish.yaml", erp.Config()+"schedules: [{source: erp, cron: '0 6 1 1 *'}]\n")
	s := f.Serve()
	w := harness.Dial(t, s.Temporal)
	s.Until("the schedule was listed", func() bool { return len(scheduleIDs(t, w)) == 1 })
	require.Zero(t, s.Interrupt().Code)

	require.NoError(t, os.Remove(filepath.Join(f.Path, "replenish.yaml")))
	s = f.Serve()
	_, err := harness.Dial(t, s.Temporal).ScheduleClient().GetHandle(t.Context(), "replenish/erp").Describe(t.Context())
	require.NoError(t, err)
	require.Zero(t, s.Interrupt().Code)

	f.Write("replenish.yaml", erp.Config())
	s = f.Serve()
	w = harness.Dial(t, s.Temporal)
	s.Until("the schedule was gone", func() bool { return len(scheduleIDs(t, w)) == 0 })
}
