package worklist_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/internal/worklist/worklisttest"
	"github.com/replenish/replenish/schemas"
)

// The ledger says what is open in SQL, and the worklist says it again in Go.
func TestTheLedgerAndTheWorklistAgreeOnWhatIsOpen(t *testing.T) {
	d := worklisttest.New(t)
	before, after := []string{header}, []string{header}
	var skus []schemas.SKU
	for i := range 36 {
		skus = append(skus, schemas.SKU(fmt.Sprint("S", i)))
		before = append(before, fmt.Sprintf("S%d,2,0,10,30", i))
		after = append(after, fmt.Sprintf("S%d,%s,0,10,30", i, []string{"2", "", "20", "7"}[i/9]))
	}
	d.Run(before...)
	for i, sku := range skus {
		if quantity := []schemas.Number{"", "1", "10"}[i%3]; quantity.Given() {
			d.MustTake(sku, quantity)
		}
		if days := []time.Duration{0, 1, 9}[i/3%3]; days > 0 {
			d.MustSnooze(sku, days*schemas.Day)
		}
	}
	d.Run(after...)

	seen := map[worklist.State]bool{}
	for range 11 {
		all := d.Entries(ledger.Filter{})
		for _, e := range all {
			seen[e.State] = true
		}
		chase := slices.DeleteFunc(slices.Clone(all), func(e worklist.Entry) bool {
			return e.Snooze != nil || !slices.ContainsFunc(e.Takes, func(take ledger.Take) bool { return take.Overdue(d.Now()) })
		})
		assert.ElementsMatch(t, chase, d.Entries(ledger.Filter{Chase: true}))
		open := slices.DeleteFunc(all, func(e worklist.Entry) bool { return !e.ToOrder.Given() })
		assert.Equal(t, open, d.Entries(ledger.Filter{Open: true}))
		taken, snoozed, err := d.Ledger.CountMarked(t.Context(), "", d.Now())
		require.NoError(t, err)
		assert.Len(t, d.Entries(ledger.Filter{Taken: true}), taken)
		assert.Len(t, d.Entries(ledger.Filter{Snoozed: true}), snoozed)
		d.Wait(schemas.Day)
	}
	assert.Len(t, seen, 8, "every state but forgotten")
}

func TestSeekWalksAListBothWays(t *testing.T) {
	d := worklisttest.New(t)
	lines := []string{header}
	for i := range 20 {
		lines = append(lines, fmt.Sprintf("S%d,%s,0,10,30", i, []string{"1", "3.3", "", "20"}[i%4]))
	}
	d.Run(lines...)
	for _, f := range []ledger.Filter{{}, {Open: true}, {Outcome: schemas.Hold}} {
		all := d.Entries(f)
		f.Limit = 3
		for i, e := range all {
			later, err := d.Seek(t.Context(), f, e.Place(), false)
			require.NoError(t, err)
			assert.Equal(t, all[i+1:min(i+4, len(all))], later)
			earlier, err := d.Seek(t.Context(), f, e.Place(), true)
			require.NoError(t, err)
			assert.Equal(t, all[max(0, i-3):i], earlier)
		}
	}
}

func TestANameMustPickOneItem(t *testing.T) {
	d := worklisttest.New(t)
	d.Run("sku,location,on hand,min", "007,North,1,5", "007,South,1,5")
	_, err := d.FindOne(t.Context(), worklist.Name{SKU: "7"})
	assert.ErrorIs(t, err, worklist.ErrUnknownItem)
	_, err = d.FindOne(t.Context(), worklist.Name{})
	assert.ErrorIs(t, err, worklist.ErrUnknownItem)
	_, err = d.FindOne(t.Context(), worklist.Name{SKU: "007"})
	assert.ErrorIs(t, err, worklist.ErrAmbiguous)
	assert.ErrorContains(t, err, `--location "South"`)

	south, err := d.FindOne(t.Context(), worklist.Name{SKU: "007", Location: new("South")})
	require.NoError(t, err)
	inAnyCase, err := d.FindOne(t.Context(), worklist.Name{SKU: "007", Location: new("SOUTH")})
	require.NoError(t, err)
	assert.Equal(t, south, inAnyCase)
	byDecision, err := d.FindByDecision(t.Context(), south.Decision)
	require.NoError(t, err)
	assert.Equal(t, south, byDecision)
	_, err = d.FindByDecision(t.Context(), schemas.NewDecisionID(99, 0))
	assert.ErrorIs(t, err, worklist.ErrUnknownItem)
}

func TestWhatRunsOutBeforeAnOrderCouldArriveComesFirst(t *testing.T) {
	d := worklisttest.New(t)
	d.Run("sku,on hand,on order,committed,min,max,daily_demand,lead_time_days",
		"SOON,5,0,0,10,20,1,2", "SLOW,30,0,0,70,150,1,60", "HALF,5,0,0,10,20,,", "EASY,9,0,0,10,20,,",
		"SPARE,50,0,0,10,20,,", "EMPTY,0,90,0,10,20,,", "OUT,0,90,15,10,20,,")
	var got []string
	for _, e := range d.Entries(ledger.Filter{}) {
		got = append(got, fmt.Sprint(e.SKU, map[bool]string{true: "!"}[e.Urgent], e.Owed))
	}
	assert.Equal(t, []string{"SLOW!", "HALF!", "EASY", "SOON", "OUT!15", "SPARE", "EMPTY"}, got)
	assert.Equal(t, []worklist.Entry{d.Entry("OUT")}, d.Entries(ledger.Filter{Chase: true}))
	assert.Len(t, d.Entries(ledger.Filter{Urgent: true}), 3)
}

func TestStockGoesStaleAfterItsDecision(t *testing.T) {
	d := low(t)
	d.Wait(30 * time.Minute)
	assert.False(t, d.Entry("A").Stale)
	d.Wait(time.Second)
	assert.True(t, d.Entry("A").Stale)
}
