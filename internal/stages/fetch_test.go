package stages_test

import (
	"context"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/source/sourcetest"
	"github.com/replenish/replenish/internal/stages/checkpoint"
	"github.com/replenish/replenish/schemas"
)

func callsFor(r *rig, sku string) (calls int) {
	for _, call := range r.server.Calls("tools/call") {
		if call.Text("sku") == sku {
			calls++
		}
	}
	return calls
}

func busy() sourcetest.Answer { return sourcetest.Status(http.StatusServiceUnavailable) }

func TestARetryReadsOnlyWhatFailed(t *testing.T) {
	r := newRig(t)
	r.live(config.Source{}, nil)
	r.has("good", 4, time.Minute)
	var down atomic.Bool
	down.Store(true)
	r.answers("flaky", func() sourcetest.Answer {
		if down.Load() {
			return busy()
		}
		return sourcetest.Structured(record("flaky", 50, noon, ""))
	})

	batch := schemas.Batch{Source: erp, Occasion: schemas.BySignal, Items: items("good", "flaky")}
	_, err := r.FetchSnapshot(r.ctx, "same", batch)
	require.ErrorAs(t, err, &checkpoint.RetryError{})
	readBefore := callsFor(r, "good")

	// A day shut down is not a day of retrying.
	r.restart()
	r.wait(24 * time.Hour)
	_, err = r.FetchSnapshot(r.ctx, "same", batch)
	require.ErrorAs(t, err, &checkpoint.RetryError{})
	r.wait(-24 * time.Hour)

	down.Store(false)
	fetched, err := r.FetchSnapshot(r.ctx, "same", batch)
	require.NoError(t, err)
	r.finish(fetched, holder)
	assert.Equal(t, reasons{"good": schemas.BelowReorderPoint, "flaky": schemas.StockSufficient}, r.current())
	assert.Equal(t, readBefore, callsFor(r, "good"))
	assert.Equal(t, 2, r.verified())
}

func TestAFailureBecomesAHoldAfterRetryFor(t *testing.T) {
	r := newRig(t)
	r.config.RetryFor = schemas.Duration(2 * time.Second)
	r.live(config.Source{}, nil)
	r.answers("A", busy)
	r.signal("A")
	assert.Equal(t, reasons{"A": schemas.SourceUnavailable}, r.current())
	ms := time.Millisecond
	assert.Equal(t, []time.Duration{250 * ms, 500 * ms, 1000 * ms, 250 * ms}, r.retries)
}

func TestRetryAfterIsNeverCutShort(t *testing.T) {
	for header, want := range map[string][]time.Duration{"20": {20 * time.Second}, "3600": nil} {
		r := newRig(t)
		r.live(config.Source{}, nil)
		r.answers("A", func() sourcetest.Answer { return sourcetest.Status(http.StatusTooManyRequests, "Retry-After", header) })
		r.signal("A")
		assert.Equal(t, want, r.retries, header)
		assert.Equal(t, reasons{"A": schemas.SourceUnavailable}, r.current())
	}
}

func TestShutdownIsNotAHold(t *testing.T) {
	r := newRig(t)
	r.live(config.Source{}, nil)
	ctx, shutDown := context.WithCancel(r.ctx)
	r.answers("A", func() sourcetest.Answer { shutDown(); return busy() })
	_, err := r.FetchSnapshot(ctx, "key", schemas.Batch{Source: erp, Occasion: schemas.BySignal, Items: items("A")})
	require.ErrorIs(t, err, context.Canceled)
	assert.Empty(t, r.current())
}

func TestACommandIsNeverTakenFromTheLedger(t *testing.T) {
	r := newRig(t)
	r.config.RetryFor = 1
	marker := r.dir + "/ran"
	settings := config.Settings{Name: erp, Source: config.Source{Command: []string{"touch", marker}, Get: &config.Tool{Tool: "get_stock"}}}
	require.NoError(t, r.Ledger.SaveSettings(r.ctx, settings))
	r.signal("A")
	assert.Contains(t, r.decision("A").Detail, "this worker's configuration does not give it")
	assert.NoFileExists(t, marker)
}

func TestEveryStageCanBeRepeatedInAnotherProcess(t *testing.T) {
	r := newRig(t)
	r.live(config.Source{}, nil)
	r.has("A", 4, time.Minute)
	r.has("B", 4, time.Hour)
	batch := schemas.Batch{Source: erp, Occasion: schemas.BySignal, Items: items("A", "B")}
	twice := func(stage func() (any, error)) {
		t.Helper()
		first, err := stage()
		require.NoError(t, err)
		r.restart()
		second, err := stage()
		require.NoError(t, err)
		assert.Equal(t, first, second)
	}
	var pass schemas.Pass
	twice(func() (any, error) {
		fetched, err := r.FetchSnapshot(r.ctx, "key", batch)
		pass = fetched.Pass
		return fetched, err
	})
	twice(func() (any, error) { return r.GenerateRecommendation(r.ctx, pass) })
	twice(func() (any, error) { return r.ValidateRecommendation(r.ctx, pass) })
	twice(func() (any, error) { return r.ResolveEvidence(r.ctx, pass) })
	twice(func() (any, error) {
		decided, err := r.Decide(r.ctx, pass, holder)
		decided.First = nil
		return decided, err
	})
	assert.Equal(t, 1, callsFor(r, "A"))
	assert.Equal(t, 2, r.verified())

	_, err := r.Decide(r.ctx, schemas.Pass{ID: 999, Source: erp}, holder)
	require.ErrorIs(t, err, checkpoint.ErrPassLost)
}
