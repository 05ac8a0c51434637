//go:build unix

package worklist_test

import (
	"fmt"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/internal/worklist/worklisttest"
)

// BenchmarkBuying times a buyer's views on 100,000 items, at four locations and from 40 suppliers, with 500 ordered.
func BenchmarkBuying(b *testing.B) {
	b.Run("usual", func(b *testing.B) { buying(b, 20, 10) })
	b.Run("halves", func(b *testing.B) { buying(b, 2, 2) })
}

func cpuMilliseconds(b *testing.B) float64 {
	var used syscall.Rusage
	require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &used))
	return float64(used.Utime.Nano()+used.Stime.Nano()) / 1e6
}

// buying has one item in so many to order, and one in so many overstocked.
func buying(b *testing.B, open, over int) {
	d := worklisttest.New(b)
	suppliers, lines := []string{terms}, []string{"sku,location,name,supplier,on hand,min,max,cost,daily demand,lead time"}
	for i := range 40 {
		suppliers = append(suppliers, fmt.Sprintf("Supplier %d,%d,Mon,EUR", i, 1_000_000*i))
	}
	for i := range 100_000 {
		stock := 100 + i%400
		switch {
		case i%open == 0:
			stock = i % 97
		case i%over == 1:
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
			return len(draft.Open) + len(draft.TopUps), err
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
			before := cpuMilliseconds(b)
			for b.Loop() {
				shown, err := view.show()
				require.NoError(b, err)
				require.Positive(b, shown)
			}
			b.ReportMetric((cpuMilliseconds(b)-before)/float64(b.N), "cpu-ms/op")
		})
	}
}
