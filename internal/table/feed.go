package table

import (
	"encoding/json"
	"fmt"
	"math/big"
	"strconv"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/table/grid"
	"github.com/replenish/replenish/internal/table/layout"
)

// Feed is a table whose rows are handed to it one at a time, as parsed JSON. They cannot be read
// twice, so its decimal mark is a point unless stated, and each date must be clear by itself.
type Feed struct {
	*Reader
	record Record
}

// NewFeed starts on rows that have these keys, which must make a table.
func NewFeed(name string, purpose layout.Purpose, keys []string, format config.FileFormat) (*Feed, error) {
	matcher, err := purpose.Matcher(nil, nil)
	if err != nil {
		return nil, err
	}
	head := &header{sheet: grid.Sheet{Format: grid.JSON}, names: keys, match: matcher.Match(keys, nil)}
	f := &Feed{Reader: &Reader{File: File{Path: name}, Match: head.match, header: head}}
	if err := f.start(format, config.Memory{}); err != nil {
		return nil, err
	}
	f.Days.Alone()
	f.record.Cells = make([]grid.Cell, len(keys))
	return f, nil
}

// Record reads the next row, of at most limit million. It is valid until the one after.
func (f *Feed) Record(row map[string]any, limit int) (*Record, error) {
	if f.record.Line++; f.record.Line > limit*1_000_000 {
		return nil, fmt.Errorf("there are more than %d million rows, which is the limit; ask for fewer at a time", limit)
	}
	for i, key := range f.names {
		f.record.Cells[i] = cellOf(row[key])
	}
	f.classify(&f.record)
	return &f.record, nil
}

func cellOf(value any) grid.Cell {
	switch value := value.(type) {
	case nil:
		return grid.Cell{}
	case string:
		return grid.Cell{Kind: grid.Text, Text: value}
	case bool:
		return grid.Cell{Kind: grid.Text, Text: strconv.FormatBool(value)}
	case float64:
		return grid.Cell{Kind: grid.Number, Text: strconv.FormatFloat(value, 'f', -1, 64)}
	case json.Number, int, int64, *big.Int:
		return grid.Cell{Kind: grid.Number, Text: fmt.Sprint(value)}
	}
	return grid.Cell{Kind: grid.Unreadable, Text: "a list or an object"}
}
