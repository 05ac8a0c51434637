package policy_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/policy"
	"github.com/replenish/replenish/schemas"
)

func TestAnOrderLastsUntilTheNextOrderDays(t *testing.T) {
	monday := time.Date(2026, 10, 12, 7, 0, 0, 0, time.UTC)
	for name, c := range map[string]struct {
		days         string
		counted, now int
		maxAge       time.Duration
		want         int
	}{
		"on an order day":             {"Mon Thu", 0, 0, 26 * time.Hour, 3},
		"between them":                {"Mon Thu", 1, 1, 26 * time.Hour, 2},
		"weekly":                      {"Mon", 0, 0, 26 * time.Hour, 7},
		"daily, over a weekend":       {"Mon Tue Wed Thu Fri", 4, 4, time.Hour, 3},
		"on the eve":                  {"Mon", -1, -1, time.Hour, 1},
		"on the eve, and still fresh": {"Mon", -1, -1, 26 * time.Hour, 8},
		"from Friday's count":         {"Mon", -3, 0, 100 * time.Hour, 10},
		"from a count long ago":       {"Mon Thu", -70, 1, 9000 * time.Hour, 3},
	} {
		var days schemas.Weekdays
		require.NoError(t, days.UnmarshalText([]byte(c.days)))
		assert.Equal(t, c.want, policy.UntilNextOrder(days, monday.AddDate(0, 0, c.counted), monday.AddDate(0, 0, c.now), c.maxAge), name)
	}
}

func TestASignIsTheUsualCurrencysOnlyIfThatHasIt(t *testing.T) {
	for _, c := range [][3]string{{"", "EUR", "EUR"}, {"$", "CAD", "CAD"}, {"$", "EUR", "$"}, {"€", "", "EUR"}, {"usd", "GBP", "USD"}, {"kr", "SEK", "SEK"}, {"USD", "$", "$"}} {
		assert.Equal(t, c[2], policy.CurrencyOf(c[0], c[1]), c)
	}
}
