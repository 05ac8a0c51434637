package web_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/schemas"
)

func TestTakingOneRowLeavesTheTickedOnesAlone(t *testing.T) {
	s := stocked(t)
	id := s.id("BOLT")
	form := s.form("/", "only", id, "pick", s.id("NUT"), "quantity."+id, "12.5", "due", "2026-10-20", "ref", "PO-7")
	assert.Contains(t, s.submit("/take", form), "Took 12.5 of BOLT, due 2026-10-20 EDT.")
	assert.Equal(t, time.Date(2026, 10, 21, 3, 59, 59, 0, time.UTC), s.Entry("BOLT").Take.Due)
	assert.Equal(t, worklist.Open, s.Entry("NUT").State)
	assert.Contains(t, s.submit("/take", form), "Not done BOLT is already taken")

	assert.Contains(t, s.read("/taken"), "12.5 PO-7 2026-10-20 EDT planner")
	assert.Contains(t, s.submit("/take/cancel", s.form("/taken", "only", id)), "Cancelled the take of BOLT")
	assert.Equal(t, worklist.Open, s.Entry("BOLT").State)
}

func TestASupersededRowIsRefusedAndTheRestTaken(t *testing.T) {
	s := stocked(t)
	form := s.form("/")
	form["pick"] = []string{s.id("BOLT"), s.id("NUT")}
	s.Run(header, "BOLT,,,40,10,30", "NUT,,,8,10,30", "PIN,,,50,10,30")
	assert.Regexp(t, `Took 22 of NUT.* Not done BOLT: that recommendation has been superseded. Now: Position 40`, s.submit("/take", form))
	assert.Nil(t, s.Entry("BOLT").Take)
}

func TestARemainderCanBeTaken(t *testing.T) {
	s := stocked(t)
	id := s.id("BOLT")
	assert.Regexp(t, `25 more stay open.* remainder: 3 already taken`, s.submit("/take", s.form("/", "only", id, "quantity."+id, "3")))
	s.submit("/take", s.form(bolt))
	assert.EqualValues(t, "28", s.Entry("BOLT").Take.Quantity)
}

func TestABadFormChangesNothing(t *testing.T) {
	s := stocked(t)
	id := s.id("BOLT")
	for _, quantity := range []string{"", "0", "-1", "2,5", "lots"} {
		assert.Contains(t, s.submit("/take", s.form("/", "only", id, "quantity."+id, quantity)), "the quantity must be more than zero")
	}
	assert.Contains(t, s.submit("/take", s.form("/")), "Tick the items first")
	assert.Contains(t, s.submit("/snooze", s.form("/", "only", id, "until", "2026-10-12")), "already passed")
	assert.Equal(t, http.StatusBadRequest, s.do(post("/take", s.form("/", "only", id, "due", "01/11/2026"))).Code)
	assert.Equal(t, http.StatusBadRequest, s.do(post("/take", url.Values{"pick": make([]string, 51)})).Code)
	assert.Equal(t, http.StatusMethodNotAllowed, s.get("/take?only="+id).Code)
	assert.Equal(t, worklist.Open, s.Entry("BOLT").State)
}

func TestAnActionReturnsOnlyToOurOwnPagesAndSpeaksOnce(t *testing.T) {
	s := stocked(t)
	for back, want := range map[string]string{
		"/?supplier=Acme": `^/\?notice=\w+&supplier=Acme$`, "https://shop.example/held": `^/held\?notice=`, "//shop.example": `^/\?notice=`, `/\shop.example`: `^/\?notice=`,
	} {
		location := s.do(post("/take", url.Values{"back": {back}})).Header().Get("Location")
		assert.Regexp(t, want, location)
		assert.Contains(t, s.read(location), "Not done")
		assert.NotContains(t, s.read(location), "Not done")
	}
}

func TestASnoozeIsSignedByWhoeverSignedIn(t *testing.T) {
	s := stocked(t)
	r := post("/snooze", url.Values{"pick": {s.id("BOLT"), s.id("GAP")}, "until": {"2026-10-15"}, "why": {"stocktake"}})
	r.SetBasicAuth("buyer", "token")
	assert.Regexp(t, `To order 1 Held 0 Taken 0 Snoozed 2 .* Snoozed 2 items`, s.read(s.do(r).Header().Get("Location")))
	assert.Contains(t, s.read("/snoozed"), "2026-10-15 00:00 EDT buyer stocktake")
	assert.Contains(t, s.submit("/snooze/cancel", s.form("/snoozed", "only", s.id("GAP"))), "Held 1")
}

func TestAMissingItemCanBeForgotten(t *testing.T) {
	s := stocked(t)
	s.Run(header, "NUT,,,8,10,30", "PIN,,,50,10,30", "GAP,,,50,10,30")
	assert.Contains(t, s.html(bolt), `formaction="/forget"`)
	assert.Regexp(t, `Held 0 .* Forgot BOLT`, s.submit("/forget", s.form(bolt)))
}

func TestCheckAgainSignalsAndSaysWhatCameOfIt(t *testing.T) {
	s := stocked(t)
	form := s.form("/held", "reason", "quantity_missing")
	assert.Contains(t, s.submit("/check", form), "Checked 1 item again: 1 held.")
	s.Export(0, header, "GAP,,,1,10,30", "BOLT,,,50,10,30")
	assert.Contains(t, s.submit("/check", form), "Checked 1 item again: 1 to order.")
	assert.Contains(t, s.submit("/check", form), "Nothing is held for that cause any more")
	assert.Contains(t, s.submit("/check", s.form(bolt)), "1 with enough stock")
	assert.Equal(t, [][]schemas.Item{{{SKU: "GAP"}}, {{SKU: "GAP"}}, {{SKU: "BOLT"}}}, s.signals)

	s.notify = func(context.Context, schemas.SourceName, []schemas.Item) error { return errors.New("down") }
	assert.Contains(t, s.submit("/check", s.form(bolt)), "Not done Temporal did not take the signal")
}

func TestCheckAgainWakesAMassHoldWithOneSignal(t *testing.T) {
	s := newSite(t)
	lines := []string{header}
	for i := range 501 {
		lines = append(lines, fmt.Sprintf("S%d,,,2,10,30", i))
	}
	s.Export(time.Hour, lines...)
	s.Sweep()
	s.Export(0, lines...)
	assert.Regexp(t, `To order 501 Held 0 .* Checked every held item of default again`, s.submit("/check", s.form("/held", "reason", "evidence_stale")))
	assert.Equal(t, [][]schemas.Item{nil}, s.signals)
}
