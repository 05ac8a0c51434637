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

// BenchmarkBuying times a buyer's views on 100,000 items, at four locations and from 40 suppliers. One in twenty
// is to order, one in ten is overstock, and 500 are ordered.
func BenchmarkBuying(b *testing.B) {
	d := worklisttest.New(b)
	suppliers, lines := []string{terms}, []string{"sku,location,name,supplier,on hand,min,max,cost,daily demand,lead time"}
	for i := range 40 {
		suppliers = append(suppliers, fmt.Sprintf("Supplier %d,%d,Mon,EUR", i, 1_000_000*i))
	}
	for i := range 100_000 {
		stock := 100 + i%400
		switch {
		case i%20 == 0:
			stock = i % 97
		case i%10 == 1:
			stock = 1100 + i%900
		}
		lines = append(lines, fmt.Sprintf("SKU-%06d,Site %d,Article number %[1]d,Supplier %[3]d,%d,100,500,%d.%02d,3,14", i/4, i%4, i/20%40, stock, 1+i%30, i%100))
	}
	d.Terms(suppliers...)
	d.Run(lines...)
	var wanted []worklist.Wanted
	for i, e := range d.Entries(ledger.Filter{Open: true, Limit: 500}) {
		wanted = append(wanted, worklist.Wanted{Entry: e, Taking: worklist.Taking{Terms: worklist.Terms{Ref: fmt.Sprint("PO-", i%20)}}})
	}
	ctx, page := b.Context(), ledger.Filter{Limit: 100}
	_, err := d.TakeAll(ctx, wanted, worklisttest.Planner)
	require.NoError(b, err)
	for _, view := range []struct {
		name string
		show func() (int, error)
	}{
		{"suppliers", func() (int, error) { all, err := d.Suppliers(ctx, page); return len(all), err }},
		{"top-ups", func() (int, error) {
			draft, err := d.Draft(ctx, ledger.Filter{Supplier: new("Supplier 39"), Limit: 100})
			return len(draft.TopUps), err
		}},
		{"surplus", func() (int, error) {
			entries, err := d.Seek(ctx, ledger.Filter{Open: true, Limit: 100}, ledger.Place{}, false)
			return len(entries[0].Transfer.From), err
		}},
		{"overstock", func() (int, error) { over, err := d.Overstock(ctx, page); return len(over.Page), err }},
		{"orders", func() (int, error) { orders, err := d.Orders(ctx, page); return len(orders), err }},
		{"chase", func() (int, error) {
			groups, err := d.Chase(ctx, d.Entries(ledger.Filter{Chase: true, Limit: 100}))
			return len(groups), err
		}},
	} {
		b.Run(view.name, func(b *testing.B) {
			for b.Loop() {
				shown, err := view.show()
				require.NoError(b, err)
				require.Positive(b, shown)
			}
		})
	}
}
