package activities

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/pipeline"
)

// Such a run would outrank a signal that had read the newer file just before it.
func TestARunWhoseFileChangedBeforeItWasRecordedIsObsolete(t *testing.T) {
	r := newRig(t, "A,,4")
	settings, err := r.Pipeline.Ledger.Settings(t.Context(), erp)
	require.NoError(t, err)
	first, err := r.Pipeline.Feeds.Export(t.Context(), settings)
	require.NoError(t, err)
	// With no file in its settings, Pin can only give what is pinned already.
	isPinned := func() bool {
		_, err := r.Pipeline.Feeds.Pin(t.Context(), config.Settings{Name: erp}, first.Edition)
		return err == nil
	}

	begun := make(chan pipeline.Position, 1)
	require.NoError(t, r.Pipeline.Ledger.Update(t.Context(), erp, func(*ledger.Tx) error {
		go func() {
			at, err := r.Pipeline.BeginRun(t.Context(), "key", erp, "sweep")
			assert.NoError(t, err)
			begun <- at
		}()
		require.Eventually(t, isPinned, 5*time.Minute, time.Millisecond)
		r.export(saved.Add(time.Second), "A,,40")
		return nil
	}))

	assert.True(t, call(r, r.PlanBatches, <-begun).Obsolete)
}
