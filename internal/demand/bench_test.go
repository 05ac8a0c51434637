package demand

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/schemas"
)

const benchItems, benchWeeks = 100_000, 104

// BenchmarkSales reads a file, merges it and encodes the result. Run one case at a time for its peak.
func BenchmarkSales(b *testing.B) {
	first := monday - 7*benchWeeks
	for name, write := range map[string]func(w io.Writer){
		"long": func(w io.Writer) {
			_, _ = fmt.Fprint(w, "sku,location,date,quantity,in_stock\r\n")
			for week := range benchWeeks {
				day := (first + schemas.Date(7*week)).String()
				for i := range benchItems {
					_, _ = fmt.Fprintf(w, "SKU-%06d,DC-%d,%s,%d,yes\r\n", i*7919%benchItems, i%7, day, (i*31+week*week)%90)
				}
			}
		},
		"wide": func(w io.Writer) {
			_, _ = fmt.Fprint(w, "sku")
			for week := range benchWeeks {
				_, _ = fmt.Fprint(w, ",", first+schemas.Date(7*week))
			}
			for i := range benchItems {
				_, _ = fmt.Fprintf(w, "\nSKU-%06d", i)
				for week := range benchWeeks {
					_, _ = fmt.Fprintf(w, ",%d", (i*31+week*week)%90)
				}
			}
		},
		"lines": func(w io.Writer) {
			_, _ = fmt.Fprintln(w, "InvoiceNo,StockCode,Description,Quantity,InvoiceDate,UnitPrice,CustomerID,Country")
			for n := range 5_000_000 {
				sold := first.Time().Add(time.Duration(n) * 12 * time.Second).Format("1/2/2006 15:04")
				_, _ = fmt.Fprintf(w, "%d,S%d,\"Hanging lantern, large\",%d,%s,2.55,17850,United Kingdom\n", n/8, n*7919%benchItems, n%20-1, sold)
			}
		},
	} {
		b.Run(name, func(b *testing.B) {
			path := filepath.Join(b.TempDir(), "sales.csv")
			file, err := os.Create(path)
			require.NoError(b, err)
			w := bufio.NewWriter(file)
			write(w)
			require.NoError(b, errors.Join(w.Flush(), file.Close(), os.Chtimes(path, time.Time{}, time.Now().Add(-time.Hour))))
			var h *History
			for b.Loop() {
				s, err := ReadSales(b.Context(), path, Options{})
				require.NoError(b, err)
				h = mustMerge(b, nil, s, later)
				b.ReportMetric(float64(len(h.Encode()))/1e6, "MB-stored")
			}
			var memory runtime.MemStats
			runtime.ReadMemStats(&memory)
			b.ReportMetric(float64(memory.HeapSys)/1e6, "MB-peak")
			require.Equal(b, benchItems, h.Len())
		})
	}
}
