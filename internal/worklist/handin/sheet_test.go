package handin_test

import (
	"bytes"
	"cmp"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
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

var sheets = flag.String("sheets", "", "a folder to save the exports in that testdata/resave.sh starts from")

func stock(caseOf string) []string {
	return []string{
		"sku,name,supplier,supplier sku,on hand,min,max,unit,purchase unit,cost",
		"007,Crème fraîche,Müller & Söhne,M-1,3,10,40,,case of " + caseOf + ",1.25", "7,Salt,Brass,,1,10,40,,,2",
		"FLOUR,\"Flour, strong\",Müller & Söhne,M-2,2.5,10,1300,kg,25 kg sack,0.8", "OIL,=1+1,Müller & Söhne,,0.75,10,12,l,,", "JAM,Jam,Müller & Söhne,M-4,11,10,40,,,3",
	}
}

func shop(t *testing.T) (*worklisttest.Desk, export.OrderSheet) {
	d := worklisttest.New(t)
	d.Terms("Supplier,Minimum order value,Currency", "Müller & Söhne,1130,EUR")
	d.Run(stock("12")...)
	draft, err := d.Draft(t.Context(), ledger.Filter{Supplier: new("müller&söhne")})
	require.NoError(t, err)
	return d, export.DraftSheet(draft, true, worklist.Terms{Ref: "PO-7", Due: d.Now().AddDate(0, 0, 14)}, d.Now())
}

func saved(t *testing.T, download export.Download) (csv, xlsx string) {
	var text, book bytes.Buffer
	require.NoError(t, download.CSV(&text))
	require.NoError(t, download.XLSX(&book))
	return text.String(), book.String()
}

func TestASuppliersSheetShowsOnlyTheOrder(t *testing.T) {
	d, sheet := shop(t)
	text, xlsx := saved(t, sheet)
	assert.Equal(t, "\uFEFFSupplier,Reference,Order date,Supplier code,SKU,Description,Quantity,Unit,Unit price,Value,Currency,Deliver by\r\n"+
		"Müller & Söhne,PO-7,2026-10-12,M-1,007,Crème fraîche,4,case of 12,15,60,EUR,2026-10-26\r\n"+
		"Müller & Söhne,PO-7,2026-10-12,M-2,FLOUR,\"Flour, strong\",52,25 kg sack,20,1040,EUR,2026-10-26\r\n"+
		"Müller & Söhne,PO-7,2026-10-12,M-4,JAM,Jam,10,,3,30,EUR,2026-10-26\r\n"+
		"Müller & Söhne,PO-7,2026-10-12,,OIL,'=1+1,11.25,l,,,,2026-10-26\r\n", text)

	book, err := excelize.OpenReader(strings.NewReader(xlsx))
	require.NoError(t, err)
	defer func() { assert.NoError(t, book.Close()) }()
	rows, err := book.GetRows("Order")
	require.NoError(t, err)
	var shown []string
	for i, header := range rows[6] {
		if visible, _ := book.GetColVisible("Order", string(rune('A'+i))); visible {
			shown = append(shown, header)
		}
	}
	assert.Equal(t, []string{"Supplier code", "SKU", "Description", "Quantity", "Unit", "Unit price", "Value, EUR"}, shown)
	assert.Equal(t, []string{"Total", "1,130.00"}, rows[11][5:7])
	assert.True(t, slices.ContainsFunc(book.GetDefinedName(), func(n excelize.DefinedName) bool { return n.RefersTo == "Order!$A$1:$G$13" }), "the IDs are not printed")

	if *sheets != "" {
		listCSV, listXLSX := saved(t, export.Items(d.List(t.Context(), ledger.Filter{Open: true, Supplier: &sheet.Supplier})))
		for name, data := range map[string]string{"sheet.csv": text, "sheet.xlsx": xlsx, "list.csv": listCSV, "list.xlsx": listXLSX} {
			require.NoError(t, os.WriteFile(filepath.Join(*sheets, name), []byte(data), 0o600))
		}
	}
}

func taken(t *testing.T, d *worklisttest.Desk, list handin.List) string {
	result, err := list.Take(t.Context(), d.Worklist, handin.Options{})
	require.NoError(t, err)
	var takes []string
	for _, r := range result.Receipts {
		require.NoError(t, r.Refusal)
		takes = append(takes, fmt.Sprintf("%s=%s %s %s", r.Entry.SKU, r.Take.Quantity, r.Take.Ref, r.Take.Due.Format(time.DateOnly)))
	}
	slices.Sort(takes)
	return strings.Join(takes, ", ")
}

const wholeSheet = "007=48 PO-7 2026-10-26, FLOUR=1300 PO-7 2026-10-26, JAM=10 PO-7 2026-10-26, OIL=11.25 PO-7 2026-10-26"

func TestASheetIsHandedBackInItsOwnUnitsTheNextDay(t *testing.T) {
	for format := range 2 {
		d, sheet := shop(t)
		text, xlsx := saved(t, sheet)
		d.Wait(schemas.Day)
		d.Run(stock("24")...)
		list, err := handin.Parse(t.Context(), []string{text, xlsx}[format], config.FileFormat{TimeZone: "UTC"})
		require.NoError(t, err)
		assert.Equal(t, wholeSheet, taken(t, d, list))
		assert.True(t, d.Entry("JAM").Takes[0].Choice)

		orders, err := d.Orders(t.Context(), ledger.Filter{})
		require.NoError(t, err)
		text, _ = saved(t, export.PlacedSheet(orders[0], time.UTC))
		assert.Contains(t, text, "PO-7,2026-10-12,M-1,007,Crème fraîche,2,case of 24,")
		assert.ErrorIs(t, handIn(t, d, text, ""), worklist.ErrAlreadyTaken)
	}
}

func TestAUnitThatIsNotClearRefusesItsRow(t *testing.T) {
	d, _ := shop(t)
	assert.ErrorContains(t, handIn(t, d, "sku,quantity,unit\n007,2,pallets\n", ""), `it is not clear how many "pallets" is`)
	assert.ErrorContains(t, handIn(t, d, "sku,quantity,unit\nJAM,2,box of 6\n", ""), "it is not clear")
	assert.ErrorIs(t, handIn(t, d, "order date,sku,quantity\n2026-10-12,7,2\n", ""), worklist.ErrAmbiguous)
	require.NoError(t, handIn(t, d, "sku,quantity,unit\n007,2,cases\nJAM,2,jars\n", ""))
	assert.EqualValues(t, "24 2", d.Entry("007").Takes[0].Quantity+" "+d.Entry("JAM").Takes[0].Quantity)
}

// The files are the exports above, as LibreOffice saved them: see testdata/resave.sh.
func TestFilesThatLibreOfficeHasSaved(t *testing.T) {
	const wholeList = "007=48  2026-10-19, FLOUR=1300  2026-10-19, OIL=11.25  2026-10-19"
	for name, want := range map[string]string{
		"sheet.xlsx": wholeSheet, "sheet-as.csv": wholeSheet, "sheet-csv-as.xlsx": wholeSheet, "sheet-csv-as.csv": wholeSheet, "sheet-german.csv": wholeSheet,
		"list.xlsx": wholeList, "list-csv-as.csv": wholeList,
		"sheet-edited.xlsx": "007=60 4500012 2026-11-02, OIL=2.5 4500012 2026-11-02",
	} {
		t.Run(name, func(t *testing.T) {
			d, _ := shop(t)
			list, err := handin.Read(t.Context(), filepath.Join("testdata", name), config.FileFormat{TimeZone: "UTC"})
			require.NoError(t, err)
			// The IDs have come through, and are another ledger's.
			byID := map[string]schemas.SKU{"7": "007"}
			for i, row := range list.Rows {
				if assert.Equal(t, !strings.HasPrefix(name, "sheet-csv"), row.Decision != 0); row.Decision != 0 {
					list.Rows[i].Decision = d.Entry(cmp.Or(byID[string(row.SKU)], row.SKU)).Decision
				}
			}
			assert.Equal(t, want, taken(t, d, list))
		})
	}
}
