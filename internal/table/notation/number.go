// Package notation reads numbers and times as people write them. A file has one way of writing
// each, so a survey of all its values settles the ones that could be read in two ways.
package notation

import (
	"fmt"
	"regexp"
	"strings"

	"golang.org/x/text/width"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/schemas"
)

// Mark is a decimal mark.
type Mark byte

// The decimal marks.
const (
	Point Mark = '.'
	Comma Mark = ','
)

// sample is the first value of its kind, kept for a message, and how many there were.
type sample struct {
	count, line int
	text        string
}

func (s *sample) add(text string, line int) {
	if s.count++; s.count == 1 {
		s.line, s.text = line, strings.Clone(schemas.Clip(text, 40))
	}
}

func (s sample) String() string { return fmt.Sprintf("%q on line %d", s.text, s.line) }

// Numbers reads one file's numbers: Survey each, then Settle, then Read.
type Numbers struct {
	// guess stands in for the mark until that is stated or settled.
	mark, guess          Mark
	stated               bool
	point, comma, either sample
}

// NewNumbers takes the value of --decimal, which may be empty.
func NewNumbers(decimal string) (*Numbers, error) {
	switch strings.ToLower(decimal) {
	case "":
		return &Numbers{}, nil
	case ".", "point", "dot":
		return &Numbers{mark: Point, stated: true}, nil
	case ",", "comma":
		return &Numbers{mark: Comma, stated: true}, nil
	}
	return nil, fmt.Errorf("--decimal is %q; it takes . or ,", decimal)
}

// Survey notes what a value shows about the decimal mark.
func (n *Numbers) Survey(text string, line int) {
	if !strings.ContainsFunc(text, notDigit) {
		return
	}
	asPoint, point := Point.Read(text)
	asComma, comma := Comma.Read(text)
	switch {
	case asPoint == asComma:
	case point && comma:
		n.either.add(text, line)
	case point:
		n.point.add(text, line)
	case comma:
		n.comma.add(text, line)
	}
}

// Settle picks the decimal mark. A few values with the other mark are then unreadable, unless they
// leave another value in doubt.
func (n *Numbers) Settle() error {
	const advice = "; say which is the decimal mark with --decimal . or --decimal ,"
	mixed := n.point.count > 0 && n.comma.count > 0
	switch {
	case n.mark != 0:
		return n.checkStated()
	case mixed && (n.either.count > 0 || n.point.count == n.comma.count):
		return unsettled(config.SetDecimal, advice, "%s and %s are written in different ways", n.point, n.comma)
	case n.comma.count > n.point.count:
		n.mark = Comma
	case n.point.count == 0 && n.either.count > 0:
		asPoint, _ := Point.Read(n.either.text)
		asComma, _ := Comma.Read(n.either.text)
		return unsettled(config.SetDecimal, advice, "%s could be %s or %s", n.either, asPoint, asComma)
	default:
		n.mark = Point
	}
	return nil
}

// checkStated refuses a mark that every clear value contradicts, if it would change another value.
// It may be remembered from a different file, and would read 1.250 a thousand times too large.
func (n *Numbers) checkStated() error {
	with, against := n.point, n.comma
	if n.mark == Comma {
		with, against = against, with
	}
	if with.count > 0 || against.count == 0 || n.either.count == 0 {
		return nil
	}
	advice := fmt.Sprintf("; correct it, or give --decimal %c", n.mark.other())
	return unsettled(config.SetDecimal, advice, "%s does not fit --decimal %c and so leaves %s in doubt", against, n.mark, n.either)
}

func unsettled(setting config.Setting, advice, format string, args ...any) error {
	return &config.Unsettled{Setting: setting, Doubt: fmt.Sprintf(format, args...), Advice: advice}
}

func (m Mark) other() Mark { return Point + Comma - m }

// Read reads a number, or says what is wrong with it.
func (n *Numbers) Read(text string) (schemas.Number, error) {
	number, ok := n.inUse().Read(text)
	if ok {
		return number, nil
	}
	if _, ok := n.inUse().other().Read(text); ok {
		return "", fmt.Errorf("%q, but the file's decimal mark is %q (see --decimal)", schemas.Clip(text, 40), rune(n.inUse()))
	}
	return "", fmt.Errorf("%q, which is not a number", schemas.Clip(text, 40))
}

var (
	shapes = map[Mark]*regexp.Regexp{Point: shape(`\.`, `,`), Comma: shape(`,`, `\.`)}
	// Spaces and apostrophes group thousands whatever the decimal mark is.
	alike = strings.NewReplacer("\u00a0", " ", "\u202f", " ", "\u2009", " ", "'", " ", "’", " ")
)

// shape matches the whole part, the fraction and the exponent. Groups are threes, or India's twos.
func shape(mark, group string) *regexp.Regexp {
	whole := `\d*|[1-9]\d{0,2}(?:G\d{3})+|[1-9]\d{0,2}(?: \d{3})+|[1-9]\d?(?:G\d\d)+G\d{3}`
	return regexp.MustCompile(`^(` + strings.ReplaceAll(whole, "G", group) + `)(?:` + mark + `(\d*))?([eE][-+]?\d{1,3})?$`)
}

// Read reads a number that has this decimal mark.
func (m Mark) Read(text string) (schemas.Number, bool) {
	switch first, last := strings.IndexFunc(text, notDigit), strings.LastIndexFunc(text, notDigit); {
	case first < 0:
	// Most prices have one mark among their digits, which needs no pattern unless it may begin a group of three.
	case first == last && first > 0 && Mark(text[first]) == m:
		text = strings.TrimSuffix(strings.TrimRight(text[:first]+"."+text[first+1:], "0"), ".")
	case first == last && Mark(text[first]) == m.other() && len(text)-first != len(",000"):
		return "", false
	default:
		sign, digits := cutSign(width.Fold.String(text))
		parts := shapes[m].FindStringSubmatch(alike.Replace(digits))
		if parts == nil || parts[1]+parts[2] == "" {
			return "", false
		}
		text = sign + "0" + strings.Join(strings.FieldsFunc(parts[1], notDigit), "") + "." + parts[2] + parts[3]
	}
	number, err := schemas.ParseNumber(text)
	return number, err == nil
}

// cutSign knows accountants' brackets and trailing minus, and the apostrophe that keeps a
// spreadsheet from taking -42 for a formula.
func cutSign(text string) (sign, digits string) {
	text = strings.TrimPrefix(text, "'")
	for _, minus := range [...][2]string{{"-", ""}, {"−", ""}, {"(", ")"}, {"", "-"}} {
		if rest, ok := strings.CutPrefix(text, minus[0]); ok && strings.HasSuffix(rest, minus[1]) {
			return "-", strings.TrimSuffix(rest, minus[1])
		}
	}
	return "", strings.TrimPrefix(text, "+")
}

func notDigit(r rune) bool { return r < '0' || r > '9' }
