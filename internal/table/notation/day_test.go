package notation

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestADayIsTheOneWritten(t *testing.T) {
	for want, texts := range map[string]string{
		"2026-10-30 ": "2026-10-30|2026-10-30 23:40:12 -0400|2026-10-30T00:10:00+14:00|30.10.2026 9:05|30 Oct 2026 at 11:55 PM|" +
			"Fri Oct 30 2026 23:59:00 GMT-0700|20261030|46325|46325.9",
		"2026-09-01 month": "Sep 2026|Sept 2026|SEPTEMBER 2026|Sep-26|Sep'26|2026-09|2026/9|09/2026|202609|2026M09",
		"2025-12-29 week":  "2026-W01|2026W1|Week 1 2026|wk 01/2026|w/c 29 Dec 2025|Week ending 2026-01-04",
		" ":                "|soon|2026|12|2026-13|2025-W53|2026-02-30|0001-01-01|10:30",
	} {
		for text := range strings.SplitSeq(texts, "|") {
			day, _ := (&Times{}).Days(false).Read(text, 1)
			assert.Equal(t, want, day.Date.String()+" "+string(day.Period), text)
		}
	}
}

// FuzzFloat holds the quick way of reading a number to the exact one.
func FuzzFloat(f *testing.F) {
	for _, text := range []string{"12", "-3.50", "1,250", "0.125", "1.250", "1234.567", "1,5", "1.250,5", "(3)", "-", "1.", "007"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, guess := range []Mark{Point, Comma} {
			quick, exact := Numbers{guess: guess}, Numbers{guess: guess}
			value, ok := quick.Float(text, 1)
			exact.Survey(text, 1)
			number, err := exact.Read(text)
			require.Equal(t, exact, quick)
			if require.Equal(t, err == nil, ok); ok {
				want, _ := strconv.ParseFloat(string(number), 64)
				require.InDelta(t, want, value, max(want, -want)*1e-12)
			}
		}
	})
}
