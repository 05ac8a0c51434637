package export_test

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/present/export"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/internal/worklist/worklisttest"
	"github.com/replenish/replenish/schemas"
)

const header = "sku,name,supplier,on hand,min,max"

func exportXLSX(t *testing.T, d *worklisttest.Desk) *excelize.File {
	var out bytes.Buffer
	require.NoError(t, export.XLSX(&out, d.List(t.Context(), ledger.Filter{})))
	book, err := excelize.OpenReader(&out)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, book.Close()) })
	return book
}

func TestJSONIsTheStoredDecisionAndTheWorklist(t *testing.T) {
	d := worklisttest.New(t)
	d.Run(header, "A,,,0.1,10,12345678901234567890.3")
	d.MustTake("A", "1")
	d.Wait(time.Minute)
	var out bytes.Buffer
	require.NoError(t, export.JSON(t.Context(), &out, d.Worklist, d.List(t.Context(), ledger.Filter{})))

	value, err := schemas.Parse(out.Bytes())
	require.NoError(t, err)
	require.NoError(t, schemas.DecisionV1.Validate(value))
	var line struct{ Quantity, Worklist json.RawMessage }
	require.NoError(t, json.Unmarshal(out.Bytes(), &line))
	assert.Equal(t, "12345678901234567890.2", string(line.Quantity))
	for _, part := range []string{`"state":"remainder"`, `"to_order":12345678901234567889.2`, `"age_seconds":60`, `"take":{`, `"who":"planner"`, `"snooze":null`} {
		assert.Contains(t, string(line.Worklist), part)
	}
}

func TestNoCSVCellIsAFormula(t *testing.T) {
	for name, want := range map[string]string{
		"=1+1": "'=1+1", "+1": "'+1", "-1": "'-1", "@SUM(A1)": "'@SUM(A1)", "＝1": "'＝1", " =1": "' =1", "\t=1": "' =1",
		"a;=1": "a;'=1", "a-b=c": "a-b=c", "Müller": "Müller",
	} {
		var e worklist.Entry
		e.Name, e.Position = name, "-3"
		var out strings.Builder
		require.NoError(t, export.CSV(&out, func(yield func(worklist.Entry, error) bool) { yield(e, nil) }))
		text, marked := strings.CutPrefix(out.String(), "\uFEFF")
		assert.True(t, marked)
		rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
		require.NoError(t, err)
		assert.Equal(t, want, rows[1][2])
		assert.Equal(t, "-3", rows[1][7], "a number stays one")
	}
}

func TestWorkbookKeepsTextAsTextAndNumbersAsNumbers(t *testing.T) {
	d := worklisttest.New(t)
	assert.Equal(t, []string{"Items"}, exportXLSX(t, d).GetSheetList())

	d.Run(header, "007,=1+1,Acme,2.5,10,30", "B,,Acme,3,10,12345678901234567893")
	book := exportXLSX(t, d)
	for cell, want := range map[string]struct {
		value string
		kind  excelize.CellType
	}{
		"A2": {"007", excelize.CellTypeInlineString}, "C2": {"=1+1", excelize.CellTypeInlineString},
		"E2": {"27.5", excelize.CellTypeUnset}, "E3": {"12345678901234567890", excelize.CellTypeInlineString},
	} {
		value, valueErr := book.GetCellValue("Acme", cell)
		kind, kindErr := book.GetCellType("Acme", cell)
		formula, formulaErr := book.GetCellFormula("Acme", cell)
		require.NoError(t, errors.Join(valueErr, kindErr, formulaErr))
		assert.Equal(t, []any{want.value, want.kind, ""}, []any{value, kind, formula}, cell)
	}
	panes, err := book.GetPanes("Acme")
	require.NoError(t, err)
	assert.True(t, panes.Freeze)
}

func TestEachSupplierGetsALegalSheetUpToALimit(t *testing.T) {
	suppliers := []string{"A/B: [x]?", "acme", "ACME?", "History", "'", "", strings.Repeat("😀", 20), strings.Repeat("😀", 21), "Sheet1", "Other suppliers"}
	for i := len(suppliers); i < 102; i++ {
		suppliers = append(suppliers, fmt.Sprint("Supplier ", i))
	}
	lines := []string{header}
	for i, supplier := range suppliers {
		lines = append(lines, fmt.Sprintf("S%d,,%s,%d,1000,3000", i, supplier, i))
	}
	d := worklisttest.New(t)
	d.Run(lines...)
	book := exportXLSX(t, d)
	names := book.GetSheetList()
	require.Len(t, names, 101)
	assert.Equal(t, []string{
		"A B (x)", "acme", "ACME (2)", "History (2)", "Supplier", "No supplier", strings.Repeat("😀", 15), strings.Repeat("😀", 13) + " (2)", "Sheet1", "Other suppliers",
	}, names[:10])
	rows, err := book.GetRows("Other suppliers (2)")
	require.NoError(t, err)
	assert.Len(t, rows, 3)
}

func TestAListThatBreaksOffIsAnError(t *testing.T) {
	broken := func(yield func(worklist.Entry, error) bool) { yield(worklist.Entry{}, io.ErrUnexpectedEOF) }
	assert.ErrorIs(t, export.CSV(io.Discard, broken), io.ErrUnexpectedEOF)
	assert.ErrorIs(t, export.XLSX(io.Discard, broken), io.ErrUnexpectedEOF)
	assert.ErrorIs(t, export.JSON(t.Context(), io.Discard, worklisttest.New(t).Worklist, broken), io.ErrUnexpectedEOF)
}
