package web_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/server/web"
	"github.com/replenish/replenish/schemas"
)

// BenchmarkViews times each view on 100,000 items, of which one in twenty is below its reorder point.
func BenchmarkViews(b *testing.B) {
	lines := []string{"sku,name,supplier,on hand,min,max"}
	for i := range 100_000 {
		stock := 100 + i%400
		if i%20 == 0 {
			stock = i % 97
		}
		lines = append(lines, fmt.Sprintf("SKU-%06d,Article number %d,Supplier %d,%d,100,500", i, i, i%37, stock))
	}
	for _, stock := range []struct {
		name string
		age  time.Duration
	}{{"settled", 0}, {"held", 3 * time.Hour}} {
		b.Run(stock.name, func(b *testing.B) {
			s := newSite(b)
			s.Run(lines[:4001]...)
			for i := 0; i < 4000; i += 40 {
				s.MustTake(schemas.SKU(fmt.Sprintf("SKU-%06d", i)), "")
				s.MustSnooze(schemas.SKU(fmt.Sprintf("SKU-%06d", i+20)), 7*schemas.Day)
			}
			s.Wait(schemas.Day)
			s.Export(stock.age, lines...)
			s.Sweep()
			// from returns the link to the page of all items that follows a number of them.
			from := func(skipped int, backwards bool) string {
				return "/items?cursor=" + web.Cursor(s.Entries(ledger.Filter{Offset: skipped, Limit: 1})[0], backwards)
			}
			for _, view := range [][2]string{
				{"order", "/"}, {"order-search", "/?search=number+7"},
				{"held", "/held"}, {"taken", "/taken"}, {"snoozed", "/snoozed"},
				{"items", "/items"}, {"items-middle", from(50_000, false)}, {"items-previous", from(99_950, true)},
				{"items-search", "/items?search=sku-0771"}, {"items-search-many", "/items?search=supplier+1"}, {"items-cause", "/items?source=default&reason=evidence_stale"},
				{"item", "/item?source=default&sku=SKU-050000"},
			} {
				b.Run(view[0], func(b *testing.B) {
					for b.Loop() {
						require.Equal(b, http.StatusOK, s.get(view[1]).Code)
					}
				})
			}
		})
	}
}
