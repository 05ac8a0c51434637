package recommend

import (
	"fmt"
	"regexp"
	"strings"
)

// secret finds a key in text, also where JSON escapes spell it: a reply is decoded after it is
// retained. The zero secret finds nothing.
type secret struct{ spellings *regexp.Regexp }

func newSecret(key string) secret {
	if key == "" {
		return secret{}
	}
	var pattern strings.Builder
	for _, r := range key {
		fmt.Fprintf(&pattern, `(?:\x{%x}|\\u(?i:%04x))`, r, r)
	}
	return secret{regexp.MustCompile(strings.ReplaceAll(pattern.String(), `\x{2f}`, `\\?/`))}
}

func (s secret) in(text string) bool { return s.spellings != nil && s.spellings.MatchString(text) }

func (s secret) hide(text string) string {
	if s.spellings == nil {
		return text
	}
	return s.spellings.ReplaceAllLiteralString(text, "[key]")
}
