package stockfile

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/replenish/replenish/internal/config"
)

func fill(t testing.TB, book *excelize.File, sheet string, rows ...[]any) {
	t.Helper()
	_, err := book.NewSheet(sheet)
	require.NoError(t, err)
	for i, row := range rows {
		require.NoError(t, book.SetSheetRow(sheet, fmt.Sprint("A", i+1), &row))
	}
}

func bytesOf(t testing.TB, book *excelize.File) string {
	t.Helper()
	buffer, err := book.WriteToBuffer()
	require.NoError(t, err)
	return buffer.String()
}

func TestWorkbookCells(t *testing.T) {
	book, noon := excelize.NewFile(), time.Date(2026, 10, 12, 11, 55, 0, 0, time.UTC)
	fill(t, book, "Stock", []any{"Weekly stock"}, nil,
		[]any{"SKU", "Location", "On hand", "As of", "Discontinued"},
		[]any{7, "North", 1.125, noon, false},
		[]any{7, nil, 0.30000000000000004, noon, true},
		[]any{"text", "South", "2,5", noon},
		[]any{"formula", "South", nil, noon},
		[]any{"date", "South", noon, noon},
		[]any{"upper", "South", 4, noon},
		[]any{"lower", "South", nil, noon},
		[]any{4006381333931, "South", 0, noon},
	)
	for cell, code := range map[string]string{"A4": "000", "C4": "0"} {
		style, err := book.NewStyle(&excelize.Style{CustomNumFmt: &code})
		require.NoError(t, err)
		require.NoError(t, book.SetCellStyle("Stock", cell, cell, style))
	}
	require.NoError(t, book.SetCellFormula("Stock", "C7", "1+1"))
	require.NoError(t, book.MergeCell("Stock", "B4", "B5"))
	require.NoError(t, book.MergeCell("Stock", "C9", "C10"))

	table := mustRead(t, bytesOf(t, book), format(config.FileFormat{TimeZone: "UTC"}))
	assert.Equal(t, []string{
		"007 at North=1.125", "7 at North=0.3 discontinued", "text at South=2.5", "formula at South= !snapshot_invalid",
		"date at South= !snapshot_invalid", "upper at South=4", "lower at South= !snapshot_invalid", "4006381333931 at South=0",
	}, brief(t, table))
	assert.Equal(t, "Stock", table.Sheet)
	assert.Equal(t, noon, table.Snapshot(0).AsOf)
	assert.Contains(t, table.Snapshot(3).Problem.Detail, "On line 7, On hand is a formula with no saved value")
}

func TestWorkbookSheets(t *testing.T) {
	book := excelize.NewFile()
	fill(t, book, "Levels", []any{"SKU", "Min"}, []any{"A", 5})
	fill(t, book, "Today", []any{"SKU", "Qty"}, []any{"A", 1})
	fill(t, book, "Last week", []any{"SKU", "Qty"}, []any{"A", 2})
	path := saved(t, bytesOf(t, book))

	_, err := Read(t.Context(), path, Options{})
	assert.ErrorContains(t, err, `each of "Today", "Last week"; choose one with --sheet`)
	_, err = Read(t.Context(), path, format(config.FileFormat{Sheet: "Other"}))
	assert.ErrorContains(t, err, `--sheet "Other" is not in the file, which has "Sheet1", "Levels"`)
	assert.Equal(t, []string{"A=2"}, brief(t, mustRead(t, bytesOf(t, book), format(config.FileFormat{Sheet: "last week"}))))
	policies, err := ReadPolicy(t.Context(), path, config.FileFormat{}, config.Memory{})
	require.NoError(t, err)
	assert.Equal(t, "Levels", policies.Sheet)

	require.NoError(t, book.SetSheetVisible("Last week", false))
	assert.Equal(t, []string{"A=1"}, brief(t, mustRead(t, bytesOf(t, book), Options{})))
}

func BenchmarkReadWorkbook(b *testing.B) {
	book := excelize.NewFile()
	writer, err := book.NewStreamWriter("Sheet1")
	require.NoError(b, err)
	require.NoError(b, writer.SetRow("A1", []any{"sku", "location", "stock_units", "reorder_point", "order_up_to"}))
	for n := range 100_000 {
		require.NoError(b, writer.SetRow(fmt.Sprint("A", n+2), []any{fmt.Sprint("SKU-", n), "DC", n % 90, 10, 60}))
	}
	require.NoError(b, writer.Flush())
	path := saved(b, bytesOf(b, book))
	for b.Loop() {
		_, err := Read(b.Context(), path, Options{})
		require.NoError(b, err)
	}
}
