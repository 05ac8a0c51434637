package worklist_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/internal/worklist/worklisttest"
	"github.com/replenish/replenish/schemas"
)

var buyer = worklist.Signature{Who: "buyer", Why: "phoned"}

func TestACorrectionKeepsWhatItDoesNotChange(t *testing.T) {
	d := low(t)
	made, err := d.Take(t.Context(), d.Entry("A"), worklist.Taking{Terms: worklist.Terms{Ref: "PO-1"}, Signature: worklisttest.Planner})
	require.NoError(t, err)
	d.Run(header, "A,2,3,10,30")
	correct := func(terms worklist.Terms) error {
		_, err := d.Correct(t.Context(), d.Entry("A"), worklist.Pick{}, terms, buyer)
		return err
	}
	require.NoError(t, correct(worklist.Terms{Quantity: "7"}))
	want := made.Take
	want.Quantity, want.Seen, want.Revision = "7", "3", 3
	assert.Equal(t, []ledger.Take{want}, d.Entry("A").Takes)
	assertStands(t, d, worklist.Remainder, "21")
	marks, err := d.Ledger.Marks(t.Context(), want.Item)
	require.NoError(t, err)
	assert.Equal(t, []string{"buyer", "7", "planner", "28"}, []string{marks[0].Who, string(marks[0].Quantity), marks[1].Who, string(marks[1].Quantity)})

	require.ErrorIs(t, correct(worklist.Terms{}), worklist.ErrNoNewTerms)
	require.ErrorIs(t, correct(worklist.Terms{Due: d.Now()}), worklist.ErrPastDate)
	require.NoError(t, correct(worklist.Terms{Quantity: "3"}))
	assert.Empty(t, d.Entry("A").Takes, "all of it has now been seen")
	require.ErrorIs(t, correct(worklist.Terms{Quantity: "9"}), worklist.ErrNoTake)
}

func TestAHalfSeenTakeThatIsPutOffCountsUntilItsNewDay(t *testing.T) {
	d := low(t)
	d.MustTake("A", "10")
	d.Run(header, "A,7,0,10,30")
	_, err := d.Correct(t.Context(), d.Entry("A"), worklist.Pick{}, worklist.Terms{Due: d.Now().Add(20 * schemas.Day)}, buyer)
	require.NoError(t, err)
	d.Wait(19 * schemas.Day)
	assertStands(t, d, worklist.Taken, "")
	d.Wait(schemas.Day)
	assertStands(t, d, worklist.Open, "23")
}

func TestCancellingNeedsToKnowWhichTake(t *testing.T) {
	d := low(t)
	first, second := d.MustTake("A", "3"), d.MustTake("A", "")
	cancel := func(pick worklist.Pick) error {
		_, err := d.Cancel(t.Context(), d.Entry("A"), pick, buyer)
		return err
	}
	assert.ErrorContains(t, cancel(worklist.Pick{}), "("+first.ID.String()+"); 25 by planner")
	require.ErrorIs(t, cancel(worklist.Pick{Ref: "PO-9"}), worklist.ErrNoTake)
	require.ErrorIs(t, cancel(worklist.Pick{ID: second.ID, Revision: new(int64(0))}), worklist.ErrOutOfDate)
	require.NoError(t, cancel(worklist.Pick{ID: second.ID}))
	assertStands(t, d, worklist.Remainder, "25")
	require.NoError(t, cancel(worklist.Pick{}))
	assertStands(t, d, worklist.Open, "28")
	assert.Equal(t, "cancelled by buyer: phoned", d.Entry("A").Closed[0].ClosedWhy)
}

func TestOneActionSettlesAnUnconfirmedTake(t *testing.T) {
	for shown, want := range map[bool]worklist.State{true: worklist.Open, false: worklist.Taken} {
		d := worklisttest.New(t)
		d.Run(header, "A,30,60,100,140")
		d.MustTake("A", "")
		d.Run(header, "A,20,50,100,140")
		assertStands(t, d, worklist.Unconfirmed, "70")
		_, err := d.Settle(t.Context(), d.Entry("A"), worklist.Pick{}, shown, buyer)
		require.NoError(t, err)
		for range 2 {
			assertStands(t, d, want, map[bool]schemas.Number{true: "70"}[shown])
			d.Run(header, "A,20,50,100,140")
		}
	}
}
