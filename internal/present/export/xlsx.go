package export

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/xuri/excelize/v2"

	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/schemas"
)

// maxSupplierSheets is how many suppliers get a sheet of their own. The less urgent share one more.
const maxSupplierSheets = 100

// XLSX writes a workbook with a sheet for each supplier, the most urgent first.
func XLSX(out io.Writer, entries iter.Seq2[worklist.Entry, error]) (err error) {
	book := &workbook{file: excelize.NewFile(), bySupplier: map[string]*worksheet{}}
	defer func() { err = errors.Join(err, book.file.Close()) }()
	if err := book.addStyles(); err != nil {
		return err
	}
	for e, err := range entries {
		if err == nil {
			err = book.add(&e)
		}
		if err != nil {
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
	headerStyle int
	styles      [dateCell + 1]int
	sheets      []*worksheet
	bySupplier  map[string]*worksheet
	others      *worksheet
}

type worksheet struct {
	*excelize.StreamWriter
	rows int
}

func (b *workbook) addStyles() error {
	const textFormat = 49 // keeps 007 as text when the planner edits it
	var errs [3]error
	b.styles[textCell], errs[0] = b.file.NewStyle(&excelize.Style{NumFmt: textFormat})
	b.styles[dateCell], errs[1] = b.file.NewStyle(&excelize.Style{CustomNumFmt: new("yyyy-mm-dd")})
	b.headerStyle, errs[2] = b.file.NewStyle(&excelize.Style{
		Font: &excelize.Font{Bold: true}, Fill: excelize.Fill{Type: "pattern", Pattern: 1, Color: []string{"E8ECEF"}},
	})
	return cmp.Or(errs[:]...)
}

func (b *workbook) add(e *worklist.Entry) error {
	sheet, err := b.sheetFor(e.Supplier)
	if err != nil {
		return err
	}
	if sheet.rows == excelize.TotalRows {
		return fmt.Errorf("a sheet holds at most %s rows; filter the list, or use CSV", schemas.Grouped(excelize.TotalRows))
	}
	row := make([]any, len(columns))
	for i, c := range columns {
		if text := c.value(e); text != "" {
			row[i] = b.cell(c.kind, text)
		}
	}
	sheet.rows++
	return sheet.SetRow("A"+strconv.Itoa(sheet.rows), row)
}

// cell keeps as text a number that has more digits than a spreadsheet's numbers do.
func (b *workbook) cell(kind cellKind, text string) excelize.Cell {
	const exactDigits = 15
	if kind == numberCell && len(text) <= exactDigits {
		if number, err := strconv.ParseFloat(text, 64); err == nil {
			return excelize.Cell{Value: number}
		}
	}
	return excelize.Cell{StyleID: b.styles[textCell], Value: schemas.Printable(text)}
}

func (b *workbook) sheetFor(supplier string) (sheet *worksheet, err error) {
	switch sheet = b.bySupplier[supplier]; {
	case sheet != nil:
	case len(b.bySupplier) < maxSupplierSheets:
		sheet, err = b.newSheet(cmp.Or(supplier, "No supplier"))
		b.bySupplier[supplier] = sheet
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
	header := make([]any, len(columns))
	for i, c := range columns {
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
