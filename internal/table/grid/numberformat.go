package grid

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
)

// numberFormat is the little that a cell's format says about its meaning. Rounding and thousands
// marks are only display, and are ignored.
type numberFormat struct {
	date, percent bool
	// around is the text around each digit of a code format such as 000 or "P-"0000.
	around []string
}

// formatToken is quoted text, an escaped character, a colour or locale, padding, or one character.
var formatToken = regexp.MustCompile(`"[^"]*"|\\.|\[[^\]]*\]|[_*].|(?i:general)|.`)

func parseFormat(code string) numberFormat {
	format, isCode := numberFormat{around: []string{""}}, true
	for _, token := range formatToken.FindAllString(code, 255) {
		last := &format.around[len(format.around)-1]
		if token == ";" { // what follows is for negative numbers
			break
		}
		switch {
		case token == "0":
			format.around = append(format.around, "")
		case token == "%":
			format.percent, isCode = true, false
		case token == "-" || token == " ":
			*last += token
		case token[0] == '"' || token[0] == '\\':
			*last += strings.TrimSuffix(token[1:], `"`)
		case len(token) == 1 && strings.Contains("ymdhsYMDHS", token):
			format.date = true
		case token[0] != '[' && token[0] != '_':
			isCode = false
		}
	}
	if !isCode || len(format.around) == 1 {
		format.around = nil
	}
	return format
}

func builtInDate(id int) bool {
	return 14 <= id && id <= 22 || 27 <= id && id <= 36 || 45 <= id && id <= 47 || 50 <= id && id <= 58
}

// cell reads a stored number. Spreadsheets keep 15 significant digits; any more are binary noise.
func (f numberFormat) cell(stored string, from1904 bool) Cell {
	value, err := strconv.ParseFloat(stored, 64)
	if err != nil {
		return Cell{Text: "the damaged number " + stored, Kind: Unreadable}
	}
	if f.date {
		moment, err := excelize.ExcelDateToTime(value, from1904)
		if err != nil {
			return Cell{Text: "an impossible date", Kind: Unreadable}
		}
		return Cell{Text: moment.Round(time.Second).Format(time.DateTime), Kind: Time}
	}
	if !allDigits(stored) {
		value, _ = strconv.ParseFloat(strconv.FormatFloat(value, 'e', 14, 64), 64)
		stored = strconv.FormatFloat(value, 'f', -1, 64)
	}
	cell := Cell{Text: stored, Kind: Number}
	if f.around != nil && allDigits(stored) {
		cell.Code = f.code(stored)
	} else if f.percent {
		cell.Code = strconv.FormatFloat(value*100, 'g', 12, 64) + "%"
	}
	return cell
}

// code fills the format's digits from the right; the first takes any that are left over.
func (f numberFormat) code(digits string) string {
	places := len(f.around) - 1
	digits = strings.Repeat("0", max(0, places-len(digits))) + digits
	extra := len(digits) - places
	code := f.around[0] + digits[:extra]
	for i, after := range f.around[1:] {
		code += digits[extra+i:extra+i+1] + after
	}
	return code
}

func allDigits(text string) bool { return strings.Trim(text, "0123456789") == "" }
