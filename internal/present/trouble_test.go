package present_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/worklist/worklisttest"
	"github.com/replenish/replenish/schemas"
)

func change(t *testing.T, d *worklisttest.Desk, input schemas.Input, do func(*ledger.Condition)) {
	t.Helper()
	_, _, err := d.Ledger.ChangeCondition(t.Context(), d.Source, input, do)
	require.NoError(t, err)
}

func TestAFailureShowsAtOnceAndIsSilenceWhenItLasts(t *testing.T) {
	for silentAfter, patience := range map[time.Duration]time.Duration{0: 15 * time.Minute, 6 * time.Hour: 6 * time.Hour} {
		d := ran(t, "")
		d.Config.Alerts = &config.Alerts{SilentAfter: schemas.Duration(silentAfter)}
		change(t, d, schemas.StockInput, func(c *ledger.Condition) { c.Since, c.Cause, c.Problem = d.Now(), ledger.Unreachable, "It has gone." })
		d.Wait(patience)
		assert.Equal(t, "Failing", status(t, d).Alarm())
		d.Wait(time.Second)
		assert.Equal(t, "Silent", status(t, d).Alarm())
		assert.Len(t, status(t, d).Troubles, 1)
	}
}

func TestAnInputThatIsNoLongerUsedIsNoTrouble(t *testing.T) {
	d := ran(t, "")
	for _, input := range []schemas.Input{schemas.OrdersInput, schemas.WatchInput, schemas.ScheduleInput(1)} {
		change(t, d, input, func(c *ledger.Condition) { c.Since = d.Now() })
	}
	assert.Empty(t, status(t, d).Troubles)
}

func TestAPauseIsNotBlamedOnServe(t *testing.T) {
	d := ran(t, "0 * * * *")
	change(t, d, schemas.ScheduleInput(1), func(c *ledger.Condition) { c.Since, c.Cause, c.Problem = d.Now(), ledger.Paused, "stocktake" })
	assert.Empty(t, status(t, d).Alarm())
	d.Wait(3 * schemas.Day)
	paused := status(t, d)
	assert.Equal(t, "Its schedule has been paused in Temporal for 3 days: stocktake.", paused.Silence)
	assert.Len(t, paused.Troubles, 1)

	// Another schedule still fires, and was made just now.
	d.Config.Schedules = append(d.Config.Schedules, schemas.Schedule{Source: d.Source, Cron: "30 * * * *"})
	change(t, d, schemas.ScheduleInput(2), func(c *ledger.Condition) { c.GoodAt = d.Now() })
	assert.Equal(t, []string{"", "in 30 minutes"}, []string{status(t, d).Alarm(), status(t, d).NextRunWords()})

	d.Config.Schedules = d.Config.Schedules[:1]
	change(t, d, schemas.ScheduleInput(1), func(c *ledger.Condition) { c.OverAt, c.GoodAt = d.Now(), d.Now() })
	assert.Empty(t, status(t, d).Troubles, "the runs that the pause left out are not late")
	d.Wait(2 * time.Hour)
	assert.Contains(t, status(t, d).Troubles[0].Remedy, "only while replenish serve does")
}

func TestASourceTakenOutOfTheConfigurationIsNotSilent(t *testing.T) {
	d := worklisttest.New(t)
	require.NoError(t, d.Ledger.SaveSettings(t.Context(), config.Settings{Name: d.Source}))
	change(t, d, schemas.StockInput, func(c *ledger.Condition) { c.Since = d.Now() })
	d.Wait(time.Hour)
	assert.True(t, status(t, d).Silent)
	d.Config.Path = config.DefaultFile
	assert.False(t, status(t, d).Silent)
}
