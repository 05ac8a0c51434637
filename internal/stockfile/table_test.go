package stockfile

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/table"
	"github.com/replenish/replenish/schemas"
)

// saved writes a file that settled long ago.
func saved(t testing.TB, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "stock.csv")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	require.NoError(t, os.Chtimes(path, time.Time{}, time.Now().Add(-time.Hour)))
	return path
}

func mustRead(t testing.TB, text string, o Options) *Table {
	t.Helper()
	table, err := Read(t.Context(), saved(t, text), o)
	require.NoError(t, err)
	return table
}

func format(f config.FileFormat) Options { return Options{FileFormat: f} }

// brief spells each snapshot on one line, and checks that it fits the contract.
func brief(t testing.TB, table *Table) []string {
	t.Helper()
	lines := []string{}
	for i := range table.Len() {
		s := table.Snapshot(i)
		requireFits(t, s)
		line := s.String() + "=" + string(s.StockUnits)
		for _, part := range [][2]string{
			{"+", string(s.OnOrder)}, {"-", string(s.Committed)}, {"position ", string(s.Position)}, {"min ", string(s.ReorderPoint)},
			{"max ", string(s.OrderUpTo)}, {"lot ", string(s.OrderQuantity)}, {"moq ", string(s.MinimumOrder)}, {"x", string(s.Multiple)}, {"", string(s.Trigger)},
			{"", map[bool]string{true: "discontinued"}[s.Discontinued]}, {"", map[bool]string{true: "untracked"}[s.Untracked]},
			{"!", string(s.Problem.Reason)},
		} {
			if part[1] != "" {
				line += " " + part[0] + part[1]
			}
		}
		lines = append(lines, line)
	}
	return lines
}

func requireFits(t testing.TB, s schemas.Snapshot) {
	t.Helper()
	if s.EvidenceID == "" {
		s.EvidenceID = "any"
	}
	if s.AsOf.IsZero() {
		s.AsOf, s.AsOfFrom = time.Unix(0, 0).UTC(), schemas.TimeFromUser
	}
	text, err := json.Marshal(s)
	require.NoError(t, err)
	value, err := schemas.Parse(text)
	require.NoError(t, err)
	back, err := schemas.ReadSnapshot(value)
	require.NoError(t, err)
	require.Equal(t, s, back)
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "SKU,On hand\n007,2.5\nBé,1250\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(clean, ",", "\t"))
	require.NoError(t, err)
	for name, text := range map[string]string{
		"clean":               clean,
		"UTF-8 mark and CRLF": "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"old Mac line ends":   strings.ReplaceAll(clean, "\n", "\r"),
		"UTF-16 and tabs":     utf16,
		"German":              "sep=;\nSKU;On hand\n007;2,5\nBé;1.250\n",
		"French":              "SKU;On hand\n007;2,50\nBé;1\u202f250",
		"thousands":           "SKU,On hand\n007,2.5\nBé,\"1,250\"\n",
		"pipes and padding":   " sku | ON_HAND \n 007 | 2.5 \n \"Bé\" | 1250 \n",
		"title and gaps":      "Stock report, \"weekly\"\n\n,\nSKU,On hand\n\n007,2.5\n,\nBé,1250\n\n",
		"totals and footer":   clean + "Total,1252.5\n\nPrinted on 12 October,\n-----\n",
		"header again":        "SKU,On hand\n007,2.5\nSKU,On hand\nBé,1250\n",
		"trailing separators": "SKU,On hand\n007,2.5,\nBé,1250,\n",
		"formula for text":    "SKU,On hand\n=\"007\",2.5\n\"=\"\"Bé\"\"\",1.25E+03\n",
		"other columns":       ",Price,Qty,Position,Item,Item code\n0,1.234,2.5,3,Tea,007\n1,9,1250,4,Jam,Bé\n",
		"JSON":                `[{"sku": "007", "stock_units": 2.50}, {"tags": ["a"], "stock_units": 1250, "sku": "Bé"}]`,
		"JSON Lines":          "{\"sku\": \"007\", \"stock_units\": \"2,5\"}\n\n{\"sku\": \"Bé\", \"stock_units\": 1.25e3}\n",
		"wrapped JSON":        `{"errors": [], "data": [{"SKU": "007", "onHand": 2.5}, {"SKU": "Bé", "onHand": 1250}]}`,
	} {
		t.Run(name, func(t *testing.T) {
			table := mustRead(t, text, Options{})
			assert.Equal(t, []string{"007=2.5", "Bé=1250"}, brief(t, table))
			assert.Empty(t, table.NoSKU)
			assert.Equal(t, schemas.DigestOf([]byte(text)), table.Digest)
		})
	}
}

func TestDoubtNamesItsFlag(t *testing.T) {
	latin, err := charmap.Windows1252.NewEncoder().String("SKU,Qty\nA,1\nBé,2\n")
	require.NoError(t, err)
	for name, c := range map[string]struct {
		text, message string
		settled       config.FileFormat
		want          []string
	}{
		"decimal": {"SKU;Qty\nA;1.250\n", `"1.250" on line 2 could be 1.25 or 1250; say which is the decimal mark with --decimal`,
			config.FileFormat{Decimal: ","}, []string{"A=1250"}},
		"two marks": {"SKU;Qty\nA;1.5\nB;2,5\n", `"1.5" on line 2 and "2,5" on line 3`,
			config.FileFormat{Decimal: "."}, []string{"A=1.5", "B= !snapshot_invalid"}},
		"encoding": {latin, "line 3 is not UTF-8 text; name the file's encoding, as in --encoding",
			config.FileFormat{Encoding: "windows-1252"}, []string{"A=1", "Bé=2"}},
		"unmarked UTF-16": {"S\x00K\x00U\x00,\x00Q\x00t\x00y\x00\n\x00A\x00,\x001\x00", "--encoding utf-16le",
			config.FileFormat{Encoding: "utf-16le"}, []string{"A=1"}},
		"date and zone": {"SKU,Qty,As of\nA,1,01/02/2026 10:00\n", `--date-order mdy. Also, "01/02/2026 10:00" on line 2 has no time zone; name it, as in --time-zone`,
			config.FileFormat{DateOrder: "dmy", TimeZone: "UTC"}, []string{"A=1"}},
		"unknown headers": {"Liste\nArtikel Nr;Bestand\nA;1\n", `say how to read the columns on line 2.
  No column was recognised as the SKU.
    if it is "Artikel Nr": --column sku='Artikel Nr'
  No column was recognised as the quantity on hand. The headers are "Artikel Nr", "Bestand"; a file with no header row needs one.
    if it is "Bestand": --column stock_units=Bestand`,
			config.FileFormat{Columns: config.Columns{"sku": {"artikel nr"}, "stock_units": {"Bestand"}}}, []string{"A=1"}},
		"two claims": {"SKU,On hand,Qty\nA,1,2\n", `"On hand" and "Qty" could both be stock_units.
    to read "On hand": --column stock_units='On hand'`,
			config.FileFormat{Columns: config.Columns{"stock_units": {"Qty"}}}, []string{"A=2"}},
		"two meanings": {"SKU,Qty,reorderQuantity\nA,1,20\n", "--column order_quantity=reorderQuantity\n    if it is the level to reorder at: --column reorder_point=reorderQuantity",
			config.FileFormat{Columns: config.Columns{"reorder_point": {"reorderQuantity"}}}, []string{"A=1 min 20"}},
		"column left unread": {"SKU,Qty,Site,Store\nA,1,N,S\n", "could both be location",
			config.FileFormat{Columns: config.Columns{"location": {""}}}, []string{"A=1"}},
		"two lists": {`{"a": [{"sku": "A", "qty": 1}], "b": [{"sku": "B", "qty": 2}]}`, `each of "a", "b"; choose one with --sheet`,
			config.FileFormat{Sheet: "b"}, []string{"B=2"}},
	} {
		t.Run(name, func(t *testing.T) {
			path := saved(t, c.text)
			_, err := Read(t.Context(), path, Options{})
			require.ErrorContains(t, err, c.message)
			assert.ErrorContains(t, err, path+": ")
			assert.Equal(t, c.want, brief(t, mustRead(t, c.text, format(c.settled))))
		})
	}
}

func TestBadOptions(t *testing.T) {
	path := saved(t, "SKU,Qty\nA,1\n")
	for message, f := range map[string]config.FileFormat{
		`--column names the field "stock"`:        {Columns: config.Columns{"stock": {"Qty"}}},
		"--column reorder_point=Low names a head": {Columns: config.Columns{"reorder_point": {"Low"}}},
		`gives sku the headers "A", "B"`:          {Columns: config.Columns{"sku": {"A", "B"}}},
		`--encoding "klingon"`:                    {Encoding: "klingon"},
		`--decimal is ";"`:                        {Decimal: ";"},
		`--time-zone "Mars"`:                      {TimeZone: "Mars"},
		`--date-order is "ymd"`:                   {DateOrder: "ymd"},
	} {
		_, err := Read(t.Context(), path, format(f))
		assert.ErrorContains(t, err, message)
	}
}

func TestOneBadRowAffectsOnlyItself(t *testing.T) {
	table := mustRead(t, strings.Join([]string{
		"SKU,On hand,Min,Note", "good,0,5,", "blank,,5,", "words,ten,5,", "level,3,some,", "both,x,y,", "twice,1,5,", ",4,5,",
		"long,1,250,5,", "short,1", "twice,1,5,", "negative,(4),5,", "1.23457E+12,1,5,", `quote,2,5,"12 inch`, "last,9,5,",
	}, "\n"), Options{})
	assert.Equal(t, []string{
		"good=0 min 5", "blank= min 5", "words= min 5 !snapshot_invalid", "level=3 !policy_invalid", "both= !snapshot_invalid",
		"twice= !evidence_conflict", "long= !snapshot_invalid", "short= !snapshot_invalid", "negative=-4 min 5",
		"1.23457E+12= !snapshot_invalid", "quote=2 min 5", "last=9 min 5",
	}, brief(t, table))
	assert.Equal(t, []int{8}, table.NoSKU)
	assert.Equal(t, `On line 4, On hand is "ten", which is not a number.`, table.Snapshot(2).Problem.Detail)
	assert.Contains(t, table.Snapshot(5).Problem.Detail, "lines 7 and 11")
	assert.Contains(t, table.Snapshot(6).Problem.Detail, "Line 9 has 5 cells but the header has 4")
	assert.Equal(t, 15, table.Snapshot(11).Line)
}

func TestItemsThatLookLikeTotalsOrFooters(t *testing.T) {
	table := mustRead(t, "SKU,Name,Qty\nTOTAL,Engine oil,3\nA,\"two\nlines\",1\nBlue widget,,\n,Total,4\n", Options{})
	assert.Equal(t, []string{"TOTAL=3", "A=1", "Blue widget="}, brief(t, table))
	assert.Equal(t, []int{6}, table.Skipped)

	table = mustRead(t, "Brand,SKU,Name,Qty\nTotal,11,,3\nAcme,12,,1\nTotal,23,,4\n", Options{})
	assert.Equal(t, []string{"11=3", "12=1"}, brief(t, table))

	table = mustRead(t, "[{\"sku\": \"Total\", \"qty\": 1},\n\n\n{\"sku\": \"Blue widget\", \"qty\": null}]", Options{})
	assert.Equal(t, []string{"Total=1", "Blue widget="}, brief(t, table))
}

func TestLongAndOddTextFitsTheContract(t *testing.T) {
	key := strings.Repeat("é", schemas.MaxKeyLength)
	text := "SKU,Qty,Name,Note,Supplier\n" + key + ",1,,,\n" + key + "a,1,,,\n" + key + "b,1,,,\nN\x00L,1,,,\nnul,1,a\x00b,,\n"
	for extra := range 5 {
		text += fmt.Sprintf("L%d,1,%s,%s,%[2]s\n", extra, strings.Repeat("n", maxNameLength+extra), strings.Repeat("n", table.MaxCellLength+extra))
	}
	table := mustRead(t, text, Options{})
	require.Len(t, brief(t, table), 10)
	for i := range table.Len() {
		assert.Equal(t, 1 <= i && i <= 3, table.Snapshot(i).Problem.Found(), i)
	}
}

func TestTimeColumn(t *testing.T) {
	table := mustRead(t, "sku,qty,as_of,evidence_id\nA,1,13/10/2026 13:55,r1\nB,1,02/10/2026,r2\nC,1,,r3\nD,1,soon,r4\n", format(config.FileFormat{TimeZone: "Europe/Berlin"}))
	assert.True(t, table.HasTime)
	assert.Equal(t, []string{"A=1", "B=1", "C=1 !snapshot_invalid", "D=1 !snapshot_invalid"}, brief(t, table))
	assert.Equal(t, schemas.Snapshot{
		Item: schemas.Item{SKU: "A"}, StockUnits: "1", Line: 2,
		AsOf: time.Date(2026, 10, 13, 11, 55, 0, 0, time.UTC), AsOfFrom: schemas.TimeFromSource, EvidenceID: "r1",
	}, table.Snapshot(0))
	assert.Equal(t, time.Date(2026, 10, 1, 22, 0, 0, 0, time.UTC), table.Snapshot(1).AsOf)

	table = mustRead(t, "sku,qty,as_of\nA,1,\n", Options{})
	assert.False(t, table.HasTime)
	assert.Equal(t, []string{"A=1"}, brief(t, table))
}

func TestFind(t *testing.T) {
	table := mustRead(t, "SKU,Warehouse,Qty\n7,S,1\n007,N,2\n7,N,3\n", Options{})
	assert.True(t, table.SeveralLocations)
	assert.Equal(t, []int{0, 2}, table.Find("7"))
	assert.Empty(t, table.Find("07"))
	i, ok := table.Lookup(schemas.Item{SKU: "7", Location: "N"})
	assert.Equal(t, []any{2, true}, []any{i, ok})
	assert.Equal(t, schemas.Item{SKU: "007", Location: "N"}, table.Item(1))
	assert.False(t, mustRead(t, "SKU,Warehouse,Qty\nA,N,1\nB,N,2\n", Options{}).SeveralLocations)
}

func TestLookupAmongSKUsThatStartAlike(t *testing.T) {
	skus := []string{"P-12345678b", "P-2", "P-", "P-12345678", "P-é", "P-12345678a", "P-10"}
	table := mustRead(t, "SKU,Qty\n"+strings.Join(skus, ",1\n")+",1\n", Options{})
	for i, sku := range skus {
		assert.Equal(t, []int{i}, table.Find(schemas.SKU(sku)))
	}
}

func TestFilesWithNoRows(t *testing.T) {
	for _, text := range []string{"SKU,Qty\n", "[]", `{"items": [], "total": 0}`} {
		assert.Zero(t, mustRead(t, text, Options{}).Len(), text)
	}
	for _, text := range []string{"", "\ufeff \r\n"} {
		_, err := Read(t.Context(), saved(t, text), Options{})
		assert.ErrorIs(t, err, table.ErrEmpty)
	}
	_, err := Read(t.Context(), filepath.Join(t.TempDir(), "none.csv"), Options{})
	assert.ErrorIs(t, err, fs.ErrNotExist)
	_, err = Read(t.Context(), t.TempDir(), Options{})
	assert.ErrorContains(t, err, "this is a folder")
}

func TestLimits(t *testing.T) {
	path := saved(t, "SKU,Qty\n")
	require.NoError(t, os.Truncate(path, table.MaxBytes+1))
	_, err := Read(t.Context(), path, Options{})
	assert.ErrorContains(t, err, "larger than 1 GiB")

	_, err = Read(t.Context(), saved(t, "SKU,Qty\n"+strings.Repeat(",1\n", table.MaxRows)+"A,1\n"), Options{})
	assert.ErrorContains(t, err, "more than 2 million rows")

	assert.Equal(t, 1, mustRead(t, strings.Repeat("title\n", table.MaxTitleRows)+"SKU,Qty\nA,1\n", Options{}).Len())
	_, err = Read(t.Context(), saved(t, strings.Repeat("title\n", table.MaxTitleRows+1)+"SKU;Qty\nA;1\n"), Options{})
	assert.ErrorContains(t, err, "the header is on line 102, under more than 100 title rows")
	_, err = Read(t.Context(), saved(t, strings.Repeat("title\n", 5000)+"SKU,Qty\nA,1\n"), Options{})
	assert.ErrorContains(t, err, "the limit is 100 title rows")
	_, err = Read(t.Context(), saved(t, "SKU,Amount left\n"+strings.Repeat("A,x\n", 200)), Options{})
	assert.NotContains(t, err.Error(), "title rows")
}

func TestNorthwind(t *testing.T) {
	table, err := Read(t.Context(), "../../../shared/data/northwind-products.csv", Options{})
	if errors.Is(err, fs.ErrNotExist) {
		t.Skip("the sample data is not here")
	}
	require.NoError(t, err)
	lines := brief(t, table)
	assert.Len(t, lines, 77)
	assert.Equal(t, "2=17 +40 min 25", lines[1])
	assert.Equal(t, 8, strings.Count(strings.Join(lines, "\n"), "discontinued"))
}

// FuzzRead holds any file that is accepted to the contract, and its items to being distinct.
func FuzzRead(f *testing.F) {
	f.Add("Report\nSKU;On hand;Min;As of\n007;2,5;1.250;13.10.2026 11:55\n\"B\";;x;\nTotal;3;;\n", false)
	f.Add(`{"items": [{"sku": 7, "qty": 1e3, "location": "N", "discontinued": true}, {"sku": "7", "qty": null}]}`, true)
	for _, export := range exports {
		f.Add(export.text, true)
	}
	f.Fuzz(func(t *testing.T, data string, total bool) {
		if policies, err := ParsePolicies(t.Context(), table.Contents{Data: data}, config.FileFormat{}, config.Memory{}); err == nil {
			for row := range policies.Rows() {
				found, _ := policies.For(row.Item)
				require.Equal(t, row, found)
			}
		}
		table, err := Parse(t.Context(), table.Contents{Data: data}, Options{FileFormat: config.FileFormat{TimeZone: "UTC"}, Total: total})
		if err != nil {
			return
		}
		for i := range table.Len() {
			s := table.Snapshot(i)
			requireFits(t, s)
			found, _ := table.Lookup(s.Item)
			require.Equal(t, i, found)
		}
	})
}

func BenchmarkRead(b *testing.B) {
	for _, size := range []int{100_000, 1_000_000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			text := []byte("sku,location,stock_units,reorder_point,order_up_to\n")
			for n := range size {
				text = fmt.Appendf(text, "SKU-%07d,DC-%d,%d,10,60\n", n*7919%size, n%7, n%90)
			}
			path := saved(b, string(text))
			var table *Table
			for b.Loop() {
				var err error
				table, err = Read(b.Context(), path, Options{})
				require.NoError(b, err)
			}
			var memory runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&memory)
			b.ReportMetric(float64(memory.HeapAlloc)/1e6, "MB-kept")
			b.ReportMetric(float64(memory.HeapSys)/1e6, "MB-peak")
			require.Equal(b, size, table.Len())
		})
	}
}
