package upload

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/demand"
	"github.com/replenish/replenish/internal/present"
	"github.com/replenish/replenish/internal/present/phrase"
	"github.com/replenish/replenish/internal/table"
	"github.com/replenish/replenish/internal/table/layout"
)

// Question is one thing to settle. Its answer is an option's value under Key, or something typed under Other.
type Question struct {
	Key, Title, Text string
	Options          []Option
	// Several options may be chosen. Menu is for a long list, of which one is.
	Several, Menu bool
	Other         Other
}

// Option is one answer.
type Option struct{ Label, Value string }

// Other is a field for an answer that no option has. Type is HTML's.
type Other struct{ Key, Label, Type string }

// Formats are the questions about how a file is written that have the same options for any file.
var Formats = []Question{
	{Key: string(config.SetDecimal), Title: "Which is the decimal mark?", Options: []Option{
		{"A point: 1,234.5", "."}, {"A comma: 1.234,5", ","},
	}},
	{Key: string(config.SetDateOrder), Title: "Which comes first in a date?", Options: []Option{
		{"The day: 31/12/2026", "dmy"}, {"The month: 12/31/2026", "mdy"},
	}},
	{Key: string(config.SetEncoding), Title: "Which alphabet is the file in?", Menu: true, Options: []Option{
		{"Western European (Windows-1252)", "windows-1252"},
		{"Central European (Windows-1250)", "windows-1250"},
		{"Cyrillic (Windows-1251)", "windows-1251"},
		{"Greek (Windows-1253)", "windows-1253"},
		{"Turkish (Windows-1254)", "windows-1254"},
		{"Hebrew (Windows-1255)", "windows-1255"},
		{"Arabic (Windows-1256)", "windows-1256"},
		{"Baltic (Windows-1257)", "windows-1257"},
		{"Vietnamese (Windows-1258)", "windows-1258"},
		{"Thai (Windows-874)", "windows-874"},
		{"Japanese (Shift JIS)", "shift_jis"},
		{"Simplified Chinese (GB18030)", "gb18030"},
		{"Traditional Chinese (Big5)", "big5"},
		{"Korean (EUC-KR)", "euc-kr"},
		{"Western European (older Mac)", "macintosh"},
		{"Unicode (UTF-16LE)", "utf-16le"},
		{"Unicode (UTF-16BE)", "utf-16be"},
		{"Unicode (UTF-8)", "utf-8"},
	}},
}

// question turns a refusal into questions about a file, or else into its problem.
func (r *reviewer) question(ctx context.Context, kind config.FileKind, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	report := r.report(kind)
	// Once today's file has been read, a doubt about how one is written is about a file that the source already had.
	unread := report != nil && report.shape == ""
	var asked []Question
	for _, u := range config.UnsettledIn(err) {
		switch {
		case u.Setting == config.SetScope:
			r.Questions = []Question{r.scopeQuestion(u)} // one answer serves for every file
			return nil
		case unread || u.Setting == config.SetConfirmed || u.Setting == config.SetChannel:
			asked = append(asked, r.settingQuestion(kind, u))
		}
	}
	if columns, ok := errors.AsType[*layout.Question](err); ok && unread {
		asked = append(asked, columnQuestions(report, columns)...)
	}
	if other, ok := errors.AsType[*layout.OtherReport](err); ok && unread && other.Anyway().Columns != nil {
		anyway := other.Anyway()
		asked = append(asked, Question{
			Key: key(kind, "columns.0"), Title: "Is this the right file?", Text: r.plain(other.Error()), Several: true,
			Options: []Option{{"Yes: " + strings.TrimPrefix(anyway.Meaning, "if "), columnsValue(anyway.Columns)}},
		})
	}
	if wipe, ok := errors.AsType[*demand.WipeError](err); ok {
		q := confirmation(kind, r.plain(wipe.Error()))
		q.Options[0].Label, q.Other = "Yes: replace the sales that are stored", furtherChannel
		asked = append(asked, q)
	}
	switch {
	case report != nil && asked != nil:
		report.Questions = append(report.Questions, asked...)
	case unread && errors.Is(err, table.ErrEmpty):
		report.Problem = "The file has no rows. Export it again."
	case unread:
		report.Problem = r.plain(strings.TrimPrefix(r.shorten(err.Error()), report.Name+": "))
	case errors.Is(err, fs.ErrNotExist):
		r.Problems = append(r.Problems, r.plain(err.Error())+" The source was reading that file: upload it again, or stop using it.")
	default:
		r.Problems = append(r.Problems, r.plain(err.Error()))
	}
	return nil
}

func (r *reviewer) settingQuestion(kind config.FileKind, u *config.Unsettled) (q Question) {
	switch u.Setting {
	case config.SetConfirmed:
		return confirmation(kind, r.plain(u.Doubt))
	case config.SetChannel:
		return Question{Title: "Which sales are these?", Text: r.plain(u.Doubt), Other: furtherChannel}
	case config.SetTimeZone:
		q = Question{Title: "Which time zone are its times in?", Other: Other{key(kind, u.Setting), "A name such as Europe/Berlin, or UTC", "text"}}
	case config.SetSheet:
		q = Question{Title: "Which sheet has the " + string(kind) + "?"}
		for _, name := range u.Options {
			q.Options = append(q.Options, Option{name, name})
		}
	default:
		q = Formats[slices.IndexFunc(Formats, func(q Question) bool { return q.Key == string(u.Setting) })]
	}
	q.Key, q.Text = key(kind, u.Setting), r.plain(strings.NewReplacer("--sheet", "the sheet", "--decimal", "the decimal mark").Replace(u.Doubt))
	return q
}

func (r *reviewer) scopeQuestion(u *config.Unsettled) Question {
	q := Question{Key: scopeAnswer, Title: "Plan each location, or their total?", Text: r.plain(u.Doubt)}
	if u.Options != nil {
		q.Options = append(q.Options, Option{"Each location by itself: a level applies at every one", string(config.ScopeLocation)})
	} else {
		q.Text += " To plan each location, export it with the stock's own locations."
	}
	q.Options = append(q.Options, Option{"The total of all locations", string(config.ScopeTotal)})
	return q
}

func confirmation(kind config.FileKind, doubt string) Question {
	return Question{
		Key: key(kind, config.SetConfirmed), Title: "Is this the right file?", Text: strings.TrimSpace(doubt), Several: true,
		Options: []Option{{"Yes: the file is right, so use it", "yes"}},
	}
}

var furtherChannel = Other{key(config.SalesFile, "new_channel"), "Or they are from another shop or channel, to be added on. Name it", "text"}

func channelQuestion(channels []config.Channel) Question {
	q := Question{Key: key(config.SalesFile, config.SetChannel), Title: "Which sales are these?", Text: "They replace what their channel has for the same days.", Other: furtherChannel}
	for _, channel := range channels {
		q.Options = append(q.Options, Option{"More of the sales so far" + phrase.Label(" of ", channel), "=" + string(channel)})
	}
	return q
}

func columnQuestions(report *Report, asked *layout.Question) (all []Question) {
	for i, doubt := range asked.Doubts {
		q := Question{Key: key(report.Kind, "columns."+strconv.Itoa(i)), Text: present.WithoutFlags(doubt.Text), Several: doubt.Kind == layout.Unknown && doubt.Likely.Flag()}
		if doubt.Kind == layout.Unknown {
			q.Title = "What does " + strconv.Quote(doubt.Headers[0]) + " mean?"
		} else {
			q.Title = "Which column has the " + fieldWords(string(doubt.Likely)) + "?"
		}
		for _, choice := range doubt.Choices {
			label := strings.TrimPrefix(strings.TrimPrefix(choice.Meaning, "if "), "to ")
			q.Options = append(q.Options, Option{phrase.Upper(label), columnsValue(choice.Columns)})
		}
		if q.Menu = doubt.Kind == layout.Missing || doubt.Kind == layout.Absent; q.Menu {
			for _, header := range report.Unread {
				value := columnsValue(config.Columns{string(doubt.Likely): {header}})
				if !slices.ContainsFunc(q.Options, func(o Option) bool { return o.Value == value }) {
					q.Options = append(q.Options, Option{header, value})
				}
			}
		}
		all = append(all, q)
	}
	return all
}

func columnsValue(columns config.Columns) string {
	text, _ := json.Marshal(columns) // plain data
	return string(text)
}

// shorten calls our copies by their names alone.
func (r *reviewer) shorten(text string) string {
	separator := regexp.QuoteMeta(string(filepath.Separator))
	return regexp.MustCompile(regexp.QuoteMeta(r.folder())+separator+ours+separator).ReplaceAllString(text, "")
}

// plain makes sentences for the page of a message for a terminal.
func (r *reviewer) plain(text string) string {
	text = strings.TrimSuffix(present.WithoutFlags(strings.ReplaceAll(r.shorten(text), "\n", ". ")), ".") + "."
	if first, _, _ := strings.Cut(text, " "); strings.Contains(first, ".") { // a file's name
		return text
	}
	return phrase.Upper(text)
}
