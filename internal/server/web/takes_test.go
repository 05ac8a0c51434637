package web_test

import (
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/schemas"
)

// press returns a page's form as the first button about a take sends it.
func (s *site) press(path string, pairs ...string) url.Values {
	s.t.Helper()
	found := regexp.MustCompile(`name="take" value="([^"]*)"`).FindStringSubmatch(s.html(path))
	require.NotNil(s.t, found)
	return s.form(path, append(pairs, "take", found[1])...)
}

// after posts a form, and returns the markup of the page that follows.
func (s *site) after(path string, form url.Values) string {
	return s.html(s.do(post(path, form)).Header().Get("Location"))
}

func TestTheSelectionsDateAndReferenceGoOnlyOnTickedRows(t *testing.T) {
	s := stocked(t)
	id := s.id("BOLT")
	form := s.form("/open", "only", id, "pick", s.id("NUT"), "quantity."+id, "12.5", "due", "2026-10-25", "ref", "PO-7")
	assert.Contains(t, s.submit("/take", form), "Ordered 12.5 of BOLT, due 2026-10-19 EDT.")
	assert.Empty(t, s.Entry("BOLT").Takes[0].Ref)
	assert.Equal(t, worklist.Open, s.Entry("NUT").State)
	assert.Contains(t, s.submit("/take", form), "Not done BOLT is already ordered")

	form.Del("only")
	s.submit("/take", form)
	assert.Equal(t, time.Date(2026, 10, 26, 3, 59, 59, 0, time.UTC), s.Entry("NUT").Takes[0].Due)
	assert.Contains(t, s.read("/taken"), "PO-7 22 of NUT Brass 1 1 line with no cost 2026-10-12 by planner 2026-10-25 EDT")
}

func TestTakingOneRowKeepsWhatWasTypedInTheOthers(t *testing.T) {
	s := stocked(t)
	form := s.form("/open", "only", s.id("BOLT"), "quantity."+s.id("BOLT"), "3", "pick", s.id("NUT"), "quantity."+s.id("NUT"), "48", "ref", "PO-7")
	s.Run(header, "BOLT,,,2,10,30", "NUT,,,7,10,30", "PIN,,,50,10,30")
	page := s.after("/take", form)
	for _, want := range []string{`value="48" aria-label="Quantity of NUT"`, `value="25" aria-label="Quantity of BOLT"`, `"Select NUT" checked`, `name="ref" value="PO-7"`} {
		assert.Contains(t, page, want)
	}
}

func TestAQuantityIsReadAsItWasMeant(t *testing.T) {
	for typed, want := range map[string]string{
		"12,5": "Ordered 12.5 of", " 12.5 ": "Ordered 12.5 of", "0,125": "Ordered 0.125 of", "1.1250": "Ordered 1.125 of", "279": "Ordered 279 of",
		"1,250": "type 1250, or 1.2500 for the fraction", "1.250": "two ways", "2 800": "2800 is 100 times the 28 expected",
		"": "more than zero", "0": "more than zero", "-1": "more than zero", "lots": "must be a number",
	} {
		s := stocked(t)
		id := s.id("BOLT")
		assert.Contains(t, s.submit("/take", s.form("/open", "only", id, "quantity."+id, typed)), want)
		assert.Equal(t, strings.HasPrefix(want, "Ordered"), len(s.Entry("BOLT").Takes) == 1, typed)
	}
}

func TestAHugeQuantityIsTakenOnceItIsVouchedFor(t *testing.T) {
	s := stocked(t)
	id := s.id("BOLT")
	for _, path := range []string{"/open", bolt} {
		assert.Contains(t, s.after("/take", s.form(path, "only", id, "quantity."+id, "2800")), `name="sure.`+id+`" value="2800"`)
	}
	assert.Contains(t, s.submit("/take", s.form("/open", "only", id, "quantity."+id, "28000", "sure."+id, "2800")), "1000 times")
	assert.Contains(t, s.submit("/take", s.form("/open", "only", id, "quantity."+id, "2800", "sure."+id, "2800")), "Ordered 2800 of BOLT")
}

func TestASupersededRowIsRefusedAndTheRestTaken(t *testing.T) {
	s := stocked(t)
	form := s.form("/open")
	form["pick"] = []string{s.id("BOLT"), s.id("NUT")}
	s.Run(header, "BOLT,,,40,10,30", "NUT,,,8,10,30", "PIN,,,50,10,30")
	assert.Regexp(t, `Ordered 22 of NUT.* Not done BOLT: that recommendation has been superseded. Now: Position 40`, s.submit("/take", form))
	assert.Empty(t, s.Entry("BOLT").Takes)
}

func TestARemainderIsTakenOnlyWhileItStands(t *testing.T) {
	s := stocked(t)
	id := s.id("BOLT")
	assert.Regexp(t, `25 more are still to order.* 3 already ordered, and this is still to order`, s.submit("/take", s.form("/open", "only", id, "quantity."+id, "3")))
	stale := s.form("/open", "only", id)
	assert.Contains(t, s.submit("/take/correct", s.press(bolt, "quantity."+s.Entry("BOLT").LastTake.String(), "4")), "Corrected the order of BOLT: 4 by planner")
	assert.Contains(t, s.submit("/take", stale), "Its orders now leave 24 to order")
	assert.Contains(t, s.submit("/take", s.form(bolt)), "It now has 2 open orders, for 28 in all")
}

func TestCancelFromAPageThatIsOutOfDateIsRefused(t *testing.T) {
	s := stocked(t)
	s.MustTake("BOLT", "")
	stale := s.press(s.link("/taken", `/order\?`))
	assert.Contains(t, s.submit("/take/correct", s.press(bolt, "ref", "PO-9")), "ref PO-9")
	assert.Regexp(t, `Not done BOLT: that order has changed since it was shown. Now: .*PO-9`, s.submit("/take/cancel", stale))

	stale = s.press(s.link("/taken", `/order\?`))
	assert.Contains(t, s.submit("/take/cancel", stale), "Cancelled the order of BOLT")
	assert.Regexp(t, `BOLT .* Ordered before: 28 by planner.*PO-9.*cancelled by planner`, s.read("/open"))
	s.MustTake("BOLT", "")
	assert.Contains(t, s.submit("/take/cancel", stale), "Not done")
	assert.Contains(t, s.submit("/take/cancel", url.Values{"only": {s.id("BOLT")}}), "out of date")
	assert.Equal(t, worklist.Taken, s.Entry("BOLT").State)
}

func TestAnUnconfirmedTakeIsSettledFromItsRow(t *testing.T) {
	for path, want := range map[string]string{"/take/shown": "That leaves 70 to order", "/take/not-shown": "Nothing to order"} {
		s := newSite(t)
		s.Run("sku,on hand,on order,min,max", "A,30,60,100,140")
		s.MustTake("A", "")
		s.Run("sku,on hand,on order,min,max", "A,20,50,100,140")
		assert.Regexp(t, `unconfirmed: 50 due .* Does the stock already include 50 by planner`, s.read("/open"))
		assert.Contains(t, s.submit(path, s.press("/open")), want)
	}
}

func TestWhatIsToChaseIsShownAndNotPrefilled(t *testing.T) {
	s := newSite(t)
	s.Run("sku,on hand,on order,committed,min,max", "LATE,2,0,0,10,30", "OUT,0,90,15,10,30")
	s.MustTake("LATE", "")
	s.Wait(8 * schemas.Day)
	assert.Regexp(t, `To order 0 .* To chase: 2 items OUT Urgent none left, 15 owed .* LATE overdue by 1 day`, s.read("/open"))
	for _, path := range []string{"/open", "/item?source=default&sku=LATE"} {
		assert.NotRegexp(t, `name="quantity.d[^"]*" value="[^"]`, s.html(path))
	}
	late := s.press("/item?source=default&sku=LATE", "due", "2026-10-19", "ref", "PO-3")
	assert.Contains(t, s.submit("/take/correct", late), "ref PO-3", "a past day may be left as it is")
}

func TestABadFormChangesNothing(t *testing.T) {
	s := stocked(t)
	id := s.id("BOLT")
	assert.Contains(t, s.submit("/take", s.form("/open")), "Tick the items first")
	assert.Contains(t, s.submit("/snooze", s.form("/open", "only", id, "until", "2026-10-12")), "already passed")
	assert.Equal(t, http.StatusBadRequest, s.do(post("/take", s.form("/open", "only", id, "due", "01/11/2026"))).Code)
	assert.Equal(t, http.StatusBadRequest, s.do(post("/take", url.Values{"pick": make([]string, 351)})).Code)
	assert.Equal(t, http.StatusNotFound, s.get("/take?only="+id).Code)
	assert.Equal(t, worklist.Open, s.Entry("BOLT").State)
}

func TestAStaleRecommendationIsMarkedEverywhere(t *testing.T) {
	s := stocked(t)
	for _, stale := range []bool{false, true} {
		for path, mark := range map[string]string{
			"/open": "stale: past the limit", "/items": "stale: past the limit", bolt: "past the 30m limit",
			"/download/csv?open=true": ",urgent,stale,,",
		} {
			assert.Equal(t, stale, strings.Contains(s.html(path), mark), path)
		}
		s.Wait(31 * time.Minute)
	}
}
