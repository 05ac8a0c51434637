package web_test

import (
	"bytes"
	"fmt"
	"html"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/schemas"
)

const acme = "/supplier?name=Acme&source=default"

var shop = []string{
	"sku,name,supplier,supplier code,on hand,min,max,unit cost,purchase unit,daily demand",
	"BOLT,Hex bolt,Acme,A-1,2,10,26,2,case of 12,1", "NUT,Wing nut,Acme,A-2,8,10,30,1,,1", "PIN,Split pin,Acme,A-3,12,10,50,1,,1",
	"WASHER,Flat washer,Acme,A-4,5000,10,30,0.125,,1", "TAP,Garden tap,Brass,B-1,1,5,10,20,,0.1",
}

// buying has an order for Acme of 70, which PIN can top up to the minimum, and one for Brass on Wednesday.
func buying(t testing.TB) *site {
	s := newSite(t)
	s.Terms("Supplier,Minimum order value,Order days,Currency", "Acme,100,Mon,EUR", "Brass,,Wed,GBP")
	s.Run(shop...)
	return s
}

var tickedBox = regexp.MustCompile(`name="pick" value="([^"]*)"[^>]* checked`)

// ticked is form, with the boxes that the page has ticked.
func (s *site) ticked(path string, pairs ...string) url.Values {
	form := s.form(path, pairs...)
	for _, box := range tickedBox.FindAllStringSubmatch(s.html(path), -1) {
		form.Add("pick", box[1])
	}
	return form
}

// undo presses the Undo of the page that follows a form.
func (s *site) undo(path string, form url.Values) string {
	s.t.Helper()
	found := regexp.MustCompile(`name="undo" value="([^"]*)"`).FindStringSubmatch(s.after(path, form))
	require.NotNil(s.t, found)
	return s.submit("/undo", url.Values{"undo": {found[1]}})
}

func (s *site) ordered() (lines []string) {
	for _, e := range s.Entries(ledger.Filter{Taken: true}) {
		for _, take := range e.Takes {
			lines = append(lines, fmt.Sprint(take.Quantity, " ", e.SKU, " ", take.Ref, " ", take.Due.Add(-4*time.Hour).Format("01-02")))
		}
	}
	return lines
}

func TestTheFirstViewSaysWhoToOrderFrom(t *testing.T) {
	s := buying(t)
	const rows = `Acme 1 urgent today Mon 2 70.00 EUR 30.00 EUR of 100.00 EUR 2026-10-14 Open order Brass 1 urgent Wed 2026-10-14 Wed 1 180.00 GBP 2026-10-2\d`
	assert.Regexp(t, rows, s.read("/"))
	assert.Regexp(t, `today Mon 2 70.00 EUR .* 1 supplier`, s.read("/suppliers?search=wing"), "a search picks whole orders")
	assert.Contains(t, s.html("/download/csv?view=suppliers"), "Acme,2026-10-12,2,1,70,EUR,100,,30,")
	assert.Regexp(t, `Still to order .* TAP .* 1 item`, s.read("/?supplier=Brass"), "a filter's address lists its items")
}

func TestASuppliersOrderIsEditedSentAndRecordedAsOne(t *testing.T) {
	s := buying(t)
	assert.Regexp(t, `BOLT .* 48.00 EUR 2 × case of 12 NUT .* Top-up, if you choose .* PIN Planner's choice .* 2 lines worth 70.00 EUR It is 30.00 EUR short`, s.read(acme))
	form := s.ticked(acme, "quantity."+s.id("BOLT"), "36", "quantity."+s.id("NUT"), "12,5", "ref", "PO/7", "due", "2026-10-20")
	form.Add("pick", s.id("PIN"))

	assert.Regexp(t, `"total":"3 lines worth 114.50 EUR","minimum":"It meets .*"value":"72.00 EUR","packs":"3 × case of 12"`, s.do(post("/supplier/total", form)).Body.String())
	sheet := s.do(post("/supplier/sheet/csv", form))
	assert.Equal(t, "attachment; filename=PO-7-Acme.csv", sheet.Header().Get("Content-Disposition"))
	assert.Contains(t, sheet.Body.String(), "Acme,PO/7,2026-10-12,A-1,BOLT,Hex bolt,3,case of 12,24,72,EUR,2026-10-20")
	paper := words(s.do(post("/supplier/sheet/print", form)).Body.String())
	assert.Regexp(t, `Supplier Acme Reference PO/7 Order date 2026-10-12 Deliver by 2026-10-20 .* A-1 BOLT Hex bolt 3 case of 12 24.00 72.00 .* Total 114.50 EUR$`, paper)
	assert.NotRegexp(t, `(?i)urgent|on hand|choice`, paper)
	assert.Empty(t, s.ordered(), "a sheet records nothing")

	assert.Regexp(t, `Ordered 3 lines from Acme on PO/7. Undo .* PO/7 Acme 3 lines worth 114.50 EUR.* PIN Planner's choice`, s.submit("/supplier/record", form))
	assert.Equal(t, []string{"36 BOLT PO/7 10-20", "12.5 NUT PO/7 10-20", "30 PIN PO/7 10-20"}, s.ordered())
	assert.Equal(t, schemas.NoReplenishment, s.Entry("PIN").Reason.Outcome())
	assert.Equal(t, sheet.Body.String(), s.html(s.link(s.link("/taken", `/order\?`), "/order/sheet/csv")))

	again := s.after("/supplier/record", form)
	assert.Contains(t, again, "BOLT is already ordered")
	assert.NotRegexp(t, tickedBox, again, "one more press must not order it twice")
	assert.Len(t, s.ordered(), 3)
}

func TestOneBadLineStopsTheWholeOrderAndLosesNothingTyped(t *testing.T) {
	s := buying(t)
	form := s.form(acme, "pick", s.id("BOLT"), "quantity."+s.id("PIN"), "3000", "ref", "PO-7")
	form.Add("pick", s.id("PIN"))
	for _, path := range []string{"/supplier/record", "/supplier/sheet/xlsx"} {
		page := s.after(path, form)
		assert.Contains(t, page, "3000 is 100 times the 30 expected")
		assert.Regexp(t, `(?s)"Select BOLT" checked.*"Select NUT" >.*"Select PIN" checked.*value="3000".*value="PO-7"`, page)
	}

	// The order may have been sent as it stood, so a new recommendation does not replace its quantity.
	form = s.ticked(acme)
	s.Run(append([]string{shop[0], "NUT,Wing nut,Acme,A-2,5,10,30,1,,1", shop[1]}, shop[3:]...)...)
	page := s.after("/supplier/record", form)
	assert.Contains(t, page, "NUT: that recommendation has been superseded")
	assert.Contains(t, page, `value="22" aria-label="Quantity of NUT"`)
	assert.Empty(t, s.ordered())
}

func TestAnyItemCanBeOrdered(t *testing.T) {
	s := buying(t)
	found := s.do(post("/supplier/find", s.ticked(acme, "add", "washer"))).Header().Get("Location")
	form := s.form(found, "pick", s.id("WASHER"), "quantity."+s.id("WASHER"), "8")
	assert.Contains(t, words(s.do(post("/supplier/sheet/print", form)).Body.String()), "WASHER Flat washer 8 0.125 1.00")
	assert.Contains(t, s.submit("/supplier/record", form), "Ordered 8 of WASHER, due 2026-10-19 EDT. It was not recommended, so it is marked as the planner's choice.")

	const pin = "/item?source=default&sku=PIN"
	assert.Contains(t, s.submit("/take", s.form(pin)), "the quantity must be a number")
	assert.Contains(t, s.submit("/take", s.form(pin, "quantity."+s.id("PIN"), "5")), "Ordered 5 of PIN")
}

func TestAnOrderTooLongToEditSaysSo(t *testing.T) {
	s := newSite(t)
	lines := []string{header}
	for i := range 260 {
		lines = append(lines, fmt.Sprintf("S%03d,,Acme,1,10,30", i))
	}
	s.Run(lines...)
	assert.Contains(t, s.read(acme), "These are the 250 most urgent of 260 lines")
	assert.Equal(t, 261, strings.Count(s.html(strings.Replace(s.link(acme, "/supplier/sheet/"), "xlsx", "csv", 1)), "\n"))
	assert.Regexp(t, `To order 10 Ordered 250 .* Lines 1 to 50 of 250`, s.submit("/supplier/record", s.ticked(acme)))
	assert.Contains(t, s.read(s.rel(s.link("/taken", `/order\?`), "next")), "Lines 51 to 100 of 250")
}

// wholeOrder returns an order's address, and those of the actions on it.
func (s *site) wholeOrder(ref string) (page string, action func(string) string) {
	page = s.link("/taken?search="+ref, `/order\?`)
	return page, func(name string) string { return strings.Replace(page, "/order", "/order/"+name, 1) }
}

func TestAWholeOrderIsRedatedRenumberedAndCancelled(t *testing.T) {
	s := buying(t)
	s.submit("/supplier/record", s.ticked(acme, "ref", "PO-7", "due", "2026-10-20"))
	s.submit("/supplier/record", s.ticked("/supplier?name=Brass", "ref", "PO-7", "due", "2026-10-21"))
	assert.Regexp(t, `PO-7 24 of BOLT, and more Acme 2 70.00 EUR .* PO-7 9 of TAP Brass .* 2 orders`, s.read("/taken?search=po-7"))
	assert.Regexp(t, `\nBOLT,.*,2026-10-2\d,PO-7,`, s.html("/download/csv?taken=true"))

	page, action := s.wholeOrder("PO-7")
	stale := s.form(page)
	assert.Contains(t, s.submit(action("correct"), s.form(page, "due", "2026-10-20", "ref", "PO-7")), "a new due date or reference first")
	assert.Contains(t, s.submit(action("correct"), s.form(page, "due", "2026-10-01")), "already passed")
	assert.Contains(t, s.submit(action("correct"), s.form(page, "due", "2026-10-25")), "Changed 2 lines from Acme on PO-7, now due 2026-10-25")
	assert.Contains(t, s.submit(action("cancel"), stale), "The order has changed since it was shown")
	assert.Contains(t, s.submit(action("correct"), s.form(page, "due", "2026-10-25", "ref", "PO-9")), "PO-9 Acme 2 lines")
	want := []string{"24 BOLT PO-9 10-25", "22 NUT PO-9 10-25", "9 TAP PO-7 10-21"}
	assert.ElementsMatch(t, want, s.ordered())

	page, action = s.wholeOrder("PO-9")
	for name, did := range map[string]string{"cancel": "cancelled", "shown": "closed"} {
		assert.Contains(t, s.undo(action(name), s.form(page)), "Undid the action in which planner "+did+" 2 lines from Acme on PO-9.")
		assert.ElementsMatch(t, want, s.ordered())
	}
	assert.Regexp(t, `Cancelled 2 lines .* No line of this order is open`, s.submit(action("cancel"), s.form(page)))
	assert.Equal(t, want[2:], s.ordered())
}

func TestOneUndoReversesASelection(t *testing.T) {
	s := buying(t)
	form := s.form("/open", "until", "2026-10-20")
	form["pick"] = []string{s.id("BOLT"), s.id("TAP")}
	for path, did := range map[string]string{"/take": "ordered 2 lines", "/snooze": "snoozed 2 items"} {
		assert.Regexp(t, `To order 3 .* in which planner `+did, s.undo(path, form))
	}
	assert.Regexp(t, `Ordered 2 lines .* planner undone 0 seconds ago`, s.read("/actions"))
	assert.Equal(t, http.StatusBadRequest, s.do(post("/undo", url.Values{})).Code)
	assert.Contains(t, s.submit("/undo", url.Values{"undo": {"a999"}}), "there is no action a999")
}

func TestLateLinesAreChasedBySupplier(t *testing.T) {
	s := buying(t)
	s.submit("/supplier/record", s.ticked(acme, "ref", "PO-7", "due", "2026-10-18"))
	s.submit("/supplier/record", s.ticked("/supplier?name=Brass", "ref", "PO-8", "due", "2026-10-13"))
	s.Wait(3 * schemas.Day)
	assert.Regexp(t, `To chase 2 .* Acme 1 line .* BOLT Hex bolt 24 PO-7 .* Brass 1 line .* TAP Garden tap 9 PO-8 Overdue by`, s.read("/chase"))
	assert.Contains(t, s.html("/download/csv?chase=true&supplier=Brass"), ",9,overdue by")
	assert.Regexp(t, `To chase 1 .* Corrected the order of TAP: 9 by planner, due 2026-10-17 EDT, ref PO-8`, s.submit("/take/correct", s.press("/chase?search=po-8", "due", "2026-10-17")))
}

func TestSurplusIsOfferedAsATransferAndListedAsOverstock(t *testing.T) {
	s := newSite(t)
	s.Run("sku,location,supplier,on hand,min,max,unit cost", "BOLT,Leeds,Acme,2,10,30,2", "BOLT,York,Acme,1030,10,30,2")
	assert.Regexp(t, `1 line worth 2,000.00\. .* BOLT at York 1030 on hand Acme 1000 2,000.00`, s.read("/overstock"))
	assert.Contains(t, s.read("/overstock?location=Leeds"), "Nothing matches")
	leeds := s.Entries(ledger.Filter{Open: true})[0].Decision.String()
	for _, path := range []string{"/open", acme, "/item?source=default&sku=BOLT&location=Leeds"} {
		assert.Contains(t, s.read(path), "York can spare 28 Transfer 28", path)
	}
	form := s.form("/open", "only", leeds)
	assert.Regexp(t, `To order 0 Ordered 1 .* 28 of BOLT at Leeds from York`, s.submit("/transfer", form))
	assert.Contains(t, s.submit("/transfer", form), "already ordered")
	assert.Contains(t, s.read(s.link("/taken", `/order\?`)), "No reference Transfer from York 1 line")
	assert.Regexp(t, `BOLT,York,.*,972\r?\n`, s.html("/download/csv?view=overstock"))
}

func (s *site) handIn(name, data string) string {
	var body bytes.Buffer
	parts := multipart.NewWriter(&body)
	file, err := parts.CreateFormFile("sheet", name)
	require.NoError(s.t, err)
	_, err = file.Write([]byte(data))
	require.NoError(s.t, err)
	require.NoError(s.t, parts.WriteField("ref", "PO-5"))
	require.NoError(s.t, parts.Close())
	r := httptest.NewRequest(http.MethodPost, "/hand-in", &body)
	r.Header.Set("Content-Type", parts.FormDataContentType())
	return s.read(s.do(r).Header().Get("Location"))
}

func TestASheetIsHandedBackOnce(t *testing.T) {
	s := buying(t)
	sheet := s.do(post("/supplier/sheet/xlsx", s.ticked(acme, "quantity."+s.id("BOLT"), "48"))).Body.String()
	assert.Contains(t, s.handIn("notes.txt", "Call Acme"), "Not done notes.txt: ")
	assert.Contains(t, s.handIn("order.xlsx", sheet), "Ordered 2 lines from Acme on PO-5.")
	assert.Contains(t, s.handIn("order.xlsx", sheet), "Not done BOLT is already ordered")
	assert.Equal(t, []string{"48 BOLT PO-5 10-19", "22 NUT PO-5 10-19"}, s.ordered())
}

var lists = []string{"/suppliers", "/open", "/taken", "/chase", "/held", "/items", "/overstock", "/snoozed"}

// busySite has a row on every list for each of two suppliers, each at a location of its own.
func busySite(t *testing.T) *site {
	s := newSite(t)
	lines := []string{"sku,location,supplier,on hand,min,max"}
	for _, at := range []string{"1,Leeds,Acme", "2,York,Brass"} {
		lines = append(lines, "OPEN"+at+",1,10,30", "LATE"+at+",1,10,30", "HELD"+at+",,10,30", "OVER"+at+",900,10,30", "HIDDEN"+at+",1,10,30")
	}
	s.Run(lines...)
	for _, n := range []schemas.SKU{"1", "2"} {
		s.MustTake("LATE"+n, "")
		s.MustTake("OPEN"+n, "2")
		s.MustSnooze("HIDDEN"+n, 30*schemas.Day)
	}
	s.Wait(9 * schemas.Day)
	return s
}

func TestEveryListIsFilteredBySupplierAndLocation(t *testing.T) {
	s := busySite(t)
	menus := regexp.MustCompile(`(?s)<select name="supplier".*>Brass<.*<select name="location".*>York<.*?</form>`)
	for _, list := range lists {
		for _, filter := range []string{"?supplier=acme", "?location=Leeds"} {
			parts := menus.Split(s.html(list+filter), 2)
			require.Len(t, parts, 2, list)
			assert.Regexp(t, `Acme|Leeds`, parts[1], list+filter)
			assert.NotRegexp(t, `Brass|York`, parts[1], list+filter)
		}
	}
	s.Run("sku,supplier,on hand,min", "NEW,Copper,1,10")
	assert.Contains(t, s.html("/items"), `<option value="Copper"`)
}

func TestThePageSpeaksABuyersWords(t *testing.T) {
	s := busySite(t)
	item := "/item?source=default&sku=OPEN1&location=Leeds"
	form := s.form(item)
	pages := []string{s.submit("/take", form), s.submit("/take", form), s.submit("/take/correct", s.press(item, "ref", "PO-1")), s.submit("/take/cancel", s.press(item))}
	for _, path := range append(lists, acme, item, "/actions", s.link("/taken", `/order\?`)) {
		pages = append(pages, s.read(path))
	}
	for _, page := range pages {
		assert.NotRegexp(t, `(?i)\b(take[ns]?|took|remainder)\b`, page)
	}

	s.Run("sku,supplier,on hand,min,max", "Take 5,We took it,1,10,30")
	assert.Contains(t, s.submit("/take", s.form("/item?source=default&sku=Take+5", "ref", "taken: 2")), "Ordered 29 of Take 5")
	assert.Equal(t, worklist.Taken, s.Entry("Take 5").State)
	assert.Contains(t, html.UnescapeString(s.html("/actions")), "Ordered 29 of Take 5 from We took it on taken: 2")
}
