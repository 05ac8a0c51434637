package schemas_test

import (
	"encoding/json"
	"math/big"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/schemas"
)

func TestParseNumber(t *testing.T) {
	most := strings.Repeat("9", schemas.MaxDigits)
	for text, want := range map[string]schemas.Number{
		"7": "7", "007": "7", "+7": "7", "4.0": "4", "-0.50": "-0.5", ".5": "0.5", "1e3": "1000", "25E-3": "0.025",
		"0": "0", "-0": "0", "0.000": "0", "9.99999999999999999": "9.99999999999999999",
		"-" + most + "." + most: schemas.Number("-" + most + "." + most),
	} {
		got, err := schemas.ParseNumber(text)
		require.NoError(t, err, text)
		assert.Equal(t, want, got)
	}
	for _, text := range []string{
		"", " 7", "-", ".", "1,5", "1.2.3", "1_000", "0x10", "NaN", "Inf", "٣", "1e", ".-5", ".+5", "1.-5",
		most + "9", "0." + most + "9", "1e40", "1e-41", "1e9999999", "1e2147483647", strings.Repeat("1", 1<<20),
	} {
		_, err := schemas.ParseNumber(text)
		assert.Error(t, err, schemas.Clip(text, 50))
	}
}

func TestNumberInJSON(t *testing.T) {
	var numbers []schemas.Number
	require.NoError(t, json.Unmarshal([]byte(`[null, 0, 1.50, 9007199254740993]`), &numbers))
	assert.Equal(t, []schemas.Number{"", "0", "1.5", "9007199254740993"}, numbers)
	assert.False(t, numbers[0].Given())
	assert.True(t, numbers[1].Given())

	text, err := json.Marshal(numbers)
	require.NoError(t, err)
	assert.Equal(t, `[null,0,1.5,9007199254740993]`, string(text))
	assert.Error(t, json.Unmarshal([]byte(`["7"]`), &numbers))
}

func FuzzParseNumber(f *testing.F) {
	for _, seed := range []string{"0", "-0.0", "12.50", "1e-7", ".5", "5.", "999999999999999999", "1000000000000000e24"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		number, err := schemas.ParseNumber(text)
		if err != nil {
			return
		}
		require.Regexp(t, `^(0|-?[1-9]\d{0,39}|-?(0|[1-9]\d{0,39})\.\d{0,39}[1-9])$`, string(number))
		want, ok := new(big.Rat).SetString(text)
		require.True(t, ok, "%q was read as %s", text, number)
		require.Zero(t, want.Cmp(number.Decimal().Rat()))
		require.Equal(t, want.Sign() < 0, number.Negative())

		again, err := schemas.ParseNumber(string(number))
		require.NoError(t, err)
		require.Equal(t, number, again)
	})
}
