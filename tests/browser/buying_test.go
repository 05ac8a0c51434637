//go:build all

package browser

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/tests/harness"
)

func labelled(label string) string { return `[aria-label="` + label + `"]` }

func retype(selector, text string) step {
	return keys(selector, strings.Repeat(kb.Delete, 5)+strings.Repeat(kb.Backspace, 5)+text)
}

// setDay fills a date field, whose keys depend on the browser's language.
func (b *tab) setDay(selector string, daysAhead int) (day string) {
	day = time.Now().AddDate(0, 0, daysAhead).Format(time.DateOnly)
	return evaluate[string](b, fmt.Sprintf(`document.querySelector(%q).value = %q`, selector, day))
}

func (b *tab) await(selector, text string) {
	b.t.Helper()
	harness.Eventually(b.t, selector+" said "+text, func() bool {
		return strings.Contains(evaluate[string](b, fmt.Sprintf(`document.querySelector(%q).innerText`, selector)), text)
	})
}

func TestABuyersWeek(t *testing.T) {
	const stock = `SKU,Location,Name,Supplier,On hand,On order,Min,Max,Unit cost,Purchase unit,Daily demand
BOLT,Leeds,Hex bolt,Acme,2,0,10,26,2,case of 12,1
NUT,Leeds,Wing nut,Acme,8,0,10,30,1,,1
NUT,York,Wing nut,Acme,900,0,10,30,1,,1
PIN,Leeds,Split pin,Acme,12,0,10,90,1,,1
TAP,Leeds,Garden tap,Brass,4,0,5,10,20,,0.1
`
	folder, b := harness.NewFolder(t), newTab(t)
	served := folder.Serve()
	b.do(chromedp.EmulateViewport(1280, 1400))
	b.load(chromedp.Navigate(served.URL))
	b.do(chosen(t, "stock", stock, 2*time.Hour), chosen(t, "suppliers", "Supplier,Minimum order value,Lead time,Currency\nAcme,100,1 week,EUR\nBrass,,3,EUR\n", 0))
	b.load(click("#upload"))
	b.load(click(`[value=saved]`), click("#continue"))
	assert.Regexp(t, `Acme .* 2 70.00 EUR 30.00 EUR of 100.00 EUR .* Brass`, b.settled("Who to order from", click("#use")))

	// The order is edited, and what is typed outlasts a transfer, its undoing and a search.
	b.load(click(labelled("Open the order for Acme")))
	b.do(retype(labelled("Quantity of BOLT at Leeds"), "36"), keys("[name=ref]", "PO-7"), enter())
	b.await("#total", "2 lines worth 94.00 EUR")
	b.await(".packs", "3 × case of 12")
	b.load(click(labelled("Transfer 22 of NUT at Leeds")))
	assert.Contains(t, b.load(click("#undo")), "2 lines worth 94.00 EUR")
	assert.Contains(t, b.load(click(labelled("Transfer 22 of NUT at Leeds"))), "1 line worth 72.00 EUR")
	assert.Regexp(t, `Add another item .* NUT at York Planner's choice`, b.load(keys("[name=add]", "wing york"), enter()))
	b.do(click(labelled("Select the whole top-up")))
	b.await("#minimum", "It meets the minimum")
	sheet, err := os.ReadFile(b.download("#csv", "PO-7-Acme.csv"))
	require.NoError(t, err)
	assert.Regexp(t, `(?s)BOLT,Hex bolt,Leeds,3,case of 12,24,72,EUR.*PIN,Split pin,Leeds,52,`, string(sheet))
	assert.Regexp(t, `Ordered 2 lines from Acme on PO-7.* PIN at Leeds Planner's choice`, b.load(click("#record")))
	order := evaluate[string](b, "location.href")
	assert.Regexp(t, `^Purchase order Print Supplier Acme Reference PO-7 .* Total 124.00 EUR`, b.load(chromedp.Navigate(evaluate[string](b, `document.querySelector("#print").href`))))

	// Another supplier's goes out as a sheet, and comes back.
	b.load(chromedp.Navigate(served.URL + "/supplier?name=Brass"))
	saved := b.download("#xlsx", "Order-*-Brass.xlsx")
	b.load(click(`nav [href="/taken"]`))
	b.do(click(".hand-in summary"), chromedp.SetUploadFiles(chromedp.CSS("[name=sheet]"), []string{saved}), keys(".hand-in [name=ref]", "PO-8"))
	assert.Regexp(t, `To order 0 Ordered 4 .* PO-8 6 of TAP at Leeds Brass`, b.load(click(".hand-in button")))

	// The next day's stock shows PO-8, and has lost a row.
	next := strings.NewReplacer("Brass,4,0", "Brass,4,6", "PIN,Leeds,Split pin,Acme,12,0,10,90,1,,1\n", "").Replace(stock)
	b.load(click(`[href="/upload"]`))
	b.do(chosen(t, "stock", next, 0))
	b.settled("Read 4 items", click("#upload"))
	assert.Regexp(t, `stock.csv.* PIN at Leeds Split pin`, b.load(click(`nav [href="/held"]`)))
	assert.NotContains(t, b.load(click(`nav [href="/taken"]`)), "PO-8")

	// Acme is late. Its whole order is moved, chased, cancelled and brought back.
	b.load(chromedp.Navigate(order))
	day := b.setDay(".change [name=due]", 30)
	assert.Contains(t, b.load(click("#change")), "Changed 2 lines from Acme on PO-7, now due "+day)
	assert.Regexp(t, `Acme 1 line .* BOLT at Leeds Hex bolt 36 PO-7 Runs out`, b.load(click(`nav [href="/chase"]`)))
	day = b.setDay(labelled("Due date of BOLT at Leeds"), 1)
	assert.Regexp(t, `due `+day+`.* Nothing to chase`, b.load(click(labelled("Re-date BOLT at Leeds"))))
	b.load(chromedp.Navigate(order))
	assert.Contains(t, b.load(click("#cancel")), "No line of this order is open")
	assert.Contains(t, b.load(click("#undo")), "2 lines worth 124.00 EUR")
	assert.Contains(t, folder.OK("orders"), "PO-7", "the commands see the same worklist")

	b.do(chromedp.EmulateViewport(360, 740))
	for _, path := range []string{"/", "/supplier?name=Acme&add=nut", "/taken", strings.TrimPrefix(order, served.URL), "/chase", "/overstock", "/actions"} {
		b.load(chromedp.Navigate(served.URL + path))
		assert.True(t, evaluate[bool](b, `document.documentElement.scrollWidth <= innerWidth`), "%s fits a phone", path)
	}
}

func TestAnActionKeepsThePlaceAndAPhoneCanSelectAll(t *testing.T) {
	stock := "sku,on hand,min,max\n"
	for i := range 45 {
		stock += fmt.Sprintf("S%02d,%d,100,200\n", i, i)
	}
	folder := harness.NewFolder(t)
	folder.OK("run", folder.Write("stock.csv", stock), "--as-of", "now")
	b, served := newTab(t), folder.Serve()
	top := func(selector string) float64 {
		return evaluate[float64](b, fmt.Sprintf(`document.querySelector(%q).getBoundingClientRect().top`, selector))
	}

	b.load(chromedp.Navigate(served.URL))
	b.do(keys(labelled("Quantity of S30"), kb.End))
	before := top(labelled("Quantity of S30"))
	assert.Contains(t, b.load(enter()), "Ordered 170 of S30")
	assert.Equal(t, "Quantity of S31", evaluate[string](b, `document.activeElement.ariaLabel`))
	assert.InDelta(t, before, top(labelled("Quantity of S31")), 2)
	assert.InDelta(t, 20, top("#said"), 20, "the notice is in sight")
	assert.Contains(t, b.load(enter()), "Ordered 169 of S31", "Enter does not press Undo")

	b.do(chromedp.EmulateViewport(360, 740))
	b.load(chromedp.Navigate(served.URL))
	b.do(click(".all"))
	b.await("#selected", "43 selected")
	assert.True(t, evaluate[bool](b, `(() => {
		const field = document.querySelector(".selection [name=due]"), natural = field.cloneNode();
		natural.style.cssText = "position: fixed; font: " + getComputedStyle(field).font + "; padding: 0";
		document.body.append(natural);
		return field.offsetWidth >= natural.offsetWidth;
	})()`), "the whole date shows")
	assert.Regexp(t, `To order 0 .* Ordered 43 lines`, b.load(click("#take-selected")))
	assert.Contains(t, b.load(click("#undo")), "To order 43")
}
