package present_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/present"
	"github.com/replenish/replenish/internal/worklist/worklisttest"
	"github.com/replenish/replenish/schemas"
)

const header = "sku,name,supplier,on hand,min,max"

func status(t *testing.T, d *worklisttest.Desk) present.SourceStatus {
	t.Helper()
	statuses, err := present.Statuses(t.Context(), d.Worklist, d.Config)
	require.NoError(t, err)
	require.Len(t, statuses, 1)
	return statuses[0]
}

func ran(t *testing.T, cron string) *worklisttest.Desk {
	d := worklisttest.New(t)
	if cron != "" {
		d.Config.Schedules = []schemas.Schedule{{Source: d.Source, Cron: cron, TimeZone: "Europe/Berlin"}}
	}
	d.Run(header, "A,,,2,10,30", "B,,,,10,30")
	return d
}

func TestNextRunIsWhenTemporalFires(t *testing.T) {
	d := ran(t, "")
	d.Wait(7 * time.Minute)
	for cron, want := range map[string]string{
		"0 7 * * 1-5": "2026-10-13T05:00:00Z",
		"0 7 1 * *":   "2026-11-01T06:00:00Z", // after the clocks change
		"0 7 13 * 5":  "2026-11-13T06:00:00Z", // a Friday that is the 13th, not either one
		"0 7 * * 7":   "2026-10-18T05:00:00Z",
		"@every 15m":  "2026-10-12T12:15:00Z",
	} {
		d.Config.Schedules = []schemas.Schedule{{Source: d.Source, Cron: cron, TimeZone: "Europe/Berlin"}}
		assert.Equal(t, want, status(t, d).NextRun.Format(time.RFC3339), cron)
	}
}

func TestWhenASourceFallsSilent(t *testing.T) {
	for name, c := range map[string]struct {
		cron               string
		silentAfter, quiet time.Duration
	}{
		"run by hand":                 {quiet: 4 * schemas.Day},
		"a run past its catch-up":     {cron: "0 * * * *", quiet: 70 * time.Minute},
		"silent_after over all else":  {cron: "0 * * * *", silentAfter: 6 * time.Hour, quiet: 6 * time.Hour},
		"a schedule with a long wait": {cron: "0 14 * * 1", quiet: 7*schemas.Day + 10*time.Minute},
	} {
		d := ran(t, c.cron)
		d.Config.Alerts = &config.Alerts{SilentAfter: schemas.Duration(c.silentAfter)}
		d.Wait(c.quiet)
		assert.False(t, status(t, d).Silent, name)
		d.Wait(time.Second)
		assert.True(t, status(t, d).Silent, name)
		d.Run(header, "A,,,2,10,30", "B,,,,10,30")
		assert.False(t, status(t, d).Silent, name)
	}
}

func TestAScheduledSourceWhoseLastRunFailedIsSilent(t *testing.T) {
	d := ran(t, "0 * * * *")
	for key, run := range []ledger.Run{{State: schemas.Stopped, Problem: "the file is empty"}, {State: schemas.Running}} {
		run.Source, run.StartedAt = d.Source, d.Now()
		_, err := d.Ledger.BeginRun(t.Context(), string(rune('a'+key)), run, false)
		require.NoError(t, err)
		assert.Equal(t, "Its last run did not finish: the file is empty.", status(t, d).Silence)
	}
}

func TestAConfiguredSourceThatHasNeverRunIsListed(t *testing.T) {
	d := worklisttest.New(t)
	d.Config.Sources = map[schemas.SourceName]config.Source{"erp": {}}
	s := status(t, d)
	assert.Equal(t, []string{"never", "not scheduled", "none read"}, []string{s.LastRunWords(), s.NextRunWords(), s.StockWords()})
	assert.False(t, s.Silent)
}
