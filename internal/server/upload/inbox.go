// Package upload takes a planner's files from the page, asks what they leave in doubt, and then does
// what run does. Until then they are a draft, of which the ledger knows nothing.
package upload

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"sync"
	"time"

	"github.com/replenish/replenish/internal/app"
	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/schemas"
)

const (
	// draftLife is how long a draft waits for an answer, and maxDrafts how many do.
	draftLife = 30 * time.Minute
	maxDrafts = 4
	// startPatience is how long a worker gets to begin the sweep.
	startPatience = 30 * time.Second
)

// ErrGone means that a draft has been used, discarded or replaced, or has expired.
var ErrGone = errors.New("that upload is no longer waiting")

// Inbox holds the drafts. It is safe for concurrent use.
type Inbox struct {
	App *app.App
	// Start begins a sweep. Aside keeps the watchers from starting their own meanwhile.
	Start func(context.Context, schemas.SourceName, schemas.Once) (schemas.WorkflowID, error)
	Aside func(func() error) error
	// Zone is the one that times are shown in and typed in.
	Zone *time.Location

	mu     sync.Mutex
	drafts []*draft
}

// DraftID names a draft.
type DraftID string

// Form is one press of a button: files, answers, or both.
type Form struct {
	// Draft is empty for a new one, of Source.
	Draft  DraftID
	Source schemas.SourceName
	Files  []*File
	// Answers are by the keys of the questions and the terms.
	Answers url.Values
	Who     string
	// Use says to decide from a draft's files, if they have all been shown and nothing is left to ask.
	Use bool
}

// Outcome is a draft that waits for the planner, or else the sweep that it has become.
type Outcome struct {
	Source   schemas.SourceName
	Draft    DraftID
	Workflow schemas.WorkflowID
}

// Submit takes over the form's files. Files like the last ones, with nothing to ask or to warn of, are used at once.
func (b *Inbox) Submit(ctx context.Context, form Form) (Outcome, error) {
	ctx = context.WithoutCancel(ctx) // a browser that leaves must not cost the draft, or half of a commit
	b.mu.Lock()
	defer b.mu.Unlock()
	d, err := b.draftFor(ctx, form)
	if err != nil {
		b.Drop(form.Files...)
		return Outcome{}, err
	}
	d.expiry.Reset(draftLife)
	refused := d.answer(form.Answers, b.Zone, b.App.Worklist.Now())
	for _, kind := range []config.FileKind{config.FileKind(form.Answers.Get("leave")), config.FileKind(form.Answers.Get("remove"))} {
		if kind != config.StockFile && slices.Contains(Kinds, kind) {
			b.Drop(d.files[kind])
			delete(d.files, kind)
			d.removed[kind] = string(kind) == form.Answers.Get("remove")
		}
	}
	for _, f := range form.Files {
		b.Drop(d.files[f.kind])
		d.files[f.kind], d.removed[f.kind] = f, false
	}
	refused = append(refused, d.describe(form.Answers, form.Files, b.App.Worklist.Now())...)
	r := &reviewer{Inbox: b, draft: d, who: form.Who, Review: &Review{Draft: d.id, Source: d.source, Problems: refused}}
	if err := r.review(ctx); err != nil {
		b.close(d)
		return Outcome{}, err
	}
	stuck := slices.DeleteFunc(slices.Clone(r.Files), func(f *Report) bool { return !f.stuck() })
	r.Files, d.shown = append(stuck, slices.DeleteFunc(r.Files, (*Report).stuck)...), r.Review
	seen := form.Use && form.Draft != "" && len(form.Files) == 0
	if !r.Ready() || !seen && (form.Draft != "" || !r.routine()) {
		return Outcome{Source: d.source, Draft: d.id}, nil
	}
	id, err := b.commit(ctx, d, &r.prepared, r.remembered.Uploads)
	return Outcome{Source: d.source, Workflow: id}, err
}

func (b *Inbox) draftFor(ctx context.Context, form Form) (*draft, error) {
	if form.Draft != "" {
		return b.find(form.Draft)
	}
	if err := b.admit(ctx, form.Source); err != nil {
		return nil, err
	}
	for _, old := range slices.Clone(b.drafts) {
		if old.source == form.Source {
			b.close(old)
		}
	}
	if len(b.drafts) == maxDrafts {
		b.close(b.drafts[0])
	}
	d := &draft{id: DraftID(rand.Text()), source: form.Source, files: map[config.FileKind]*File{}, removed: map[config.FileKind]bool{}, terms: map[string]string{}}
	d.expiry = time.AfterFunc(draftLife, func() { b.Discard(d.id) })
	b.drafts = append(b.drafts, d)
	return d, nil
}

func (b *Inbox) find(id DraftID) (*draft, error) {
	if i := slices.IndexFunc(b.drafts, func(d *draft) bool { return d.id == id }); i >= 0 {
		return b.drafts[i], nil
	}
	return nil, ErrGone
}

// admit refuses a source that a configuration file defines, or defined when it was last run.
func (b *Inbox) admit(ctx context.Context, name schemas.SourceName) error {
	if err := name.Check(); err != nil {
		return config.InputError{Err: err}
	}
	s, err := b.App.Ledger.Settings(ctx, name)
	if _, configured := b.App.Config.Sources[name]; configured || err == nil && s.Flags.File == "" {
		return config.InputError{Err: fmt.Errorf("source %s is set up in the configuration file, so it takes no uploads; give these files another name", name)}
	}
	if errors.Is(err, config.ErrUnknownSource) {
		return nil
	}
	return err
}

// Sources returns those that take uploads, and a name that a new one could have.
func (b *Inbox) Sources(ctx context.Context) (open []config.Settings, free schemas.SourceName, err error) {
	all, err := b.App.Ledger.Sources(ctx)
	for _, source := range all {
		if _, configured := b.App.Config.Sources[source.Name]; !configured && source.Flags.File != "" {
			open = append(open, source.Settings)
		}
	}
	free = config.DefaultSource
	for n := 2; slices.ContainsFunc(all, func(s ledger.Source) bool { return s.Name == free }); n++ {
		free = schemas.SourceName(fmt.Sprintf("stock-%d", n))
	}
	return open, free, err
}

// Review returns a draft as it was last read.
func (b *Inbox) Review(id DraftID) (*Review, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	d, err := b.find(id)
	if err != nil {
		return nil, err
	}
	return d.shown, nil
}

// Discard drops a draft and its files.
func (b *Inbox) Discard(id DraftID) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if d, err := b.find(id); err == nil {
		b.close(d)
	}
}

// Close discards every draft.
func (b *Inbox) Close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	for len(b.drafts) > 0 {
		b.close(b.drafts[0])
	}
}

func (b *Inbox) close(d *draft) {
	d.expiry.Stop()
	b.drafts = slices.DeleteFunc(b.drafts, func(other *draft) bool { return other == d })
	for _, f := range d.files {
		b.Drop(f)
	}
	d.files = nil
}

// ErrNotStarted means that the files are the source's now, and no sweep has begun on them.
var ErrNotStarted = errors.New("the files were kept, but the run could not be started")

// commit turns the source to all its new files with one write, since each has a path of its own.
func (b *Inbox) commit(ctx context.Context, d *draft, p *app.Prepared, replaced []config.Upload) (id schemas.WorkflowID, err error) {
	defer func() {
		b.close(d)
		for _, old := range replaced {
			b.remove(old.Path)
		}
	}()
	err = b.Aside(func() error {
		if err := b.App.Remember(ctx, p); err != nil {
			return err
		}
		ctx, cancel := context.WithTimeout(ctx, startPatience)
		defer cancel()
		if id, err = b.Start(ctx, d.source, p.Once); err != nil {
			b.App.Log.WarnContext(ctx, "an upload's sweep could not be started", "source", d.source, "error", err)
			return ErrNotStarted
		}
		for run := (ledger.Run{}); run.ID == 0 && ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
			run, _ = b.Run(ctx, d.source, id) // the sweep goes on whether or not it is seen to begin
		}
		return nil
	})
	if err == nil {
		b.App.Log.InfoContext(ctx, "an upload started a sweep", "source", d.source, "workflow", id)
	}
	return id, err
}

// Run returns the run of a recent sweep, or the one that took over from it. It is zero until the sweep has begun.
func (b *Inbox) Run(ctx context.Context, source schemas.SourceName, id schemas.WorkflowID) (ledger.Run, error) {
	const recent = 20
	runs, err := b.App.Ledger.Runs(ctx, source, recent)
	i := slices.IndexFunc(runs, func(run ledger.Run) bool { return run.WorkflowID == id })
	if i < 0 {
		return ledger.Run{}, cmp.Or(err, ctx.Err())
	}
	if runs[i].State == schemas.Superseded {
		return runs[0], nil
	}
	return runs[i], nil
}
