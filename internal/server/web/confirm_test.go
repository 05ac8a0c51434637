package web_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/schemas"
)

func TestOneButtonBelievesASourceThatIsInDoubt(t *testing.T) {
	s := newSite(t)
	s.Run("sku,on hand,on order,committed,min", "BOLT,2,30,1,10")
	assert.NotContains(t, s.read("/held"), "These figures are right")
	doubted := func(lines ...string) {
		s.Export(0, lines...)
		require.NoError(t, s.Notify(t.Context(), s.Source, []schemas.Item{{SKU: "BOLT"}}))
	}

	doubted("sku,on hand,on order,min", "BOLT,2,30,10")
	assert.Regexp(t, `In doubt .* not believed .* no longer gives any committed quantity`, s.read("/open"))
	earlier := s.form("/held")
	doubted("sku,on hand,committed,min", "BOLT,2,1,10")
	assert.Contains(t, s.submit("/confirm", earlier), "have changed since this page was shown")
	assert.Equal(t, schemas.SourceSuspect, s.Entry("BOLT").Reason)

	form := s.form("/held")
	page := s.submit("/confirm", form)
	assert.Contains(t, page, "believed its figures")
	assert.NotContains(t, page, "In doubt")
	assert.Equal(t, schemas.BelowReorderPoint, s.Entry("BOLT").Reason)
	assert.Contains(t, s.submit("/confirm", form), "Nothing is held for that cause any more")
}
