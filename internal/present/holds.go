package present

import (
	"context"
	"slices"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/schemas"
)

// Hold is the items of one source that are held for one reason, and not snoozed.
type Hold struct {
	schemas.HoldCount
	// Release says what ends these holds. Holds sets it, and GroupHolds does not.
	Release string `json:"release"`
	cohorts []ledger.Cohort
}

// releaseSample is how many of a group's items have a say in its Release.
const releaseSample = 50

// Holds groups a source's holds by cause, the largest group first. An empty source means all.
func Holds(ctx context.Context, w *worklist.Worklist, source schemas.SourceName) ([]Hold, error) {
	cohorts, err := w.Ledger.Cohorts(ctx, w.Now())
	holds := GroupHolds(slices.DeleteFunc(cohorts, func(c ledger.Cohort) bool { return source != "" && c.Source != source }))
	for i := 0; i < len(holds) && err == nil; i++ {
		var details []string
		if holds[i].Reason.ReleaseVaries() {
			details, err = w.Ledger.HoldDetails(ctx, holds[i].Source, holds[i].Reason, releaseSample)
		}
		holds[i].Release = holds[i].Reason.Release(details...)
	}
	return holds, err
}

// GroupHolds groups cohorts, which come oldest first, by cause.
func GroupHolds(cohorts []ledger.Cohort) []Hold {
	holds := []Hold{}
	for _, c := range cohorts {
		i := slices.IndexFunc(holds, func(h Hold) bool { return h.Source == c.Source && h.Reason == c.Reason })
		if i < 0 {
			i, holds = len(holds), append(holds, Hold{HoldCount: schemas.HoldCount{Source: c.Source, Reason: c.Reason, Oldest: c.Since}})
		}
		holds[i].Count += c.Count
		holds[i].cohorts = append(holds[i].cohorts, c)
	}
	slices.SortStableFunc(holds, func(a, b Hold) int { return b.Count - a.Count })
	return holds
}

// Items returns up to limit of the items, those held longest first.
func (h Hold) Items(ctx context.Context, w *worklist.Worklist, limit int) (items []*ledger.Standing, err error) {
	for _, cohort := range h.cohorts {
		if len(items) == limit {
			break
		}
		members, err := w.Ledger.Members(ctx, cohort, w.Now(), limit-len(items))
		if err != nil {
			return nil, err
		}
		items = append(items, members...)
	}
	return items, nil
}

// CountHeld adds up the groups.
func CountHeld(holds []Hold) (count int) {
	for _, hold := range holds {
		count += hold.Count
	}
	return count
}
