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
	assert.Contains(t, b.load(keys(`[aria-label="Quantity of BOLT"]`, kb.Delete+kb.Backspace+"12"), enter()), "Took 12 of BOLT")

	// A selection, by keyboard alone.
	b.do(keys(`[aria-label="Select NUT"]`, " "), keys(`[aria-label="Select PIN"]`, " "), enter())
	assert.Equal(t, "due", evaluate[string](b, `document.activeElement.name`))
	assert.Contains(t, b.load(keys(`[name=ref]`, "PO-7"), enter()), "Took 2 items")
	assert.Len(t, folder.Decisions("list", "--open"), 2, "the commands see the same worklist")

	assert.Contains(t, b.load(click(`nav [href="/taken"]`)), "PO-7")
	list, err := os.ReadFile(b.download("#csv", "replenish-*.csv"))
	require.NoError(t, err)
	assert.Regexp(t, `\nBOLT,.*,3,10,12,taken,`, string(list))

	b.do(chromedp.EmulateViewport(360, 740))
	for _, path := range []string{"/held", "/taken", "/items", "/item?source=erp&sku=" + long, "/"} {
		b.load(chromedp.Navigate(served.URL + path))
		assert.True(t, evaluate[bool](b, `document.documentElement.scrollWidth <= innerWidth`), "%s fits a phone", path)
	}
	assert.Contains(t, evaluate[string](b, `document.body.innerText`), markup)

	assert.Contains(t, folder.OK("take", "--from", b.download("#xlsx", "replenish-*.xlsx")), "Took 7 of "+long)
	assert.Contains(t, b.load(chromedp.Reload()), "Nothing to order")
}
