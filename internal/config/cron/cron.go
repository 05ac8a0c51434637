// Package cron reads a schedule as Temporal does, which differs from other crons: 7 is Sunday, there
// is no ?, both days must match, and intervals count from the Unix epoch. Temporal's own parser comes
// only with its server, so a test there holds this one to it.
package cron

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/replenish/replenish/schemas"
)

// Times are when a schedule fires. The zero Times never does.
type Times struct {
	minutes, hours, days, months, weekdays set
	every                                  time.Duration
}

type set uint64

func (s set) has(value int) bool { return s&(1<<value) != 0 }

// field is one of an expression's five.
type field struct {
	what        string
	first, last int
	// names go from first, and may be cut to as few letters as shortest.
	names    string
	shortest int
}

var fields = [...]field{
	{what: "minute", last: 59},
	{what: "hour", last: 23},
	{what: "day of the month", first: 1, last: 31},
	{"month", 1, 12, "january february march april may june july august september october november december", 3},
	{"day of the week", 0, 7, "sunday monday tuesday wednesday thursday friday saturday", 2},
}

var shorthands = map[string]string{
	"@hourly": "0 * * * *", "@daily": "0 0 * * *", "@midnight": "0 0 * * *", "@weekly": "0 0 * * 0",
	"@monthly": "0 0 1 * *", "@yearly": "0 0 1 1 *", "@annually": "0 0 1 1 *",
}

// Parse reads five fields, a shorthand or an interval. It refuses Temporal's six and seven fields,
// since other crons mean something else by them.
func Parse(expression string) (t Times, err error) {
	expression = strings.TrimSpace(expression)
	if interval, ok := strings.CutPrefix(expression, "@every "); ok {
		var every schemas.Duration
		if err := every.UnmarshalText([]byte(interval)); err != nil || every.Std() < time.Second {
			return t, errors.New("@every takes a second or more, such as 15m or 1d")
		}
		return Times{every: every.Std().Truncate(time.Second)}, nil
	}
	parts := strings.Fields(cmp.Or(shorthands[expression], expression))
	if len(parts) != len(fields) {
		return t, errors.New(`expected five cron fields such as "0 * * * *", or "@every 15m"`)
	}
	for i, into := range [...]*set{&t.minutes, &t.hours, &t.days, &t.months, &t.weekdays} {
		if *into, err = fields[i].parse(parts[i]); err != nil {
			return Times{}, err
		}
	}
	if t.weekdays.has(7) {
		t.weekdays |= 1
	}
	return t, nil
}

func (f field) parse(text string) (values set, _ error) {
	for part := range strings.SplitSeq(text, ",") {
		span, by, stepped := strings.Cut(part, "/")
		start, end, ranged := strings.Cut(span, "-")
		from, to, step := f.value(start), f.value(end), 1
		switch {
		case span == "?":
			return 0, errors.New("write * in place of ?, which Temporal does not know")
		case span == "*":
			from, to = f.first, f.last
		case stepped && !ranged:
			to = f.last
		case !ranged:
			to = from
		}
		if stepped {
			step, _ = strconv.Atoi(by)
		}
		if from < f.first || to < from || to > f.last || step < 1 || step > 1000 {
			return 0, fmt.Errorf("the %s is %q; it takes values and rising ranges from %d to %d", f.what, schemas.Clip(part, 40), f.first, f.last)
		}
		if f.last == 7 && from == 1 && to == 7 && step == 1 {
			return 0, fmt.Errorf("the %s is %q, from which Temporal would leave Sunday out; write * for every day", f.what, part)
		}
		for value := from; value <= to; value += step {
			values |= 1 << value
		}
	}
	return values, nil
}

// value reads a number or a name. It is -1 for anything else.
func (f field) value(text string) int {
	if number, err := strconv.Atoi(text); err == nil {
		return number
	}
	named := func(name string) bool {
		return len(text) >= f.shortest && strings.HasPrefix(name, strings.ToLower(text))
	}
	if i := slices.IndexFunc(strings.Fields(f.names), named); i >= 0 {
		return f.first + i
	}
	return -1
}

// Next returns the first time after another, or the zero time if there is none. A time that the clocks
// skip does not fire, and one that is Unsure is passed over, so that no run is awaited in vain.
func (t Times) Next(after time.Time, zone *time.Location) time.Time {
	if t.every > 0 {
		return after.Add(t.every - time.Duration(after.UnixNano())%t.every)
	}
	const calendarRepeats = 28 // years
	at, end := after.Truncate(time.Minute).Add(time.Minute).In(zone), after.AddDate(calendarRepeats, 0, 1)
	for at.Before(end) {
		skip := 60 - at.Minute()
		switch {
		case !t.months.has(int(at.Month())) || !t.days.has(at.Day()) || !t.weekdays.has(int(at.Weekday())):
			skip += 60 * max(0, 21-at.Hour()) // stopping short of midnight, in case the clocks change
		case !t.hours.has(at.Hour()):
		case !t.minutes.has(at.Minute()), Unsure(at):
			skip = 1
		default:
			return at
		}
		at = at.Add(time.Duration(skip) * time.Minute)
	}
	return time.Time{}
}

// Unsure reports whether a time is within two hours of the clocks going back in its zone. Whether
// Temporal fires then, and how often, depends on when it last looked.
func Unsure(t time.Time) bool {
	_, before := t.Add(-2 * time.Hour).Zone()
	_, after := t.Add(2 * time.Hour).Zone()
	return after < before
}
