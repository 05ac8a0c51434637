package handin_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/present/export"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/internal/worklist/handin"
	"github.com/replenish/replenish/internal/worklist/worklisttest"
	"github.com/replenish/replenish/schemas"
)

const header = "sku,name,supplier,on hand,min,max"

func exportCSV(t *testing.T, d *worklisttest.Desk) string {
	var out strings.Builder
	require.NoError(t, export.CSV(&out, d.List(t.Context(), ledger.Filter{})))
	return out.String()
}

func exportXLSX(t *testing.T, d *worklisttest.Desk) *excelize.File {
	var out bytes.Buffer
	require.NoError(t, export.XLSX(&out, d.List(t.Context(), ledger.Filter{})))
	book, err := excelize.OpenReader(&out)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, book.Close()) })
	return book
}

func readTakes(t *testing.T, text string, f config.FileFormat) (handin.List, error) {
	path := filepath.Join(t.TempDir(), "list.csv")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return handin.Read(t.Context(), path, f)
}

func brief(list handin.List) string {
	var parts []string
	for _, row := range list.Rows {
		parts = append(parts, fmt.Sprintf("%s=%s", row.SKU, row.Quantity))
	}
	return strings.Join(parts, " ")
}

func TestListsAsPeopleSaveThem(t *testing.T) {
	for text, want := range map[string]string{
		"sku,quantity\nA,5\nB,\nC,0\nD,0.0\n":                           "A=5",
		"\uFEFFSKU;Qty\r\n007;2,5\r\n\r\nB;1.250,5\r\n":                 "007=2.5 B=1250.5",
		"Order list\n\nItem code\tTo order\nA\t 5 \nTotal\t5\n":         "A=5",
		"name,sku,quantity\nBolt,A,5\nname,sku,quantity\nTotal,,5\n":    "A=5",
		"sku,quantity\n'-A,1\n\"=\"\"007\"\"\",2\n'tis,3\n":             "-A=1 007=2 'tis=3",
		"sku,quantity,decision_id\nA,1.125,d1-0\n":                      "A=1.125",
		"sku,location,quantity\nA,North,1\nA,South,2\n":                 "A=1 A=2",
		"sku,quantity\nA,1\nquantity,sku\n2,B\n":                        "A=1 B=2",
		"sku,quantity,due\nA,1,2026-10-19\nSKIPPED,0,not a date at all": "A=1",
	} {
		list, err := readTakes(t, text, config.FileFormat{})
		require.NoError(t, err, text)
		assert.Equal(t, want, brief(list), text)
	}
}

func TestDoubtRefusesTheWholeList(t *testing.T) {
	for text, want := range map[string]string{
		"":                          "empty",
		"sku,on hand\nA,5\n":        "--column quantity=HEADER",
		"sku,qty,quantity\nA,5,6\n": `"qty" and "quantity" could both be quantity`,
		"sku;quantity\nA;1.250\n":   "--decimal",
		"sku;quantity;decision_id\nA;1.250;d1-0\n": "--decimal",
		"sku,quantity\nA,2,5\n":                    "line 2: it has more cells",
		"sku,quantity\nA,5\nB,5 boxes\n":           `line 3: the quantity is "5 boxes"`,
		"sku,quantity\nA,-5\n":                     "line 2: the quantity is -5",
		"sku,quantity\nA,5\n,5\n":                  "line 3: it has a quantity but no SKU",
		"sku,quantity\nA,5\nA,6\n":                 "line 2 and line 3 are the same item",
		"sku,quantity,due\nA,5,01/11/2026\n":       "--date-order",
		"sku,quantity,due\nA,5,soon\n":             `line 2: the due date is "soon"`,
		"sku,quantity,decision_id\nA,5,yes\n":      "not a decision ID",
		`{"sku": "A", "quantity": 5}`:              "this is JSON",
	} {
		_, err := readTakes(t, text, config.FileFormat{})
		assert.ErrorContains(t, err, want, text)
	}
}

func TestFlagsSettleWhatAListCannotSay(t *testing.T) {
	f := config.FileFormat{Columns: config.Columns{"sku": {"Artikel"}, "quantity": {"Menge"}}, Decimal: ",", DateOrder: "dmy", TimeZone: "Europe/Berlin"}
	list, err := readTakes(t, "Artikel;Menge;Quantity;Due;Ref\nA;1.250;9;01/11/2026;PO-1\n", f)
	require.NoError(t, err)
	assert.Equal(t, "A=1250", brief(list))
	assert.Equal(t, "2026-11-01T23:59:59+01:00", list.Rows[0].Due.Format(time.RFC3339), "a delivery has its whole day")
	assert.Equal(t, "PO-1", list.Rows[0].Ref)

	_, err = readTakes(t, "sku,quantity\n", config.FileFormat{Columns: config.Columns{"due": {"ETA"}}})
	assert.ErrorContains(t, err, "--column due=ETA names a header that the file lacks")
}

func TestAnEditedWorkbookIsReadBack(t *testing.T) {
	d := worklisttest.New(t)
	d.Run(header, "007,,Acme,1,10,30", "B,,Acme,2,10,30", "C,,Brass,3,10,30", "HELD,,Brass,,10,30")
	book, path := exportXLSX(t, d), filepath.Join(t.TempDir(), "list.xlsx")
	read := func(edits ...error) (handin.List, error) {
		require.NoError(t, errors.Join(errors.Join(edits...), book.SaveAs(path)))
		return handin.Read(t.Context(), path, config.FileFormat{TimeZone: "UTC"})
	}
	_, err := book.NewSheet("Notes")
	list, err := read(err, book.SetCellValue("Notes", "A1", "Call Acme"), book.RemoveRow("Acme", 3),
		book.SetCellValue("Acme", "E2", 1.125), book.SetCellValue("Brass", "F2", time.Date(2026, 11, 2, 0, 0, 0, 0, time.UTC)))
	require.NoError(t, err)
	assert.Equal(t, "007=1.125 C=27", brief(list))
	assert.Equal(t, "sheet Brass, row 2", list.Rows[1].Where)
	assert.Equal(t, d.Entry("C").Decision, list.Rows[1].Decision)
	assert.Equal(t, "2026-11-02 23:59:59", list.Rows[1].Due.Format(time.DateTime))

	list, err = read(book.SetRowVisible("Acme", 2, false))
	require.NoError(t, err)
	assert.Equal(t, "C=27", brief(list))
	result, err := list.Take(t.Context(), d.Worklist, handin.Options{Rehearse: true})
	require.NoError(t, err)
	assert.Equal(t, []string{"Sheet Acme: 0 rows to take, 1 hidden row skipped.", "Sheet Brass: 1 row to take."}, list.Outline(result))
	assert.Empty(t, d.Entry("C").Takes, "a rehearsal takes nothing")

	_, err = read(book.SetSheetVisible("Brass", false))
	assert.ErrorContains(t, err, "sheet Brass is hidden")
	_, err = read(book.SetSheetVisible("Brass", true), book.RemoveRow("Brass", 1))
	assert.ErrorContains(t, err, "sheet Brass, row 1: above it, no row has the headers")
}

func TestTheDecisionFindsAnItemWhoseSKUASpreadsheetChanged(t *testing.T) {
	d := worklisttest.New(t)
	lines := []string{header}
	for _, sku := range []string{"007", "7", "4006381333931", "3-4", "5-6", "1.50", "BOLT", "NUT"} {
		lines = append(lines, sku+",,,1,10,30")
	}
	d.Run(lines...)
	for _, c := range []struct {
		exported, written schemas.SKU
		found             bool
	}{
		{"007", "7", true}, {"4006381333931", "4,00638E+12", true}, {"3-4", "04-Mar", true}, {"1.50", "1,5", true}, {"BOLT", "", true},
		{"BOLT", "NUT", false}, {"BOLT", "NEW-1", false}, {"007", "8", false}, {"3-4", "5-6", false},
	} {
		e, err := handin.Row{Name: worklist.Name{SKU: c.written}, Sight: d.Entry(c.exported).Sight()}.Find(t.Context(), d.Worklist)
		assert.Equal(t, c.exported, e.SKU)
		assert.Equal(t, c.found, err == nil, "%s as %s: %v", c.exported, c.written, err)
	}
}

// handIn takes a list, and returns why its first row was refused.
func handIn(t *testing.T, d *worklisttest.Desk, text, ref string) error {
	list, err := readTakes(t, text, config.FileFormat{})
	require.NoError(t, err)
	result, err := list.Take(t.Context(), d.Worklist, handin.Options{Ref: ref, Signature: worklisttest.Planner})
	require.NoError(t, err)
	return result.Receipts[0].Refusal
}

func TestAnExportedListIsTakenOnce(t *testing.T) {
	d := worklisttest.New(t)
	d.Run(header, "-A,,,2,10,30")
	d.MustTake("-A", "3")
	remainder := exportCSV(t, d)
	require.NoError(t, handIn(t, d, remainder, "PO-1"))
	require.ErrorIs(t, handIn(t, d, remainder, ""), worklist.ErrRepeated)
	for _, err := range []error{handIn(t, d, remainder, "PO-2"), handIn(t, d, strings.Replace(remainder, ",25,", ",30,", 1), "PO-1")} {
		conflict, _ := errors.AsType[worklist.Conflict](err)
		assert.True(t, conflict.Correctable, "a change is refused aloud")
		assert.NotErrorIs(t, err, worklist.ErrRepeated)
	}

	d.Wait(8 * schemas.Day)
	overdue, err := readTakes(t, exportCSV(t, d), config.FileFormat{})
	require.NoError(t, err)
	assert.Empty(t, overdue.Rows, "an overdue take is not exported as an order")
	assert.Regexp(t, `,3 by planner.*overdue \| 25 by planner.*ref PO-1`, strings.ReplaceAll(exportCSV(t, d), `"`, ""))
}

func TestAListMadeByHandIsTakenOnceForEachReference(t *testing.T) {
	d := worklisttest.New(t)
	d.Run(header, "A,,,2,10,30", "B,,,2,10,30")
	const list, resaved, edited = "sku,quantity\nA,3\nB,4\n", "Qty;SKU\r\n4;B\r\n3,0;A\r\n", "sku,quantity\nA,3\nB,5\n"
	require.NoError(t, handIn(t, d, list, "PO-1"))
	require.ErrorIs(t, handIn(t, d, edited, "PO-1"), worklist.ErrRepeated)
	require.ErrorIs(t, handIn(t, d, list, "PO-2"), worklist.ErrAlreadyTaken)

	d.Run(header, "A,,,5,10,30", "B,,,6,10,30")
	require.Empty(t, d.Entries(ledger.Filter{Taken: true}))
	require.ErrorIs(t, handIn(t, d, edited, ""), worklist.ErrAlreadyTaken)
	d.Wait(90 * schemas.Day)
	d.Run(header, "A,,,2,10,30", "B,,,2,10,30")
	require.ErrorIs(t, handIn(t, d, resaved, ""), worklist.ErrAlreadyTaken)
	require.NoError(t, handIn(t, d, list, "PO-3"), "a standing order")
}

func TestTwoRowsForOneItemAreNotBothTaken(t *testing.T) {
	d := worklisttest.New(t)
	d.Run(header, "A,,,2,10,30")
	require.NoError(t, handIn(t, d, "sku,quantity,ref,decision_id\nA,3,PO-1,"+d.Entry("A").Decision.String()+"\nA,4,PO-2,\n", ""))
	assert.Len(t, d.Entry("A").Takes, 1)
}

func TestAListPastTheLimitIsRefusedUnread(t *testing.T) {
	path := filepath.Join(t.TempDir(), "list.csv")
	require.NoError(t, errors.Join(os.WriteFile(path, nil, 0o600), os.Truncate(path, 256<<20+1)))
	_, err := handin.Read(t.Context(), path, config.FileFormat{})
	assert.ErrorContains(t, err, "larger than 256 MiB")
}

// BenchmarkTakeList takes an exported list of 5,000 rows.
func BenchmarkTakeList(b *testing.B) {
	lines := []string{header}
	for i := range 5000 {
		lines = append(lines, fmt.Sprintf("SKU-%06d,,,%d,25,500", i, i%25))
	}
	for b.Loop() {
		b.StopTimer()
		d := worklisttest.New(b)
		d.Run(lines...)
		var list handin.List
		for _, e := range d.Entries(ledger.Filter{}) {
			list.Rows = append(list.Rows, handin.Row{Name: worklist.Name{SKU: e.SKU}, Sight: e.Sight(), Terms: worklist.Terms{Quantity: e.ToOrder}})
		}
		b.StartTimer()
		result, err := list.Take(b.Context(), d.Worklist, handin.Options{})
		require.NoError(b, err)
		require.Equal(b, 5000, result.Done())
	}
}
