package worklist_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/internal/worklist/worklisttest"
)

func TestASnoozeLastsUntilItsTime(t *testing.T) {
	d := low(t)
	for range 2 { // The second snooze must replace one that has run out.
		d.MustSnooze("A", time.Hour)
		d.Run(header, "A,2,0,10,30")
		assertStands(t, d, worklist.Snoozed, "")
		d.Wait(time.Hour)
		assertStands(t, d, worklist.Open, "28")
	}
	d.MustSnooze("A", time.Hour)
	require.NoError(t, d.CancelSnooze(t.Context(), d.Entry("A"), 0, worklisttest.Planner))
	assertStands(t, d, worklist.Open, "28")
	assert.ErrorIs(t, d.CancelSnooze(t.Context(), d.Entry("A"), 0, worklisttest.Planner), worklist.ErrNothingToCancel)
}

func TestASnoozeNeedsATimeAhead(t *testing.T) {
	d := low(t)
	assert.ErrorIs(t, d.Snooze(t.Context(), d.Entry("A"), d.Now(), worklisttest.Planner), worklist.ErrPastDate)
	assert.ErrorIs(t, d.Snooze(t.Context(), d.Entry("A"), time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC), worklisttest.Planner), worklist.ErrFarDate)
}

func TestASnoozedItemCanBeTakenByName(t *testing.T) {
	d := low(t)
	d.MustSnooze("A", time.Hour)
	assert.EqualValues(t, "28", d.MustTake("A", "").Quantity)
}

func TestAForgottenItemComesBackWithItsTake(t *testing.T) {
	d := low(t)
	d.MustTake("A", "")
	d.MustForget(d.Entries(ledger.Filter{})...)
	assert.Empty(t, d.Entries(ledger.Filter{}))
	assertStands(t, d, worklist.Forgotten, "")
	assert.Len(t, d.Entries(ledger.Filter{Taken: true}), 1, "the order is still out")
	_, err := d.Take(t.Context(), d.Entry("A"), worklist.Taking{})
	assert.ErrorContains(t, err, "forgotten")

	d.Run(header, "A,2,0,10,30")
	assertStands(t, d, worklist.Taken, "")
}
