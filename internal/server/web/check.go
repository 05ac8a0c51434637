package web

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/present"
	"github.com/replenish/replenish/internal/present/phrase"
	"github.com/replenish/replenish/schemas"
)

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
		if outcome, err := s.checked(ctx, source, items, since); err != nil || outcome.Done != "" {
			return outcome, err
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
func (s *server) checked(ctx context.Context, source schemas.SourceName, items []schemas.Item, since ledger.Sequence) (said notice, err error) {
	if items == nil {
		return s.checkedAll(ctx, source, since)
	}
	standings, err := s.Worklist.Ledger.Standings(ctx, source, items)
	tally, explained := map[schemas.Outcome]int{}, map[schemas.Reason]bool{}
	for _, item := range items {
		standing := standings[item]
		if err != nil || standing == nil || standing.ReadOrder < since {
			return notice{}, err
		}
		if tally[standing.Outcome()]++; standing.Outcome() == schemas.Hold && !explained[standing.Reason] {
			explained[standing.Reason], said.Remarks = true, append(said.Remarks, s.stillHeld(ctx, standing))
		}
	}
	var found []string
	for _, outcome := range schemas.Outcomes {
		found = append(found, phrase.If(tally[outcome] > 0, schemas.Grouped(tally[outcome])+" "+afterCheck[outcome]))
	}
	said.Done = "Checked " + schemas.Count(len(items), "item") + " again: " + phrase.Join(", ", found...) + "."
	return said, nil
}

func (s *server) checkedAll(ctx context.Context, source schemas.SourceName, since ledger.Sequence) (said notice, err error) {
	if unread, err := s.Worklist.Ledger.HeldUnreadSince(ctx, source, since); err != nil || unread {
		return said, err
	}
	holds, err := present.Holds(ctx, s.Worklist, source)
	for _, hold := range holds {
		first, err := hold.Items(ctx, s.Worklist, 1)
		if err != nil {
			return said, err
		}
		for _, item := range first {
			said.Remarks = append(said.Remarks, s.stillHeld(ctx, item))
		}
	}
	said.Done = "Checked every held item of " + string(source) + " again: " + cmp.Or(phrase.If(len(holds) == 0, "none"), schemas.Grouped(present.CountHeld(holds))) + " still held."
	return said, err
}

// stillHeld says what was found of an item, and in which files.
func (s *server) stillHeld(ctx context.Context, item *ledger.Standing) string {
	said := item.Item.String() + ": " + item.Detail
	for _, file := range s.awaited(ctx, item.Source, item.Reason) {
		said += phrase.If(!file.Saved.IsZero(), " "+file.Name+" was last saved "+present.When(file.Saved, s.Zone)+".")
	}
	return said
}

var afterCheck = map[schemas.Outcome]string{
	schemas.Accept: "to order", schemas.Hold: "still held", schemas.NoReplenishment: "with enough stock", schemas.Excluded: "excluded",
}
