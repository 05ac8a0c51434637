package export

import (
	"archive/zip"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/klauspost/compress/flate"
	"github.com/xuri/excelize/v2"

	"github.com/replenish/replenish/internal/policy"
	"github.com/replenish/replenish/schemas"
)

// maxSupplierSheets is how many suppliers get a sheet of their own. The less urgent share one more.
const maxSupplierSheets = 100

func (t table[T]) XLSX(out io.Writer) (err error) {
	book := &workbook{file: excelize.NewFile().SetZipWriter(quickZip), bySupplier: map[policy.NameKey]*worksheet{}}
	defer func() { err = errors.Join(err, book.file.Close()) }()
	for _, c := range t.columns {
		book.columns = append(book.columns, c.heading)
	}
	if err := book.addStyles(); err != nil {
		return err
	}
	texts := make([]string, len(t.columns))
	for row, err := range ahead(t.rows) {
		if err != nil {
			return err
		}
		for i, c := range t.columns {
			texts[i] = c.value(&row)
		}
		if err := book.add(t.sheet(&row), texts); err != nil {
			return err
		}
	}
	if len(book.sheets) == 0 {
		if _, err := book.newSheet("Items"); err != nil {
			return err
		}
	}
	for _, sheet := range book.sheets {
		if err := sheet.Flush(); err != nil {
			return err
		}
	}
	return book.file.Write(out)
}

type workbook struct {
	file        *excelize.File
	columns     []heading
	headerStyle int
	styles      [dateCell + 1]int
	sheets      []*worksheet
	bySupplier  map[policy.NameKey]*worksheet
	others      *worksheet
}

type worksheet struct {
	*excelize.StreamWriter
	rows int
}

const (
	textFormat = 49 // keeps 007 as text when the planner edits it
	dateFormat = "yyyy-mm-dd"
)

var headerFill = excelize.Fill{Type: "pattern", Pattern: 1, Color: []string{"E8ECEF"}}

func (b *workbook) addStyles() error {
	var errs [3]error
	b.styles[textCell], errs[0] = b.file.NewStyle(&excelize.Style{NumFmt: textFormat})
	b.styles[dateCell], errs[1] = b.file.NewStyle(&excelize.Style{CustomNumFmt: new(dateFormat)})
	b.headerStyle, errs[2] = b.file.NewStyle(&excelize.Style{Font: strong, Fill: headerFill})
	return cmp.Or(errs[:]...)
}

func (b *workbook) add(title string, texts []string) error {
	sheet, err := b.sheetFor(title)
	if err != nil {
		return err
	}
	if sheet.rows == excelize.TotalRows {
		return fmt.Errorf("a sheet holds at most %s rows; filter the list, or use CSV", schemas.Grouped(excelize.TotalRows))
	}
	row := make([]any, len(texts))
	for i, text := range texts {
		if text == "" {
			continue
		}
		kind, value := b.columns[i].kind, cellValue(b.columns[i].kind, text)
		if _, isText := value.(string); isText {
			kind = textCell
		}
		row[i] = excelize.Cell{StyleID: b.styles[kind], Value: value}
	}
	sheet.rows++
	return sheet.SetRow("A"+strconv.Itoa(sheet.rows), row)
}

// cellValue keeps as text a number that has more digits than a spreadsheet's numbers do.
func cellValue(kind cellKind, text string) any {
	const exactDigits = 15
	if kind == numberCell && len(text) <= exactDigits {
		if number, err := strconv.ParseFloat(text, 64); err == nil {
			return number
		}
	}
	if kind == dateCell {
		if day, err := schemas.ParseDate(text); err == nil {
			return day.Time()
		}
	}
	return schemas.Printable(text)
}

func (b *workbook) sheetFor(title string) (sheet *worksheet, err error) {
	key := policy.KeyOf(title)
	switch sheet = b.bySupplier[key]; {
	case sheet != nil:
	case len(b.bySupplier) < maxSupplierSheets:
		sheet, err = b.newSheet(title)
		b.bySupplier[key] = sheet
	case b.others == nil:
		sheet, err = b.newSheet("Other suppliers")
		b.others = sheet
	default:
		sheet = b.others
	}
	return sheet, err
}

func (b *workbook) newSheet(title string) (sheet *worksheet, err error) {
	name := b.sheetName(title)
	if len(b.sheets) == 0 {
		err = b.file.SetSheetName(b.file.GetSheetName(0), name)
	} else {
		_, err = b.file.NewSheet(name)
	}
	if err != nil {
		return nil, err
	}
	writer, err := b.file.NewStreamWriter(name)
	if err != nil {
		return nil, err
	}
	header := make([]any, len(b.columns))
	for i, c := range b.columns {
		header[i] = excelize.Cell{StyleID: b.headerStyle, Value: c.header}
		err = cmp.Or(err, writer.SetColWidth(i+1, i+1, c.width), writer.SetColStyle(i+1, i+1, b.styles[c.kind]))
	}
	sheet = &worksheet{StreamWriter: writer, rows: 1}
	b.sheets = append(b.sheets, sheet)
	frozen := &excelize.Panes{Freeze: true, XSplit: 1, YSplit: 1, TopLeftCell: "B2", ActivePane: "bottomRight"}
	return sheet, cmp.Or(err, writer.SetPanes(frozen), writer.SetRow("A1", header))
}

var notInSheetNames = strings.NewReplacer(":", " ", `\`, " ", "/", " ", "?", " ", "*", " ", "[", "(", "]", ")")

// sheetName follows Excel: 31 UTF-16 units, no apostrophe at either end, distinct in any case, and
// never History, which it keeps for itself.
func (b *workbook) sheetName(title string) string {
	letters := []rune(schemas.Clip(strings.Join(strings.Fields(notInSheetNames.Replace(schemas.Printable(title))), " "), excelize.MaxSheetNameLength+1))
	for n, suffix := 2, ""; ; n, suffix = n+1, " ("+strconv.Itoa(n)+")" {
		for len(utf16.Encode(letters))+len(suffix) > excelize.MaxSheetNameLength {
			letters = letters[:len(letters)-1]
		}
		name := cmp.Or(strings.Trim(string(letters), "' "), "Supplier") + suffix
		taken := strings.EqualFold(name, "History")
		for _, sheet := range b.sheets {
			taken = taken || strings.EqualFold(name, sheet.Sheet)
		}
		if !taken {
			return name
		}
	}
}

// quickZip packs a workbook several times as fast as the standard library does, and nearly as small.
func quickZip(out io.Writer) excelize.ZipWriter {
	archive := zip.NewWriter(out)
	archive.RegisterCompressor(zip.Deflate, func(part io.Writer) (io.WriteCloser, error) { return flate.NewWriter(part, flate.DefaultCompression) })
	return archive
}
