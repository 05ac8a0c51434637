package worklist_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/internal/worklist/worklisttest"
	"github.com/replenish/replenish/schemas"
)

const priced = "sku,supplier,on hand,on order,min,max,cost"

// order takes all that is open under a reference, as a list would.
func order(t *testing.T, d *worklisttest.Desk, entries []worklist.Entry, ref string) worklist.Result {
	t.Helper()
	var wanted []worklist.Wanted
	for _, e := range entries {
		wanted = append(wanted, worklist.Wanted{Entry: e, Taking: worklist.Taking{Terms: worklist.Terms{Quantity: e.ToOrder, Ref: ref}, Seen: e.Sight(), List: "list"}})
	}
	result, err := d.TakeAll(t.Context(), wanted, worklisttest.Planner)
	require.NoError(t, err)
	return result
}

func amend(t *testing.T, d *worklisttest.Desk, ref string, kind ledger.MarkKind, terms worklist.Terms) worklist.Result {
	t.Helper()
	result, err := d.AmendOrder(t.Context(), ledger.Filter{Ref: &ref}, worklist.Amendment{Kind: kind, Terms: terms, Signature: worklisttest.Planner})
	require.NoError(t, err)
	return result
}

func undo(t *testing.T, d *worklisttest.Desk, id ledger.ActionID) worklist.Result {
	t.Helper()
	result, err := d.Undo(t.Context(), id, worklisttest.Planner)
	require.NoError(t, err)
	return result
}

func open(d *worklisttest.Desk) []worklist.Entry { return d.Entries(ledger.Filter{Open: true}) }

func TestAWholeOrderIsChangedAndUndone(t *testing.T) { wholeOrders(t, worklisttest.New(t)) }

func wholeOrders(t *testing.T, d *worklisttest.Desk) {
	d.Run(priced, "A,Acme,2,0,10,30,1.10", "B,ACME,4,0,10,30,", "C,Brass,6,0,10,30,2")
	sheet := open(d)
	took := order(t, d, sheet[:2], "PO 7")
	assert.Equal(t, "took 2 lines from Acme on PO 7", took.What)
	order(t, d, sheet[2:], "PO-8")
	first := d.Entry("A").Takes[0].Due

	later := worklist.DueOn(d.Now().AddDate(0, 0, 20))
	assert.Equal(t, 2, amend(t, d, "po7", ledger.Corrected, worklist.Terms{Due: later}).Done())
	orders, err := d.Orders(t.Context(), ledger.Filter{})
	require.NoError(t, err)
	require.Len(t, orders, 2)
	assert.Equal(t, worklist.Total{Lines: 2, Money: worklist.Money{Value: "30.8"}, Uncosted: 1}, orders[1].Total)
	assert.True(t, orders[1].Due.Equal(later) && orders[0].Due.Equal(first))
	assert.Len(t, d.Entries(ledger.Filter{Taken: true, Search: "po-8 brass"}), 1)

	amend(t, d, "PO 7", ledger.Cancelled, worklist.Terms{})
	assert.Len(t, open(d), 2)
	undo(t, d, 0)
	assert.Empty(t, open(d))
	undo(t, d, 0)
	assert.True(t, d.Entry("B").Takes[0].Due.Equal(first))

	assert.Equal(t, 2, undo(t, d, took.ID).Done())
	assert.Empty(t, d.Entry("A").Closed, "an undone take is not named as taken before")
	_, err = d.Undo(t.Context(), took.ID, worklisttest.Planner)
	require.ErrorIs(t, err, worklist.ErrNoAction)
	assert.Equal(t, 2, order(t, d, sheet[:2], "PO-9").Done(), "the same sheet can be handed in again")
	_, err = d.Undo(t.Context(), 0, worklist.Signature{Who: "someone else"})
	require.ErrorIs(t, err, worklist.ErrNoAction)

	_, err = d.AmendOrder(t.Context(), ledger.Filter{Ref: new("PO-9")}, worklist.Amendment{Kind: ledger.Corrected, Terms: worklist.Terms{Due: d.Now()}})
	require.ErrorIs(t, err, worklist.ErrPastDate)
	_, err = d.AmendOrder(t.Context(), ledger.Filter{Ref: new("PO 7")}, worklist.Amendment{Kind: ledger.Cancelled})
	require.ErrorIs(t, err, worklist.ErrNoTake)
}

func TestUndoLeavesWhatHasChangedSince(t *testing.T) {
	d := worklisttest.New(t)
	d.Run(priced, "A,,1,0,10,30,", "B,,2,0,10,30,", "C,,3,0,10,30,")
	took := order(t, d, open(d), "PO-1")
	_, err := d.Correct(t.Context(), d.Entry("A"), worklist.Pick{}, worklist.Terms{Quantity: "40"}, worklisttest.Planner)
	require.NoError(t, err)
	d.Wait(time.Hour)
	d.Run(priced, "A,,1,0,10,30,", "B,,2,28,10,30,", "C,,3,0,10,30,")

	result := undo(t, d, took.ID)
	assert.ErrorContains(t, result.Receipts[0].Refusal, "A: its take has changed since. Now: 40 by planner")
	assert.ErrorContains(t, result.Receipts[1].Refusal, "closed (the stock showed all of it)")
	assert.NoError(t, result.Receipts[2].Refusal)
	assert.Equal(t, []worklist.State{worklist.Taken, worklist.Open}, []worklist.State{d.Entry("A").State, d.Entry("C").State})
}

func TestACancelledOrderComesBackOnlyAsFarAsItIsStillAwaited(t *testing.T) {
	d := worklisttest.New(t)
	d.Run(priced, "A,,1,0,10,30,", "B,,2,0,100,300,", "C,,3,0,10,30,")
	order(t, d, open(d), "PO-1")
	cancelled := amend(t, d, "PO-1", ledger.Cancelled, worklist.Terms{})
	d.MustTake("A", "")
	d.Wait(time.Hour)
	d.Run(priced, "A,,1,0,10,30,", "B,,200,0,100,300,", "C,,3,0,10,30,")

	assert.Equal(t, 2, undo(t, d, cancelled.ID).Done())
	assert.Len(t, d.Entry("A").Takes, 1, "it was ordered again")
	assert.True(t, d.Entry("B").Takes[0].Unconfirmed, "it may have come meanwhile")
	assert.Equal(t, worklist.Taken, d.Entry("C").State)
}

func TestSnoozesAndForgettingAreUndone(t *testing.T) {
	d := worklisttest.New(t)
	d.Run(priced, "A,,1,0,10,30,", "B,,2,0,10,30,")
	all := open(d)
	d.MustSnooze("A", time.Hour)
	_, err := d.SnoozeAll(t.Context(), all, d.Now().Add(9*schemas.Day), worklisttest.Planner)
	require.NoError(t, err)
	undo(t, d, 0)
	assert.Equal(t, d.Now().Add(time.Hour), d.Entry("A").Snooze.Due)
	assert.Equal(t, worklist.Open, d.Entry("B").State)

	require.NoError(t, d.CancelSnooze(t.Context(), d.Entry("A"), 0, worklisttest.Planner))
	undo(t, d, 0)
	assert.Equal(t, worklist.Snoozed, d.Entry("A").State)

	d.MustForget(all...)
	d.Run(priced, "A,,50,0,10,30,")
	result := undo(t, d, 0)
	assert.ErrorIs(t, result.Receipts[0].Refusal, worklist.ErrChangedSince)
	assert.Equal(t, worklist.Open, d.Entry("B").State)
	assert.NotEmpty(t, result.Receipts[1].Entry.Recommendation())
}

func TestYesterdaysSheetIsTakenAsOrdered(t *testing.T) {
	d := worklisttest.New(t)
	d.Run(priced, "FELL,,1,0,10,30,", "SHOWN,,2,0,10,30,", "HELD,,3,0,10,30,", "SAME,,4,0,10,30,")
	sheet := open(d)
	d.Wait(schemas.Day)
	d.Run(priced, "FELL,,0,0,10,30,", "SHOWN,,2,28,10,30,", "HELD,,,0,10,30,", "SAME,,4,0,10,30,")

	result := order(t, d, sheet, "PO-1")
	require.Equal(t, 4, result.Done())
	for i, remark := range []string{"Today's figure is 30.", "Today nothing is to order.", "Today it is held.", ""} {
		assert.Equal(t, remark, result.Receipts[i].Remark)
		assert.Equal(t, sheet[i].ToOrder, result.Receipts[i].Take.Quantity)
		assert.False(t, result.Receipts[i].Take.Choice)
	}
	assert.Empty(t, d.Entry("SHOWN").Takes, "the stock shows it, so it will never be overdue")
	assert.Zero(t, order(t, d, sheet, "PO-1").Done())
}

func TestAnyItemCanBeTakenAsThePlannersChoice(t *testing.T) {
	d := worklisttest.New(t)
	d.Run(priced, "ENOUGH,,12,0,10,30,", "HELD,,,0,10,30,")
	for _, sku := range []schemas.SKU{"ENOUGH", "HELD"} {
		before := d.Entry(sku)
		assert.True(t, d.MustTake(sku, "18").Choice)
		assert.Equal(t, before.Shown, d.Entry(sku).Shown, "no decision changes")
	}
	d.Run(priced, "ENOUGH,,9,0,10,30,", "HELD,,50,0,10,30,")
	assert.Equal(t, worklist.Taken, d.Entry("ENOUGH").State, "it counts once the item is triggered")
}
