package notation

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// inBerlin reads the first of a file's times.
func inBerlin(t testing.TB, texts ...string) (time.Time, error) {
	times, err := NewTimes("Europe/Berlin", "")
	require.NoError(t, err)
	for line, text := range texts {
		times.Survey(text, line)
	}
	if err := times.Settle(); err != nil {
		return time.Time{}, err
	}
	return times.Read(texts[0])
}

func TestSpellingsOfOneTime(t *testing.T) {
	for _, text := range []string{
		"2026-10-13T11:55:00Z", "2026-10-13 11:55:00+00", "2026-10-13 11:55 UTC", "2026-10-13T17:25:00.000+05:30", "2026-10-13 08:25:00 -0330",
		"2026-10-13 13:55", "2026/10/13 13:55:00", "13/10/2026 13:55", "10/13/26, 1:55\u202fpm", "13.10.2026 13:55", "13-Oct-2026 13:55",
		"October 13th, 2026 at 1:55 PM", "Tue, 13 Oct 2026 11:55:00 GMT", "1791892500", "1791892500000", "46308.579861111",
	} {
		got, err := inBerlin(t, text)
		require.NoError(t, err, text)
		assert.Equal(t, time.Date(2026, 10, 13, 11, 55, 0, 0, time.UTC), got, text)
	}
}

func TestDoubtfulTimes(t *testing.T) {
	for want, texts := range map[string][]string{
		"2026-02-01T09:00:00Z": {"01/02/2026 10:00", "13/02/2026"},
		"2026-01-02T09:00:00Z": {"01/02/2026 10:00", "02/13/2026"},
		"2026-02-01T23:05:00Z": {"02/02/2026 12:05 AM"},
		"2026-01-31T23:00:00Z": {"01.02.2026"},
		"2026-10-25T00:30:00Z": {"2026-10-25 02:30"}, // the hour that the clocks repeat
	} {
		got, err := inBerlin(t, texts...)
		require.NoError(t, err, texts)
		assert.Equal(t, want, got.Format(time.RFC3339), texts)
	}
	for _, texts := range [][]string{{"01/02/2026"}, {"13/02/2026", "02/13/2026"}} {
		_, err := inBerlin(t, texts...)
		assert.ErrorContains(t, err, "--date-order", texts)
	}
	for _, text := range []string{"2026-02-30", "2026-10-13 25:00", "2026-10-13 13:55 CST", "2026-10-13 13:55 PM", "11:55", "0001-01-01T00:00:00Z", "7"} {
		_, err := inBerlin(t, text)
		assert.ErrorContains(t, err, "not a time", text)
	}
}

func TestTheUsersOrderHoldsForDotsToo(t *testing.T) {
	times, err := NewTimes("UTC", "mdy")
	require.NoError(t, err)
	got, err := times.Read("01.02.2026")
	require.NoError(t, err)
	assert.Equal(t, time.January, got.Month())
}

func FuzzTime(f *testing.F) {
	f.Add("Tue, 13 Oct 2026 1:55:00.5 PM +05:30")
	f.Add("13/10/26")
	f.Fuzz(func(t *testing.T, text string) {
		if got, err := inBerlin(t, text); err == nil {
			again, err := inBerlin(t, got.Format(time.RFC3339Nano))
			require.NoError(t, err)
			require.Equal(t, got, again)
		}
	})
}
