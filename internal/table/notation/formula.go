package notation

import (
	"regexp"
	"strings"

	"github.com/replenish/replenish/schemas"
)

const formulaSigns = "=+@＝＋＠－-"

// A cell also starts after a semicolon, for a spreadsheet whose locale splits there.
var (
	formulaStart = regexp.MustCompile(`(^|;)([\pZ"]*[` + formulaSigns + `])`)
	defusedStart = regexp.MustCompile(`(^|;)'([\pZ"]*[` + formulaSigns + `])`)
)

// Defuse puts an apostrophe before whatever could start a formula.
func Defuse(text string) string {
	text = schemas.Printable(text)
	// Most cells are spared the pattern.
	if text == "" || text[0] >= '0' && text[0] <= 'z' && !strings.ContainsAny(text, ";=@") {
		return text
	}
	return formulaStart.ReplaceAllString(text, "$1'$2")
}

// Undefuse takes out what Defuse put in.
func Undefuse(text string) string { return defusedStart.ReplaceAllString(text, "$1$2") }
