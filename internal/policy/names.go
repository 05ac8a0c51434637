package policy

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Turkish pairs I with ı and İ with i, which Unicode's folding keeps apart.
var dotless = strings.NewReplacer("ı", "i", "i\u0307", "i")

// Words splits text, and removes differences of case and of how a letter is composed.
func Words(text string) []string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return strings.Fields(strings.ToLower(text))
	}
	return strings.Fields(norm.NFKC.String(dotless.Replace(cases.Fold().String(norm.NFKD.String(text)))))
}

// NameKey is the same for any spelling of a supplier or a reference that differs only by case or spacing.
type NameKey string

// KeyOf returns a name's key.
func KeyOf(name string) NameKey { return NameKey(strings.Join(Words(name), "")) }
