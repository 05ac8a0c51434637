package notation

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/schemas"
)

func TestSpellingsOfNumbers(t *testing.T) {
	// Each is read with a decimal point, then with a decimal comma. Empty is unreadable.
	for text, want := range map[string][2]schemas.Number{
		"007": {"7", "7"}, "+5": {"5", "5"}, "'-42": {"-42", "-42"}, "(3)": {"-3", "-3"}, "3-": {"-3", "-3"}, "−3": {"-3", "-3"}, "-0": {"0", "0"},
		"1.250": {"1.25", "1250"}, "0.250": {"0.25", ""}, "1234.567": {"1234.567", ""}, ".5": {"0.5", ""}, "2,50": {"", "2.5"},
		"1,234,567.5": {"1234567.5", ""}, "1.234.567,5": {"", "1234567.5"}, "1 234,5": {"", "1234.5"}, "1'234.5": {"1234.5", ""},
		"12,34,567": {"1234567", ""}, "1.5E+03": {"1500", ""}, "１２．５": {"12.5", ""}, "9.99999999999999999": {"9.99999999999999999", ""},
		"": {}, "-": {}, ".": {}, "1 2": {}, "1,2,3": {}, "5 kg": {}, "50%": {}, "NaN": {}, "--3": {}, "1-2": {}, "1e999": {}, "0x10": {},
	} {
		point, _ := Point.Read(text)
		comma, _ := Comma.Read(text)
		assert.Equal(t, want, [2]schemas.Number{point, comma}, text)
	}
}

func TestAFileHasOneMark(t *testing.T) {
	for values, want := range map[string]schemas.Number{
		"1.250 2.5": "1.25", "1.250 2,5": "1250", "1.250 1.000.000": "1250", "2.5 3.5 4,5": "2.5", "-2 (4) junk": "-2",
		"1.250 7": "", "1.250 2.5 3.5 4,5": "", "2.5 4,5": "",
	} {
		numbers, err := NewNumbers("")
		require.NoError(t, err)
		for line, text := range strings.Fields(values) {
			numbers.Survey(text, line)
		}
		if err := numbers.Settle(); want == "" {
			assert.ErrorContains(t, err, "--decimal", values)
			continue
		}
		got, err := numbers.Read(strings.Fields(values)[0])
		require.NoError(t, err)
		assert.Equal(t, want, got, values)
	}
}

func TestAStatedMarkThatTheFileContradicts(t *testing.T) {
	for values, want := range map[string]schemas.Number{"1.250": "1250", "1.250 2,5 3.5": "1250", "7 2.5": "7", "1.250 2.5": ""} {
		numbers, err := NewNumbers(",")
		require.NoError(t, err)
		for line, text := range strings.Fields(values) {
			numbers.Survey(text, line+1)
		}
		if err := numbers.Settle(); want == "" {
			assert.EqualError(t, err, `"2.5" on line 2 does not fit --decimal , and so leaves "1.250" on line 1 in doubt; correct it, or give --decimal .`)
		} else {
			require.NoError(t, err, values)
			got, _ := numbers.Read(strings.Fields(values)[0])
			assert.Equal(t, want, got, values)
		}
	}
}

// FuzzNumber checks that the two marks mirror each other, and give the shortest spelling.
func FuzzNumber(f *testing.F) {
	f.Add("(1,234.50)")
	f.Add("1 250e-3")
	swap := strings.NewReplacer(".", ",", ",", ".", "．", "，", "，", "．")
	f.Fuzz(func(t *testing.T, text string) {
		point, ok := Point.Read(text)
		comma, _ := Comma.Read(swap.Replace(text))
		require.Equal(t, point, comma)
		if ok {
			require.Equal(t, point, schemas.NumberOf(point.Decimal()))
		}
	})
}
