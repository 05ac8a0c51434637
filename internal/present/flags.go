package present

import (
	"regexp"
	"strings"
)

var (
	flagged   = regexp.MustCompile(`(^|[ (])--[a-z]`)
	flagAside = regexp.MustCompile(` \((see|give) --[a-z-]+\)`)
)

// WithoutFlags leaves out of a message the sentences that say what to type, for a reader who has no
// terminal. The first sentence keeps the clauses before its advice.
func WithoutFlags(text string) string {
	var kept []string
	for i, sentence := range strings.SplitAfter(flagAside.ReplaceAllString(text, ""), ". ") {
		at := flagged.FindStringIndex(sentence)
		if at == nil {
			kept = append(kept, sentence)
		} else if end := strings.LastIndex(sentence[:at[0]], ";"); end > 0 {
			kept = append(kept, sentence[:end]+". ")
		} else if i == 0 {
			kept = append(kept, sentence)
		}
	}
	return strings.TrimSpace(strings.Join(kept, ""))
}
