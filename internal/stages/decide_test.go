package stages_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/source/sourcetest"
	"github.com/replenish/replenish/schemas"
)

func TestAgeIsMeasuredAtTheDecision(t *testing.T) {
	r := newRig(t)
	r.live(config.Source{}, nil)
	r.has("A", 4, 29*time.Minute)
	fetched := r.fetch(signalFor("A"))
	r.wait(time.Minute + time.Second)
	r.finish(fetched, holder)
	assert.Equal(t, reasons{"A": schemas.EvidenceStale}, r.current())
}

func TestAnEarlierReadNeverReplacesALaterOne(t *testing.T) {
	r := newRig(t)
	r.live(config.Source{}, nil)
	// Both records have one time, so only the order of reading tells them apart.
	r.has("A", 4, time.Minute)
	slow := r.fetch(signalFor("A"))
	r.has("A", 50, time.Minute)
	r.signal("A")

	late := r.finish(slow, "slow")
	assert.Equal(t, 1, late.Decisions.Of(schemas.Accept), "the slow pass still has its own decision")
	assert.Equal(t, reasons{"A": schemas.StockSufficient}, r.current())
	assert.Equal(t, 2, r.verified())
}

func TestASnapshotOlderThanOneSeenIsAConflict(t *testing.T) {
	r := newRig(t)
	r.live(config.Source{}, nil)
	for _, step := range []struct {
		age  time.Duration
		want schemas.Reason
	}{
		{-time.Hour, schemas.EvidenceFuture}, // not usable, so it does not spoil what follows
		{time.Minute, schemas.BelowReorderPoint},
		{2 * time.Minute, schemas.EvidenceConflict},
		{time.Minute, schemas.BelowReorderPoint},
	} {
		r.has("A", 4, step.age)
		r.signal("A")
		assert.Equal(t, reasons{"A": step.want}, r.current(), step.age)
	}
}

func TestALaterPassTakesTheHoldOver(t *testing.T) {
	r := newRig(t)
	r.live(config.Source{}, nil)
	r.has("A", 4, time.Hour)
	assert.Equal(t, 1, r.signal("A").Holding.Count)

	r.wait(time.Hour)
	second := r.finish(r.fetch(signalFor("A")), "second")
	assert.Equal(t, []schemas.WorkflowID{holder}, second.Displaced)
	assert.Equal(t, noon, *r.decision("A").HeldSince)
	left, err := r.CountHolds(r.ctx, erp, holder)
	require.NoError(t, err)
	assert.Zero(t, left.Count)
}

func TestATimerCheckThatChangesNothingRetainsNothing(t *testing.T) {
	r := newRig(t)
	r.live(config.Source{}, nil)
	r.has("A", 4, time.Hour)
	r.signal("A")

	r.wait(time.Minute)
	again := r.fetch(timerBatch)
	assert.Equal(t, 1, r.finish(again, holder).Holding.Count)
	assert.Equal(t, 1, r.verified())
	_, err := r.Ledger.Part(r.ctx, again.Pass.ID, ledger.Evidence)
	require.ErrorIs(t, err, ledger.ErrNotFound)

	r.has("A", 4, 0)
	assert.Zero(t, r.timer().Holding.Count)
	assert.Equal(t, reasons{"A": schemas.BelowReorderPoint}, r.current())
}

func TestASignalForEveryHoldReachesAPassInFlight(t *testing.T) {
	r := newRig(t)
	r.live(config.Source{}, nil)
	r.has("A", 4, time.Hour)
	inFlight := r.fetch(signalFor("A"))
	route, err := r.Route(r.ctx, erp, nil, true)
	require.NoError(t, err)
	require.Empty(t, route.Holders)

	assert.True(t, r.finish(inFlight, holder).ReadAgain)
	assert.False(t, r.signal("A").ReadAgain)
}

func TestASKUThatOnlyASignalNamedIsHeldUntilTheSourceAnswers(t *testing.T) {
	r := newRig(t)
	r.live(config.Source{Items: items("configured")}, nil)
	r.config.Sources[erp].Get.Rows = ".rows[]"
	r.save(config.Flags{})
	r.sweep()
	assert.Equal(t, 3, r.signal("typo", "new").Holding.Count)
	assert.Equal(t, reasons{"configured": schemas.SourceToolError, "typo": schemas.SourceToolError, "new": schemas.SourceToolError}, r.current())

	for sku, rows := range map[string]string{"configured": "", "typo": "", "new": record("new", 4, noon, "")} {
		r.answers(sku, func() sourcetest.Answer { return sourcetest.Structured(`{"rows":[` + rows + `]}`) })
	}
	assert.Equal(t, 1, r.timer().Holding.Count)
	assert.Equal(t, reasons{"configured": schemas.ItemMissing, "new": schemas.BelowReorderPoint}, r.current())
}

func TestTheLastUsableReadingIsKeptThroughHolds(t *testing.T) {
	r := newRig(t)
	r.live(config.Source{}, nil)
	for _, step := range []struct {
		units  int
		age    time.Duration
		more   string
		reason schemas.Reason
		onHand schemas.Number
	}{
		{1, time.Hour, "", schemas.EvidenceStale, ""},
		{2, 5 * time.Minute, "", schemas.BelowReorderPoint, "2"},
		{3, 6 * time.Minute, "", schemas.EvidenceConflict, "2"},
		{-4, time.Minute, "", schemas.NegativeStock, "2"},
		{5, -time.Hour, "", schemas.EvidenceFuture, "2"},
		{6, time.Minute, `,"untracked":true`, schemas.Untracked, "2"},
		{7, time.Minute, `,"order_up_to":1`, schemas.PolicyInvalid, "7"},
	} {
		r.has("A", step.units, step.age, step.more)
		r.signal("A")
		standings, err := r.Ledger.Standings(r.ctx, erp, items("A"))
		require.NoError(t, err)
		a := standings[items("A")[0]]
		assert.Equal(t, step.reason, a.Reason)
		assert.Equal(t, step.onHand, a.Last.OnHand, step.reason)
		assert.False(t, a.Last.OnOrder.Given())
	}
	r.verified()
}

func TestASKUExpandsIntoItsLocations(t *testing.T) {
	r := newRig(t)
	r.config.RetryFor = 1
	answer := busy()
	r.live(config.Source{Items: items("A")}, nil)
	r.config.Sources[erp].Get.Rows = ".rows[]"
	r.save(config.Flags{})
	r.answers("A", func() sourcetest.Answer { return answer })
	r.sweep()
	require.Equal(t, reasons{"A": schemas.SourceUnavailable}, r.current())

	answer = sourcetest.Structured(`{"rows":[` + record("A", 4, noon, `,"location":"north"`) + "," + record("A", 40, noon, `,"location":"south"`) + `]}`)
	r.answers("A", func() sourcetest.Answer { return answer })
	assert.Zero(t, r.timer().Holding.Count)
	assert.Equal(t, reasons{"A at north": schemas.BelowReorderPoint, "A at south": schemas.StockSufficient}, r.current())
	r.verified()
}
