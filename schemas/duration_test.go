package schemas_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/schemas"
)

func TestDuration(t *testing.T) {
	for text, spelled := range map[string]string{
		"0": "0s", "90s": "1m30s", "10s": "10s", "30m": "30m", "1h10m": "1h10m", "26h": "26h", "7d": "168h", "1h0m1s": "1h0m1s",
	} {
		var d schemas.Duration
		require.NoError(t, d.UnmarshalText([]byte(text)))
		assert.Equal(t, spelled, d.String())
	}
	for _, text := range []string{"", "30", "-1m", "-1d", "1.5d", "d", "65536d", "30 minutes", "9999999h"} {
		assert.ErrorContains(t, new(schemas.Duration).UnmarshalText([]byte(text)), "such as 90s", text)
	}
}

func FuzzDuration(f *testing.F) {
	for _, seed := range []string{"30m", "65535d", "1h0m0.5s", "10ms", "-0s"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var d, back schemas.Duration
		if d.UnmarshalText([]byte(text)) != nil {
			return
		}
		require.GreaterOrEqual(t, d.Std(), time.Duration(0))
		written, err := d.MarshalText()
		require.NoError(t, err)
		require.NoError(t, back.UnmarshalText(written))
		require.Equal(t, d, back)
	})
}

func TestSpoken(t *testing.T) {
	for d, want := range map[time.Duration]string{
		time.Second: "1 second", 119 * time.Second: "119 seconds", 2 * time.Minute: "2 minutes", 3 * time.Hour: "180 minutes",
		4 * time.Hour: "4 hours", 71 * time.Hour: "71 hours", 3 * schemas.Day: "3 days", 1005 * schemas.Day: "1,005 days",
	} {
		assert.Equal(t, want, schemas.Spoken(d))
	}
	assert.Equal(t, "1,000,020 items", schemas.Count(1_000_020, "item"))
}
