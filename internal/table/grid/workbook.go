package grid

import (
	"archive/zip"
	"bufio"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/klauspost/compress/flate"

	"github.com/replenish/replenish/schemas"
)

// MaxUnpackedBytes bounds a workbook's parts, taken together.
const MaxUnpackedBytes = 1 << 30

// maxListed bounds the texts and the merged ranges, whose entries take more room than their XML.
const maxListed = 20_000_000

var errTooMany = errors.New("it lists more than 20 million texts or merged ranges")

// workbook holds what the sheets of an xlsx file share. The XML is read here because excelize's
// row stream tells neither a number from text, nor a blank from a formula that was never worked out.
type workbook struct {
	parts   map[string]*zip.File
	strings []string
	formats []numberFormat // by style
	// from1904 is the epoch of old Mac workbooks.
	from1904 bool
	// uncalculated is set by programs that write formulas with a stand-in 0 for their value.
	uncalculated bool
}

type workbookXML struct {
	Properties struct {
		From1904 bool `xml:"date1904,attr"`
	} `xml:"workbookPr"`
	Calculation struct {
		OnLoad bool `xml:"fullCalcOnLoad,attr"`
	} `xml:"calcPr"`
	Sheets []struct {
		Name  string `xml:"name,attr"`
		State string `xml:"state,attr"`
		ID    string `xml:"id,attr"`
	} `xml:"sheets>sheet"`
}

type relationsXML struct {
	Relations []struct {
		ID     string `xml:"Id,attr"`
		Type   string `xml:"Type,attr"`
		Target string `xml:"Target,attr"`
	} `xml:"Relationship"`
}

type stylesXML struct {
	Formats []struct {
		ID   int    `xml:"numFmtId,attr"`
		Code string `xml:"formatCode,attr"`
	} `xml:"numFmts>numFmt"`
	Styles []struct {
		Format int `xml:"numFmtId,attr"`
	} `xml:"cellXfs>xf"`
}

func openWorkbook(data string) ([]Sheet, error) {
	archive, err := zip.NewReader(strings.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, damaged(err)
	}
	archive.RegisterDecompressor(zip.Deflate, flate.NewReader)
	w := &workbook{parts: map[string]*zip.File{}}
	var unpacked uint64
	for _, part := range archive.File { // archive/zip refuses a part that outgrows its stated size
		if unpacked += min(part.UncompressedSize64, MaxUnpackedBytes+1); unpacked > MaxUnpackedBytes {
			return nil, fmt.Errorf("the workbook unpacks to more than %d GiB, which is the limit; save the sheet as CSV", MaxUnpackedBytes>>30)
		}
		w.parts[strings.ToLower(strings.ReplaceAll(part.Name, `\`, "/"))] = part
	}
	if w.parts["xl/workbook.xml"] == nil {
		return nil, errors.New("this is a zip archive but not an .xlsx workbook; unpack it, or save it as .xlsx or CSV")
	}
	sheets, err := w.sheets()
	if err != nil {
		return nil, damaged(err)
	}
	return sheets, nil
}

func (w *workbook) sheets() (sheets []Sheet, err error) {
	var book workbookXML
	var links relationsXML
	if err := errors.Join(w.unmarshal("xl/workbook.xml", &book), w.unmarshal("xl/_rels/workbook.xml.rels", &links)); err != nil {
		return nil, err
	}
	w.from1904, w.uncalculated = book.Properties.From1904, book.Calculation.OnLoad
	worksheets := map[string]string{}
	for _, link := range links.Relations {
		part, absolute := strings.CutPrefix(link.Target, "/")
		if !absolute {
			part = path.Join("xl", part)
		}
		switch kind := path.Base(link.Type); {
		case kind == "worksheet":
			worksheets[link.ID] = part
		case kind == "sharedStrings" && w.strings == nil:
			err = w.readStrings(part)
		case kind == "styles" && w.formats == nil:
			err = w.readStyles(part)
		}
		if err != nil {
			return nil, err
		}
	}
	for _, sheet := range book.Sheets {
		if part, ok := worksheets[sheet.ID]; ok {
			hidden := sheet.State != "" && sheet.State != "visible"
			sheets = append(sheets, Sheet{Name: sheet.Name, Format: Workbook, Hidden: hidden, Rows: w.rows(part)})
		}
	}
	return sheets, nil
}

func (w *workbook) readStyles(part string) error {
	var styles stylesXML
	if err := w.unmarshal(part, &styles); err != nil {
		return err
	}
	custom := map[int]numberFormat{}
	for _, format := range styles.Formats {
		custom[format.ID] = parseFormat(format.Code)
	}
	w.formats = make([]numberFormat, len(styles.Styles))
	for i, style := range styles.Styles {
		format, ok := custom[style.Format]
		if !ok {
			format.date, format.percent = builtInDate(style.Format), style.Format == 9 || style.Format == 10
		}
		w.formats[i] = format
	}
	return nil
}

func (w *workbook) readStrings(part string) error {
	w.strings = []string{}
	return w.walk(part, "si", func(decoder tokens, _ xml.StartElement) error {
		text, _, err := content(decoder)
		if w.strings = append(w.strings, text); len(w.strings) > maxListed {
			return errTooMany
		}
		return err
	})
}

// walk calls visit at the start of each element of that name. Visit reads to the element's end.
func (w *workbook) walk(part, name string, visit func(tokens, xml.StartElement) error) error {
	return w.read(part, func(reader io.Reader) error {
		input := bufio.NewReaderSize(reader, 64<<10)
		decoder := tokens{xml.NewDecoder(input), input}
		for depth := 0; ; {
			token, err := decoder.RawToken()
			switch token := token.(type) {
			case xml.StartElement:
				if token.Name.Local == name {
					err = visit(decoder, token)
				} else {
					depth++
				}
			case xml.EndElement:
				depth--
			case nil:
				if errors.Is(err, io.EOF) && depth == 0 {
					return nil
				}
			}
			if err != nil {
				return err
			}
		}
	})
}

// unmarshal reads one of the small parts that describe the workbook.
func (w *workbook) unmarshal(part string, into any) error {
	const largest = 64 << 20
	return w.read(part, func(reader io.Reader) error { return xml.NewDecoder(io.LimitReader(reader, largest)).Decode(into) })
}

func (w *workbook) read(part string, use func(io.Reader) error) error {
	file := w.parts[strings.ToLower(part)]
	if file == nil {
		return fmt.Errorf("it lacks %s", part)
	}
	reader, err := file.Open()
	if err != nil {
		return err
	}
	return errors.Join(use(reader), reader.Close())
}

func damaged(err error) error {
	return fmt.Errorf("the workbook is damaged or only partly written (%s); save it again", schemas.Printable(schemas.Clip(err.Error(), 100)))
}
