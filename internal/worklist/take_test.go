package worklist_test

import (
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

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
	taking := worklist.Taking{Seen: e.Decision, Quantity: quantity}
	if e.Take != nil {
		taking.SeenTake = e.Take.ID
	}
	return taking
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

func TestATakeClosesWhenTheStockShowsIt(t *testing.T) {
	for row, why := range map[string]string{"A,30,0,10,30": "no longer needs ordering", "A,2,3,10,30": "on order rose to 3"} {
		d := low(t)
		d.MustTake("A", "")
		d.Run(header, row)
		assert.Nil(t, d.Entry("A").Take)
		marks, err := d.Ledger.Marks(t.Context(), d.Entry("A").ID)
		require.NoError(t, err)
		assert.Contains(t, marks[0].ClosedWhy, why)
	}
}

func TestARiseIsMeasuredFromTheLowestOnOrder(t *testing.T) {
	d := worklisttest.New(t)
	d.Run(header, "A,0,5,10,30")
	d.MustTake("A", "")
	d.Run(header, "A,5,0,10,30") // An earlier order arrives.
	assertStands(t, d, worklist.Taken, "")
	d.Run(header, "A,5,4,10,30")
	assertStands(t, d, worklist.Open, "21")
}

func TestAnExportWithoutOnOrderDoesNotEndATake(t *testing.T) {
	d := worklisttest.New(t)
	d.Run(header, "A,0,5,10,30")
	d.MustTake("A", "")
	d.Run("sku,stock_units,reorder_point,order_up_to", "A,0,10,30")
	d.Run(header, "A,0,5,10,30")
	assertStands(t, d, worklist.Taken, "")
}

func TestALateTakeComesBack(t *testing.T) {
	for leadTime, days := range map[string]time.Duration{"": 7, "2.5": 3} {
		d := worklisttest.New(t)
		d.Run(header+",lead_time_days", "A,2,0,10,30,"+leadTime)
		d.MustTake("A", "")
		d.Wait(days*schemas.Day - time.Second)
		assertStands(t, d, worklist.Taken, "")
		d.Wait(time.Second)
		assertStands(t, d, worklist.Overdue, "28")

		assert.EqualValues(t, "28", d.MustTake("A", "").Quantity, "taking it again starts afresh")
		assertStands(t, d, worklist.Taken, "")
	}
}

func TestATakeThatIsNoLongerEnoughLeavesARemainder(t *testing.T) {
	d := low(t)
	d.MustTake("A", "8")
	assertStands(t, d, worklist.Taken, "")
	d.Run(header, "A,1,0,10,30")
	assertStands(t, d, worklist.Remainder, "21")
	assert.EqualValues(t, "29", d.MustTake("A", "").Quantity)
	assertStands(t, d, worklist.Taken, "")
}

func TestWhatWasSeenOnceIsTakenOnce(t *testing.T) {
	d := low(t)
	for _, total := range []schemas.Number{"2", "4", "6"} {
		seen := d.Entry("A")
		take, err := d.Take(t.Context(), seen, asSeen(seen, "2"))
		require.NoError(t, err, "a remainder may be taken in equal parts")
		assert.Equal(t, total, take.Quantity)

		for _, quantity := range []schemas.Number{"2", "28"} {
			_, err = d.Take(t.Context(), seen, asSeen(seen, quantity))
			assert.ErrorIs(t, err, worklist.ErrAlreadyTaken)
		}
	}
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

func TestATakeCanBeCorrectedAndCancelled(t *testing.T) {
	d := low(t)
	first := d.MustTake("A", "")
	take, err := d.Take(t.Context(), d.Entry("A"), worklist.Taking{Quantity: "20", Ref: "PO-1"})
	require.NoError(t, err)
	assert.EqualValues(t, "20", take.Quantity)
	assert.Equal(t, first.Due, take.Due)

	require.NoError(t, d.CancelTake(t.Context(), d.Entry("A"), worklist.Signature{Who: "buyer", Why: "declined"}))
	assertStands(t, d, worklist.Open, "28")
	marks, err := d.Ledger.Marks(t.Context(), d.Entry("A").ID)
	require.NoError(t, err)
	assert.Equal(t, "cancelled by buyer: declined", marks[0].ClosedWhy)
	assert.ErrorIs(t, d.CancelTake(t.Context(), d.Entry("A"), worklisttest.Planner), worklist.ErrNothingToCancel)
}

func TestWhatCannotBeTaken(t *testing.T) {
	d := worklisttest.New(t)
	d.Run(header, "A,2,0,10,30", "ENOUGH,20,0,10,30", "HELD,,0,10,30")
	for _, c := range []struct {
		sku    schemas.SKU
		taking worklist.Taking
		want   error
	}{
		{"A", worklist.Taking{Quantity: "0"}, worklist.ErrBadQuantity},
		{"A", worklist.Taking{Quantity: "-1"}, worklist.ErrBadQuantity},
		{"A", worklist.Taking{Due: d.Now()}, worklist.ErrPastDate},
		{"A", worklist.Taking{Due: d.Now().AddDate(100, 0, 1)}, worklist.ErrFarDate},
		{"ENOUGH", worklist.Taking{}, worklist.ErrNothingToTake},
		{"HELD", worklist.Taking{Quantity: "5"}, worklist.ErrNothingToTake},
	} {
		_, err := d.Take(t.Context(), d.Entry(c.sku), c.taking)
		assert.ErrorIs(t, err, c.want)
		assert.True(t, worklist.Refused(err))
		assert.Nil(t, d.Entry(c.sku).Take)
	}
}
