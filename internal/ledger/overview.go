package ledger

import (
	"context"
	"slices"
	"time"

	"github.com/replenish/replenish/schemas"
)

// Census counts a source's items.
type Census struct {
	Items, Sufficient, Excluded int
	// Newest is the time of the newest stock that a current decision rests on, or that was read before a hold.
	Newest time.Time
}

// Census reads every item once. An empty source means all. Stock dated after now is not the newest.
func (r reader) Census(ctx context.Context, source schemas.SourceName, now time.Time) (c Census, err error) {
	where, args := Filter{Source: source}.where()
	err = r.row(ctx, `SELECT COUNT(*), COUNT(*) FILTER (WHERE tier = 2), COUNT(*) FILTER (WHERE tier = 3),
		MAX(CASE WHEN as_of BETWEEN 1 AND ? THEN as_of WHEN last_as_of <= ? THEN last_as_of END)
		FROM items i`+where, append([]any{nanos(now), nanos(now)}, args...)...).Scan(&c.Items, &c.Sufficient, &c.Excluded, (*moment)(&c.Newest))
	return c, err
}

// CountMarked counts the items that have an open take, and those that are snoozed. An empty source means all.
func (r reader) CountMarked(ctx context.Context, source schemas.SourceName, now time.Time) (taken, snoozed int, err error) {
	if taken, err = r.Count(ctx, Filter{Source: source, Taken: true, Now: now}); err != nil {
		return 0, 0, err
	}
	where, args := Filter{Source: source}.where()
	snoozed, err = scanOne[int](r.row(ctx, `SELECT COUNT(*) FROM marks m CROSS JOIN items i`+where+`
		AND m.closed_at = 0 AND m.kind = 'snooze' AND m.due > ? AND i.id = m.item`, append(args, nanos(now))...))
	return taken, snoozed, err
}

// Cohort is the holds of one workflow that have the same cause and began together.
type Cohort struct {
	Source schemas.SourceName
	Holder schemas.WorkflowID
	Reason schemas.Reason
	Since  time.Time
	Count  int
}

const notSnoozed = ` AND id NOT IN (SELECT item FROM marks WHERE closed_at = 0 AND kind = 'snooze' AND due > ?)`

// Cohorts returns the holds that are not snoozed, oldest first. It reads only their index.
func (r reader) Cohorts(ctx context.Context, now time.Time) ([]Cohort, error) {
	cohorts, err := Collect(stream(ctx, r, func(row scanner) (c Cohort, err error) {
		err = row.Scan((*text)(&c.Source), (*text)(&c.Holder), (*text)(&c.Reason), (*moment)(&c.Since), &c.Count)
		return c, err
	}, `SELECT source, holder, reason, held_since, COUNT(*) FROM items WHERE tier = 1`+notSnoozed+` GROUP BY source, holder, reason, held_since`, nanos(now)))
	slices.SortStableFunc(cohorts, func(a, b Cohort) int { return a.Since.Compare(b.Since) })
	return cohorts, err
}

// Members returns up to limit of a cohort's items, most urgent first.
func (r reader) Members(ctx context.Context, c Cohort, now time.Time, limit int) ([]*Standing, error) {
	return Collect(stream(ctx, r, scanStanding, `SELECT `+standingColumns+` FROM items
		WHERE tier = 1 AND source = ? AND holder = ? AND reason = ? AND held_since = ?`+notSnoozed+` ORDER BY urgency, sku, location LIMIT ?`,
		c.Source, c.Holder, c.Reason, nanos(c.Since), nanos(now), limit))
}

// IDs returns the items that a filter picks, whatever its page, in no order.
func (r reader) IDs(ctx context.Context, f Filter) ([]ItemID, error) {
	where, args := f.where()
	return Collect(stream(ctx, r, scanOne[ItemID], `SELECT i.id`+fromItems+where, args...))
}

// HeldOrUrgent returns those of the items that are held, or urgent.
func (r reader) HeldOrUrgent(ctx context.Context, ids []ItemID) ([]ItemID, error) {
	return forIDs(ctx, r, scanOne[ItemID], `SELECT id FROM items WHERE id IN %s AND tier < 4 AND (urgent OR tier = 1)`, ids)
}

// Suppliers returns up to limit of the suppliers of accepted items, in order.
func (r reader) Suppliers(ctx context.Context, limit int) ([]string, error) {
	return Collect(stream(ctx, r, scanOne[string], `SELECT DISTINCT supplier FROM items WHERE tier = 0 AND supplier <> '' ORDER BY 1 LIMIT ?`, limit))
}

// AllSuppliers returns each spelling of the suppliers of a source's items, in order.
func (r reader) AllSuppliers(ctx context.Context, source schemas.SourceName) ([]string, error) {
	return Collect(stream(ctx, r, scanOne[string], `SELECT DISTINCT supplier FROM items WHERE source = ? AND tier < 4 AND supplier <> '' ORDER BY 1`, source))
}
