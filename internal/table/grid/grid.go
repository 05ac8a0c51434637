// Package grid turns a file's bytes into rows of cells. It knows formats, and nothing about stock.
package grid

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/replenish/replenish/internal/config"
)

// MaxColumns is the widest row that is read.
const MaxColumns = 2000

// ErrEmpty means that the file holds nothing, not even a header.
var ErrEmpty = errors.New("the file is empty")

// Kind says how a cell's text is to be read.
type Kind byte

// The kinds of cell.
const (
	Text       Kind = 't' // as a person or a program spelled it
	Number     Kind = 'n' // stored as a number, so its decimal mark is a point
	Time       Kind = 'd' // stored as a date, and spelled as in ISO 8601
	Unreadable Kind = '?' // holds no value; the text says what it holds
)

// Cell is one value. The zero Cell is blank.
type Cell struct {
	Text string
	// Code is a number as its format pads it, such as 007, for when it names something.
	Code string
	Kind Kind
	// Merged marks a cell that repeats the one above, because the two are merged.
	Merged bool
}

// Row is one record. Its cells are valid only until the next row is read.
type Row struct {
	// Line is the line, or the spreadsheet row, on which it starts.
	Line int
	// Breaks counts the further lines that it takes up in delimited text.
	Breaks int
	// Hidden marks a spreadsheet row that a person or a filter has hidden.
	Hidden bool
	Cells  []Cell
}

// At returns a cell, which is blank if the row does not reach it.
func (r Row) At(index int) Cell {
	if index < 0 || index >= len(r.Cells) {
		return Cell{}
	}
	return r.Cells[index]
}

// Format is the kind of file that a sheet is in.
type Format int

// The formats.
const (
	// Delimited text has a sheet for each separator that it might use.
	Delimited Format = iota
	Workbook
	// JSON records come as rows under a header of all their keys.
	JSON
)

// Sheet is one place in a file where a table may be.
type Sheet struct {
	// Name is a worksheet's name or a JSON array's key.
	Name   string
	Format Format
	Hidden bool
	// Separator is what delimited text is split at.
	Separator byte
	// EmptyList marks a JSON array with no records, and so no header.
	EmptyList bool
	// Rows may be ranged over more than once. It ends at the first error.
	Rows iter.Seq2[Row, error]
}

const zipStart = "PK\x03\x04"

type otherFormat struct{ start, name string }

var (
	startsAsJSON = regexp.MustCompile(`^\s*(\{\s*["}]|\[\s*[{\]])`)
	otherFormats = []otherFormat{
		{"\xd0\xcf\x11\xe0", "an old .xls workbook, or one with a password"},
		{"\x1f\x8b", "a compressed file"},
		{"%PDF-", "a PDF"},
	}
)

// Open tells the format from the content, since exports are often misnamed. Text with no
// byte-order mark is in the named encoding, or else UTF-8.
func Open(data, encoding string) ([]Sheet, error) {
	if strings.HasPrefix(data, zipStart) {
		return openWorkbook(data)
	}
	for _, format := range otherFormats {
		if strings.HasPrefix(data, format.start) {
			return nil, fmt.Errorf("this is %s; save it as CSV or as a plain .xlsx workbook", format.name)
		}
	}
	text, err := decode(data, encoding)
	switch {
	case err != nil:
		return nil, err
	case strings.TrimSpace(text) == "":
		return nil, ErrEmpty
	case startsAsJSON.MatchString(text):
		return openJSON(text)
	}
	return delimitedSheets(whole(text)), nil
}

// whole gives text as one block.
func whole(text string) func() func() (string, error) {
	return func() func() (string, error) {
		return func() (string, error) { return text, io.EOF }
	}
}

// binary reports whether a file starts as a workbook does, or as something else that is not text.
func binary(start string) bool {
	return strings.HasPrefix(start, zipStart) || slices.ContainsFunc(otherFormats, func(f otherFormat) bool { return strings.HasPrefix(start, f.start) })
}

// delimitedSheets takes what starts a reading of the text, in blocks of whole lines.
func delimitedSheets(open func() (next func() (string, error))) (sheets []Sheet) {
	for _, separator := range []byte(",;\t|") {
		sheets = append(sheets, Sheet{Format: Delimited, Separator: separator, Rows: delimited(open, separator)})
	}
	return sheets
}

func decoder(name string) (transform.Transformer, error) {
	var fallback transform.Transformer = transform.Nop
	if name != "" {
		encoding, err := htmlindex.Get(name)
		if err != nil {
			return nil, fmt.Errorf("--encoding %q is not known; try windows-1252, utf-16le or shift_jis", name)
		}
		if encoding != unicode.UTF8 { // whose decoder would hide bad bytes
			fallback = encoding.NewDecoder()
		}
	}
	return unicode.BOMOverride(fallback), nil
}

func decode(data, name string) (string, error) {
	decoding, err := decoder(name)
	if err != nil {
		return "", err
	}
	text, _, err := transform.String(decoding, data)
	if err != nil {
		return "", &config.Unsettled{Setting: config.SetEncoding, Doubt: fmt.Sprintf("the text cannot be decoded (%v)", err), Advice: "; name its encoding with --encoding"}
	}
	return tidy(text, 1)
}

// tidy checks decoded text, which starts on the given line, and gives it one kind of line end.
func tidy(text string, firstLine int) (string, error) {
	if firstLine == 1 && strings.Contains(text[:min(len(text), 8)], "\x00") {
		return "", notUTF8(1, "utf-16le")
	}
	if strings.Contains(text, "\r") {
		text = strings.ReplaceAll(strings.ReplaceAll(strings.ReplaceAll(text, "\r\r\n", "\n"), "\r\n", "\n"), "\r", "\n")
	}
	text = strings.TrimSuffix(text, "\x1a") // old Windows programs end a file with Ctrl-Z
	if utf8.ValidString(text) {
		return text, nil
	}
	number := firstLine - 1
	for line := range strings.Lines(text) {
		if number++; !utf8.ValidString(line) {
			break
		}
	}
	return "", notUTF8(number, "windows-1252")
}

func notUTF8(line int, likely string) error {
	return &config.Unsettled{
		Setting: config.SetEncoding, Doubt: fmt.Sprintf("line %d is not UTF-8 text", line),
		Advice: "; name the file's encoding, as in --encoding " + likely + ", or save it as CSV UTF-8",
	}
}

func tooWide(line int) error {
	return fmt.Errorf("line %d has more than %d columns, which is the limit; export fewer", line, MaxColumns)
}
