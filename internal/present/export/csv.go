package export

import (
	"encoding/csv"
	"io"

	"github.com/replenish/replenish/internal/table/notation"
)

func (t table[T]) CSV(out io.Writer) error {
	if _, err := io.WriteString(out, "\uFEFF"); err != nil {
		return err
	}
	writer := csv.NewWriter(out)
	writer.UseCRLF = true
	record := make([]string, len(t.columns))
	for i, c := range t.columns {
		record[i] = c.header
	}
	if err := writer.Write(record); err != nil {
		return err
	}
	for row, err := range ahead(t.rows) {
		if err != nil {
			return err
		}
		for i, c := range t.columns {
			if record[i] = c.value(&row); c.kind == textCell {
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
