package web

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/schemas"
)

// action runs a form, and sends the browser back to where it was with a notice of what happened.
func (s *server) action(act func(*http.Request) (notice, error)) http.Handler {
	return s.form(func(w http.ResponseWriter, r *http.Request) error {
		said, err := act(r)
		if err != nil {
			return err
		}
		return s.goBack(w, r, said)
	})
}

// form reads a form before its handler does.
func (s *server) form(handle handler) http.Handler {
	return s.page(func(w http.ResponseWriter, r *http.Request) error {
		if err := r.ParseForm(); err != nil {
			return unreadable(err)
		}
		return handle(w, r)
	})
}

func unreadable(err error) error {
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return err
	}
	return refuse(http.StatusBadRequest, "The form cannot be read.")
}

// ownPath matches no address that a browser could take for another site's.
var ownPath = regexp.MustCompile(`^/(?:[a-z]+[a-z/-]*)?$`)

func (s *server) goBack(w http.ResponseWriter, r *http.Request, said notice) (err error) {
	if said.draft, err = s.draftOf(r, said); err != nil {
		return err
	}
	said.From = r.PostForm.Get("back")
	back, err := url.Parse(cmp.Or(said.next, said.From))
	if err != nil || !ownPath.MatchString(back.Path) {
		back = &url.URL{Path: "/"}
	}
	http.Redirect(w, r, address(back.Path, back.Query(), noticeParameter, s.notices.put(said)), http.StatusSeeOther)
	return nil
}

// entry finds an item by the decision that the page showed for it.
func (s *server) entry(ctx context.Context, shown string) (worklist.Entry, error) {
	id, err := parseID(shown)
	if err != nil {
		return worklist.Entry{}, err
	}
	return s.Worklist.FindByDecision(ctx, id)
}

func parseID(text string) (id schemas.DecisionID, err error) {
	if err := id.UnmarshalText([]byte(text)); err != nil {
		return 0, refuse(http.StatusBadRequest, "%v.", err)
	}
	return id, nil
}

// maxRows is the most rows that a form has.
const maxRows = draftRows + 100

// picked is one item of a form.
type picked struct {
	worklist.Entry
	// shown is what the planner was looking at, and key ends the names of its fields.
	shown worklist.Sight
	key   string
}

// selection is the rows that an action is about.
type selection []picked

// picks returns the row whose own button was pressed, or else the rows that are ticked. One that cannot
// be found is refused in the notice.
func (s *server) picks(r *http.Request, said *notice) (rows selection, err error) {
	keys := r.PostForm["only"]
	if len(keys) == 0 {
		keys = r.PostForm["pick"]
	}
	if len(keys) == 0 {
		said.Refused = append(said.Refused, "Tick the items first.")
	}
	ids, err := parseIDs(keys)
	if err != nil {
		return nil, err
	}
	entries, err := s.Worklist.ByDecision(r.Context(), ids)
	for i, id := range ids {
		e, found := entries[id]
		if !found {
			said.Refused = append(said.Refused, "Decision "+id.String()+" is no longer kept. Try again from this page.")
			continue
		}
		p := picked{Entry: e, shown: worklist.Sight{Decision: id}, key: keys[i]}
		_ = p.shown.LastTake.UnmarshalText([]byte(r.PostForm.Get("take." + p.key))) // An item with no take has no such field.
		rows = append(rows, p)
	}
	return rows, err
}

func parseIDs(keys []string) (ids []schemas.DecisionID, err error) {
	if len(keys) > maxRows {
		return nil, refuse(http.StatusBadRequest, "A form acts on at most %d items.", maxRows)
	}
	ids = make([]schemas.DecisionID, len(keys))
	for i, key := range keys {
		if ids[i], err = parseID(key); err != nil {
			return nil, err
		}
	}
	return ids, nil
}

func each[T any](rows selection, of func(picked) T) []T {
	all := make([]T, len(rows))
	for i, row := range rows {
		all[i] = of(row)
	}
	return all
}

// forPicked does one action to a form's rows, so that one Undo reverses it.
func (s *server) forPicked(r *http.Request, act func(selection, []worklist.Entry) (worklist.Result, error)) (said notice, err error) {
	rows, err := s.picks(r, &said)
	if err != nil || len(rows) == 0 {
		return said, err
	}
	result, err := act(rows, each(rows, func(p picked) worklist.Entry { return p.Entry }))
	err = said.report(result, err, each(rows, func(p picked) string { return p.key }), s.Zone)
	return said, err
}

func (s *server) signature(r *http.Request) worklist.Signature {
	return worklist.Signature{Who: s.who(r), Why: strings.TrimSpace(r.PostForm.Get("why"))}
}

func (s *server) who(r *http.Request) string {
	name, _, _ := r.BasicAuth()
	return cmp.Or(name, s.Who)
}

// date reads a date field as the start of that day. An empty one is the zero time.
func (s *server) date(r *http.Request, field string) (time.Time, error) {
	text := r.PostForm.Get(field)
	if text == "" {
		return time.Time{}, nil
	}
	day, err := time.ParseInLocation(time.DateOnly, text, s.Zone)
	if err != nil {
		return day, refuse(http.StatusBadRequest, "%q is not a date such as 2026-10-19. Nothing was changed.", schemas.Clip(text, 40))
	}
	return day, nil
}

func (s *server) snooze(r *http.Request) (notice, error) {
	until, err := s.date(r, "until")
	if err != nil || until.IsZero() {
		return notice{Refused: []string{"Choose the day on which to show it again."}}, err
	}
	return s.forPicked(r, func(_ selection, entries []worklist.Entry) (worklist.Result, error) {
		return s.Worklist.SnoozeAll(r.Context(), entries, until, s.signature(r))
	})
}

func (s *server) cancelSnooze(r *http.Request) (notice, error) {
	return s.forPicked(r, func(rows selection, entries []worklist.Entry) (worklist.Result, error) {
		return s.Worklist.WakeAll(r.Context(), entries, each(rows, func(p picked) ledger.MarkID {
			seen, _ := strconv.ParseInt(r.PostForm.Get("snooze."+p.key), 10, 64)
			return ledger.MarkID(seen)
		}), s.signature(r))
	})
}

func (s *server) forget(r *http.Request) (notice, error) {
	return s.forPicked(r, func(rows selection, entries []worklist.Entry) (worklist.Result, error) {
		return s.Worklist.ForgetMissing(r.Context(), entries, each(rows, func(p picked) worklist.Sight { return p.shown }), s.signature(r))
	})
}
