package web_test

import (
	"fmt"
	"net/http"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/server/web"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/internal/worklist/worklisttest"
	"github.com/replenish/replenish/schemas"
)

// BenchmarkViews times each view on 100,000 items of 37 suppliers, at two locations. One in twenty is below
// its reorder point, and one in ten overstocked. Eight suppliers have been ordered from, and half of those orders are late.
func BenchmarkViews(b *testing.B) {
	lines, terms := []string{"sku,location,name,supplier,on hand,min,max,unit cost"}, []string{"Supplier,Minimum order value,Currency"}
	for i := range 100_000 {
		stock := 100 + i%400
		if i%20 == 0 {
			stock = i % 97
		} else if i%10 == 1 {
			stock = 3000
		}
		lines = append(lines, fmt.Sprintf("SKU-%06d,Site %d,Article number %d,Supplier %d,%d,100,500,%d.25", i/2, i%2, i, i%37, stock, 1+i%9))
	}
	for i := range 37 {
		terms = append(terms, fmt.Sprintf("Supplier %d,340000,EUR", i))
	}
	for _, stock := range []struct {
		name string
		age  time.Duration
	}{{"settled", 0}, {"held", 3 * time.Hour}} {
		b.Run(stock.name, func(b *testing.B) {
			s := newSite(b)
			s.Terms(terms...)
			s.Run(lines...)
			for i := range 8 {
				draft, err := s.Draft(b.Context(), ledger.Filter{Supplier: new(fmt.Sprint("Supplier ", i))})
				require.NoError(b, err)
				due := s.Now().Add(time.Hour + time.Duration(i%2)*7*schemas.Day)
				_, err = s.TakeDraft(b.Context(), draft.Open, worklist.Terms{Ref: fmt.Sprint("PO-", i), Due: due}, worklisttest.Planner, false)
				require.NoError(b, err)
			}
			_, err := s.SnoozeAll(b.Context(), s.Entries(ledger.Filter{Open: true, Limit: 100}), s.Now().Add(7*schemas.Day), worklisttest.Planner)
			require.NoError(b, err)
			s.Wait(schemas.Day)
			s.Export(stock.age, lines...)
			s.Sweep()
			// from returns the link to the page of all items that follows a number of them.
			from := func(skipped int, backwards bool) string {
				return "/items?cursor=" + web.Cursor(s.Entries(ledger.Filter{Offset: skipped, Limit: 1})[0], backwards)
			}
			for _, view := range [][2]string{
				{"suppliers", "/"}, {"suppliers-search", "/suppliers?search=number+7"}, {"supplier", "/supplier?name=Supplier+20"},
				{"open", "/open"}, {"open-search", "/open?search=number+7"},
				{"ordered", "/taken"}, {"order", "/order?ref=PO-1&supplier=Supplier+1"}, {"chase", "/chase"}, {"actions", "/actions"},
				{"held", "/held"}, {"held-supplier", "/held?supplier=Supplier+20"}, {"snoozed", "/snoozed"}, {"overstock", "/overstock"},
				{"items", "/items"}, {"items-middle", from(50_000, false)}, {"items-previous", from(99_950, true)},
				{"items-search", "/items?search=sku-0371"}, {"items-search-many", "/items?search=supplier+1"}, {"items-cause", "/items?source=default&reason=evidence_stale"},
				{"item", "/item?source=default&sku=SKU-025000&location=Site+0"},
			} {
				b.Run(view[0], func(b *testing.B) {
					before := busy(b)
					for b.Loop() {
						require.Equal(b, http.StatusOK, s.get(view[1]).Code)
					}
					b.ReportMetric((busy(b)-before)/float64(b.N), "cpu-ms/op")
				})
			}
		})
	}
}

// busy is the process's milliseconds of CPU, which other work on the machine affects less than it does the clock.
func busy(b *testing.B) float64 {
	var used syscall.Rusage
	require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &used))
	return float64(used.Utime.Nano()+used.Stime.Nano()) / 1e6
}
