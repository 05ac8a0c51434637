package worklist_test

import (
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/internal/worklist/worklisttest"
	"github.com/replenish/replenish/schemas"
)

const header = "sku,on hand,on order,min,max"

// low has one item, of which 28 are to be ordered.
func low(t *testing.T) *worklisttest.Desk {
	d := worklisttest.New(t)
	d.Run(header, "A,2,0,10,30")
	return d
}

func assertStands(t *testing.T, d *worklisttest.Desk, state worklist.State, toOrder schemas.Number) {
	t.Helper()
	e := d.Entry("A")
	assert.Equal(t, state, e.State)
	assert.Equal(t, toOrder, e.ToOrder)
}

// asSeen takes an entry as a page or an exported list does.
func asSeen(e worklist.Entry, quantity schemas.Number) worklist.Taking {
	return worklist.Taking{Seen: e.Sight(), Terms: worklist.Terms{Quantity: quantity}}
}

func TestATakeOutlastsRunsAndHolds(t *testing.T) {
	d := low(t)
	decision := d.Entry("A").Decision
	take := d.MustTake("A", "")
	assert.EqualValues(t, "28", take.Quantity)
	assert.Equal(t, decision, d.Entry("A").Decision, "a take changes no decision")

	d.Run(header, "A,1,0,10,30")
	assertStands(t, d, worklist.Taken, "")
	d.Run(header, "A,,0,10,30")
	assertStands(t, d, worklist.Held, "")
	d.Run(header, "A,1,0,10,30")
	assertStands(t, d, worklist.Taken, "")
}

func TestATakeCountsWhateverTheDecisionsInBetweenSay(t *testing.T) {
	for _, row := range []string{"A,10,0,10,30", "A,2,1,10,30", "A,2,0,1,30", "A,2,0,10,3", "A,-5,90,10,30"} {
		d := low(t)
		d.MustTake("A", "")
		d.Run(header, row)
		d.Run(header, "A,2,0,10,30")
		assert.Equal(t, worklist.Taken, d.Entry("A").State, row)
	}
}

func TestAStaleReadingShowsNothing(t *testing.T) {
	d := low(t)
	d.MustTake("A", "")
	d.Wait(2 * time.Hour)
	d.Export(time.Hour, header, "A,2,28,10,30")
	d.Sweep()
	assert.EqualValues(t, "0", d.Entry("A").Takes[0].Seen)
}

func TestAnOfferNamesATakeThatClosedEarly(t *testing.T) {
	d := low(t)
	take := d.MustTake("A", "")
	d.Run(header, "A,30,0,10,30")
	d.Run(header, "A,2,0,10,30")
	assertStands(t, d, worklist.Open, "28")
	require.Len(t, d.Entry("A").Closed, 1)
	assert.Equal(t, take.ID, d.Entry("A").Closed[0].ID)
	d.Wait(8 * schemas.Day)
	assert.Empty(t, d.Entry("A").Closed)
}

func TestAnExportWithoutOnOrderDoesNotEndATake(t *testing.T) {
	d := worklisttest.New(t)
	d.Run(header, "A,0,5,10,30")
	d.Run(header, "A,0,,10,30")
	d.MustTake("A", "6")
	d.Run(header, "A,0,5,10,30")
	assertStands(t, d, worklist.Taken, "")
}

func TestALateTakeIsChasedAndNotOfferedAgain(t *testing.T) {
	for leadTime, days := range map[string]time.Duration{"": 7, "2.5": 3} {
		d := worklisttest.New(t)
		d.Run(header+",lead_time_days", "A,2,0,10,30,"+leadTime)
		d.MustTake("A", "")
		d.Wait(days*schemas.Day + 12*time.Hour - 2*time.Second)
		assertStands(t, d, worklist.Taken, "")
		d.Wait(time.Second)
		assertStands(t, d, worklist.Overdue, "")
		assert.Empty(t, d.Entries(ledger.Filter{Open: true}))
		assert.Len(t, d.Entries(ledger.Filter{Chase: true}), 1)

		_, err := d.Take(t.Context(), d.Entry("A"), worklist.Taking{})
		require.ErrorIs(t, err, worklist.ErrAlreadyTaken)
		d.Run(header, "A,16,0,10,30")
		assert.Empty(t, d.Entry("A").Takes, "half of it has come at last")
	}
}

func TestAHalfSeenTakeClosesByTheClockAlone(t *testing.T) {
	for onHand, want := range map[string]worklist.State{"6": worklist.Overdue, "7": worklist.Open} {
		d := low(t)
		d.MustTake("A", "10")
		d.Run(header, "A,"+onHand+",0,10,30")
		assertStands(t, d, worklist.Taken, "")
		d.Wait(8 * schemas.Day)
		assert.Equal(t, want, d.Entry("A").State)
		assert.Equal(t, want == worklist.Open, len(d.Entries(ledger.Filter{Open: true})) == 1)
	}
}

func TestASecondTakeIsALineOfItsOwn(t *testing.T) {
	d := low(t)
	d.MustTake("A", "8")
	assertStands(t, d, worklist.Taken, "")
	d.Run(header, "A,1,0,10,30")
	assertStands(t, d, worklist.Remainder, "21")
	first := d.Entry("A").Takes[0]
	d.Wait(8 * schemas.Day)
	_, err := d.Take(t.Context(), d.Entry("A"), worklist.Taking{Terms: worklist.Terms{Due: d.Now().Add(time.Hour)}})
	require.ErrorIs(t, err, worklist.ErrAlreadyTaken, "a date alone, beside a late take")
	assert.EqualValues(t, "21", d.MustTake("A", "").Quantity)
	assertStands(t, d, worklist.Overdue, "")

	_, err = d.Take(t.Context(), d.Entry("A"), worklist.Taking{Terms: worklist.Terms{Quantity: "21"}})
	require.ErrorIs(t, err, worklist.ErrAlreadyTaken, "the same command again")
	d.MustTake("A", "5")
	assert.Len(t, d.Entry("A").Takes, 3)
	assert.Equal(t, first, d.Entry("A").Takes[0])
}

func TestATakeOfAHeldItemIsMeasuredFromItsLastUsableReading(t *testing.T) {
	d := low(t)
	d.Run(header, "A,,500,10,30")
	d.MustTake("A", "28")
	d.Run(header, "A,2,28,10,30")
	assert.Empty(t, d.Entry("A").Takes)
}

func TestWhatWasSeenOnceIsTakenOnceEver(t *testing.T) {
	d := low(t)
	var sights []worklist.Entry
	for range 3 {
		sights = append(sights, d.Entry("A"))
		d.Run(header, "A,2,0,10,30")
		sights = append(sights, d.Entry("A"))
		_, err := d.Take(t.Context(), d.Entry("A"), asSeen(d.Entry("A"), "2"))
		require.NoError(t, err, "a remainder may be taken in equal parts")
	}
	refused := func() {
		t.Helper()
		for _, seen := range sights {
			for _, quantity := range []schemas.Number{"2", "28"} {
				_, err := d.Take(t.Context(), seen, asSeen(seen, quantity))
				require.ErrorIs(t, err, worklist.ErrAlreadyTaken)
			}
		}
	}
	refused()
	_, err := d.Cancel(t.Context(), d.Entry("A"), worklist.Pick{ID: d.Entry("A").LastTake}, worklisttest.Planner)
	require.NoError(t, err)
	refused()
	d.Run(header, "A,6,0,10,30")
	d.Wait(30 * schemas.Day)
	d.Run(header, "A,2,0,10,30")
	_, err = d.Ledger.Prune(t.Context(), d.Now(), d.Now(), false)
	require.NoError(t, err)
	assertStands(t, d, worklist.Open, "28")
	refused()
	_, err = d.Take(t.Context(), d.Entry("A"), asSeen(d.Entry("A"), "28"))
	require.NoError(t, err)
}

func TestOnlyOneOfSeveralPlannersTakesIt(t *testing.T) {
	d := low(t)
	seen := d.Entry("A")
	var planners sync.WaitGroup
	var took atomic.Int32
	for range 8 {
		planners.Go(func() {
			if _, err := d.Take(t.Context(), seen, asSeen(seen, "3")); err == nil {
				took.Add(1)
			} else {
				assert.ErrorIs(t, err, worklist.ErrAlreadyTaken)
			}
		})
	}
	planners.Wait()
	assert.EqualValues(t, 1, took.Load())
}

func TestASupersededRecommendationIsNotTaken(t *testing.T) {
	for row, want := range map[string]error{
		"A,2,0,10,30": nil, "A,1,0,10,30": worklist.ErrSuperseded, "A,40,0,10,30": worklist.ErrSuperseded, "A,,0,10,30": worklist.ErrSuperseded,
	} {
		d := low(t)
		seen := d.Entry("A")
		d.Run(header, row)
		_, err := d.Take(t.Context(), seen, asSeen(seen, ""))
		assert.ErrorIs(t, err, want, row)
	}
}

func TestWhatCannotBeTaken(t *testing.T) {
	d := worklisttest.New(t)
	d.Run(header, "A,2,0,10,30", "ENOUGH,20,0,10,30", "HELD,,0,10,30")
	for _, c := range []struct {
		sku   schemas.SKU
		terms worklist.Terms
		want  error
	}{
		{"A", worklist.Terms{Quantity: "0"}, worklist.ErrBadQuantity},
		{"A", worklist.Terms{Quantity: "-1"}, worklist.ErrBadQuantity},
		{"A", worklist.Terms{Due: d.Now()}, worklist.ErrPastDate},
		{"A", worklist.Terms{Due: d.Now().AddDate(100, 0, 1)}, worklist.ErrFarDate},
		{"ENOUGH", worklist.Terms{}, worklist.ErrNothingToTake},
		{"HELD", worklist.Terms{}, worklist.ErrNothingToTake},
	} {
		_, err := d.Take(t.Context(), d.Entry(c.sku), worklist.Taking{Terms: c.terms})
		assert.ErrorIs(t, err, c.want)
		assert.True(t, worklist.Refused(err))
		assert.Empty(t, d.Entry(c.sku).Takes)
	}
}
