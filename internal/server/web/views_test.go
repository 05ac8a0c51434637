package web_test

import (
	"fmt"
	"net/http"
	"path"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/recommend/modeltest"
	"github.com/replenish/replenish/schemas"
)

const bolt = "/item?source=default&sku=BOLT"

func TestViewsSayWhatToOrderAndWhatIsStuck(t *testing.T) {
	s := stocked(t)
	s.Wait(10 * time.Minute)
	for address, want := range map[string]string{
		"/":                `To order 2 .* Needs attention 1 .* 1 held item may need ordering too.* Acme 1 urgent today 1 .* Brass today 1 .* 2 suppliers`,
		"/open":            `1 held item may need ordering too.* BOLT Urgent Hex bolt 2 / 10 2 on hand Acme Mark ordered NUT Wing nut 8 / 10 8 on hand Brass`,
		"/?supplier=Brass": `Quantity NUT .* 1 item`,
		"/?urgent=true":    `Quantity BOLT .* 1 item`,
		"/?search=pin":     `Nothing matches`,
		"/held":            `The quantity is blank 1 item in default · held for 10 minutes Check again Released by A quantity for the item.* GAP Shim The quantity on hand is blank`,
		"/items":           `BOLT .* Prepare 28 .* GAP .* Held: the quantity is blank .* PIN .* Enough stock`,
		bolt:               `Prepare 28 .* made 2026-10-12 08:00 EDT .* 2 on hand \+ on order \(not supplied\) .* FetchSnapshot .* established .* History .* "stock_units": 2`,
	} {
		assert.Regexp(t, want, s.read(address), address)
	}
	assert.Contains(t, s.html("/open"), `class="fill" y="4" width="15.0%"`)
}

func TestEmptyViewsSayWhatToDoNext(t *testing.T) {
	s := newSite(t)
	for address, want := range map[string]string{"/": "replenish run FILE", "/held": "replenish run FILE", "/items": "replenish run FILE", "/taken": "Record an order", "/snoozed": "To hide an item"} {
		assert.Contains(t, s.read(address), want)
	}
	s.Run(header, "GAP,,,,10,30")
	assert.Contains(t, s.read("/open"), "That is not the same as having enough")
}

func TestTheHeaderShowsASilentSource(t *testing.T) {
	s := stocked(t)
	s.Config.Schedules = []schemas.Schedule{{Source: s.Source, Cron: "0 * * * *"}}
	s.Wait(5 * time.Minute)
	assert.Contains(t, s.read("/open"), "default Last run 5 minutes ago Next run in 55 minutes Newest stock 5 minutes old")
	s.Wait(5 * time.Hour)
	assert.Contains(t, s.read("/held"), "default Silent Last run 5 hours ago Next run in 55 minutes Newest stock 5 hours old, past the 30m limit Last good read 5 hours ago A run was due 4 hours ago")
}

func TestListsPageBothWays(t *testing.T) {
	s := newSite(t)
	lines := []string{header}
	for i := range 101 {
		lines = append(lines, fmt.Sprintf("S%03d,,Acme,%d,200,300", i, i))
	}
	s.Run(lines...)
	second := s.rel("/?supplier=Acme", "next")
	third := s.rel(second, "next")
	assert.Regexp(t, `Quantity S050 .* S099 .* Items 51 to 100 of 101 ← Previous Next →`, s.read(second))
	assert.Regexp(t, `Quantity S100 .* Items 101 to 101 of 101 ← Previous Hand back`, s.read(third))
	back := s.rel(third, "prev")
	assert.Equal(t, s.read(second), s.read(back))
	assert.Equal(t, s.read("/?supplier=Acme"), s.read(s.rel(back, "prev")))

	assert.Contains(t, s.submit("/take", s.form(third, "only", s.id("S100"))), "Items 1 to 50 of 100", "an emptied page gives way to the first")
}

func TestOutsideTextStaysText(t *testing.T) {
	const markup = `<script>alert(1)</script>' onmouseover='x`
	s := newSite(t)
	s.Config.Model = new(modeltest.New(t, func(r modeltest.Request) modeltest.Reply {
		r.Recommendation.Reason = markup
		return modeltest.Say(r.Recommendation)
	}).Config(config.Chat))
	s.Run("sku,location,name,supplier,note,on hand,min", strings.Repeat(markup+",", 5)+"2,10", "../?a=b#c"+strings.Repeat(markup+",", 5)+",10")
	s.submit("/take", s.form("/open", "only", s.id(markup), "quantity."+s.id(markup), "1", "ref", markup, "why", markup))
	item := s.link("/open", "/item\\?")
	assert.Contains(t, s.read(item), "The model's reason "+markup)

	for _, address := range []string{"/open", "/", "/chase", "/actions", s.link("/", "/supplier\\?"), s.link("/taken", "/order\\?"), s.link(s.link("/taken", "/order\\?"), "/order/sheet/print"), "/held", "/taken", "/items", item, s.link("/held", "/item\\?"), "/?search=%22%3E%3Cscript%3Ealert", "/?reason=%3Cscript%3Ealert"} {
		w := s.get(address)
		assert.NotRegexp(t, `<script>alert|' onmouseover| style=`, w.Body.String(), address)
		assert.Contains(t, w.Header().Get("Content-Security-Policy"), "default-src 'none'")
	}
}

func TestAnItemLooksBackAndChartsItsHistory(t *testing.T) {
	s := stocked(t)
	first := s.id("BOLT")
	for _, stock := range []string{"", "40"} {
		s.Wait(time.Hour)
		s.Run(header, "BOLT,,,"+stock+",10,30", "NUT,,,8,10,30", "PIN,,,50,10,30")
	}
	assert.Regexp(t, `This is an earlier decision. The current one is Enough stock. Prepare 28`, s.read(bolt+"&id="+first))
	page := s.html(bolt + "&id=" + first)
	assert.NotContains(t, page, `action="/take"`)
	for _, mark := range []string{`x="3.0%" y="80.1%" class="accept_for_preparation"`, `x="50.0%" y="95.0%" class="hold"`, `x="97.0%" y="6.0%" class="no_replenishment"`} {
		assert.Contains(t, page, mark)
	}
	assert.NotContains(t, page, `class="position"`, "no line crosses an unknown position")
	assert.Contains(t, s.link(bolt, "http://127.0.0.1:8233/namespaces/default/workflows/"), "replenish%2Fdefault")

	for address, want := range map[string]int{bolt + "&id=" + s.id("NUT"): 404, bolt + "&id=d999-0": 404, bolt + "&id=x": 400, "/item?sku=NOPE": 404, "/item": 404} {
		assert.Equal(t, want, s.get(address).Code, address)
	}
}

func TestDownloads(t *testing.T) {
	s := stocked(t)
	list := s.get("/download/csv?open=" + s.form("/open").Get("open") + "&supplier=Acme")
	assert.Equal(t, "attachment; filename=replenish-2026-10-12.csv", list.Header().Get("Content-Disposition"))
	assert.Regexp(t, `^\x{FEFF}sku,[^\n]*\nBOLT,,Hex bolt,Acme,28,[^\n]*\n$`, list.Body.String())
	assert.True(t, strings.HasPrefix(s.html("/download/xlsx"), "PK"))

	reply := s.link(bolt, "/retained/[^/\"]+/")
	require.EqualValues(t, path.Base(reply), schemas.DigestOf([]byte(s.html(reply))))
	assert.Contains(t, s.html(path.Dir(reply)), `"outcome":"accept_for_preparation"`)
	assert.Equal(t, http.StatusNotFound, s.get(reply+"0").Code)
}

func TestEveryViewSaysWhenAlertsAreNotArriving(t *testing.T) {
	s := stocked(t)
	assert.NotContains(t, s.read("/open"), "Alerts")
	require.NoError(t, s.Ledger.FailToTell(t.Context(), s.Now(), "the webhook in ALERT_URL answered 404 Not Found"))
	s.Wait(10 * time.Minute)
	for _, address := range []string{"/open", "/held", bolt} {
		assert.Contains(t, s.read(address), "Alerts have been undelivered for 10 minutes: the webhook in ALERT_URL answered 404", address)
	}
}

func TestAnAxisIsWrittenOutInFull(t *testing.T) {
	for stock, want := range map[string]string{"1400000,1000": "0 500,000 1,000,000 1,500,000", "0.3,0.1": "0 0.1 0.2 0.3", "0.00002,0.00001": "0 0.00001 0.00002"} {
		s := newSite(t)
		s.Run("sku,on hand,min", "BOLT,"+stock)
		assert.Contains(t, s.read(bolt), "History "+want)
	}
}

func TestAnUnknownAddressGetsAPage(t *testing.T) {
	s := newSite(t)
	for _, address := range []string{"/nowhere", "/items/7", "/take"} {
		w := s.get(address)
		assert.Equal(t, http.StatusNotFound, w.Code)
		assert.Contains(t, words(w.Body.String()), "There is no page at this address. Go to what there is to order")
	}
}
