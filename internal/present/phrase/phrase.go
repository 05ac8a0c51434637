// Package phrase builds sentences from parts that may be missing.
package phrase

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Join joins the parts that are not empty.
func Join(separator string, parts ...string) string {
	var kept []string
	for _, part := range parts {
		if part != "" {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, separator)
}

// Label puts a label before a value, unless there is no value.
func Label[T ~string](label string, value T) string { return If(value != "", label+string(value)) }

// If returns the words if they hold, and otherwise nothing.
func If(holds bool, words string) string {
	if holds {
		return words
	}
	return ""
}

// Lower lets a title go in the middle of a sentence.
func Lower(title string) string {
	if title == "" {
		return ""
	}
	first, size := utf8.DecodeRuneInString(title)
	return string(unicode.ToLower(first)) + title[size:]
}

// Upper lets words begin a sentence.
func Upper(words string) string {
	first, size := utf8.DecodeRuneInString(words)
	return If(words != "", string(unicode.ToUpper(first))) + words[size:]
}
