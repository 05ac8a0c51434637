package notation

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/replenish/replenish/schemas"
)

// Measures reads numbers that may come with a unit: prices, days and chances. Spreadsheets format
// these apart from quantities, so they have no say in the file's decimal mark and raise no question
// about it. Survey each, settle the quantities, then Read.
type Measures struct {
	quantities *Numbers
	own        Numbers
}

// Measures starts on those of the same file. Call it before Settle, which would hide whether a mark was stated.
func (n *Numbers) Measures() *Measures { return &Measures{quantities: n, own: Numbers{mark: n.mark}} }

const currency = `(?:[A-Z]{0,3}\p{Sc}|[A-Z]{3}|R|Rs\.?|RM|Rp|Fr\.?|kr\.?|zł|Kč|Ft|lei|円|元)`

var (
	price  = regexp.MustCompile(`^(?:` + currency + `[\s\pZ]*)?(.*?)(?:[\s\pZ]*` + currency + `)?$`)
	span   = regexp.MustCompile(`(?i)^(.*?)[\s\pZ]*(d|days?|w|wks?|weeks?|months?)\.?$`)
	daysIn = map[byte]int64{'d': 1, 'w': 7, 'm': 30}
)

// Currency returns the sign or code that an amount is written with, if any.
func Currency(text string) string {
	if digits, _ := cutUnit(schemas.Money, text); digits != text {
		return strings.TrimSpace(strings.Replace(text, digits, "", 1))
	}
	return ""
}

// cutUnit parts a value into its digits and what they are to be multiplied by, which is zero if no unit says.
func cutUnit(kind schemas.Kind, text string) (digits string, times decimal.Decimal) {
	if !strings.ContainsFunc(text, func(r rune) bool { return notDigit(r) && r != '.' && r != ',' }) {
		return text, times
	}
	switch kind {
	case schemas.Money:
		if parts := price.FindStringSubmatch(text); parts != nil {
			return parts[1], times
		}
	case schemas.Days:
		if parts := span.FindStringSubmatch(text); parts != nil {
			return parts[1], decimal.NewFromInt(daysIn[strings.ToLower(parts[2])[0]])
		}
	case schemas.Chance:
		if digits, percent := strings.CutSuffix(text, "%"); percent {
			return strings.TrimSpace(digits), decimal.New(1, -2)
		}
	}
	return text, times
}

// Survey notes what a value shows about the decimal mark.
func (m *Measures) Survey(kind schemas.Kind, text string) {
	digits, _ := cutUnit(kind, text)
	m.own.Survey(digits, 0)
}

// Read reads a value such as $8.00, 2 weeks or 95%, or says what is wrong with it.
func (m *Measures) Read(kind schemas.Kind, text string) (schemas.Number, error) {
	digits, times := cutUnit(kind, text)
	number, point := Point.Read(digits)
	asComma, comma := Comma.Read(digits)
	switch mark := m.mark(); {
	case !point && !comma:
		return "", fmt.Errorf("%q, which is not %s", schemas.Clip(text, 40), kind.Example())
	case !point, comma && mark == Comma:
		number = asComma
	case comma && mark == 0 && number != asComma:
		return "", fmt.Errorf("%q, which could be %s or %s (see --decimal)", schemas.Clip(text, 40), number, asComma)
	}
	if times.IsZero() {
		return Bare(kind, number), nil
	}
	return schemas.ParseNumber(number.Decimal().Mul(times).String())
}

// Bare gives the value of a number that has no unit. A chance of 95 is a percentage, but one of 1.65
// is more likely a safety factor, and is left to be refused.
func Bare(kind schemas.Kind, number schemas.Number) schemas.Number {
	if kind == schemas.Chance && number.Decimal().GreaterThanOrEqual(decimal.NewFromInt(50)) {
		return schemas.NumberOf(number.Decimal().Shift(-2).Truncate(schemas.MaxDigits))
	}
	return number
}

// mark is the one that was stated, or else that the measures show, or else the quantities. It is 0 if none does.
func (m *Measures) mark() Mark {
	if m.own.mark != 0 {
		return m.own.mark
	}
	for _, n := range [...]*Numbers{&m.own, m.quantities} {
		switch {
		case n.point.count > 0 && n.comma.count > 0:
			return 0
		case n.point.count > 0:
			return Point
		case n.comma.count > 0:
			return Comma
		}
	}
	return 0
}
