package schemas

import (
	"strings"
	"unicode"
)

// Clip shortens outside text to at most limit characters, marking the cut.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	count, kept := 0, ""
	for offset := range text {
		switch count++; {
		case count == limit:
			kept = text[:offset] + "…"
		case count > limit:
			return kept
		}
	}
	return text
}

// Printable makes outside text safe on one line of a terminal, a log or a title: control
// characters and direction overrides become spaces.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || r > unicode.MaxASCII && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			return ' '
		}
		return r
	}, text)
}
