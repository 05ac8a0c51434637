package grid

import (
	"errors"
	"io"
	"iter"
	"strings"
)

// delimited splits text at a separator. encoding/csv either refuses the bare quotes that real
// exports have in names, or lets one swallow the rows after it. Here a quote counts only when it
// opens a cell and is properly closed.
func delimited(open func() (next func() (string, error)), separator byte) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		s := splitter{separator: separator}
		text, next := "", open()
		for line, width := 1, 0; ; {
			for next != nil && len(text)-s.at < lookahead {
				block, err := next()
				if errors.Is(err, io.EOF) {
					next = nil
				} else if err != nil {
					yield(Row{}, err)
					return
				}
				text, s.at = text[min(s.at, len(text)):]+block, 0
			}
			if s.at >= len(text) {
				return
			}
			start := s.at
			breaks := s.record(text)
			if breaks > 0 && s.swallowedRows(text[start:min(s.at, len(text))], width) {
				s.at, breaks = start, 0
				s.record(text[:start+strings.IndexByte(text[start:], '\n')])
			}
			if s.overflow {
				yield(Row{}, tooWide(line))
				return
			}
			if !yield(Row{Line: line, Breaks: breaks, Cells: s.cells}, nil) {
				return
			}
			if line += 1 + breaks; len(s.cells) > 1 {
				width = len(s.cells)
			}
		}
	}
}

type splitter struct {
	separator byte
	at        int
	cells     []Cell
	overflow  bool
}

// record reads the cells of one row, and returns how many line breaks were inside them.
func (s *splitter) record(text string) (breaks int) {
	s.cells = s.cells[:0]
	for {
		value, end, ok := s.quoted(text)
		if ok {
			breaks += strings.Count(value, "\n")
		} else {
			end = s.at
			for separator := s.separator; end < len(text) && text[end] != separator && text[end] != '\n'; {
				end++
			}
			value = text[s.at:end]
		}
		if len(s.cells) < MaxColumns {
			s.cells = append(s.cells, Cell{Text: value, Kind: Text})
		} else if value != "" {
			s.overflow = true
		}
		if s.at = end + 1; end == len(text) || text[end] == '\n' {
			return breaks
		}
	}
}

// quoted reads a cell in quotes, which may have spaces around it.
func (s *splitter) quoted(text string) (value string, end int, ok bool) {
	open := skipSpaces(text, s.at)
	if open == len(text) || text[open] != '"' {
		return "", 0, false
	}
	for at := open + 1; ; at += 2 {
		next := strings.IndexByte(text[at:], '"')
		if next < 0 {
			return "", 0, false
		}
		if at += next; !strings.HasPrefix(text[at:], `""`) {
			end = skipSpaces(text, at+1)
			return strings.ReplaceAll(text[open+1:at], `""`, `"`), end, s.endsCell(text, end)
		}
	}
}

// swallowedRows reports whether a record of several lines is really whole rows, between a name that
// starts with a quote and a later one that ends with an inch mark. In the last column the same text
// is also a well-formed note, so only tab-separated files, which seldom quote, are doubted there.
func (s *splitter) swallowedRows(record string, width int) bool {
	if s.separator != '\t' && strings.Contains(s.cells[len(s.cells)-1].Text, "\n") {
		return false
	}
	for line := range strings.Lines(record) {
		if strings.Count(line, string(rune(s.separator))) != width-1 {
			return false
		}
	}
	return true
}

func (s *splitter) endsCell(text string, at int) bool {
	return at == len(text) || text[at] == s.separator || text[at] == '\n'
}

func skipSpaces(text string, at int) int {
	for at < len(text) && text[at] == ' ' {
		at++
	}
	return at
}
