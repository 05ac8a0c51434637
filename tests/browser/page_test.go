//go:build all

package browser

import (
	"os"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/schemas"
	"github.com/replenish/replenish/tests/harness"
)

func TestFromAHoldToATakeAndADownload(t *testing.T) {
	const markup = `<img src=x onerror=alert(1)>`
	long := strings.Repeat("LONG", 50)
	erp := harness.NewERP(t, map[string]string{"BOLT": harness.Blank, "NUT": harness.Low, "PIN": harness.Low, markup: harness.Low, long: harness.Low})
	folder := harness.NewFolder(t)
	folder.Write("replenish.yaml", erp.Config())
	b := newTab(t)
	served := folder.Serve()
	folder.OK("run")

	assert.Contains(t, b.load(chromedp.Navigate(served.URL)), "1 held item may need ordering too")
	assert.Regexp(t, `The quantity is blank .* Released by .* BOLT`, b.load(click(`nav [href="/held"]`)))

	erp.Set(harness.Low, "BOLT")
	assert.Regexp(t, `Checked 1 item again: 1 to order|The signal was sent`, b.load(click(`[name=reason]`)))
	served.Await("BOLT", schemas.BelowReorderPoint)

	b.load(click(`nav [href="/"]`))
	assert.Regexp(t, `Prepare 7 .* 3 on hand .* FetchSnapshot .* Held: the quantity is blank`, b.load(click(`.sku[href*=BOLT]`)))

	// Enter takes the row that it is pressed in, which is not the first.
	b.load(click(`nav [href="/"]`))
	assert.Contains(t, b.load(keys(`[aria-label="Quantity of BOLT"]`, kb.Delete+kb.Backspace+"12"), enter()), "Ordered 12 of BOLT")

	// A selection, by keyboard alone.
	b.do(keys(`[aria-label="Select NUT"]`, " "), keys(`[aria-label="Select PIN"]`, " "), enter())
	assert.Equal(t, "due", evaluate[string](b, `document.activeElement.name`))
	assert.Contains(t, b.load(keys(`.selection [name=ref]`, "PO-7"), enter()), "Ordered 2 lines on PO-7")
	assert.Len(t, folder.Decisions("list", "--open"), 2, "the commands see the same worklist")

	assert.Contains(t, b.load(click(`nav [href="/taken"]`)), "PO-7")
	list, err := os.ReadFile(b.download("#csv", "ordered-*.csv"))
	require.NoError(t, err)
	assert.Regexp(t, `\nNUT,.*,PO-7,`, string(list))

	b.do(chromedp.EmulateViewport(360, 740))
	for _, path := range []string{"/held", "/taken", "/items", "/item?source=erp&sku=" + long, "/"} {
		b.load(chromedp.Navigate(served.URL + path))
		assert.True(t, evaluate[bool](b, `document.documentElement.scrollWidth <= innerWidth`), "%s fits a phone", path)
	}
	assert.Contains(t, evaluate[string](b, `document.body.innerText`), markup)

	assert.Contains(t, folder.OK("take", "--from", b.download("#xlsx", "replenish-*.xlsx")), "Took 7 of "+long)
	assert.Contains(t, b.load(chromedp.Reload()), "Nothing to order")
}

func TestWhatIsTypedGoesWhereItWasMeant(t *testing.T) {
	const header = "sku,supplier,on hand,on order,min,max\n"
	const others = "BOLT,Acme,1,0,10,30\nNUT,Acme,2,0,10,30\nPIN,Brass,3,0,10,30\n"
	folder := harness.NewFolder(t)
	folder.OK("run", folder.Write("monday.csv", header+others+"SHIM,Brass,30,60,100,140\n"), "--as-of", "now")
	folder.OK("take", "SHIM")
	folder.OK("run", folder.Write("tuesday.csv", header+others+"SHIM,Brass,20,50,100,140\n"), "--as-of", "now")
	b, served := newTab(t), folder.Serve()
	quantity := func(sku string) string { return labelled("Quantity of " + sku) }
	value := func(selector string) string {
		return evaluate[string](b, `document.querySelector('`+selector+`').value`)
	}

	// The menu counts for a download before Filter is pressed.
	b.load(chromedp.Navigate(served.URL + "/open"))
	b.do(keys(`[name=supplier]`, "Brass"))
	list, err := os.ReadFile(b.download("#csv", "replenish-*.csv"))
	require.NoError(t, err)
	assert.Contains(t, string(list), "PIN")
	assert.NotContains(t, string(list), "BOLT")

	// A reference is left in the bar, which is then hidden.
	b.do(click(`[aria-label="Select PIN"]`), keys(`.selection [name=ref]`, "PO-FOR-PIN"), click(`[aria-label="Select PIN"]`))
	assert.Contains(t, b.load(retype(quantity("NUT"), "2800"), retype(quantity("BOLT"), "12,5"), enter()), "Ordered 12.5 of BOLT")
	assert.NotContains(t, folder.OK("list", "--taken"), "PO-FOR-PIN")
	assert.Equal(t, "2800", value(quantity("NUT")))

	assert.Contains(t, b.load(click(`[aria-label="Mark NUT as ordered"]`)), "2800 is 100 times the 28 expected")
	assert.Contains(t, b.load(click(`.sure input`), enter()), "Ordered 2800 of NUT")

	assert.Contains(t, b.load(retype(quantity("PIN"), "40"), click(`[formaction="/take/not-shown"]`)), "Still awaiting the order of SHIM")
	assert.Equal(t, "40", value(quantity("PIN")))

	b.load(chromedp.Navigate(served.URL + "/item?source=default&sku=NUT"))
	assert.Regexp(t, `Corrected the order of NUT: 2800 .* ref PO-8`, b.load(keys(`.take [name=ref]`, "PO-8"), enter()))
	folder.OK("take", "NUT", "--correct", "--quantity", "28")
	assert.Contains(t, b.load(click(`[formaction="/take/cancel"]`)), "that order has changed since it was shown")
}
