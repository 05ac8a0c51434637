package web_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/replenish/replenish/internal/worklist/worklisttest"
	"github.com/replenish/replenish/schemas"
)

func TestAForecastItemHasItsChartsAndNoReorderPoint(t *testing.T) {
	s, today, sales := newSite(t), schemas.DateOf(worklisttest.Start), "sku,date,quantity,in_stock\n"
	for week := range schemas.Date(30) {
		sales += fmt.Sprintf("TEA,%s,70,%t\nNEW,%[1]s,%[3]d,true\n", today-7*(30-week), week != 20, week/29)
	}
	s.Flags.LeadTime = "14"
	s.Trade(sales, fmt.Sprintf("sku,quantity,due,ref\nTEA,60,%s,<b>PO</b>\n", today+5))
	s.Run("sku,stock_units", "TEA,20", "NEW,0", "NEVER,4")

	link := s.link("/open", `/item\?[^"]*TEA`)
	page, words := s.html(link), s.read(link)
	assert.Equal(t, 29, strings.Count(page, ": 70 sold</title>"))
	assert.Contains(t, page, ": out of stock, or not exported</title>")
	assert.Contains(t, page, "17 October: 60 expected from what is on order")
	assert.Contains(t, page, fmt.Sprintf("26 October: %s from this order", s.Entry("TEA").ToOrder))
	assert.Contains(t, page, "Out of stock from 1")
	assert.NotContains(t, page, "<b>PO")
	assert.Contains(t, words, "You sell about")
	assert.Equal(t, 1, strings.Count(strings.ToLower(words), "reorder point"), "only the form that could set one")
	assert.Regexp(t, `80 20 on hand, 60 on order, lasts \d days?`, s.read("/open"))
	for _, sku := range []string{"TEA", "NEW", "NEVER"} {
		assert.NotRegexp(t, `NaN|Inf|ZgotmplZ|="-[\d.]+%`, s.html(s.link("/items", `/item\?[^"]*`+sku)), sku)
	}
}
