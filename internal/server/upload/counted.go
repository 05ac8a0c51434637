package upload

import (
	"context"
	"net/url"
	"os"
	"time"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/stages/read"
	"github.com/replenish/replenish/internal/stockfile"
)

// counted is the planner's word on when a file's stock was counted: as it was saved, as when these
// same bytes were last given, or at a time.
type counted struct {
	how string
	at  time.Time
}

const (
	asBefore = "before"
	atTime   = "time"
)

func (c *counted) answer(form url.Values, kind config.FileKind, zone *time.Location, now time.Time) (problem string) {
	how, typed := form.Get(key(kind, "counted")), form.Get(key(kind, "counted_at"))
	switch {
	case typed != "":
		at, err := time.ParseInLocation("2006-01-02T15:04", typed, zone)
		if err != nil || at.After(now) || at.Year() < 1900 {
			return "Give the date and time at which the stock was counted, which cannot be later than now."
		}
		*c = counted{atTime, at}
	case how == config.AsOfNow:
		*c = counted{atTime, now}
	case how == config.AsOfSaved, how == asBefore:
		*c = counted{how: how}
	}
	return ""
}

// dateStock settles the time of a stock file with no time column, or asks for it. The time of the upload
// says nothing, and nor does a new modification time on bytes that have been seen: a download gives one.
func (r *reviewer) dateStock(ctx context.Context, f *File, stock *stockfile.Table) error {
	if stock.HasTime {
		return nil
	}
	earlier, err := r.App.Ledger.Export(ctx, r.Source, stock.Digest)
	if err != nil {
		return err
	}
	before, vouched := earlier.LastSaved, r.remembered.AsOf == config.AsOfSaved
	again := !before.IsZero() && (f.saved.IsZero() || f.saved.After(before))
	switch how := f.counted.how; {
	case how == atTime:
		r.asOf = f.counted.at.UTC().Format(time.RFC3339Nano)
	case how == asBefore && !before.IsZero() && vouched:
		return os.Chtimes(f.path, time.Time{}, before)
	case how == asBefore && !before.IsZero():
		r.asOf = before.UTC().Format(time.RFC3339Nano)
	case !f.saved.IsZero() && (how == config.AsOfSaved || vouched && !again):
		r.asOf = config.AsOfSaved
		return os.Chtimes(f.path, time.Time{}, f.saved)
	case !vouched && !read.StampOf(r.remembered.AsOf, r.remembered.AsOfDigest, stock).AsOf.IsZero():
	default:
		r.ask(f.kind, r.whenQuestion(f, before))
	}
	return nil
}

func (r *reviewer) whenQuestion(f *File, before time.Time) Question {
	q := Question{
		Key: key(f.kind, "counted"), Title: "When was this stock counted?", Text: "The file does not say.",
		Other: Other{Key: key(f.kind, "counted_at"), Label: "Or at this time", Type: "datetime-local"},
	}
	saved := "When the file was saved: " + r.when(f.saved) + ". The same goes for later files"
	if !before.IsZero() {
		q.Text, saved = "It is exactly the file that was read before.", "It is a new export, saved "+r.when(f.saved)+", and no figure has changed"
		q.Options = append(q.Options, Option{"It is that same export, counted " + r.when(before), asBefore})
	}
	if !f.saved.IsZero() {
		q.Options = append(q.Options, Option{saved, config.AsOfSaved})
	}
	q.Options = append(q.Options, Option{"Just now", config.AsOfNow})
	return q
}
