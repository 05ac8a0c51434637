package ledger

import (
	"context"

	"github.com/replenish/replenish/schemas"
)

// Cause is the holds of one source and reason, with the first few of them.
type Cause struct {
	schemas.HoldCount
	First []*Standing
}

// Causes groups the holds that a filter picks and that are not snoozed. Unlike Cohorts, it reads each of them.
func (r reader) Causes(ctx context.Context, f Filter, first int) ([]Cause, error) {
	f.Outcome = schemas.Hold
	where, args := f.where()
	where, args = fromItems+where+` AND (s.id IS NULL OR s.due <= ?)`, append(args, nanos(f.Now))
	counts, err := Collect(stream(ctx, r, scanHoldCount, `SELECT i.source, i.reason, COUNT(*), MIN(i.held_since)`+where+` GROUP BY i.source, i.reason ORDER BY 1, 2`, args...))
	causes := make([]Cause, len(counts))
	for i, count := range counts {
		if causes[i].HoldCount = count; err == nil {
			causes[i].First, err = Collect(stream(ctx, r, scanStanding, `SELECT `+prefixed("i", standingColumns)+where+` AND i.source = ? AND i.reason = ? LIMIT ?`, append(args, count.Source, count.Reason, first)...))
		}
	}
	return causes, err
}
