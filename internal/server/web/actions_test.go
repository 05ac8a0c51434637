package web_test

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/replenish/replenish/schemas"
)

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
	assert.Regexp(t, `To order 1 Ordered 0 To chase 0 Needs attention 0 .* Snoozed 2 items`, s.read(s.do(r).Header().Get("Location")))
	assert.Contains(t, s.read("/snoozed"), "2026-10-15 00:00 EDT buyer stocktake")
	stale := s.form("/snoozed", "only", s.id("GAP"))
	s.MustSnooze("GAP", 9*schemas.Day)
	assert.Contains(t, s.submit("/snooze/cancel", stale), "Not done GAP: its snooze has changed")
	assert.Contains(t, s.submit("/snooze/cancel", s.form("/snoozed", "only", s.id("GAP"))), "Needs attention 1")
}

func TestAMissingItemCanBeForgotten(t *testing.T) {
	s := stocked(t)
	s.Run(header, "NUT,,,8,10,30", "PIN,,,50,10,30", "GAP,,,50,10,30")
	assert.Contains(t, s.html(bolt), `formaction="/forget"`)
	stale := s.form(bolt)
	s.Run(header, "NUT,,,8,10,30", "PIN,,,50,10,30", "GAP,,,50,10,30", "BOLT,,,2,10,30")
	assert.Contains(t, s.submit("/forget", stale), "Not done BOLT has changed since it was shown")
	s.Run(header, "NUT,,,8,10,30", "PIN,,,50,10,30", "GAP,,,50,10,30")
	assert.Regexp(t, `Needs attention 0 .* Forgot BOLT`, s.submit("/forget", s.form(bolt)))
}

func TestCheckAgainSignalsAndSaysWhatCameOfIt(t *testing.T) {
	s := stocked(t)
	form := s.form("/held", "reason", "quantity_missing")
	assert.Contains(t, s.submit("/check", form), "Checked 1 item again: 1 still held. GAP: The quantity on hand is blank")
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
	assert.Regexp(t, `To order 501 .* Checked every held item of default again: none still held`, s.submit("/check", s.form("/held", "reason", "evidence_stale")))
	assert.Equal(t, [][]schemas.Item{nil}, s.signals)
}
