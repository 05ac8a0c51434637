package schemas

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"sync"

	"github.com/shopspring/decimal"
)

// MaxDigits bounds a number's digits on each side of its point, so that no input can make
// arithmetic slow.
const MaxDigits = 40

// Number is an exact decimal in its shortest plain spelling, so equal values compare equal with ==.
// The empty Number means "not supplied", which is never the same as zero.
type Number string

// ParseNumber reads a decimal such as 7, -0.50 or 1e3.
func ParseNumber(text string) (Number, error) {
	if isShortest(text) {
		return Number(text), nil
	}
	if len(text) > 2*MaxDigits+2 {
		return "", fmt.Errorf("a number has more than %d digits", MaxDigits)
	}
	value, err := decimal.NewFromString(text)
	if err != nil {
		return "", fmt.Errorf("%q is not a number", text)
	}
	if exponent := int(value.Exponent()); exponent < -MaxDigits || exponent+value.NumDigits() > MaxDigits {
		return "", fmt.Errorf("%s has more than %d digits", text, MaxDigits)
	}
	return NumberOf(value), nil
}

// isShortest recognises the commonest input, which is already in its shortest spelling.
func isShortest(text string) bool {
	digits := func(part string) bool {
		return part != "" && !strings.ContainsFunc(part, func(r rune) bool { return r < '0' || r > '9' })
	}
	whole, fraction, pointed := strings.Cut(text, ".")
	return len(text) <= 18 && digits(whole) && (whole[0] != '0' || whole == "0") && (!pointed || digits(fraction) && text[len(text)-1] != '0')
}

// NumberOf spells a decimal.
func NumberOf(value decimal.Decimal) Number {
	if value.Exponent() == 0 && value.Sign() > 0 && value.LessThan(largestWhole) {
		return Number(strconv.FormatInt(value.CoefficientInt64(), 10)) // far quicker
	}
	return Number(value.String())
}

var largestWhole = decimal.NewFromInt(math.MaxInt64)

// Given reports whether the number was supplied.
func (n Number) Given() bool { return n != "" }

// Decimal returns the value, or zero when none was supplied.
func (n Number) Decimal() decimal.Decimal {
	if n == "" {
		return small()[0] // decimal.Zero has another exponent, which slows all arithmetic with it
	}
	if len(n) <= 3 {
		if i, err := strconv.Atoi(string(n)); err == nil && i >= 0 {
			return small()[i]
		}
	}
	return decimal.RequireFromString(string(n))
}

// small are the commonest quantities. A decimal never changes, so they can be shared.
var small = sync.OnceValue(func() *[1000]decimal.Decimal {
	var all [1000]decimal.Decimal
	for i := range all {
		all[i] = decimal.NewFromInt(int64(i))
	}
	return &all
})

// Negative reports whether the number is below zero.
func (n Number) Negative() bool { return strings.HasPrefix(string(n), "-") }

// MarshalJSON writes the exact digits, or null.
func (n Number) MarshalJSON() ([]byte, error) {
	if n == "" {
		return []byte("null"), nil
	}
	return []byte(n), nil
}

// UnmarshalJSON reads a JSON number or null.
func (n *Number) UnmarshalJSON(data []byte) (err error) {
	if string(data) == "null" {
		*n = ""
		return nil
	}
	*n, err = ParseNumber(string(data))
	return err
}
