package web

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"path/filepath"
	"slices"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/present/phrase"
	"github.com/replenish/replenish/internal/server/upload"
	"github.com/replenish/replenish/schemas"
)

// slot is where one kind of file is chosen.
type slot struct {
	Kind        config.FileKind
	Title, Hint string
	// InUse says what the source reads now.
	InUse []string
}

var slots = []slot{
	{Kind: config.StockFile, Title: "Stock", Hint: "What is on hand, with a row for each item. It is the only file that you need."},
	{Kind: config.SalesFile, Title: "Sales", Hint: "What has sold, by date, to forecast from. Only each item's daily totals are kept."},
	{Kind: config.OrdersFile, Title: "Purchase orders", Hint: "What is on order and when it is due. Send it with each day's stock."},
	{Kind: config.LevelsFile, Title: "Levels", Hint: "Each item's min and max, pack size, lead time or supplier, if the stock file lacks them."},
	{Kind: config.SuppliersFile, Title: "Suppliers", Hint: "Each supplier's minimum order value, lead time, order days and currency."},
}

type uploadView struct {
	frame
	Source schemas.SourceName
	// Known is false for a source that is yet to be made. Free is a name for one.
	Known  bool
	Others []schemas.SourceName
	Free   schemas.SourceName
	Slots  []slot
	// Review is nil before any file has been sent.
	Review *upload.Review
}

// MaxBytes lets the browser refuse a file before it is sent.
func (uploadView) MaxBytes() int { return upload.MaxBytes }

// Formats are the questions that any file can be asked.
func (uploadView) Formats() []upload.Question { return upload.Formats }

// TitleOf is the page's name for a kind of file.
func (uploadView) TitleOf(kind config.FileKind) string {
	return slots[slices.IndexFunc(slots, func(s slot) bool { return s.Kind == kind })].Title
}

func (s *server) uploadView(r *http.Request, name schemas.SourceName, title string) (v uploadView, err error) {
	open, free, err := s.Inbox.Sources(r.Context())
	if err != nil {
		return v, err
	}
	if v.Source, v.Free, v.Slots = name, free, slices.Clone(slots); name == "" && len(open) > 0 {
		v.Source = open[0].Name
	} else if name == "" {
		v.Source = free
	}
	for _, settings := range open {
		if settings.Name != v.Source {
			v.Others = append(v.Others, settings.Name)
			continue
		}
		for i := range v.Slots {
			v.Known, v.Slots[i].InUse = true, s.inUse(settings, v.Slots[i].Kind)
		}
	}
	v.frame, err = s.frame(r, UploadPath, title)
	return v, err
}

func (s *server) inUse(settings config.Settings, kind config.FileKind) (files []string) {
	add := func(path string, channel config.Channel) {
		i := slices.IndexFunc(settings.Flags.Uploads, func(u config.Upload) bool { return u.Kind == kind && u.Path == path && u.Channel == channel })
		if i >= 0 {
			last := settings.Flags.Uploads[i]
			files = append(files, last.Name+phrase.Label(" for ", channel)+", uploaded "+schemas.Spoken(max(0, s.Worklist.Now().Sub(last.At)))+" ago")
		} else if path != "" {
			files = append(files, filepath.Base(path)+phrase.Label(" for ", channel)+", read from "+filepath.Dir(path))
		}
	}
	switch kind {
	case config.StockFile:
		add(settings.Source.File, "")
	case config.LevelsFile:
		add(settings.Policy.File, "")
	case config.SuppliersFile:
		add(settings.Suppliers, "")
	case config.OrdersFile:
		if settings.Orders != nil {
			add(settings.Orders.File, "")
		}
	case config.SalesFile:
		for channel, in := range settings.Demand {
			add(in.File, channel)
		}
	}
	slices.Sort(files)
	return files
}

func (s *server) uploadForm(w http.ResponseWriter, r *http.Request) error {
	name := schemas.SourceName(r.URL.Query().Get("source"))
	if name.Check() != nil {
		name = ""
	}
	v, err := s.uploadView(r, name, "Upload")
	if err != nil {
		return err
	}
	return s.render(w, http.StatusOK, "upload form", v)
}

func (s *server) uploadReview(w http.ResponseWriter, r *http.Request) error {
	review, err := s.Inbox.Review(upload.DraftID(r.URL.Query().Get("draft")))
	if errors.Is(err, upload.ErrGone) {
		return s.goOn(w, r, uploadGone, UploadPath)
	}
	v, err := s.uploadView(r, review.Source, "Check the files")
	if err != nil {
		return err
	}
	v.Review = review
	return s.render(w, http.StatusOK, "upload review", v)
}

// remedies say what releases a hold, to a planner who uploads and has no flags.
var remedies = map[schemas.Reason]string{
	schemas.EvidenceStale: "A newer export, or a longer limit in the settings.",
	schemas.NoPolicy:      "A reorder point: in the stock file, in a levels file, in the settings or on the item's own page. Or sales to forecast from.",
	schemas.NoLeadTime:    "A lead time: in the settings, in the stock, levels or suppliers file, on the item's own page, or from received purchase orders.",
}

// remedy is the way out of a hold, for a source that is uploaded.
type remedy struct{ Words, Link string }

// remedyFor returns nil unless the reason is a hold and the source's stock is uploaded.
func (s *server) remedyFor(ctx context.Context, source schemas.SourceName, reason schemas.Reason) *remedy {
	settings, err := s.Worklist.Ledger.Settings(ctx, source)
	uploaded := slices.ContainsFunc(settings.Flags.Uploads, func(u config.Upload) bool { return u.Kind == config.StockFile && u.Path == settings.Source.File })
	if err != nil || !uploaded || reason.Outcome() != schemas.Hold {
		return nil
	}
	return &remedy{cmp.Or(remedies[reason], reworded(reason.Meaning().Release)), address(UploadPath, nil, "source", string(source))}
}
