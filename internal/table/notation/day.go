package notation

import (
	"cmp"
	"regexp"
	"strings"
	"time"

	"github.com/replenish/replenish/schemas"
)

// Day is a date as it was written, whatever its time zone.
type Day struct {
	Date schemas.Date
	// Period is set where the text names a whole week or month, which starts on Date.
	Period schemas.Period
	// Clock is any time of day that followed.
	Clock string
}

// Days reads one file's dates as it surveys them. Until Settle it goes by a guess at the order of
// day and month, which Misread then confirms or not.
type Days struct {
	times *Times
	// Weeks makes 2026-05 the fifth week, and not May.
	Weeks bool
	// usual is the order to fall back on, if the file's maker has only one.
	usual, guess dateOrder
	known        map[string]readings
	last         string
	lastRead     readings
}

// readings are what a text means with the day first, and with the month first.
type readings struct{ dmy, mdy Day }

// maxKnown bounds the texts that are remembered. Dates repeat, but Unix times do not.
const maxKnown = 1 << 16

// Days starts on the dates of the same file, which need no time zone.
func (t *Times) Days(usuallyMonthFirst bool) *Days {
	d := &Days{times: &Times{order: t.order, stated: t.stated}, guess: dayFirst, known: map[string]readings{}}
	if usuallyMonthFirst {
		d.usual, d.guess = monthFirst, monthFirst
	}
	return d
}

// Read reads a date, and notes what it shows about the order of day and month.
func (d *Days) Read(text string, line int) (Day, bool) {
	date, clock := cutClock(text)
	if date != d.last {
		d.last, d.lastRead = date, d.lookUp(date, line)
	}
	day := d.lastRead.dmy
	switch order := cmp.Or(d.times.order, d.guess); {
	case order == monthFirst:
		day = d.lastRead.mdy
	case order == "" && !day.Date.Given():
		day = d.lastRead.mdy
	case order == "" && d.lastRead.mdy.Date.Given() && d.lastRead.mdy != day:
		return Day{}, false
	}
	day.Clock = clock
	return day, day.Date.Given()
}

// Alone makes each date stand by itself, for values that cannot be read twice. One that could be
// either of two is then unreadable.
func (d *Days) Alone() { d.guess = "" }

func (d *Days) lookUp(date string, line int) readings {
	both, known := d.known[date]
	if known {
		return both
	}
	both = readings{d.parse(date, dayFirst), d.parse(date, monthFirst)}
	switch t := d.times; {
	case both.dmy == both.mdy:
	case !both.mdy.Date.Given():
		t.dmy.add(date, line)
	case !both.dmy.Date.Given():
		t.mdy.add(date, line)
	default:
		t.either.add(date, line)
	}
	if len(d.known) < maxKnown && len(date) < 64 {
		d.known[strings.Clone(date)] = both
	}
	return both
}

// Reconsider changes the guess if the dates so far speak against it, and reports whether it did.
func (d *Days) Reconsider() bool {
	t := d.times
	if t.order != "" || t.mdy.count == 0 || t.dmy.count > 0 || d.guess == monthFirst {
		return false
	}
	d.guess = monthFirst
	return true
}

// Settle picks the order of day and month, or asks for it.
func (d *Days) Settle() error {
	if t := d.times; t.order == "" && t.dmy.count+t.mdy.count == 0 {
		t.order = cmp.Or(d.monthly(), d.usual)
	}
	return d.times.Settle()
}

// monthly returns the order that makes every date the first of a month, in a run past a year's end.
// The other would make them the first days of one January after another.
func (d *Days) monthly() dateOrder {
	dmy, mdy, years := true, true, map[int]bool{}
	for _, both := range d.known {
		if both.dmy.Date.Given() {
			dmy, mdy = dmy && both.dmy.Date.Time().Day() == 1, mdy && both.mdy.Date.Time().Day() == 1
			years[both.dmy.Date.Time().Year()] = true
		}
	}
	switch {
	case len(years) < 2 || dmy == mdy:
		return ""
	case dmy:
		return dayFirst
	}
	return monthFirst
}

// Misread reports whether any date read before Settle would now be read otherwise.
func (d *Days) Misread() bool {
	t := d.times
	return !t.stated && t.order != d.guess && t.dmy.count+t.mdy.count+t.either.count > 0
}

// cutClock parts a date from the time of day that follows it.
func cutClock(text string) (date, clock string) {
	colon := strings.IndexByte(text, ':')
	if colon < 0 {
		return text, ""
	}
	hour := colon
	for hour > 0 && colon-hour < 2 && !notDigit(rune(text[hour-1])) {
		hour--
	}
	if hour == 0 || hour == colon || text[hour-1] != ' ' && text[hour-1] != 'T' {
		return text, ""
	}
	return strings.TrimSuffix(strings.TrimRight(text[:hour-1], " ,"), " at"), text[hour:]
}

var (
	weekOf      = regexp.MustCompile(`^(?:(W/?E|WEEK ENDING)|W/?[CB]|WEEK (?:OF|COMMENCING|STARTING|BEGINNING))\b[ .:]*(.+)$`)
	yearAndWeek = regexp.MustCompile(`^(\d{4}) (?:(W|WK|WEEK|CW|KW) )?(\d\d?)$|^(\d{4})(\d\d)$`)
	weekAndYear = regexp.MustCompile(`^(?:(W|WK|WEEK|CW|KW) )?(\d\d?) (\d{4})$`)
	dateWords   = regexp.MustCompile(`\d+|\pL+`)

	months = []string{"Jan 2006", "January 2006", "2006 1", "2006 M 1", "2006 Jan", "2006 January", "1 2006", "200601", "Jan 06", "January 06"}
)

func (d *Days) parse(text string, order dateOrder) Day {
	if len(text) >= 64 {
		return Day{}
	}
	text = strings.Replace(strings.ToUpper(strings.Join(strings.Fields(text), " ")), "SEPT ", "SEP ", 1)
	var day Day
	week := weekOf.FindStringSubmatch(text)
	if week != nil {
		text, day.Period = week[2], schemas.Weekly
	}
	if moment, ok := d.times.parse(text, order); ok {
		if day.Date = schemas.DateOf(moment.UTC()); week != nil && week[1] != "" {
			day.Date -= 6
		}
	} else if week == nil {
		day = d.period(strings.Join(dateWords.FindAllString(text, -1), " "))
	}
	if year := day.Date.Time().Year(); year < 1900 || year > 2200 {
		return Day{}
	}
	return day
}

// period reads the words of a numbered week or a month.
func (d *Days) period(words string) Day {
	var year, mark, week string
	if found := yearAndWeek.FindStringSubmatch(words); found != nil {
		year, mark, week = found[1]+found[4], found[2], found[3]+found[5]
	} else if found := weekAndYear.FindStringSubmatch(words); found != nil {
		year, mark, week = found[3], found[1], found[2]
	}
	if mark != "" || d.Weeks && week != "" {
		// By ISO 8601, the first week is the one with the 4th of January.
		fourth := schemas.NewDate(whole(year), time.January, 4)
		monday := fourth - schemas.Date(fourth.Weekday()) + schemas.Date(7*(whole(week)-1))
		if _, number := monday.Time().ISOWeek(); number != whole(week) {
			return Day{}
		}
		return Day{Date: monday, Period: schemas.Weekly}
	}
	if first, ok := firstFit(strings.Replace(words, "SEPT ", "SEP ", 1), months); ok {
		return Day{Date: schemas.DateOf(first), Period: schemas.Monthly}
	}
	return Day{}
}

// IsDate reports whether a text could name a day, a week or a month.
func IsDate(text string) bool {
	if !strings.ContainsAny(text, "0123456789") {
		return false
	}
	d := Days{times: &Times{}}
	date, _ := cutClock(strings.TrimSpace(text))
	return d.parse(date, dayFirst).Date.Given() || d.parse(date, monthFirst).Date.Given()
}
