package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/present"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/schemas"
)

// action runs a form, and sends the browser back to where it was with a notice of what happened.
func (s *server) action(act func(*http.Request) (notice, error)) http.Handler {
	return s.page(func(w http.ResponseWriter, r *http.Request) error {
		if err := r.ParseForm(); err != nil {
			if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
				return err
			}
			return refuse(http.StatusBadRequest, "The form cannot be read.")
		}
		said, err := act(r)
		if err != nil {
			return err
		}
		said.draft = s.draftOf(r, said)
		back, err := url.Parse(r.PostForm.Get("back"))
		if err != nil || !slices.Contains([]string{"/held", "/item", taken.path, snoozed.path, allItems.path, toOrder.path}, back.Path) {
			back = &url.URL{Path: toOrder.path}
		}
		http.Redirect(w, r, address(back.Path, back.Query(), noticeParameter, s.notices.put(said)), http.StatusSeeOther)
		return nil
	})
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

// picked is one item of a form.
type picked struct {
	worklist.Entry
	// shown is what the planner was looking at.
	shown worklist.Sight
	by    worklist.Signature
}

// forPicked acts on the row whose own button was pressed, or else on the rows that are ticked. One
// that is refused does not stop the others. Act says what it did to one item; verb, to several.
func (s *server) forPicked(r *http.Request, verb string, act func(picked) (string, error)) (said notice, err error) {
	ids := r.PostForm["only"]
	if len(ids) == 0 {
		ids = r.PostForm["pick"]
	}
	if len(ids) == 0 {
		return notice{Refused: []string{"Tick the items first."}}, nil
	}
	if len(ids) > pageSize {
		return said, refuse(http.StatusBadRequest, "A form acts on at most %d items.", pageSize)
	}
	for _, id := range ids {
		p := picked{by: worklist.Signature{Who: s.who(r), Why: strings.TrimSpace(r.PostForm.Get("why"))}}
		if p.shown.Decision, err = parseID(id); err != nil {
			return said, err
		}
		_ = p.shown.LastTake.UnmarshalText([]byte(r.PostForm.Get("take." + id))) // An item with no take has no such field.
		var did string
		if p.Entry, err = s.Worklist.FindByDecision(r.Context(), p.shown.Decision); err == nil {
			did, err = act(p)
		}
		if err != nil {
			if err := said.refuse(err, id); err != nil {
				return said, err
			}
		} else if said.acted, said.Done = append(said.acted, id), did; len(said.acted) > 1 {
			said.Done = verb + " " + schemas.Count(len(said.acted), "item") + "."
		}
	}
	return said, nil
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
	return s.forPicked(r, "Snoozed", func(p picked) (string, error) {
		return fmt.Sprintf("Snoozed %s until %s.", p.Item, present.When(until, s.Zone)), s.Worklist.Snooze(r.Context(), p.Entry, until, p.by)
	})
}

func (s *server) cancelSnooze(r *http.Request) (notice, error) {
	return s.forPicked(r, "Woke", func(p picked) (string, error) {
		seen, _ := strconv.ParseInt(r.PostForm.Get("snooze."+p.shown.Decision.String()), 10, 64)
		return fmt.Sprintf("%s is no longer snoozed.", p.Item), s.Worklist.CancelSnooze(r.Context(), p.Entry, ledger.MarkID(seen), p.by)
	})
}

func (s *server) forget(r *http.Request) (notice, error) {
	return s.forPicked(r, "Forgot", func(p picked) (string, error) {
		receipt, err := worklist.Only(s.Worklist.ForgetMissing(r.Context(), []worklist.Entry{p.Entry}, []worklist.Sight{p.shown}, p.by))
		return present.Done(receipt, s.Zone), err
	})
}
