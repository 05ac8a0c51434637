package upload_test

import (
	"context"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/server/upload"
	"github.com/replenish/replenish/internal/worklist/worklisttest"
	"github.com/replenish/replenish/schemas"
)

// tray is an inbox over a real ledger, and the draft that was last shown.
type tray struct {
	*worklisttest.Desk
	t     *testing.T
	inbox *upload.Inbox
	shown *upload.Review
	runs  int
}

func newTray(t *testing.T) *tray {
	y := &tray{Desk: worklisttest.New(t), t: t}
	y.inbox = &upload.Inbox{
		App: y.App(), Zone: time.UTC, Aside: func(change func() error) error { return change() },
		Start: func(context.Context, schemas.SourceName, schemas.Once) (schemas.WorkflowID, error) {
			y.runs++
			y.Sweep()
			return "sweep", nil
		},
	}
	t.Cleanup(y.inbox.Close)
	return y
}

// sent is a file that was saved some time ago. A negative age is a browser that does not say.
type sent struct {
	kind config.FileKind
	text string
	age  time.Duration
}

func stock(text string) sent  { return sent{config.StockFile, text, time.Minute} }
func levels(text string) sent { return sent{config.LevelsFile, text, time.Minute} }
func sales(text string) sent  { return sent{config.SalesFile, text, time.Minute} }
func orders(text string) sent { return sent{config.OrdersFile, text, time.Minute} }

func (y *tray) submit(form upload.Form, files ...sent) (used bool) {
	y.t.Helper()
	if form.Source, form.Who = y.Source, "planner"; form.Answers == nil {
		form.Answers = url.Values{}
	}
	for _, one := range files {
		f, err := y.inbox.Receive(one.kind, string(one.kind)+".csv", strings.NewReader(one.text))
		require.NoError(y.t, err)
		if form.Files = append(form.Files, f); one.age >= 0 {
			form.Answers.Set(string(one.kind)+".saved", strconv.FormatInt(y.Now().Add(-one.age).UnixMilli(), 10))
		}
	}
	outcome, err := y.inbox.Submit(y.t.Context(), form)
	require.NoError(y.t, err)
	if y.shown = nil; outcome.Draft != "" {
		y.shown, err = y.inbox.Review(outcome.Draft)
		require.NoError(y.t, err)
	}
	return outcome.Workflow != ""
}

// send starts a draft, and reports whether it was used at once.
func (y *tray) send(files ...sent) bool {
	y.t.Helper()
	return y.submit(upload.Form{}, files...)
}

func (y *tray) questions() []upload.Question {
	all := y.shown.Questions
	for _, f := range y.shown.Files {
		all = slices.Concat(all, f.Questions)
	}
	return all
}

// said is all that the review has to say.
func (y *tray) said() string {
	text := fmt.Sprint(y.shown.Problems, y.shown.Warnings, y.shown.Questions)
	for _, f := range y.shown.Files {
		text += fmt.Sprint(*f)
	}
	return text
}

// choose answers the question that has an option with these words.
func (y *tray) choose(words string) {
	y.t.Helper()
	require.NotNil(y.t, y.shown, "nothing was asked")
	for _, q := range y.questions() {
		require.NotRegexp(y.t, `--[a-z]`, q.Title+q.Text, "the page has no flags")
		for _, o := range q.Options {
			if strings.Contains(o.Label, words) {
				y.answer(q.Key, o.Value)
				return
			}
		}
	}
	require.Fail(y.t, "no option says "+words, y.said())
}

func (y *tray) answer(key, value string) {
	y.t.Helper()
	require.False(y.t, y.submit(upload.Form{Draft: y.shown.Draft, Answers: url.Values{key: {value}}}))
}

func (y *tray) use() {
	y.t.Helper()
	require.NotNil(y.t, y.shown, "it was used unseen")
	before := y.said()
	require.True(y.t, y.submit(upload.Form{Draft: y.shown.Draft, Use: true}), before)
}

// begin is a first day, on which files are taken as saved.
func (y *tray) begin(files ...sent) {
	y.t.Helper()
	require.False(y.t, y.send(files...))
	y.choose("When the file was saved")
	y.use()
	y.Wait(24 * time.Hour)
}

func (y *tray) settings() config.Settings {
	s, err := y.Ledger.Settings(y.t.Context(), y.Source)
	require.NoError(y.t, err)
	return s
}

// copies are the contents of the files under uploads.
func (y *tray) copies() (texts []string) {
	_ = filepath.WalkDir(filepath.Join(y.App().Dir, "uploads"), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			text, err := os.ReadFile(path)
			require.NoError(y.t, err)
			texts = append(texts, string(text))
		}
		return nil
	})
	return texts
}

// catalogue has items A0, A1 and so on, whose stock differs from day to day.
func catalogue(items, onHand int) string {
	text := "SKU,On hand,Min,Max\n"
	for i := range items {
		text += fmt.Sprintf("A%d,%d,10,50\n", i, onHand+i)
	}
	return text
}

// sold has each item selling the same on each of the last days.
func (y *tray) sold(header string, items, days, units int) string {
	text := header + "\n"
	for day := days; day > 0; day-- {
		for i := range items {
			text += fmt.Sprintf("%s,A%d,%d,Zebedee Quux\n", y.Now().AddDate(0, 0, -day).Format(time.DateOnly), i, units)
		}
	}
	return text
}
