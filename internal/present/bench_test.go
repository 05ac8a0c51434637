package present_test

import (
	"fmt"
	"io"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/present"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/internal/worklist/worklisttest"
)

// BenchmarkReports writes each report of 100,000 items.
func BenchmarkReports(b *testing.B) {
	d, lines := worklisttest.New(b), []string{header}
	for i := range 100_000 {
		lines = append(lines, fmt.Sprintf("SKU-%06d,Article number %d,Supplier %d,%d,25,500", i, i, i%37, i%499))
	}
	d.Run(lines...)
	ctx, all := b.Context(), d.List(b.Context(), ledger.Filter{})
	for name, write := range map[string]func() error{
		"summary": func() error { return present.Terminal{Out: io.Discard}.Summary(ctx, d.Worklist, d.Source) },
		"json":    func() error { return present.WriteJSON(ctx, io.Discard, d.Worklist, all) },
		"csv":     func() error { return present.WriteCSV(io.Discard, all) },
		"xlsx":    func() error { return present.WriteXLSX(io.Discard, all) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				require.NoError(b, write())
			}
		})
	}
}

// BenchmarkTakeList takes an exported list of 2,000 rows.
func BenchmarkTakeList(b *testing.B) {
	lines := []string{header}
	for i := range 2000 {
		lines = append(lines, fmt.Sprintf("SKU-%06d,,,%d,25,500", i, i%25))
	}
	for b.Loop() {
		b.StopTimer()
		d := worklisttest.New(b)
		d.Run(lines...)
		var list present.TakeList
		for _, e := range d.Entries(ledger.Filter{}) {
			list.Rows = append(list.Rows, present.TakeRow{Sight: e.Sight(), Terms: worklist.Terms{Quantity: e.ToOrder}})
		}
		b.StartTimer()
		plans, err := list.Plan(b.Context(), d.Worklist, "", worklist.Taking{})
		require.NoError(b, err)
		for _, p := range plans {
			_, err := d.Take(b.Context(), p.Entry, p.Taking)
			require.NoError(b, err)
		}
	}
}
