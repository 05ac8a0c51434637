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
	"github.com/replenish/replenish/internal/report"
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
	// shown is the decision that the planner was looking at.
	shown schemas.DecisionID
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
	name, _, _ := r.BasicAuth()
	done := 0
	for _, id := range ids {
		p := picked{by: worklist.Signature{Who: cmp.Or(name, s.Who), Why: strings.TrimSpace(r.PostForm.Get("why"))}}
		if p.shown, err = parseID(id); err != nil {
			return said, err
		}
		var did string
		if p.Entry, err = s.Worklist.FindByDecision(r.Context(), p.shown); err == nil {
			did, err = act(p)
		}
		switch {
		case worklist.Refused(err):
			said.Refused = append(said.Refused, err.Error())
		case err != nil:
			return said, err
		default:
			if done, said.Done = done+1, did; done > 1 {
				said.Done = verb + " " + schemas.Count(done, "item") + "."
			}
		}
	}
	return said, nil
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

func (s *server) take(r *http.Request) (notice, error) {
	due, err := s.date(r, "due")
	if err != nil {
		return notice{}, err
	}
	if !due.IsZero() {
		due = worklist.DueOn(due)
	}
	return s.forPicked(r, "Took", func(p picked) (string, error) {
		// A quantity that was cleared must not fall back to the recommended one.
		quantity, err := schemas.ParseNumber(strings.TrimSpace(r.PostForm.Get("quantity." + p.shown.String())))
		if err != nil {
			return "", fmt.Errorf("%s: %w", p.Item, worklist.ErrBadQuantity)
		}
		seenTake, _ := strconv.ParseInt(r.PostForm.Get("take."+p.shown.String()), 10, 64)
		take, err := s.Worklist.Take(r.Context(), p.Entry, worklist.Taking{
			Seen: p.shown, SeenTake: ledger.MarkID(seenTake), Quantity: quantity, Due: due, Ref: strings.TrimSpace(r.PostForm.Get("ref")), Signature: p.by,
		})
		if err != nil {
			return "", err
		}
		did := fmt.Sprintf("Took %s of %s, due %s.", quantity, p.Item, report.Day(take.Due, s.Zone))
		if take.Remainder.Given() {
			did += fmt.Sprintf(" That does not clear its reorder point, so %s more stay open.", take.Remainder)
		}
		return did, nil
	})
}

func (s *server) snooze(r *http.Request) (notice, error) {
	until, err := s.date(r, "until")
	if err != nil || until.IsZero() {
		return notice{Refused: []string{"Choose the day on which to show it again."}}, err
	}
	return s.forPicked(r, "Snoozed", func(p picked) (string, error) {
		return fmt.Sprintf("Snoozed %s until %s.", p.Item, report.When(until, s.Zone)), s.Worklist.Snooze(r.Context(), p.Entry, until, p.by)
	})
}

func (s *server) cancelTake(r *http.Request) (notice, error) {
	return s.forPicked(r, "Cancelled the takes of", func(p picked) (string, error) {
		return fmt.Sprintf("Cancelled the take of %s.", p.Item), s.Worklist.CancelTake(r.Context(), p.Entry, p.by)
	})
}

func (s *server) cancelSnooze(r *http.Request) (notice, error) {
	return s.forPicked(r, "Woke", func(p picked) (string, error) {
		return fmt.Sprintf("%s is no longer snoozed.", p.Item), s.Worklist.CancelSnooze(r.Context(), p.Entry, p.by)
	})
}

func (s *server) forget(r *http.Request) (notice, error) {
	return s.forPicked(r, "Forgot", func(p picked) (string, error) {
		return fmt.Sprintf("Forgot %s until the source lists it again.", p.Item), s.Worklist.Forget(r.Context(), []worklist.Entry{p.Entry}, p.by)
	})
}
