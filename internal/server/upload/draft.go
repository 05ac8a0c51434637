package upload

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/schemas"
)

// draft is the files and answers that a source has been offered so far.
type draft struct {
	id     DraftID
	source schemas.SourceName
	files  map[config.FileKind]*File
	// removed are the kinds that the source is to stop using.
	removed map[config.FileKind]bool
	// terms are as they were typed, by key.
	terms  map[string]string
	shown  *Review
	expiry *time.Timer
}

// key is the form's name for something about one file.
func key[T ~string](kind config.FileKind, what T) string { return string(kind) + "." + string(what) }

// answer takes in the answers about the files that were shown, and says which it could not.
func (d *draft) answer(form url.Values, zone *time.Location, now time.Time) (refused []string) {
	for _, t := range terms {
		if form.Has(t.Key) {
			d.terms[t.Key] = strings.TrimSpace(form.Get(t.Key))
		}
	}
	if scope := form.Get(scopeAnswer); scope != "" {
		d.terms[scopeTerm] = scope
	}
	for kind, f := range d.files {
		before := formatKey(f.said)
		f.said = formatIn(form, kind).Over(f.said)
		// The planner vouched for the file as it was read then.
		f.trusted = (f.trusted || form.Get(key(kind, config.SetConfirmed)) != "") && formatKey(f.said) == before
		if problem := f.counted.answer(form, kind, zone, now); problem != "" {
			refused = append(refused, problem)
		}
	}
	return refused
}

// describe takes in what the form says of the files that it brought.
func (d *draft) describe(form url.Values, brought []*File, now time.Time) (refused []string) {
	for _, f := range brought {
		// A file was not saved after it was sent, whatever the browser's clock says.
		if millis, err := strconv.ParseInt(form.Get(key(f.kind, "saved")), 10, 64); err == nil && millis > 0 {
			f.saved = time.UnixMilli(min(millis, now.UnixMilli()))
		}
		if f.path != "" && !f.saved.IsZero() && os.Chtimes(f.path, time.Time{}, f.saved) != nil {
			f.saved = time.Time{}
		}
	}
	if f := d.files[config.SalesFile]; f != nil {
		channel := config.Channel(strings.TrimSpace(form.Get(key(f.kind, "new_channel"))))
		chosen, picked := strings.CutPrefix(form.Get(key(f.kind, config.SetChannel)), "=")
		switch {
		case channel != "" && !channel.Valid():
			refused = append(refused, "A channel's name is up to 50 letters, digits, dots, dashes and underscores, such as web-shop.")
		case channel != "":
			f.channel, f.trusted = &channel, false
		case picked && (chosen == "" || config.Channel(chosen).Valid()):
			f.channel = new(config.Channel(chosen))
		}
	}
	return refused
}

func formatIn(form url.Values, kind config.FileKind) config.FileFormat {
	// A setting may be on the page twice: as a question, and among those of any file.
	said := func(setting config.Setting) string { return strings.TrimSpace(cmp.Or(form[key(kind, setting)]...)) }
	format := config.FileFormat{
		Encoding: said(config.SetEncoding), Decimal: said(config.SetDecimal), DateOrder: said(config.SetDateOrder),
		TimeZone: said(config.SetTimeZone), Sheet: said(config.SetSheet), Columns: config.Columns{},
	}
	if field, header := said("field"), form.Get(key(kind, "header")); field != "" && header != "" {
		format.Columns[field] = config.Headers{header}
	}
	for _, name := range slices.Sorted(maps.Keys(form)) {
		for _, value := range form[name] {
			var chosen config.Columns
			if !strings.HasPrefix(name, key(kind, "columns.")) || json.Unmarshal([]byte(value), &chosen) != nil {
				continue
			}
			for field, headers := range chosen {
				all := format.Columns[field]
				format.Columns[field] = append(all, slices.DeleteFunc(headers, func(h string) bool { return slices.Contains(all, h) })...)
			}
		}
	}
	return format
}

// formatKey spells a format so that it can be compared.
func formatKey(format config.FileFormat) string {
	text, _ := json.Marshal(format) // plain data
	return string(text)
}
