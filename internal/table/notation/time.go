package notation

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // --time-zone must work on machines that have no zone database

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/schemas"
)

type dateOrder string

const (
	dayFirst   dateOrder = "dmy"
	monthFirst dateOrder = "mdy"
)

// Times reads one file's times: Survey each, then Settle, then Read.
type Times struct {
	zone  *time.Location
	order dateOrder
	// stated is true when the order is the user's word.
	stated bool

	last                       string
	dmy, mdy, either, zoneless sample
}

// NewTimes takes the values of --time-zone and --date-order, which may be empty.
func NewTimes(zone, order string) (*Times, error) {
	t := &Times{order: dateOrder(strings.ToLower(order)), stated: order != ""}
	if t.order != "" && t.order != dayFirst && t.order != monthFirst {
		return nil, fmt.Errorf("--date-order is %q; it takes dmy or mdy", order)
	}
	if zone != "" {
		var err error
		if t.zone, err = time.LoadLocation(zone); err != nil {
			return nil, fmt.Errorf("--time-zone %q is not known; it takes a name such as Europe/Berlin or UTC", zone)
		}
	}
	return t, nil
}

// Survey notes what a value shows about the order of day and month, and whether it needs a zone.
func (t *Times) Survey(text string, line int) {
	if text == t.last {
		return
	}
	t.last = text
	dmy, okDMY := t.parse(text, dayFirst)
	mdy, okMDY := t.parse(text, monthFirst)
	switch {
	case !okDMY && !okMDY:
		return
	case !okMDY:
		t.dmy.add(text, line)
	case !okDMY:
		t.mdy.add(text, line)
	case !dmy.Equal(mdy.Time):
		t.either.add(text, line)
	}
	if !dmy.zoned && !mdy.zoned {
		t.zoneless.add(text, line)
	}
}

// Settle picks the order of day and month, and asks for all that it cannot tell at once.
func (t *Times) Settle() error {
	const advice = "; say which comes first, day or month, with --date-order dmy or --date-order mdy"
	var order, zone error
	switch {
	case t.order != "":
	case t.dmy.count > 0 && t.mdy.count > 0:
		order = unsettled(config.SetDateOrder, advice, "%s and %s are written in different orders", t.dmy, t.mdy)
	case t.mdy.count > 0:
		t.order = monthFirst
	case t.dmy.count == 0 && t.either.count > 0:
		order = unsettled(config.SetDateOrder, advice, "%s could be either of two dates", t.either)
	default:
		t.order = dayFirst
	}
	if t.zone == nil && t.zoneless.count > 0 {
		zone = unsettled(config.SetTimeZone, "; name it, as in --time-zone Europe/Berlin or --time-zone UTC", "%s has no time zone", t.zoneless)
	}
	return errors.Join(order, zone)
}

// Read reads a time, or says what is wrong with it. Doubt never makes stock look fresher: a bare
// date is the start of its day, and an hour that the clocks repeat is its first occurrence.
func (t *Times) Read(text string) (time.Time, error) {
	written, ok := t.parse(text, t.order)
	moment := written.Time
	if ok = ok && (written.zoned || t.zone != nil); ok && !written.zoned {
		moment = time.Date(moment.Year(), moment.Month(), moment.Day(), moment.Hour(), moment.Minute(), moment.Second(), moment.Nanosecond(), t.zone)
		if earlier := moment.Add(-time.Hour); earlier.Hour() == moment.Hour() {
			moment = earlier
		}
	}
	if moment = moment.UTC(); !ok || moment.Year() < 1900 || moment.Year() > 2200 {
		return time.Time{}, fmt.Errorf("%q, which is not a time such as 2026-10-12T11:55:00Z", schemas.Clip(text, 40))
	}
	return moment, nil
}

// written is an instant if it is zoned, and otherwise a reading of some wall clock.
type written struct {
	time.Time
	zoned bool
}

var (
	clockPart = regexp.MustCompile(`^(.+?)(?:T|,? +|,? +AT +)(\d\d?)(?::(\d\d))(?::(\d\d)(?:[.,](\d{1,9}))?)? *([AP]M)? *(Z|UTC|GMT)? *(?:([-+]\d\d?):?(\d\d)?)?$`)
	weekday   = regexp.MustCompile(`^(?:MON|TUE|WED|THU|FRI|SAT|SUN)[A-Z]*,? +`)
	ordinal   = regexp.MustCompile(`(\d)(?:ST|ND|RD|TH)\b`)
	dotted    = regexp.MustCompile(`^\d\d?\. ?\d\d?\.`)
	epoch     = regexp.MustCompile(`^(1\d{9})(?:\.?\d{3})?$`)
	serial    = regexp.MustCompile(`^[3-6]\d{4}(?:[.,]\d+)?$`)

	plainDates   = []string{"2006 1 2", "20060102", "2 Jan 2006", "2 January 2006", "Jan 2 2006", "January 2 2006", "2 Jan 06", "2006 Jan 2"}
	orderedDates = map[dateOrder][]string{dayFirst: {"2 1 2006", "2 1 06"}, monthFirst: {"1 2 2006", "1 2 06"}}
)

func (t *Times) parse(text string, order dateOrder) (written, bool) {
	if moment, err := time.Parse(time.RFC3339Nano, text); err == nil {
		return written{moment, true}, true
	}
	if parts := epoch.FindStringSubmatch(text); parts != nil {
		return written{time.Unix(int64(whole(parts[1])), 0), true}, true
	}
	if serial.MatchString(text) { // a spreadsheet's date that has lost its format
		days, _ := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
		since := time.Duration(days * 24 * float64(time.Hour)).Round(time.Second)
		return written{Time: time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC).Add(since)}, true
	}
	text = strings.ToUpper(strings.Join(strings.Fields(text), " "))
	parts := clockPart.FindStringSubmatch(text)
	if parts == nil {
		day, ok := t.parseDate(text, order)
		return written{Time: day}, ok
	}
	day, ok := t.parseDate(parts[1], order)
	hour, minute, second, half := whole(parts[2]), whole(parts[3]), whole(parts[4]), parts[6]
	if !ok || hour > 23 || minute > 59 || second > 59 || half != "" && hour > 12 {
		return written{}, false
	}
	if half != "" {
		if hour %= 12; half == "PM" {
			hour += 12
		}
	}
	offset := whole(parts[8])*3600 + whole(parts[8][:min(1, len(parts[8]))]+parts[9])*60
	moment := time.Date(day.Year(), day.Month(), day.Day(), hour, minute, second, whole((parts[5] + "000000000")[:9]), time.FixedZone("", offset))
	return written{moment, parts[7]+parts[8] != ""}, max(offset, -offset) <= 14*3600
}

func (t *Times) parseDate(text string, order dateOrder) (time.Time, bool) {
	text = ordinal.ReplaceAllString(weekday.ReplaceAllString(text, ""), "$1")
	words := strings.Join(strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" -/.,", r) }), " ")
	if day, ok := firstFit(words, plainDates); ok {
		return day, true
	}
	if !t.stated && dotted.MatchString(text) { // where dates have dots, the day comes first
		order = dayFirst
	}
	return firstFit(words, orderedDates[order])
}

func firstFit(text string, layouts []string) (time.Time, bool) {
	for _, layout := range layouts {
		if day, err := time.Parse(layout, text); err == nil {
			return day, true
		}
	}
	return time.Time{}, false
}

// whole reads digits that a pattern has matched. None is zero.
func whole(digits string) int {
	number, _ := strconv.Atoi(digits)
	return number
}
