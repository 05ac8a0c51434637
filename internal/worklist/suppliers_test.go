package worklist_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/internal/worklist/worklisttest"
	"github.com/replenish/replenish/schemas"
)

const terms = "Supplier,Minimum order value,Order days,Currency"

func TestSuppliersAreAddedUpExactlyAndByCurrency(t *testing.T) {
	d := worklisttest.New(t)
	d.Terms(terms, "Acme Tools,100,Mon,EUR", "Brass,10,Thu,CAD", "Cloth,50,,")
	d.Run("sku,supplier,on hand,min,max,cost,daily demand,purchase unit,case cost",
		"A,acme tools,7,10,10,0.1,1,,", "B,AcmeTools,4,10,10,€0.2,2,,", "C,Acme Tools,9,10,10,$5,,,", "D,Acme Tools,0,1,1,,,,", "E,Acme Tools,1,10,20,,,case of 12,10",
		"F,Brass,0,10,10,$1.10,,,", "G,Cloth,5,10,10,0,,,", "H,,5,10,10,2,,,", "SNOOZED,Brass,0,10,10,9,,,")
	d.MustSnooze("SNOOZED", schemas.Day)
	suppliers, err := d.Suppliers(t.Context(), ledger.Filter{})
	require.NoError(t, err)
	var got []string
	for _, s := range suppliers {
		got = append(got, fmt.Sprintf("%s: %d %s %s %v uncosted %d, short %s, out %s, on %s", s.Name, s.Lines, s.Value, s.Currency, s.Others, s.Uncosted, s.ShortBy, s.StockOut, s.OrderOn))
	}
	assert.Equal(t, []string{
		"Acme Tools: 5 21.5 EUR [{5 $}] uncosted 1, short 78.5, out 2026-10-12, on 2026-10-12",
		": 1 10  [] uncosted 0, short , out , on 2026-10-12",
		"Cloth: 1   [] uncosted 1, short , out , on 2026-10-12",
		"Brass: 1 11 CAD [] uncosted 0, short 0, out 2026-10-12, on 2026-10-15",
	}, got)
}

func TestAShortOrderIsToppedUpWithWhatIsNeededSoonest(t *testing.T) {
	d := worklisttest.New(t)
	d.Terms(terms, "Acme,100,,")
	d.Run("sku,supplier,on hand,min,max,cost,multiple", "LOW,Acme,5,10,30,1,", "FIRST,Acme,11,10,30,2,", "SECOND,Acme,15,10,60,3,5", "THIRD,Acme,20,10,30,1,",
		"FREE,Acme,10,10,30,,", "FULL,Acme,10,10,10,1,", "SNOOZED,Acme,10,10,30,1,", "OTHERS,Brass,10,10,30,1,", "HELD,Acme,,10,30,1,")
	d.MustSnooze("SNOOZED", schemas.Day)
	draft := func() worklist.Draft {
		draft, err := d.Draft(t.Context(), ledger.Filter{Supplier: new("ACME")})
		require.NoError(t, err)
		return draft
	}
	var got []string
	for _, line := range draft().TopUps {
		got = append(got, fmt.Sprint(line.SKU, " ", line.Units))
	}
	assert.Equal(t, []string{"FIRST 19", "SECOND 15"}, got, "no more than closes the gap")
	assert.Equal(t, 1, draft().Held)

	d.MustTake("FIRST", "10")
	assert.EqualValues(t, "55", draft().ShortBy, "what was ordered today counts")
	whole := draft()
	result, err := d.TakeDraft(t.Context(), whole.Chosen(true), worklist.Terms{Ref: "PO-1"}, worklisttest.Planner, false)
	require.NoError(t, err)
	require.Equal(t, 2, result.Done())
	assert.Equal(t, []bool{false, true}, []bool{result.Receipts[0].Take.Choice, result.Receipts[1].Take.Choice})
	assert.Equal(t, schemas.StockSufficient, d.Entry("SECOND").Reason)
	_, err = d.Draft(t.Context(), ledger.Filter{Supplier: new("Acme")})
	assert.ErrorIs(t, err, worklist.ErrUnknownSupplier)
}
