package present_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/present"
	"github.com/replenish/replenish/internal/worklist/worklisttest"
	"github.com/replenish/replenish/schemas"
)

// today is 12 October.
var today = schemas.DateOf(worklisttest.Start)

// trading has items that sell about 70 a week, and three times that in December, with two weeks' lead time.
// Received lines would teach every item something, so only LEARNED is given them.
func trading(t *testing.T, received schemas.Date) *worklisttest.Desk {
	sales := "sku,date,quantity\n"
	for _, sku := range []string{"SHORT", "FULL", "OUT", "LATE", "LOTS", "TYPED", "LEARNED"} {
		for week := range schemas.Date(156) {
			day, units := today-7*(156-week), 68+int(week%5)
			if day.Time().Month() == time.December {
				units *= 3
			}
			sales += fmt.Sprintf("%s,%s,%d\n", sku, day, units)
		}
	}
	orders := fmt.Sprintf("sku,quantity,due,ref,ordered,received\nSHORT,60,%s,PO-1,,\nLATE,200,%s,PO-2,,\nTYPED,200,%[2]s,PO-3,,\nOUT,5,%s,PO-4,,\n", today+3, today+40, today-9)
	for n := range received {
		orders += fmt.Sprintf("LEARNED,70,,PO-1%d,%s,%s\n", n, today-200+n*14, today-170+n*14)
	}
	d := worklisttest.New(t)
	d.Flags.LeadTime = "14"
	d.Trade(sales, orders)
	d.Run("sku,stock_units,min,order quantity", "SHORT,110,,", "FULL,400,,", "OUT,30,,", "LATE,150,,", "LOTS,150,,50", "TYPED,100,150,", "LEARNED,0,,")
	return d
}

func explained(t *testing.T, d *worklisttest.Desk, sku schemas.SKU) (x *present.Explanation, argument string) {
	t.Helper()
	e := d.Entry(sku)
	x, err := present.Explain(t.Context(), d.Worklist, e, e.Decision, present.Links{})
	require.NoError(t, err)
	for _, point := range x.Argument(time.UTC) {
		argument += point.Label + ": " + strings.Join(point.Lines, " ") + "\n"
	}
	return x, argument
}

func TestAnOrderFromSalesIsToldInAPlannersWords(t *testing.T) {
	plain, learned := trading(t, 0), trading(t, 8)
	for sku, want := range map[schemas.SKU][2]string{
		"SHORT": {
			`^You sell about [67]\d a week, more in December\. 60 arrive on 15 October\. An order placed today comes on 26 October, when about \d\d will be left\. \d+ lasts until the next one, 19 weeks in 20\.$`,
			`Lead time: 14 days, the default`,
		},
		"FULL":    {`There is enough until an order placed at the next review would come, on 2 November, at least 19 weeks in 20\. With no further order, you run out about \d+ November\.$`, `Sales: Forecast from 156 known weeks`},
		"OUT":     {`5 were due on 3 October, and are late\. An order placed today comes on 26 October, and you run out about 1\d October\.`, `9 days overdue, so it counts by the chance`},
		"LATE":    {`Or pull forward the 200 of PO-2, due on 21 November\.$`, `On order: The 200 of PO-2, due 2026-11-21\.`},
		"LOTS":    {`that is an order of 100\.$`, `The fewest lots of 50 that meet that need: 100`},
		"LEARNED": {`comes on 11 November`, `Lead time: 30 days, learned from 8 past order lines`},
		"TYPED": {
			`What is due after 2 November comes too late to count\. Position 100 is below the reorder point of 150, which calls for 50\. .* Or pull forward the 200 of PO-3`,
			`Rule: Less the 200 due too late to count: 100 Position 100 is below`,
		},
	} {
		x, argument := explained(t, map[bool]*worklisttest.Desk{true: learned, false: plain}[sku == "LEARNED"], sku)
		assert.Regexp(t, want[0], x.Lead(time.UTC), sku)
		assert.Regexp(t, want[1], argument, sku)
		if sku != "TYPED" {
			assert.NotContains(t, strings.ToLower(x.Lead(time.UTC)+argument+x.Decision.Detail), "reorder point", sku)
			assert.Empty(t, x.Entry.ReorderPoint, sku)
		}
	}
}

func TestASeasonThatIsUnderWayIsNotCalledAFall(t *testing.T) {
	sales := "sku,date,quantity\n"
	for week := range schemas.Date(156) {
		day, units := today-7*(156-week), 70
		if day.Time().Month() == time.October {
			units *= 3
		}
		sales += fmt.Sprintf("PUMPKIN,%s,%d\n", day, units)
	}
	d := worklisttest.New(t)
	d.Flags.LeadTime = "7"
	d.Trade(sales, "sku,quantity\n")
	d.Run("sku,stock_units", "PUMPKIN,0")
	x, _ := explained(t, d, "PUMPKIN")
	assert.Contains(t, x.Story(time.UTC), "a week, less in ")
}

func TestATakeJoinsTheStoryAndTheChart(t *testing.T) {
	d := trading(t, 0)
	x, _ := explained(t, d, "SHORT")
	require.Len(t, x.Course.Sold, 60)
	assert.Equal(t, today, x.Course.Step.Add(x.Course.First, 60))
	assert.Equal(t, x.Decision.Quantity.Decimal().InexactFloat64(), x.Course.Days[14].Ordered)
	assert.Less(t, x.Course.Without[14].Stock, x.Course.Days[14].Stock)

	d.MustTake("SHORT", "500")
	x, _ = explained(t, d, "SHORT")
	assert.Contains(t, x.Lead(time.UTC), "You have taken 500, due on 26 October, which leaves nothing to order.")
	assert.Equal(t, 500.0, x.Course.Days[14].Received)
	assert.Zero(t, x.Course.Days[14].Ordered)
}

func TestFiguresSayNoMoreThanTheyKnow(t *testing.T) {
	for value, want := range map[float64]string{1240.4: "1,240", 9.96: "10", 3.44: "3.4", 2.01: "2", 0.999: "1", 0.5: "0.5", 0.084: "0.08", 0.001: "0", -12.2: "-12"} {
		assert.Equal(t, want, present.Figure(value))
	}
	assert.Equal(t, "99.9%", present.Percent(0.99996), "a shortage is never rounded away")
}

func TestAnOrderPlacedElsewhereIsNotToppedUpEveryDay(t *testing.T) {
	d, sales := worklisttest.New(t), "sku,date,quantity\n"
	for week := range schemas.Date(30) {
		sales += fmt.Sprintf("RECENT,%s,70\nEARLIER,%[1]s,70\n", today-7*(30-week))
	}
	d.Flags.LeadTime = "14"
	d.Trade(sales, fmt.Sprintf("sku,quantity,ordered,due\nRECENT,90,%s,%s\nEARLIER,90,%s,%[2]s\n", today-2, today+12, today-7))
	d.Run("sku,stock_units", "RECENT,120", "EARLIER,120")
	assert.NotEmpty(t, d.Entry("EARLIER").ToOrder)
	assert.Empty(t, d.Entry("RECENT").ToOrder)
	x, _ := explained(t, d, "RECENT")
	assert.Contains(t, x.Lead(time.UTC), "you ordered it on 10 October")
	d.Wait(5 * schemas.Day)
	assert.NotEmpty(t, d.Entry("RECENT").ToOrder)
}
