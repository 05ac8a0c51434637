package web

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/present"
	"github.com/replenish/replenish/schemas"
)

const heldExamples = 5

type heldView struct {
	frame
	Groups []heldGroup
}

type heldGroup struct {
	present.Hold
	Examples []*ledger.Standing
	// Doubt is set for the holds that a planner can release by vouching for the source.
	Doubt string
}

func (s *server) held(w http.ResponseWriter, r *http.Request) (err error) {
	var v heldView
	if v.frame, err = s.frame(r, "/held", "Held"); err != nil {
		return err
	}
	for _, source := range v.Sources {
		for _, hold := range source.Holds {
			examples, err := hold.Items(r.Context(), s.Worklist, heldExamples)
			if err != nil {
				return err
			}
			group := heldGroup{Hold: hold, Examples: examples}
			if hold.Reason == schemas.SourceSuspect {
				group.Doubt = source.Doubt
			}
			v.Groups = append(v.Groups, group)
		}
	}
	slices.SortStableFunc(v.Groups, func(a, b heldGroup) int { return b.Count - a.Count })
	return s.render(w, http.StatusOK, "held.html", v)
}

const (
	// maxNamed is the largest group that a signal names item by item. A larger one wakes every hold
	// of its source.
	maxNamed = 500
	// checkPatience is how long "check again" waits, so that the next page shows what came of it.
	checkPatience = 5 * time.Second
)

// checkAgain sends fresh-snapshot for one item, or for the items that are held for one cause.
func (s *server) checkAgain(r *http.Request) (notice, error) {
	ctx := r.Context()
	source, items, count, err := s.toCheck(r)
	if err != nil || count == 0 {
		return notice{Done: "Nothing is held for that cause any more."}, err
	}
	since, err := s.Worklist.Ledger.Next(ctx)
	if err != nil {
		return notice{}, err
	}
	if err := s.signal(ctx, source, items); err != nil {
		return notice{Refused: []string{err.Error()}}, nil //nolint:nilerr // it is shown on the page
	}
	for deadline := time.Now().Add(checkPatience); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		if outcome, err := s.checked(ctx, source, items, since); err != nil || outcome != "" {
			return notice{Done: outcome}, err
		}
	}
	return notice{Done: "The signal was sent, and the stock is being read again. Reload in a moment to see the result."}, nil
}

func (s *server) toCheck(r *http.Request) (source schemas.SourceName, items []schemas.Item, count int, err error) {
	ctx := r.Context()
	if r.PostForm.Has("only") {
		e, err := s.entry(ctx, r.PostForm.Get("only"))
		return e.Source, []schemas.Item{e.Item}, 1, err
	}
	source = schemas.SourceName(r.PostForm.Get("source"))
	if _, err := s.Worklist.Ledger.Settings(ctx, source); err != nil {
		return source, nil, 0, err
	}
	holds, err := present.Holds(ctx, s.Worklist, source)
	i := slices.IndexFunc(holds, func(h present.Hold) bool { return string(h.Reason) == r.PostForm.Get("reason") })
	if err != nil || i < 0 {
		return source, nil, 0, err
	}
	if holds[i].Count > maxNamed {
		return source, nil, holds[i].Count, nil
	}
	members, err := holds[i].Items(ctx, s.Worklist, maxNamed)
	for _, member := range members {
		items = append(items, member.Item)
	}
	return source, items, len(items), err
}

// checked says what came of a signal, or nothing while some of its items are still to be read.
func (s *server) checked(ctx context.Context, source schemas.SourceName, items []schemas.Item, since ledger.Sequence) (string, error) {
	if items == nil {
		if unread, err := s.Worklist.Ledger.HeldUnreadSince(ctx, source, since); err != nil || unread {
			return "", err
		}
		return "Checked every held item of " + string(source) + " again.", nil
	}
	standings, err := s.Worklist.Ledger.Standings(ctx, source, items)
	tally := map[schemas.Outcome]int{}
	for _, standing := range standings {
		if standing.ReadOrder < since {
			return "", err
		}
		tally[standing.Outcome()]++
	}
	said, separator := "Checked "+schemas.Count(len(items), "item")+" again", ": "
	for _, outcome := range schemas.Outcomes {
		if tally[outcome] > 0 {
			said, separator = said+separator+schemas.Grouped(tally[outcome])+" "+afterCheck[outcome], ", "
		}
	}
	return said + ".", err
}

var afterCheck = map[schemas.Outcome]string{
	schemas.Accept: "to order", schemas.Hold: "held", schemas.NoReplenishment: "with enough stock", schemas.Excluded: "excluded",
}
