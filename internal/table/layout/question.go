package layout

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/schemas"
)

// Question is all that the user must settle about a file's columns before it can be read. The answer
// is one choice for each doubt, their Columns joined, and laid over those that the file was read with.
type Question struct {
	// Line is where the header is.
	Line   int
	Doubts []Doubt
	// Flag is how a command line gives the answer.
	Flag string
}

// Doubt is one part of a question.
type Doubt struct {
	Kind    DoubtKind
	Headers []string
	// Likely is the field that the headers probably hold, or that is wanted.
	Likely Field
	// Text says what is in doubt, in a sentence or two.
	Text string
	// Choices have the likeliest first. With none, the user must name a header or change the file.
	Choices []Choice
}

// DoubtKind says why there is a doubt.
type DoubtKind string

// The kinds of doubt.
const (
	Unknown DoubtKind = "unknown" // a column that could change an order is not understood
	Rivals  DoubtKind = "rivals"  // several columns could be the one field
	Missing DoubtKind = "missing" // no column holds a field that is needed
	Absent  DoubtKind = "absent"  // a header that the user named is not in the file
)

// Choice is one answer to a doubt.
type Choice struct {
	Meaning string
	Columns config.Columns
}

func (q *Question) Error() string {
	lines := []string{fmt.Sprintf("say how to read the columns on line %d.", q.Line)}
	for _, doubt := range q.Doubts {
		lines = append(lines, "  "+doubt.Text)
		for _, choice := range doubt.Choices {
			lines = append(lines, fmt.Sprintf("    %s: %s", choice.Meaning, spell(q.Flag, choice.Columns)))
		}
	}
	return strings.Join(lines, "\n")
}

// Answer spells the flag that reads a header as a field.
func (p Purpose) Answer(field Field, header string) string {
	return spell(p.Flag, config.Columns{string(field): {header}})
}

// spell writes columns so that they can be pasted into a shell.
func spell(flag string, columns config.Columns) string {
	var flags []string
	for _, field := range slices.Sorted(maps.Keys(columns)) {
		for _, header := range columns[field] {
			if header = schemas.Printable(header); strings.ContainsAny(header, " !\"#$%&'()*;<>?[\\]^`{|}~") {
				header = "'" + strings.ReplaceAll(header, "'", `'\''`) + "'"
			}
			flags = append(flags, fmt.Sprintf("%s %s=%s", flag, field, header))
		}
	}
	return strings.Join(flags, " ")
}

func quoted(texts []string) string {
	const shown = 40
	var all []string
	for _, text := range texts {
		if text != "" && text != unnamed {
			all = append(all, quote(text))
		}
	}
	if len(all) > shown {
		all = append(all[:shown], fmt.Sprintf("and %d more", len(all)-shown))
	}
	return strings.Join(all, ", ")
}

func quote(text string) string { return strconv.Quote(schemas.Clip(text, 60)) }
