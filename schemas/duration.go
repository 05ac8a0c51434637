package schemas

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Duration is a length of time written as 90s, 30m, 26h or 7d.
type Duration time.Duration

// Day is the unit that time.ParseDuration lacks.
const Day = 24 * time.Hour

// Std converts to the standard type.
func (d Duration) Std() time.Duration { return time.Duration(d) }

func (d Duration) String() string {
	text := d.Std().String()
	if strings.HasSuffix(text, "m0s") {
		text = strings.TrimSuffix(text, "0s")
	}
	if strings.HasSuffix(text, "h0m") {
		text = strings.TrimSuffix(text, "0m")
	}
	return text
}

// MarshalText writes the short spelling.
func (d Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText reads a duration that is not negative.
func (d *Duration) UnmarshalText(text []byte) error {
	parsed, err := time.ParseDuration(string(text))
	if count, isDays := strings.CutSuffix(string(text), "d"); isDays {
		var days uint64
		days, err = strconv.ParseUint(count, 10, 16)
		parsed = time.Duration(days) * Day
	}
	if err != nil || parsed < 0 {
		return fmt.Errorf("%q is not a length of time such as 90s, 30m, 26h or 7d", Clip(string(text), 40))
	}
	*d = Duration(parsed)
	return nil
}

// Spoken gives a length of time in the largest unit that keeps it meaningful.
func Spoken(d time.Duration) string {
	switch {
	case d < 2*time.Minute:
		return Count(int(d/time.Second), "second")
	case d < 4*time.Hour:
		return Count(int(d/time.Minute), "minute")
	case d < 3*Day:
		return Count(int(d/time.Hour), "hour")
	default:
		return Count(int(d/Day), "day")
	}
}

// Count writes a number of things, such as "1 item" or "2,000 items".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return Grouped(n) + " " + noun + "s"
}

// Grouped writes a count with commas between the thousands.
func Grouped(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", Grouped(n/1000), n%1000)
}
