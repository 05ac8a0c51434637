package notation

import (
	"regexp"
	"strings"

	"github.com/replenish/replenish/schemas"
)

var (
	weekdayWords = regexp.MustCompile(`[\pL\pN]+|[-–]`)
	weekdayNames = []string{"mondays", "tuesdays", "wednesdays", "thursdays", "fridays", "saturdays", "sundays"}
	weekdaySets  = map[string]schemas.Weekdays{"daily": 0x7f, "day": 0x7f, "weekday": 0x1f, "weekdays": 0x1f, "workdays": 0x1f}
)

// Weekdays reads days of the week, such as "Mon, Thu", "Tuesdays and Fridays", "Mon-Fri" or "daily".
func Weekdays(text string) (days schemas.Weekdays, ok bool) {
	last, through := -1, false
	for _, word := range weekdayWords.FindAllString(strings.ToLower(text), -1) {
		day := weekdayNamed(word)
		switch {
		case word == "and" || word == "every" || word == "any":
		case word == "-" || word == "–" || word == "to":
			through = last >= 0
		case weekdaySets[word] != 0:
			days |= weekdaySets[word]
		case day < 0:
			return 0, false
		default:
			for ; through && last != day; last = (last + 1) % 7 {
				days |= 1 << last
			}
			days, last, through = days|1<<day, day, false
		}
	}
	// "Mon-Wed-Fri" lists three days, and is no range.
	if parts := strings.Split(strings.ToLower(text), "-"); len(parts) > 2 && !strings.ContainsAny(text, ",;/&") {
		return Weekdays(strings.Join(parts, " "))
	}
	return days, days != 0 && !through
}

// weekdayNamed counts from Monday. It takes any start of a name that only one day has.
func weekdayNamed(word string) int {
	found := -1
	for i, name := range weekdayNames {
		if strings.HasPrefix(name, word) || word == "weds" && i == 2 {
			if found >= 0 {
				return -1
			}
			found = i
		}
	}
	return found
}
