package grid

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/replenish/replenish/schemas"
)

// openJSON reads an array of records, or one record after another. When the file is a single
// object, each list of records directly inside it is a sheet too.
func openJSON(text string) ([]Sheet, error) {
	top, err := jsonSheet("", text, 1)
	if err != nil {
		return nil, err
	}
	sheets := []Sheet{top}
	r := newRecords(text, 1)
	if token, _ := r.ReadToken(); token.Kind() != '{' {
		return sheets, nil
	}
	for r.PeekKind() == '"' { // the text is already known to be well formed
		token, _ := r.ReadToken()
		name := token.String()
		value, _ := r.ReadValue()
		if end := int(r.InputOffset()); value.Kind() == '[' {
			start := end - len(value)
			if list, err := jsonSheet(name, text[start:end], r.lineAt(start)); err == nil {
				sheets = append(sheets, list)
			}
		}
	}
	if _, _ = r.ReadToken(); r.PeekKind() != 0 {
		return sheets[:1], nil
	}
	return sheets, nil
}

// jsonSheet reads the records once for their keys, since any record may bring a new one.
func jsonSheet(name, text string, firstLine int) (Sheet, error) {
	var header []Cell
	columns := map[string]int{}
	err := newRecords(text, firstLine).each(func(key string, _ Cell) {
		if _, known := columns[key]; !known {
			columns[key] = len(header)
			header = append(header, Cell{Text: key, Kind: Text})
		}
	}, func(line int) error {
		if len(header) > MaxColumns {
			return tooWide(line)
		}
		return nil
	})
	rows := func(yield func(Row, error) bool) {
		if !yield(Row{Line: firstLine, Cells: header}, nil) {
			return
		}
		cells := make([]Cell, len(header))
		_ = newRecords(text, firstLine).each(func(key string, cell Cell) { cells[columns[key]] = cell }, func(line int) error {
			defer clear(cells)
			if !yield(Row{Line: line, Cells: cells}, nil) {
				return io.EOF
			}
			return nil
		})
	}
	return Sheet{Name: name, Format: JSON, EmptyList: len(header) == 0, Rows: rows}, err
}

// records is a decoder that knows its line.
type records struct {
	*jsontext.Decoder
	text          string
	line, counted int
}

func newRecords(text string, firstLine int) *records {
	return &records{Decoder: jsontext.NewDecoder(strings.NewReader(text)), text: text, line: firstLine}
}

func (r *records) lineAt(offset int) int {
	if offset = min(offset, len(r.text)); offset > r.counted {
		r.line += strings.Count(r.text[r.counted:offset], "\n")
		r.counted = offset
	}
	return r.line
}

// each calls member for every key of a record, and then end with the record's first line.
func (r *records) each(member func(string, Cell), end func(line int) error) error {
	for {
		token, err := r.ReadToken()
		switch kind := token.Kind(); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return r.malformed(err)
		case kind == ']' || kind == '[' && r.StackDepth() == 1:
			continue
		case kind != '{':
			return fmt.Errorf(`line %d holds something other than a record such as {"sku": "A", "stock_units": 4}`, r.lineAt(int(r.InputOffset())))
		}
		line := r.lineAt(int(r.InputOffset()))
		if err := r.members(member); err != nil {
			return r.malformed(err)
		}
		if err := end(line); err != nil {
			return err
		}
	}
}

func (r *records) members(member func(string, Cell)) error {
	for count := 0; count <= MaxColumns; count++ {
		token, err := r.ReadToken()
		if err != nil || token.Kind() == '}' {
			return err
		}
		key := token.String()
		cell, err := r.cell()
		if err != nil {
			return err
		}
		member(key, cell)
	}
	return nil // the caller refuses a record this wide
}

func (r *records) cell() (Cell, error) {
	if kind := r.PeekKind(); kind == '{' || kind == '[' {
		return Cell{Text: "a list or an object", Kind: Unreadable}, r.SkipValue()
	}
	token, err := r.ReadToken()
	switch {
	case err != nil || token.Kind() == 'n':
		return Cell{}, err
	case token.Kind() == '0':
		return Cell{Text: token.String(), Kind: Number}, nil
	}
	return Cell{Text: token.String(), Kind: Text}, nil
}

func (r *records) malformed(err error) error {
	offset := r.InputOffset()
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		offset, err = syntax.ByteOffset, syntax.Err
	}
	return fmt.Errorf("line %d is not valid JSON (%s); export the file again", r.lineAt(int(offset)), schemas.Printable(schemas.Clip(err.Error(), 100)))
}
