// Package terminal prints tables, summaries, explanations and the state of each source.
package terminal

import (
	"bufio"
	"io"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/replenish/replenish/schemas"
)

// Printer writes reports for a person.
type Printer struct {
	Out io.Writer
	// Width is in cells. Zero means no limit.
	Width  int
	Colour bool
	// Zone is nil for the machine's own.
	Zone *time.Location
}

var (
	plain ansi.Style
	bold  = ansi.Style{}.Bold()
	faint = ansi.Style{}.Faint()
	good  = ansi.Style{}.ForegroundColor(ansi.Green)
	warn  = ansi.Style{}.ForegroundColor(ansi.Yellow)
	bad   = ansi.Style{}.ForegroundColor(ansi.Red)
)

// screen is one report being written. All text reaches it through paint, which makes it printable.
type screen struct {
	Printer
	out *bufio.Writer
}

func (t Printer) write(report func(screen)) error {
	s := screen{t, bufio.NewWriter(t.Out)}
	report(s)
	return s.out.Flush()
}

func (s screen) paint(style ansi.Style, text string) string {
	if text = schemas.Printable(text); !s.Colour || len(style) == 0 || text == "" {
		return text
	}
	return style.Styled(text)
}

// line writes what has been painted. The buffer keeps the first error for Flush.
func (s screen) line(painted string) {
	_, _ = s.out.WriteString(strings.TrimRight(painted, " ") + "\n")
}

func (s screen) gap() { s.line("") }

// say writes a paragraph, if there is one.
func (s screen) say(indent int, style ansi.Style, text string) {
	s.hang(strings.Repeat(" ", indent), style, text)
}

// hang writes a paragraph after a painted lead, and indents its further lines to match.
func (s screen) hang(lead string, style ansi.Style, text string) {
	if text == "" {
		return
	}
	indent := ansi.StringWidth(lead)
	for _, line := range s.wrap(schemas.Printable(text), indent) {
		s.line(lead + s.paint(style, line))
		lead = strings.Repeat(" ", indent)
	}
}

// wrap breaks only at spaces, so that a SKU or an address can be copied whole.
func (s screen) wrap(text string, indent int) (lines []string) {
	if s.Width == 0 {
		return []string{text}
	}
	words := strings.Split(text, " ")
	line := words[0]
	for _, word := range words[1:] {
		if indent+ansi.StringWidth(line)+1+ansi.StringWidth(word) > s.Width {
			lines, line = append(lines, line), word
		} else {
			line += " " + word
		}
	}
	return append(lines, line)
}

// field writes lines beside a label.
func (s screen) field(label string, style ansi.Style, lines ...string) {
	const labelWidth = 16
	lead := "  " + s.paint(faint, pad(label, labelWidth, false))
	for _, line := range lines {
		if line != "" {
			s.hang(lead, style, line)
			lead = strings.Repeat(" ", 2+labelWidth)
		}
	}
}

func pad(text string, width int, right bool) string {
	spaces := strings.Repeat(" ", max(0, width-ansi.StringWidth(text)))
	if right {
		return spaces + text
	}
	return text + spaces
}
