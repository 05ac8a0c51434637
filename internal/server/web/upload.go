package web

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"mime/multipart"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/server/listen"
	"github.com/replenish/replenish/internal/server/upload"
	"github.com/replenish/replenish/schemas"
)

// UploadPath takes files, and so limits its own body.
const UploadPath = "/upload"

const (
	// uploadPatience is how long files may take to arrive.
	uploadPatience = 30 * time.Minute
	// runPatience is how long an upload waits for its list, before it shows the progress instead.
	runPatience = 2 * time.Second
)

// withUploads adds the pages that need no terminal, and opens on the first of them while there is no source.
func (s *server) withUploads(mux *http.ServeMux) http.Handler {
	if s.Inbox == nil {
		return mux
	}
	mux.Handle("GET "+UploadPath, s.page(s.uploadForm))
	mux.Handle("POST "+UploadPath, s.page(s.upload))
	mux.Handle("GET /upload/review", s.page(s.uploadReview))
	mux.Handle("POST /upload/discard", s.page(s.discardUpload))
	mux.Handle("GET /upload/run", s.page(s.uploadRun))
	s.routeBacktest(mux)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/" && r.Method == http.MethodGet {
			if sources, err := s.Worklist.Ledger.Sources(r.Context()); err == nil && len(sources) == 0 {
				s.page(s.uploadForm).ServeHTTP(w, r)
				return
			}
		}
		mux.ServeHTTP(w, r)
	})
}

// goOn sends the browser to a page, with a notice.
func (s *server) goOn(w http.ResponseWriter, r *http.Request, said notice, path string, pairs ...string) error {
	http.Redirect(w, r, address(path, nil, append(pairs, noticeParameter, s.notices.put(said))...), http.StatusSeeOther)
	return nil
}

// upload takes files, answers about them, or both.
func (s *server) upload(w http.ResponseWriter, r *http.Request) error {
	if r.ContentLength > int64(len(upload.Kinds))*upload.MaxBytes+listen.MaxBodyBytes {
		return refuse(http.StatusRequestEntityTooLarge, "A file may be at most %d GiB. Nothing was changed.", upload.MaxBytes>>30)
	}
	parts, err := r.MultipartReader()
	if err != nil {
		return refuse(http.StatusBadRequest, "The form cannot be read.")
	}
	_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(uploadPatience)) // the server's own limit then stands
	form := upload.Form{Who: s.who(r), Answers: url.Values{}}
	if err := s.receive(parts, &form); err != nil {
		s.Inbox.Drop(form.Files...)
		return s.refuseUpload(r, err)
	}
	_ = http.NewResponseController(w).SetReadDeadline(time.Time{})
	form.Draft, form.Use = upload.DraftID(form.Answers.Get("draft")), form.Answers.Has("use")
	form.Source = cmp.Or(schemas.SourceName(strings.TrimSpace(form.Answers.Get("source"))), config.DefaultSource)
	if form.Draft == "" && len(form.Files) == 0 && !form.Answers.Has("settings") && !form.Answers.Has("remove") {
		return s.goOn(w, r, notice{Refused: []string{"Choose a file first."}}, UploadPath, "source", string(form.Source))
	}
	outcome, err := s.Inbox.Submit(r.Context(), form)
	if mistake, ok := errors.AsType[config.InputError](err); ok {
		return s.goOn(w, r, notice{Refused: []string{"Nothing was changed: " + mistake.Error() + "."}}, UploadPath)
	}
	switch {
	case errors.Is(err, upload.ErrGone):
		return s.goOn(w, r, uploadGone, UploadPath)
	case errors.Is(err, upload.ErrNotStarted):
		return refuse(http.StatusServiceUnavailable, "The files were kept, but the run could not be started. It starts once Temporal can be reached.")
	case errors.Is(err, ledger.ErrOvertaken):
		return refuse(http.StatusConflict, "The stored sales changed while these were being read. The other files were kept: upload the sales again.")
	case err != nil:
		return err
	case outcome.Draft != "":
		http.Redirect(w, r, address("/upload/review", nil, "draft", string(outcome.Draft)), http.StatusSeeOther)
	default:
		http.Redirect(w, r, address("/upload/run", nil, "source", string(outcome.Source), "id", string(outcome.Workflow)), http.StatusSeeOther)
	}
	return nil
}

var uploadGone = notice{Refused: []string{"That upload is no longer waiting: it was used, discarded or replaced, or left for half an hour. These are the files in use."}}

// receive reads the form as it arrives, since the standard parser would leave sales in a temporary file.
func (s *server) receive(parts *multipart.Reader, form *upload.Form) error {
	const mostParts = 1000
	var kinds []config.FileKind
	for n, room := 0, int64(listen.MaxBodyBytes); ; n++ {
		part, err := parts.NextPart()
		if errors.Is(err, io.EOF) && errors.Unwrap(err) == nil { // a wrapped one is a form that broke off
			return nil
		} else if err != nil {
			return err
		}
		if kind := config.FileKind(part.FormName()); part.FileName() != "" {
			if !slices.Contains(upload.Kinds, kind) || slices.Contains(kinds, kind) {
				return refuse(http.StatusBadRequest, "An upload takes one file each of stock, sales, orders, levels and suppliers. Nothing was changed.")
			}
			file, err := s.Inbox.Receive(kind, part.FileName(), part)
			if err != nil {
				return err
			}
			kinds, form.Files = append(kinds, kind), append(form.Files, file)
			continue
		}
		value, err := io.ReadAll(io.LimitReader(part, room+1))
		if room -= int64(len(value) + len(part.FormName())); err != nil || room < 0 || n > mostParts {
			return cmp.Or(err, error(&http.MaxBytesError{Limit: listen.MaxBodyBytes}))
		}
		form.Answers.Add(part.FormName(), string(value))
	}
}

func (s *server) refuseUpload(r *http.Request, err error) error {
	_, refused := errors.AsType[refusal](err)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); refused || tooLarge {
		return err
	}
	if _, mistake := errors.AsType[config.InputError](err); mistake {
		return refuse(http.StatusRequestEntityTooLarge, "Nothing was changed: %s.", err)
	}
	if disk, ok := errors.AsType[*fs.PathError](err); ok {
		s.Log.ErrorContext(r.Context(), "an upload could not be stored", "error", err)
		return refuse(http.StatusInsufficientStorage, "The file could not be stored: %s. Nothing was changed.", disk.Err)
	}
	return refuse(http.StatusBadRequest, "The upload broke off before its end. Nothing was changed; send it again.")
}

func (s *server) discardUpload(w http.ResponseWriter, r *http.Request) error {
	s.Inbox.Discard(upload.DraftID(r.URL.Query().Get("draft")))
	return s.goOn(w, r, notice{Done: "The upload was discarded, and nothing was changed."}, UploadPath, "source", r.URL.Query().Get("source"))
}

type runView struct {
	frame
	Decided, Expected int
}

// uploadRun shows a run's progress, and goes on to the list when it has ended.
func (s *server) uploadRun(w http.ResponseWriter, r *http.Request) (err error) {
	ctx, source := r.Context(), schemas.SourceName(r.URL.Query().Get("source"))
	if _, err := s.Worklist.Ledger.Settings(ctx, source); err != nil {
		return err
	}
	var run ledger.Run
	for deadline := time.Now().Add(runPatience); run.EndedAt.IsZero() && time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		if run, err = s.Inbox.Run(ctx, source, schemas.WorkflowID(r.URL.Query().Get("id"))); err != nil {
			return err
		}
	}
	decided, held, err := s.Worklist.Ledger.Progress(ctx, run.ID)
	switch {
	case err != nil:
		return err
	case run.EndedAt.IsZero():
		v := runView{Decided: decided, Expected: run.Expected}
		if v.frame, err = s.frame(r, UploadPath, "Deciding"); err != nil {
			return err
		}
		w.Header().Set("Refresh", "1")
		return s.render(w, http.StatusOK, "upload run", v)
	case run.Problem != "":
		return s.goOn(w, r, notice{Refused: []string{"The run stopped: " + run.Problem}}, UploadPath, "source", string(source))
	}
	open, err := s.Worklist.Count(ctx, ledger.Filter{Source: source, Open: true})
	if err != nil {
		return err
	}
	said := "Read " + schemas.Count(run.Expected, "item") + ": " + schemas.Grouped(open) + " to order"
	if held > 0 {
		said += ", and " + schemas.Grouped(held) + " held"
	}
	return s.goOn(w, r, notice{Done: said + "."}, "/")
}
