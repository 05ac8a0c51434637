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

func TestASurplusIsOfferedOnce(t *testing.T) { transfers(t, worklisttest.New(t)) }

func transfers(t *testing.T, d *worklisttest.Desk) {
	const located = "sku,location,supplier,on hand,committed,min,max,cost"
	at := func(location string) worklist.Entry { return d.Entries(ledger.Filter{Location: &location})[0] }
	move := func(to, from string, quantity schemas.Number) (worklist.Receipt, error) {
		return d.Take(t.Context(), at(to), worklist.Taking{Terms: worklist.Terms{Quantity: quantity}, From: &from, Signature: worklisttest.Planner})
	}
	overstock := func() schemas.Number {
		o, err := d.Overstock(t.Context(), ledger.Filter{})
		require.NoError(t, err)
		return o.Value
	}
	d.Run(located, "A,Leeds,Acme,0,0,10,30,2", "A,Hull,Acme,5,0,10,30,2", "A,York,Acme,80,10,10,30,2", "A,Bath,Acme,30,0,10,30,2")
	assert.Equal(t, worklist.Offer{From: "York", Quantity: "30", Spare: "40"}, at("Leeds").Transfer)
	assert.Equal(t, worklist.Offer{From: "York", Quantity: "10", Spare: "10"}, at("Hull").Transfer, "the more urgent has the rest")
	assert.EqualValues(t, "80", overstock())

	receipt, err := move("Hull", "york", "")
	require.NoError(t, err)
	assert.Equal(t, "25 York", string(receipt.Take.Quantity)+" "+receipt.Take.From)
	assert.Equal(t, worklist.Taken, at("Hull").State)
	assert.EqualValues(t, "15", at("Leeds").Transfer.Quantity)
	assert.EqualValues(t, "30", overstock())
	suppliers, err := d.Suppliers(t.Context(), ledger.Filter{})
	require.NoError(t, err)
	assert.Equal(t, "60 ", string(suppliers[0].Value+" "+suppliers[0].OrderedToday), "a transfer is no purchase")
	orders, err := d.Orders(t.Context(), ledger.Filter{})
	require.NoError(t, err)
	_, err = worklist.Sendable(orders)
	require.ErrorIs(t, err, worklist.ErrNoTake)

	for from, quantity := range map[string]schemas.Number{"Bath": "", "York": "46"} {
		_, err = move("Leeds", from, quantity)
		require.ErrorIs(t, err, worklist.ErrNoSurplus)
	}
	_, err = move("Leeds", "Leeds", "1")
	require.ErrorIs(t, err, worklist.ErrUnknownItem)
	receipt, err = move("Leeds", "Bath", "4")
	require.NoError(t, err)
	assert.Contains(t, receipt.Remark, "Bath had only 0 to spare")
	undo(t, d, 0)

	// It has arrived, and York's count may be from before it left.
	d.Wait(time.Hour)
	d.Export(time.Minute, located, "A,Leeds,Acme,0,0,10,30,2", "A,Hull,Acme,30,0,10,30,2", "A,York,Acme,80,10,10,30,2", "A,Bath,Acme,30,0,10,30,2")
	d.Sweep()
	assert.Empty(t, at("Hull").Takes)
	assert.EqualValues(t, "15", at("Leeds").Transfer.Quantity)
	d.Wait(time.Hour)
	d.Run(located, "A,Leeds,Acme,0,0,10,30,2", "A,Hull,Acme,30,0,10,30,2", "A,York,Acme,55,10,10,30,2", "A,Bath,Acme,30,0,10,30,2")
	assert.EqualValues(t, "15", at("Leeds").Transfer.Quantity)
}

func TestOverstockIsCoverFarPastNeed(t *testing.T) {
	d := worklisttest.New(t)
	d.Run("sku,on hand,min,max,daily demand,moq,cost", "FULL,60,10,30,,,1", "OVER,61,10,30,,,0.10", "FAST,100,10,30,2,,1", "SLOW,400,10,30,0.5,,€2.50",
		"MOQ,500,10,30,,500,1", "FREE,90,10,30,,,", "UNSET,90,0,,,,1", "MORE,100,10,30,,,3")
	o, err := d.Overstock(t.Context(), ledger.Filter{Limit: 3})
	require.NoError(t, err)
	assert.Equal(t, worklist.Total{Lines: 4, Money: worklist.Money{Value: "213.1"}, Others: []worklist.Money{{Value: "925", Currency: "EUR"}}, Uncosted: 1}, o.Total)
	var page []string
	for _, line := range o.Page {
		page = append(page, string(line.SKU)+" "+string(line.Units)+" "+string(line.CoverDays))
	}
	assert.Equal(t, []string{"SLOW 370 800", "MORE 70 ", "OVER 31 "}, page)
}

func TestTakesAreChasedWhenOverdueOrTooLate(t *testing.T) {
	d := worklisttest.New(t)
	d.Run("sku,supplier,on hand,on order,committed,min,max,daily demand,lead time",
		"LATE,Acme,6,0,0,20,60,2,7", "FINE,Acme,18,0,0,20,60,2,7", "SPLIT,Brass,6,0,0,20,60,2,7", "OWED,acme,0,90,5,20,60,,7", "OLD,Brass,9,0,0,20,60,,1")
	for _, sku := range []schemas.SKU{"LATE", "FINE", "SPLIT", "OLD"} {
		d.MustTake(sku, "")
	}
	_, err := d.Take(t.Context(), d.Entry("SPLIT"), worklist.Taking{Terms: worklist.Terms{Quantity: "10", Due: worklist.DueOn(d.Now().AddDate(0, 0, 3))}})
	require.NoError(t, err)
	d.Wait(2 * schemas.Day)

	groups, err := d.Chase(t.Context(), d.Entries(ledger.Filter{Chase: true}))
	require.NoError(t, err)
	var got []string
	for _, group := range groups {
		for _, l := range group.Lines {
			got = append(got, group.Supplier+" "+string(l.SKU)+" "+string(l.Units)+" "+string(l.Why)+" "+l.Due.String())
		}
	}
	assert.Equal(t, []string{"acme OWED 90 owed ", "acme LATE 54 too_late 2026-10-19", "Brass OLD 51 overdue 2026-10-13"}, got)
	assert.Len(t, d.Entries(ledger.Filter{Pressing: true}), 1)
}
