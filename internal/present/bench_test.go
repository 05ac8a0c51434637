package present_test

import (
	"fmt"
	"io"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/present/export"
	"github.com/replenish/replenish/internal/present/terminal"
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
		"summary": func() error { return terminal.Printer{Out: io.Discard}.Summary(ctx, d.Worklist, d.Source) },
		"json":    func() error { return export.JSON(ctx, io.Discard, d.Worklist, all) },
		"csv":     func() error { return export.CSV(io.Discard, all) },
		"xlsx":    func() error { return export.XLSX(io.Discard, all) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				require.NoError(b, write())
			}
		})
	}
}
