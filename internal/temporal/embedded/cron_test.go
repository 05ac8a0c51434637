package embedded

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/api/schedule/v1"
	"go.temporal.io/server/service/worker/scheduler"

	"github.com/replenish/replenish/internal/config/cron"
)

func temporals(expression, zone string) (*scheduler.CompiledSpec, error) {
	unbounded := func() int { return 1 << 30 }
	return scheduler.NewSpecBuilder(unbounded, unbounded).NewCompiledSpec(&schedule.ScheduleSpec{CronString: []string{expression}, TimezoneName: zone})
}

func TestOurCronAgreesWithTemporals(t *testing.T) {
	expressions := []string{
		"0 7 * * 7", "0 7 ? * mon", "30 1 * * *", "30 2 * * *", "*/20 * * * *", "0 0 29 2 1", "0 0 30 2 *", "0 0 * *", "",
		"@hourly", "@daily", "@midnight", "@weekly", "@monthly", "@yearly", "@annually", "@Daily", "@reboot",
		"@every 15m", "@every 1h30m", "@every 2d", "@every 1500ms", "@every 10ms", "@every -1h", "@every  1h", "@every",
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		var parts []string
		for _, choices := range []string{
			"* 0 0 30 59 */15 5/20 10-40/7 0,30 60",
			"* * 0 1 2 3 23 */6 8-18 22-2",
			"* * * * 1 13 31 */10 1-7 25-31 0 L",
			"* * * * 3 10-11 JAN mar-November sept */3 ja",
			"* * * 0 7 5-7 0-7 1-5 */2 1/2 1/3 2-7/5 7/2 su MON-fri sat,sun fri-sun 8 ?",
		} {
			all := strings.Fields(choices)
			parts = append(parts, all[random.IntN(len(all))])
		}
		expressions = append(expressions, strings.Join(parts, " "))
	}
	// The last two are just before the clocks change in Europe and in America.
	starts := []string{"2026-10-12T12:07:31Z", "2027-03-13T20:00:00Z", "2027-03-27T20:00:00Z", "2026-10-24T23:10:00Z", "2026-11-01T04:10:00Z"}
	for _, name := range []string{"UTC", "Europe/Berlin", "America/New_York", "Asia/Kolkata"} {
		zone, err := time.LoadLocation(name)
		require.NoError(t, err)
		for _, expression := range expressions {
			ours, err := cron.Parse(expression)
			theirs, refusal := temporals(expression, name)
			require.Equal(t, refusal == nil, err == nil, "%q: %v, %v", expression, refusal, err)
			if err != nil {
				continue
			}
			for _, start := range starts {
				at, _ := time.Parse(time.RFC3339, start)
				for n := 0; n < 8 && !at.IsZero(); n++ {
					after := at
					want, err := theirs.GetNextTime("", at)
					require.NoError(t, err)
					if at = want.Next; cron.Unsure(at.In(zone)) {
						continue
					}
					require.Equal(t, want.Next.UTC().String(), ours.Next(after, zone).UTC().String(), "%q in %s after %s", expression, name, after)
				}
			}
		}
	}
}

func TestWhatTemporalWouldMisreadIsRefused(t *testing.T) {
	for _, expression := range []string{"0 7 * * 1-7", "0 0 7 * * *", "CRON_TZ=UTC 0 7 * * *"} {
		_, err := temporals(expression, "UTC")
		require.NoError(t, err, expression)
		_, err = cron.Parse(expression)
		assert.Error(t, err, expression)
	}
}
