package present

import (
	"math"
	"strconv"
	"strings"

	"github.com/replenish/replenish/schemas"
)

// Figure spells an estimate as far as it means anything: 1,240, 42, 3.4 or 0.08.
func Figure(x float64) string {
	switch size := math.Abs(x); {
	case size < 0.005:
		return "0"
	case x < 0:
		return "-" + Figure(size)
	case size >= 9.95:
		return schemas.Grouped(int(math.Round(size)))
	case size >= 0.995:
		return strings.TrimSuffix(strconv.FormatFloat(size, 'f', 1, 64), ".0")
	default:
		return strings.TrimRight(strconv.FormatFloat(size, 'f', 2, 64), "0")
	}
}

// Percent spells a share to a tenth of a point, and is 100% only for the whole.
func Percent(share float64) string {
	if share < 1 {
		share = min(share, 0.999)
	}
	return strconv.FormatFloat(100*share, 'f', 1, 64) + "%"
}

// DayWords names a day as it is spoken, such as "12 January", with its year if that is far from another day.
func DayWords(day, near schemas.Date) string {
	const halfYear = 183
	if day > near+halfYear || day < near-halfYear {
		return day.Time().Format("2 January 2006")
	}
	return day.Time().Format("2 January")
}

// PeriodLabel heads a column or marks an axis: "12 Jan", or "Jan 2026" for a month.
func PeriodLabel(start schemas.Date, period schemas.Period) string {
	if period == schemas.Monthly {
		return start.Time().Format("Jan 2006")
	}
	return start.Time().Format("2 Jan")
}

func float(n schemas.Number) float64 { return n.Decimal().InexactFloat64() }
