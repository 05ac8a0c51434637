package stages_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/source/sourcetest"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/schemas"
)

func TestASuppliersTermsComeBetweenTheItemsOwnAndTheDefaults(t *testing.T) {
	r := newRig(t)
	r.config.Suppliers = r.file("terms.csv", "Supplier,Lead time,Order days\nAcme Tools,3 weeks,\"Mon, Thu\"\nBroken,soon,\n")
	r.shop("sku,stock_units,supplier,lead time,review days\nTERMS,0,ACME  tools,,\nOWN,0,Acme Tools,2,14\nDEFAULT,0,Other,,\nBAD,0,Broken,,\n",
		salesHead+weeks(0, "TERMS", "OWN", "DEFAULT", "BAD"), "")
	r.sweep()
	for sku, want := range map[string]string{"TERMS": "Acme Tools 21 3", "OWN": "Acme Tools 2 14", "DEFAULT": "Other 14 "} {
		d := r.decision(sku)
		assert.Equal(t, want, fmt.Sprintf("%s %s %s", d.Supplier(), d.Timing.LeadDays, d.Policy.ReviewDays))
	}
	assert.InDelta(t, 42, r.units("TERMS"), 12, "three days' demand, at 10 a day")
	assert.Contains(t, r.decision("BAD").Detail, `terms.csv: On line 3, Lead time is "soon"`)

	r.file("terms.csv", "nothing of the kind")
	r.signal("OWN")
	assert.Contains(t, r.decision("OWN").Detail, "The suppliers file cannot be read")
	r.verified()
}

func TestEachOrderDayHasItsOwnOrder(t *testing.T) {
	r := newRig(t)
	r.config.Suppliers = r.file("terms.csv", "Supplier,Lead time,Order days\nAcme,1,\"Mon, Thu\"\n")
	flags := r.shop("sku,stock_units,supplier\nA,15,Acme\n", salesHead+weeks(0, "A"), "")
	r.sweep()
	w := &worklist.Worklist{Ledger: r.Ledger, Now: r.Now}
	entry := func() worklist.Entry {
		e, err := w.FindOne(r.ctx, worklist.Name{SKU: "A"})
		require.NoError(t, err)
		return e
	}
	took, err := w.Take(r.ctx, entry(), worklist.Taking{})
	require.NoError(t, err)
	count := func(days int) {
		r.wait(time.Duration(days) * schemas.Day)
		left := 15 + int(took.Take.Quantity.Decimal().IntPart()) - 10*int(schemas.DateOf(r.Now())-today) - 4
		r.export(fmt.Sprintf("sku,stock_units,supplier\nA,%d,Acme\n", left), flags)
		r.sweep()
	}
	count(1)
	assert.False(t, entry().ToOrder.Given(), "Monday's order lasts until Thursday's comes")
	count(2)
	assert.EqualValues(t, "4", r.decision("A").Policy.ReviewDays)
	assert.True(t, entry().ToOrder.Given())
	r.verified()
}

func TestOrdersAreForWholePurchaseUnits(t *testing.T) {
	r := newRig(t)
	r.export("sku,stock_units,min,max,unit\nCASE,3,10,40,\nSACK,2.5,10,40,kg\nMOQ,9,10,12,\nVAGUE,1,10,40,\n", config.Flags{
		PolicyFile: r.file("levels.csv", "SKU,Purchase unit,MOQ\nCASE,case of 12,\nSACK,25 kg sack,\nMOQ,box of 10,5 boxes\nVAGUE,pallet,\n"),
	})
	r.sweep()
	assert.Equal(t, []float64{48, 50, 50}, []float64{r.units("CASE"), r.units("SACK"), r.units("MOQ")})
	assert.Contains(t, r.decision("VAGUE").Detail, `the purchase unit "pallet" does not say how many`)
	r.verified()
}

func TestASuccessorInheritsSalesStockAndLines(t *testing.T) {
	r := newRig(t)
	r.config.Policy.File = r.file("levels.csv", "SKU,Successor\nV1,V2\nV2,V3\nGONE,HEIR\nX,Y\nY,X\nINTO,X\nTYPO,NOWHERE\n")
	const stock = "sku,stock_units\nV1,40\nV2,60\nV3,40\nSAME,140\nHEIR,140\nX,0\nY,0\nINTO,0\nTYPO,0\n"
	r.shop(stock, salesHead+weeks(15, "V1")+lastWeeks(15, "V2")+weeks(0, "SAME", "GONE", "X", "Y", "INTO", "TYPO"),
		fmt.Sprintf("sku,quantity,due,ref\nV2,20,%s,PO-1\nSAME,20,%[1]s,PO-1\nGONE,20,%[1]s,PO-1\n", today+3))
	r.once.BatchSize = 2
	r.sweep()
	assert.Equal(t, reasons{
		"V1": schemas.Replaced, "V2": schemas.Replaced, "V3": schemas.BelowReorderPoint, "SAME": schemas.BelowReorderPoint, "HEIR": schemas.BelowReorderPoint,
		"X": schemas.PolicyInvalid, "Y": schemas.PolicyInvalid, "INTO": schemas.PolicyInvalid, "TYPO": schemas.PolicyInvalid,
	}, r.current())
	assert.InDelta(t, r.units("SAME"), r.units("V3"), 6, "the chain is one item")
	assert.Equal(t, r.units("SAME"), r.units("HEIR"))
	assert.Contains(t, r.decision("X").Detail, "go round in a loop, so none would be ordered: X to Y to X")
	assert.Contains(t, r.decision("TYPO").Detail, `replaces it with "NOWHERE", which the stock does not have`)
	r.verified()

	r.wait(time.Second)
	r.file("stock.csv", strings.Replace(stock, "V1,40", "V1,", 1))
	r.signal("V3")
	assert.Equal(t, schemas.QuantityMissing, r.decision("V3").Reason)
	assert.Contains(t, r.decision("V3").Detail, "It replaces V1")
	r.verified()
}

// lastWeeks is the last of an item's weeks.
func lastWeeks(n int, item string) string {
	return strings.Join(strings.SplitAfter(weeks(0, item), "\n")[30-n:], "")
}

func TestALivePredecessorMustBeReadAndFresh(t *testing.T) {
	r := newRig(t)
	r.config.Policy.File, r.config.RetryFor = r.file("levels.csv", "SKU,Successor\nOLD,NEW\n"), 1
	r.live(config.Source{}, nil)
	r.has("NEW", 2, 0)
	r.has("OLD", 5, 0)
	r.signal("NEW")
	assert.EqualValues(t, "3", r.decision("NEW").Quantity)

	r.has("OLD", 5, 2*time.Hour)
	r.signal("NEW")
	assert.Equal(t, schemas.EvidenceStale, r.decision("NEW").Reason)
	r.answers("OLD", func() sourcetest.Answer { return sourcetest.ToolError("the database is locked") })
	r.signal("NEW")
	assert.Equal(t, schemas.SourceToolError, r.decision("NEW").Reason)
	r.verified()
}

func TestPartOfTheStockDoesNotSayThatAPredecessorIsGone(t *testing.T) {
	r := newRig(t)
	flags := config.Flags{PolicyFile: r.file("levels.csv", "SKU,Successor\nOLD,NEW\n")}
	r.export("sku,stock_units\nOLD,5\nNEW,2\n", flags)
	r.sweep()
	r.once.Partial = true
	r.export("sku,stock_units\nNEW,1\n", flags)
	r.sweep()
	assert.EqualValues(t, "4", r.decision("NEW").Quantity)
	r.wait(time.Hour)
	r.export("sku,stock_units\nNEW,0\n", flags)
	r.sweep()
	assert.Equal(t, schemas.EvidenceStale, r.decision("NEW").Reason)
	r.verified()
}

func TestAPromotionLiftsItsOwnDaysOnly(t *testing.T) {
	r := newRig(t)
	row := func(sku, uplift string, from, until schemas.Date) string {
		return fmt.Sprintf("%s,%s,%s,%s\n", sku, uplift, today+from, today+until)
	}
	r.config.Policy.File = r.file("levels.csv", "SKU,Uplift,Uplift from,Uplift until\n"+
		row("SOON", "100%", 14, 20)+row("FAR", "x3", 60, 66)+row("OVER", "50%", -21, -1)+row("OVER", "10%", 200, 201)+row("TYPED", "100%", 0, 6)+row("DAILY", "x2", 19, 40))
	sales := weeks(0, "PLAIN", "SOON", "FAR") + weeks(3, "OVER", "UNSAID")
	for week := range schemas.Date(3) {
		sales += fmt.Sprintf("OVER,%s,200\nUNSAID,%[1]s,200\n", today-21+7*week)
	}
	r.shop("sku,stock_units,min,max,daily demand\nPLAIN,140,,,\nSOON,140,,,\nFAR,140,,,\nOVER,140,,,\nUNSAID,140,,,\nTYPED,35,30,100,\nDAILY,35,30,100,5\n", salesHead+sales, "")
	r.sweep()
	plain := r.units("PLAIN")
	assert.InDelta(t, plain+80, r.units("SOON"), 12)
	assert.Equal(t, plain, r.units("FAR"))
	assert.InDelta(t, plain, r.units("OVER"), 25, "what it sold then is not learned")
	assert.Greater(t, r.units("UNSAID"), 2*plain)
	assert.Len(t, r.decision("OVER").Uplifts, 1)
	assert.EqualValues(t, "75", r.decision("TYPED").Quantity, "a third of 21 days is doubled, which raises both levels by 10")
	assert.EqualValues(t, "75", r.decision("DAILY").Quantity, "two more days' demand")
	r.verified()
}
