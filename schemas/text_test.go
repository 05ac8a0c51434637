package schemas_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/schemas"
)

func TestClip(t *testing.T) {
	for text, want := range map[string]string{
		"": "", "abcd": "abcd", "abcde": "abc…", "abcdefghij": "abc…", "éééé": "éééé", "ééééé": "ééé…", "abc📦": "abc📦",
	} {
		assert.Equal(t, want, schemas.Clip(text, 4))
	}
}

func FuzzClip(f *testing.F) {
	f.Add("naïve 📦", uint8(7))
	f.Add("\xff\xfe\xfd", uint8(2))
	f.Add("ab", uint8(1))
	f.Add("ab", uint8(0))
	f.Fuzz(func(t *testing.T, text string, limit uint8) {
		clipped := schemas.Clip(text, int(limit))
		if utf8.RuneCountInString(text) <= int(limit) {
			require.Equal(t, text, clipped)
			return
		}
		require.Equal(t, int(limit), utf8.RuneCountInString(clipped))
		require.True(t, strings.HasPrefix(text, strings.TrimSuffix(clipped, "…")))
		require.True(t, utf8.ValidString(clipped) || !utf8.ValidString(text))
	})
}

func TestPrintable(t *testing.T) {
	assert.Equal(t, "a b  [2J c d e f", schemas.Printable("a\nb\t\x1b[2J\u009bc\u202ed\u2028e\x00f"))
	assert.Equal(t, "Zürich 倉庫 📦", schemas.Printable("Zürich 倉庫 📦"))
}

func TestFaultDetailsAreBoundedAndPrintable(t *testing.T) {
	fault := schemas.Faultf(schemas.SourceToolError, "\n%s", strings.Repeat("x", schemas.MaxDetailLength))
	assert.Equal(t, " "+strings.Repeat("x", schemas.MaxDetailLength-2)+"…", fault.Detail)
}
