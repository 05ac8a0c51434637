package grid

import (
	"archive/zip"
	"encoding/csv"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// firstSheet spells each row as its line and its cells.
func firstSheet(data string) (rows []string, _ error) {
	sheets, err := Open(data, "")
	if err != nil || len(sheets) == 0 {
		return nil, err
	}
	for row, err := range sheets[0].Rows {
		if err != nil {
			return rows, err
		}
		rows = append(rows, fmt.Sprint(row.Line, ":", strings.Join(texts(row), "|")))
	}
	return rows, nil
}

func texts(row Row) (texts []string) {
	for _, cell := range row.Cells {
		texts = append(texts, cell.Text)
	}
	return texts
}

func TestQuotes(t *testing.T) {
	for text, want := range map[string][]string{
		`"a,b", "c""d" ,`:               {`1:a,b|c"d|`},
		"a,\"two\r\nlines\"\nb,c":       {"1:a|two\nlines", "3:b|c"},
		`12" pipe,"Big" pan`:            {`1:12" pipe|"Big" pan`},
		"a,\"open\nb,\"c,d\"":           {`1:a|"open`, "2:b|c,d"},
		"h,h,h\na,\"open,1\nb,12\",2\n": {"1:h|h|h", `2:a|"open|1`, `3:b|12"|2`},
		"h,h\na,\"one\ntwo, three\"\n":  {"1:h|h", "2:a|one\ntwo, three"},
	} {
		rows, err := firstSheet(text)
		require.NoError(t, err)
		assert.Equal(t, want, rows, text)
	}
}

func TestJSONKeepsLinesAndDigits(t *testing.T) {
	rows, err := firstSheet("[\n{\"a\": 9.99999999999999999},\n\n{\"b\": true,\n\"a\": null}]")
	require.NoError(t, err)
	assert.Equal(t, []string{"1:a|b", "2:9.99999999999999999|", "4:|true"}, rows)
}

// book zips a workbook around the rows of one sheet.
func book(t testing.TB, settings, rows string) string {
	var data strings.Builder
	archive := zip.NewWriter(&data)
	for name, text := range map[string]string{
		"xl/workbook.xml": `<workbook xmlns:r="r">` + settings + `<sheets><sheet name="S" r:id="1"/></sheets></workbook>`,
		"xl/_rels/workbook.xml.rels": `<Relationships><Relationship Id="1" Type="x/worksheet" Target="/xl/one.xml"/>
			<Relationship Id="2" Type="x/sharedStrings" Target="texts.xml"/><Relationship Id="3" Type="x/styles" Target="styles.xml"/></Relationships>`,
		"xl/texts.xml":  `<sst><si><r><t>Rich </t></r><r><t>text_x0021_</t></r><rPh><t>sound</t></rPh></si></sst>`,
		"xl/styles.xml": `<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="22"/></cellXfs></styleSheet>`,
		"xl/one.xml":    `<worksheet><sheetData>` + rows + `</sheetData></worksheet>`,
	} {
		part, err := archive.CreateHeader(&zip.FileHeader{Name: name})
		require.NoError(t, err)
		_, err = part.Write([]byte(text))
		require.NoError(t, err)
	}
	require.NoError(t, archive.Close())
	return data.String()
}

const sampleRows = `<row r="3"><c t="s"><v>0</v></c><c r="C3" s="1"><v>1.5</v></c><c><f>1-1</f><v>0</v></c><c t="e"><v>#N/A</v></c></row>`

func TestWorksheet(t *testing.T) {
	rows, err := firstSheet(book(t, `<workbookPr date1904="1"/>`, sampleRows))
	require.NoError(t, err)
	assert.Equal(t, []string{"3:Rich text!||1904-01-02 12:00:00|0|the error #N/A"}, rows)

	rows, err = firstSheet(book(t, `<calcPr fullCalcOnLoad="1"/>`, sampleRows))
	require.NoError(t, err)
	assert.Contains(t, rows[0], "a formula with no saved value", "the 0 is a stand-in")
}

func TestNumberFormats(t *testing.T) {
	for code, want := range map[string]Cell{
		"General":               {Text: "42", Kind: Number},
		"#,##0.00;[Red]-#,##0":  {Text: "42", Kind: Number},
		`#,##0 "days"`:          {Text: "42", Kind: Number},
		"00000":                 {Text: "42", Code: "00042", Kind: Number},
		`"P"\-00-0`:             {Text: "42", Code: "P-04-2", Kind: Number},
		`[$-409]d\-mmm\-yy;@`:   {Text: "1904-02-12 00:00:00", Kind: Time},
		`_(* #,##0_);_(* "-"_)`: {Text: "42", Kind: Number},
	} {
		assert.Equal(t, want, parseFormat(code).cell("42", true), code)
	}
}

func TestRefusals(t *testing.T) {
	var bomb, keys strings.Builder
	archive := zip.NewWriter(&bomb)
	_, err := archive.CreateRaw(&zip.FileHeader{Name: "xl/workbook.xml", UncompressedSize64: MaxUnpackedBytes + 1})
	require.NoError(t, err)
	require.NoError(t, archive.Close())
	for n := range MaxColumns + 1 {
		fmt.Fprintf(&keys, `,"%d":1`, n)
	}
	whole := book(t, "", sampleRows)
	for _, c := range [][2]string{
		{bomb.String(), "unpacks to more than 1 GiB"},
		{whole[:len(whole)/2], "damaged or only partly written"},
		{book(t, "", "<row><c><v>1</v></c>"), "damaged or only partly written"},
		{book(t, "", `<row><c r="BXY1"><v>1</v></c></row>`), "line 1 has more than 2000 columns"},
		{"a\n" + strings.Repeat(",", MaxColumns) + "x", "line 2 has more than 2000 columns"},
		{"{" + keys.String()[1:] + "}", "line 1 has more than 2000 columns"},
		{"\xd0\xcf\x11\xe0", "an old .xls workbook"},
		{"{\"a\": 1}\n{\"a\": 1", "line 2 is not valid JSON"},
		{"[{\"a\": 1},\n", "is not valid JSON"},
		{`{"a": 1, "a": 2}`, "duplicate"},
		{"[{},\n7]", "line 2 holds something other than a record"},
	} {
		_, err := firstSheet(c[0])
		assert.ErrorContains(t, err, c[1])
	}
	_, err = firstSheet(strings.Repeat(",", MaxColumns-1) + "x" + strings.Repeat(",", 16_000))
	assert.NoError(t, err, "empty columns are not counted")
}

// FuzzDelimited reads back whatever a correct writer writes.
func FuzzDelimited(f *testing.F) {
	f.Add("a", `"b",`, "c\nd")
	f.Fuzz(func(t *testing.T, a, b, c string) {
		if strings.Contains(a+b+c, "\r") {
			return
		}
		var text strings.Builder
		require.NoError(t, csv.NewWriter(&text).WriteAll([][]string{{a, b, c}}))
		var got [][]string
		for row, err := range delimited(whole(text.String()), ',') {
			require.NoError(t, err)
			got = append(got, texts(row))
		}
		require.Equal(t, [][]string{{a, b, c}}, got)
	})
}

// FuzzWorksheet fuzzes inside the zip, whose checksums would otherwise stop every change.
func FuzzWorksheet(f *testing.F) {
	f.Add(sampleRows + `<mergeCell ref="A3:A9"/><row><c t="inlineStr"><is><t>x</t></is></c></row>`)
	f.Fuzz(func(t *testing.T, rows string) {
		sheets, err := Open(book(t, "", rows), "")
		require.NoError(t, err)
		for row := range sheets[0].Rows {
			require.LessOrEqual(t, len(row.Cells), MaxColumns)
			require.False(t, slices.ContainsFunc(row.Cells, func(c Cell) bool { return c.Text != "" && c.Kind == 0 }))
		}
	})
}

// A space before a cell sends it through the XML decoder.
func FuzzAPlainCellReadsAsItsTokensDo(f *testing.F) {
	for _, cell := range []string{
		`<c r="D3" s="1"><v>1.5</v></c>`, `<c t="s"><v>0</v></c>`, `<c r="B3"/>`, `<c s="0"></c>`, `<c t="inlineStr"><is><t>Größe 7 </t></is></c>`,
		`<c t="str"><v>a_x0021_&amp;b</v></c>`, "<c t=\"str\"><v>a\r\nb</v></c>", `<c t="str"><v>]]></v></c>`, "<c t=\"str\"><v>\xff</v></c>", `<c r="B3"><v>7</c>`,
	} {
		f.Add(cell)
	}
	f.Fuzz(func(t *testing.T, cell string) {
		read := func(gap string) ([]string, bool) {
			rows, err := firstSheet(book(t, "", `<row r="3"><c><v>1</v></c>`+gap+cell+`<c><v>2</v></c></row>`))
			return rows, err == nil
		}
		want, wantOK := read(" ")
		got, ok := read("")
		assert.Equal(t, wantOK, ok)
		assert.Equal(t, want, got)
	})
}
