//go:build all

package browser

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/tests/harness"
)

// chosen picks a file that was saved some time ago.
func chosen(t *testing.T, kind, text string, age time.Duration) step {
	path := filepath.Join(t.TempDir(), kind+".csv")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	require.NoError(t, os.Chtimes(path, time.Time{}, time.Now().Add(-age)))
	return chromedp.SetUploadFiles(chromedp.CSS("#file-"+kind), []string{path})
}

// settled runs steps, and waits for a page that may come after some that show progress.
func (b *tab) settled(awaited string, steps ...step) string {
	b.t.Helper()
	b.load(steps...)
	var text string
	harness.Eventually(b.t, "the page said "+awaited, func() bool {
		text, _ = chromedp.Run(b.ctx, chromedp.Evaluate[string](`document.readyState === "complete" ? document.body.innerText.replace(/\s+/g, " ") : ""`)) // it fails between pages
		return strings.Contains(text, awaited)
	})
	return text
}

func TestFromAnEmptyFolderWithNoTerminal(t *testing.T) {
	const markup = `<img src=x onerror=alert(1)>`
	stock := func(bolts int) string {
		return fmt.Sprintf("SKU,Name,On hand,Due in soon\nBOLT,%s,%d,2\nPIN,Split pin,500,0\n", markup, bolts)
	}
	sales := "Date,SKU,Quantity,Customer\n"
	for day := 300; day > 0; day-- {
		sales += fmt.Sprintf("%[1]s,BOLT,%[2]d,Zebedee\n%[1]s,PIN,2,Zebedee\n", time.Now().AddDate(0, 0, -day).Format(time.DateOnly), 1+day%4)
	}
	folder, b := harness.NewFolder(t), newTab(t)
	served := folder.Serve()
	b.do(chromedp.EmulateViewport(360, 740))
	fits := func() {
		t.Helper()
		assert.True(t, evaluate[bool](b, `document.documentElement.scrollWidth <= innerWidth`), "it fits a phone")
	}
	// A button may be under the bar that stays at the foot of the page.
	press := func(selector string) {
		evaluate[bool](b, fmt.Sprintf(`document.querySelector(%q).click(), true`, selector))
	}

	assert.Contains(t, b.load(chromedp.Navigate(served.URL)), "Start with your stock")
	fits()
	b.do(chosen(t, "stock", stock(3), 5*time.Hour), chosen(t, "sales", sales, time.Hour), chosen(t, "levels", "SKU,Min,Max\nBOLT,20,60\n", 0))
	page := b.load(click("#upload"))
	assert.Contains(t, page, `What does "Due in soon" mean?`)
	assert.NotContains(t, page, "Zebedee")
	fits()
	press(".question input")
	assert.Regexp(t, `When was this stock counted\? .* \(5 hours ago\)`, b.load(click("#continue")))
	press(`[value=saved]`)
	page = b.load(click("#continue"))
	assert.Contains(t, page, "Due in soon as quantity on order")
	assert.Contains(t, page, "BOLT "+markup+" 3 2")
	assert.Contains(t, page, "Give a lead time")
	fits()
	b.do(keys("[name=lead_time]", "1 week"))
	b.settled("Read 2 items: 1 to order.", click("#use"))
	assert.EqualValues(t, "55", folder.Decisions("list", "--open")[0].Quantity)

	b.load(chromedp.Navigate(served.URL + "/item?source=default&sku=BOLT"))
	b.do(click("#change-levels"), keys("[name=order_up_to]", "90"), keys("[name=who]", "buyer"), keys(".levels [name=why]", "a long holiday"))
	fits()
	assert.Contains(t, b.load(click("#set-levels")), "Changed here: order up to 90 (in place of 60). buyer")

	b.load(click(`[href="/upload"]`))
	b.do(chosen(t, "stock", stock(1), time.Minute))
	b.settled("Read 2 items: 1 to order.", click("#upload"))
	assert.EqualValues(t, "87", folder.Decisions("list", "--open")[0].Quantity)
	assert.Contains(t, folder.OK("explain", "BOLT"), "a long holiday")
	assert.Contains(t, folder.OK("verify"), "no difference")

	b.load(click(`[href="/upload"]`))
	b.do(chosen(t, "stock", stock(3), 0))
	assert.Contains(t, b.load(click("#upload")), "It is exactly the file that was read before.")
	assert.Contains(t, b.load(click(`[form=discard]`)), "nothing was changed")

	b.load(click(`[href="/backtest"]`))
	assert.Regexp(t, `1 item with typed levels .* Fill rate`, b.settled("Backtest of 2 items", click("#play")))
	assert.True(t, evaluate[bool](b, `[...document.querySelectorAll(".chart path")].filter((line) => line.getTotalLength() > 50).length === 8`), "four charts have two lines each")
	fits()
	list, err := os.ReadFile(b.download(`[href^="/backtest/csv"]`, "backtest.csv"))
	require.NoError(t, err)
	assert.Contains(t, string(list), "BOLT")
}
