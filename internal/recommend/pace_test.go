package recommend

import (
	"context"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/config"
)

// These tests run on synctest's clock, so their times are exact and take none.

// starts makes calls at once, each of the given length, and returns the second at which each began.
func starts(t *testing.T, p *pace, calls int, length time.Duration) []float64 {
	begin, seconds := time.Now(), make([]float64, calls)
	var group sync.WaitGroup
	for i := range calls {
		group.Go(func() {
			release, err := p.wait(t.Context())
			if assert.NoError(t, err) {
				seconds[i] = time.Since(begin).Seconds()
				time.Sleep(length)
				release()
				release()
			}
		})
	}
	group.Wait()
	slices.Sort(seconds)
	return seconds
}

func TestPaceBoundsRateAndConcurrency(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		assert.Equal(t, []float64{0, 2, 4, 6}, starts(t, newPace(config.Model{Concurrency: 8, CallsPerMinute: 30}), 4, time.Minute))
		assert.Equal(t, []float64{0, 1, 10, 11, 20}, starts(t, newPace(config.Model{Concurrency: 2, CallsPerMinute: 60}), 5, 10*time.Second))
	})
}

func TestAPauseHoldsBackCallersAlreadyWaiting(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPace(config.Model{Concurrency: 8, CallsPerMinute: 30})
		time.AfterFunc(time.Second, func() {
			p.pause(time.Minute)
			p.pause(time.Second)
		})
		assert.Equal(t, []float64{0, 61, 63}, starts(t, p, 3, 0))
	})
}

func TestGivingUpCostsNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		model, err := NewModel(config.Model{Name: "m", Concurrency: 1, CallsPerMinute: 1}, testKey)
		require.NoError(t, err)
		giveUp := func() {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			_, err := model.Wait(ctx)
			require.ErrorIs(t, err, context.DeadlineExceeded)
		}

		release, err := model.Wait(t.Context())
		require.NoError(t, err)
		giveUp() // on a slot
		release()
		giveUp() // on a turn
		assert.Equal(t, []float64{58}, starts(t, model.pace, 1, 0))
	})
}
