package export

import (
	"encoding/csv"
	"io"
	"iter"

	"github.com/replenish/replenish/internal/table/notation"
	"github.com/replenish/replenish/internal/worklist"
)

// CSV writes a list that a spreadsheet opens as UTF-8, with no cell that it would run.
func CSV(out io.Writer, entries iter.Seq2[worklist.Entry, error]) error {
	if _, err := io.WriteString(out, "\uFEFF"); err != nil {
		return err
	}
	writer := csv.NewWriter(out)
	writer.UseCRLF = true
	record := make([]string, len(columns))
	for i, c := range columns {
		record[i] = c.header
	}
	if err := writer.Write(record); err != nil {
		return err
	}
	for e, err := range entries {
		if err != nil {
			return err
		}
		for i, c := range columns {
			if record[i] = c.value(&e); c.kind == textCell {
				record[i] = notation.Defuse(record[i])
			}
		}
		if err := writer.Write(record); err != nil {
			return err
		}
	}
	writer.Flush()
	return writer.Error()
}
