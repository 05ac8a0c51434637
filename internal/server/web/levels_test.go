package web_test

import (
	"net/url"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/ledger/verify"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/schemas"
)

const pinPage = "/item?source=default&sku=PIN"

func (s *site) levels(sku schemas.SKU, pairs ...string) url.Values {
	marks, err := s.Ledger.Marks(s.t.Context(), s.Entry(sku).ID)
	require.NoError(s.t, err)
	form := url.Values{"only": {s.id(sku)}, "back": {"/item?source=default&sku=" + string(sku)}, "who": {"buyer"}, "why": {"winter <b>"}}
	form.Set("seen", strconv.FormatInt(int64(worklist.OwnLevels(marks).ID), 10))
	for i := 0; i < len(pairs); i += 2 {
		form.Set(pairs[i], pairs[i+1])
	}
	return form
}

func TestAChangedLevelLastsUntilItIsRemoved(t *testing.T) {
	s := stocked(t)
	page := s.submit("/levels", s.levels("PIN", "reorder_point", "60", "order_up_to", "100"))
	assert.Contains(t, page, "Changed the levels of PIN. Decided again:")
	assert.Contains(t, page, "buyer set reorder point 60 (in place of 10), order up to 100 (in place of 30).")
	assert.Contains(t, page, "From the stock row, then a planner's change.")
	assert.Contains(t, page, "buyer set reorder point 60, order up to 100: winter <b>.")
	assert.EqualValues(t, "50", s.Entry("PIN").Quantity)
	assert.Contains(t, s.read("/levels"), "PIN reorder point 60, order up to 100")

	s.Wait(24 * time.Hour)
	s.Run(header, "PIN,Split pin,Acme,45,12,35")
	assert.EqualValues(t, "55", s.Entry("PIN").Quantity)
	assert.Contains(t, s.read(pinPage), "reorder point 60 (in place of 12)")

	s.submit("/levels", s.levels("PIN", "reorder_point", "60", "order_quantity", "24"))
	assert.EqualValues(t, "24", s.Entry("PIN").Quantity, "a lot size replaces the file's maximum")

	page = s.submit("/levels", s.levels("PIN", "remove", "1", "reorder_point", "60", "why", ""))
	assert.Contains(t, page, "buyer went back to the files' levels.")
	assert.Equal(t, schemas.NoReplenishment, s.Entry("PIN").Reason.Outcome())
	assert.Contains(t, s.read("/levels"), "No level has been changed")

	_, err := verify.Verify(t.Context(), s.Ledger, func(d verify.Difference) { t.Error(d) })
	require.NoError(t, err)
}

func TestLevelsThatWouldHoldTheItemAreRefused(t *testing.T) {
	s := stocked(t)
	stale := s.levels("PIN", "reorder_point", "20")
	s.submit("/levels", s.levels("PIN", "reorder_point", "15"))
	decision := s.id("PIN")
	for want, form := range map[string]url.Values{
		"(30) would be below the reorder point (60)": s.levels("PIN", "reorder_point", "60"),
		"and not both":                  s.levels("PIN", "order_up_to", "60", "order_quantity", "5"),
		"Reorder point: write a number": s.levels("PIN", "reorder_point", "1,200"),
		"not below zero":                s.levels("PIN", "reorder_point", "-1"),
		"Lead time in days: write":      s.levels("PIN", "lead_time_days", "soon"),
		"and why":                       s.levels("PIN", "reorder_point", "20", "why", " "),
		"its levels already":            s.levels("PIN", "reorder_point", "15.0"),
		"since this page was shown":     stale,
	} {
		assert.Contains(t, s.submit("/levels", form), want)
		assert.Equal(t, decision, s.id("PIN"))
	}
	refused := s.do(post("/levels", s.levels("PIN", "reorder_point", "61")))
	assert.Contains(t, s.html(refused.Header().Get("Location")), `name="reorder_point" value="61"`, "what was typed is kept")
}

func TestAReorderPointOverridesTheForecastAndALeadTimeReleasesAHold(t *testing.T) {
	s := newSite(t)
	sales := "date,sku,quantity\n"
	for day := 60; day > 0; day-- {
		sales += s.Now().AddDate(0, 0, -day).Format(time.DateOnly) + ",PIN,4\n"
	}
	s.Trade(sales, "sku,quantity,due\n")
	s.Flags.Basis = schemas.ForecastLevels
	s.Run("sku,on hand", "PIN,5")
	require.Equal(t, schemas.NoLeadTime, s.Entry("PIN").Reason)

	assert.Contains(t, s.submit("/levels", s.levels("PIN", "lead_time_days", "2 weeks")), "14 days, from a planner's change")
	assert.Equal(t, schemas.Accept, s.Entry("PIN").Reason.Outcome())
	s.submit("/levels", s.levels("PIN", "reorder_point", "8"))
	assert.Equal(t, schemas.BelowReorderPoint, s.Entry("PIN").Reason)
	assert.EqualValues(t, "3", s.Entry("PIN").Quantity)
}
