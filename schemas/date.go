package schemas

import (
	"fmt"
	"time"
)

// Date is a day of the calendar, with no time zone. Adding 1 gives the next day, and the
// difference of two is the days between them. The zero Date means "not supplied".
type Date int32

const (
	unixEpoch  Date = 719163 // 1970-01-01, where 0001-01-01 is 1
	daySeconds      = 24 * 60 * 60
)

// NewDate names a day. Like time.Date, it carries a day or month that is out of range.
func NewDate(year int, month time.Month, day int) Date {
	return unixEpoch + Date(time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Unix()/daySeconds)
}

// DateOf is the day that a time falls on, in its own zone.
func DateOf(t time.Time) Date { return NewDate(t.Date()) }

// ParseDate reads a date such as 2026-01-31.
func ParseDate(text string) (Date, error) {
	t, err := time.Parse(time.DateOnly, text)
	if err != nil || t.Year() < 1 {
		return 0, fmt.Errorf("%q is not a date such as 2026-01-31", text)
	}
	return DateOf(t), nil
}

// Given reports whether the date was supplied.
func (d Date) Given() bool { return d != 0 }

// Time is the day's start in UTC.
func (d Date) Time() time.Time { return time.Unix(int64(d-unixEpoch)*daySeconds, 0).UTC() }

// Weekday counts from Monday, which is 0.
func (d Date) Weekday() int { return int(d%7+6) % 7 }

func (d Date) String() string {
	if !d.Given() {
		return ""
	}
	return d.Time().Format(time.DateOnly)
}

// MarshalText writes the date as ParseDate reads it, or nothing.
func (d Date) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText reads what MarshalText writes.
func (d *Date) UnmarshalText(text []byte) (err error) {
	if *d = 0; len(text) > 0 {
		*d, err = ParseDate(string(text))
	}
	return err
}

// Period is the length of time that one figure of demand covers.
type Period string

// The periods. A week may begin on any day; a month is the calendar's.
const (
	Daily   Period = "day"
	Weekly  Period = "week"
	Monthly Period = "month"
)

// Valid reports whether the period is one of the three.
func (p Period) Valid() bool { return p == Daily || p == Weekly || p == Monthly }

// Add returns the first day of the period n after the one that begins on start.
func (p Period) Add(start Date, n int) Date {
	switch p {
	case Monthly:
		year, month, _ := start.Time().Date()
		return NewDate(year, month+time.Month(n), 1)
	case Weekly:
		return start + Date(7*n)
	}
	return start + Date(n)
}

// Between counts the periods from the one that begins on start to the one that holds day.
func (p Period) Between(start, day Date) int {
	switch p {
	case Monthly:
		from, to := start.Time(), day.Time()
		return 12*(to.Year()-from.Year()) + int(to.Month()-from.Month())
	case Weekly:
		if day < start {
			day -= 6
		}
		return int(day-start) / 7
	}
	return int(day - start)
}
