package grid

import (
	"bufio"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"iter"
	"regexp"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

// position is a cell's place, counted from 1.
type position struct{ column, row int }

// merge is a value that reaches down its column to a later row.
type merge struct {
	cell    Cell
	lastRow int
}

type worksheet struct {
	*workbook
	row Row
	// merges gives the last row of each merged range by its first cell; open has those in progress.
	merges map[position]int
	open   map[int]merge
}

var errStopped = errors.New("the caller has had enough rows")

func (w *workbook) rows(part string) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		s := worksheet{workbook: w, merges: map[position]int{}, open: map[int]merge{}}
		err := w.read(part, s.findMerges)
		if err == nil {
			err = w.walk(part, "row", func(decoder tokens, start xml.StartElement) error {
				wide, err := s.readRow(decoder, start)
				switch {
				case err != nil:
					return err
				case wide:
					yield(Row{}, tooWide(s.row.Line))
				case yield(s.row, nil):
					return nil
				}
				return errStopped
			})
		}
		if err != nil && !errors.Is(err, errStopped) {
			yield(Row{}, damaged(err))
		}
	}
}

var mergedRange = regexp.MustCompile(`mergeCell\s+ref=["'](\w+):(\w+)`)

// findMerges skims for the merged ranges, which are listed after the rows that they affect.
func (s *worksheet) findMerges(part io.Reader) error {
	for reader, word := bufio.NewReaderSize(part, 64<<10), []byte("mergeCell"); ; {
		// Whole tags that cannot be one are passed over together.
		if ahead, _ := reader.Peek(reader.Buffered()); len(ahead) > 0 {
			before, _, _ := bytes.Cut(ahead, word)
			_, _ = reader.Discard(bytes.LastIndexByte(before, '>') + 1)
		}
		tag, err := reader.ReadSlice('>')
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return err
		}
		if match := mergedRange.FindSubmatch(tag); match != nil {
			column, first, _ := excelize.CellNameToCoordinates(string(match[1]))
			if _, last, _ := excelize.CellNameToCoordinates(string(match[2])); last > first {
				s.merges[position{column, first}] = last
			}
			if len(s.merges) > maxListed {
				return errTooMany
			}
		}
	}
}

func (s *worksheet) readRow(decoder tokens, start xml.StartElement) (wide bool, err error) {
	hidden := attribute(start, "hidden")
	s.row = Row{Line: s.row.Line + 1, Hidden: hidden == "1" || hidden == "true" || attribute(start, "ht") == "0", Cells: s.row.Cells[:0]}
	if number, err := strconv.Atoi(attribute(start, "r")); err == nil && number > 0 && number <= excelize.TotalRows {
		s.row.Line = number
	}
	// A row may close itself, so only what follows one of its cells is surely inside it.
	for column := 0; ; {
		stored, found, err := nextCell(decoder, column > 0)
		if err != nil {
			return false, err
		}
		if !found {
			s.continueMerges()
			return false, nil
		}
		column++
		if letters := bytes.TrimRight(stored.place, "0123456789"); len(letters) > 0 {
			if column, err = excelize.ColumnNameToNumber(string(letters)); err != nil {
				return false, err
			}
		}
		switch cell, err := s.readCell(stored); {
		case err != nil:
			return false, err
		case cell.Text == "":
		case column < 1 || column > MaxColumns:
			return true, nil
		default:
			s.set(column, cell)
			if lastRow, ok := s.merges[position{column, s.row.Line}]; ok {
				s.open[column] = merge{cell, lastRow}
			}
		}
	}
}

func (s *worksheet) continueMerges() {
	for column, merge := range s.open {
		if merge.lastRow < s.row.Line {
			delete(s.open, column)
		} else if column > len(s.row.Cells) || s.row.Cells[column-1].Text == "" {
			merge.cell.Merged = true
			s.set(column, merge.cell)
		}
	}
}

func (s *worksheet) set(column int, cell Cell) {
	for len(s.row.Cells) < column {
		s.row.Cells = append(s.row.Cells, Cell{})
	}
	s.row.Cells[column-1] = cell
}

// nextCell reads a row's next cell, or its end.
func nextCell(decoder tokens, inside bool) (c storedCell, found bool, err error) {
	if inside {
		if c, found = decoder.plainCell(); found {
			return c, true, nil
		}
	}
	for {
		token, err := decoder.RawToken()
		if end, ok := token.(xml.EndElement); err != nil || ok && end.Name.Local == "row" {
			return c, false, err
		}
		if start, ok := token.(xml.StartElement); ok && start.Name.Local == "c" {
			c = storedCell{place: []byte(attribute(start, "r")), style: []byte(attribute(start, "s")), kind: []byte(attribute(start, "t"))}
			c.value, c.has, err = content(decoder)
			return c, true, err
		}
	}
}

func (s *worksheet) readCell(c storedCell) (Cell, error) {
	kind, value, has := string(c.kind), c.value, c.has
	switch {
	case has.formula && (value == "" && (kind != "str" || !has.value) || value == "0" && s.uncalculated):
		return Cell{Text: "a formula with no saved value (open the workbook and save it again)", Kind: Unreadable}, nil
	case value == "":
		return Cell{}, nil
	}
	switch kind {
	case "s":
		index, err := strconv.Atoi(strings.TrimSpace(value))
		if err != nil || index < 0 || index >= len(s.strings) {
			return Cell{}, fmt.Errorf("row %d refers to text that is missing", s.row.Line)
		}
		return Cell{Text: s.strings[index], Kind: Text}, nil
	case "str", "inlineStr":
		return Cell{Text: value, Kind: Text}, nil
	case "b":
		return Cell{Text: strconv.FormatBool(value == "1" || value == "true"), Kind: Text}, nil
	case "d":
		return Cell{Text: value, Kind: Time}, nil
	case "e":
		return Cell{Text: "the error " + value, Kind: Unreadable}, nil
	}
	var format numberFormat
	style := 0
	if len(c.style) > 0 {
		style, _ = strconv.Atoi(string(c.style))
	}
	if style >= 0 && style < len(s.formats) {
		format = s.formats[style]
	}
	return format.cell(strings.TrimSpace(value), s.from1904), nil
}

var escapedCharacter = regexp.MustCompile(`_x[0-9A-Fa-f]{4}_`)

// children says which elements a cell has. A formula may have empty text for its value, or no value.
type children struct{ formula, value bool }

// content reads to the end of a cell or a shared string. It joins the value or the runs of text,
// without their phonetic guides.
func content(decoder tokens) (text string, has children, err error) {
	var joined []byte
	for depth, wanted, phonetic := 1, false, false; depth > 0; {
		token, err := decoder.RawToken()
		switch token := token.(type) {
		case nil:
			return "", has, err
		case xml.StartElement:
			name := token.Name.Local
			depth, wanted, phonetic = depth+1, name == "v" || name == "t", phonetic || name == "rPh"
			has = children{formula: has.formula || name == "f", value: has.value || wanted}
		case xml.EndElement:
			depth, wanted, phonetic = depth-1, false, phonetic && token.Name.Local != "rPh"
		case xml.CharData:
			if wanted && !phonetic {
				joined = append(joined, token...)
			}
		}
	}
	if text = string(joined); strings.Contains(text, "_x") {
		text = escapedCharacter.ReplaceAllStringFunc(text, func(escape string) string {
			code, _ := strconv.ParseInt(escape[2:6], 16, 32)
			return string(rune(code))
		})
	}
	return text, has, nil
}

func attribute(element xml.StartElement, name string) string {
	for _, attribute := range element.Attr {
		if attribute.Name.Local == name {
			return attribute.Value
		}
	}
	return ""
}
