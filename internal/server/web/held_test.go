package web_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/ledger/verify"
	"github.com/replenish/replenish/schemas"
)

func TestAHeldItemKeepsItsNameAndItsOrder(t *testing.T) {
	s := buying(t)
	s.submit("/supplier/record", s.ticked(acme, "ref", "PO-7"))
	for range 2 {
		s.Run(append(shop[:1:1], shop[2:]...)...)
		assert.Regexp(t, `The source no longer lists the item .* BOLT Hex bolt`, s.read("/held?supplier=Acme&search=hex"))
		assert.Regexp(t, `PO-7 .* Acme 2 70.00 EUR .* 1 order`, s.read("/taken"))
	}
	_, err := verify.Verify(t.Context(), s.Ledger, func(d verify.Difference) { t.Error(d) })
	require.NoError(t, err)
}

func TestHeldNamesTheFileThatItWaitsFor(t *testing.T) {
	s := stocked(t)
	settings, err := s.Ledger.Settings(t.Context(), s.Source)
	require.NoError(t, err)
	stock := filepath.Base(settings.Source.File)
	assert.Contains(t, s.read("/held"), "Waiting for a change to "+stock+" , last saved")
	assert.Contains(t, s.submit("/check", s.form("/held", "reason", "quantity_missing")), "which is not zero. "+stock+" was last saved")

	s.Flags.PolicyFile = s.File([]byte("sku,min\nOTHER,5\n"))
	s.Run("sku,on hand", "BOLT,1", "NUT,1", "PIN,1", "GAP,1")
	assert.Regexp(t, `There is no reorder point .* Waiting for a change to `+filepath.Base(s.Flags.PolicyFile), s.read("/held"))
}

func TestSnoozedHoldsAreCounted(t *testing.T) {
	s := newSite(t)
	s.Run(header, "GAP,,,,10,30", "SHIM,,,,10,30")
	s.MustSnooze("GAP", schemas.Day)
	assert.Regexp(t, `1 more held item snoozed.* The quantity is blank 1 item`, s.read("/held"))
	assert.Contains(t, s.read("/held?search=gap"), "Nothing matches")
	s.MustSnooze("SHIM", schemas.Day)
	assert.Contains(t, s.read("/held"), "2 held items, snoozed")
	assert.Regexp(t, `GAP .* SHIM`, s.read(s.link("/held", `/snoozed\?`)))
}
