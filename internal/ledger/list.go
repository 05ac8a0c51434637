package ledger

import (
	"context"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/replenish/replenish/internal/policy"
	"github.com/replenish/replenish/schemas"
)

// Filter picks items. Its zero value picks every item that has not been dropped.
type Filter struct {
	Source  schemas.SourceName
	Outcome schemas.Outcome
	Reason  schemas.Reason
	SKU     schemas.SKU
	// SKUs and Only, unless they are nil, pick those SKUs and those items. Each may have up to 1,000.
	SKUs []schemas.SKU
	Only []ItemID
	// Item is exact, where Location and Supplier match in any case, and Supplier with any spacing.
	Item     *schemas.Item
	Location *string
	Supplier *string
	// Search has words that must each be part of the SKU, name, supplier or location, in any case. With
	// Taken or Chase, an open take's reference will do too.
	Search string
	// Ref picks items with an open take of that reference, in any case and with any spacing.
	Ref *string
	// Open picks what is left to order at Now: accepted, not snoozed, and not covered by takes.
	Open bool
	// Chase picks what is ordered and needed at Now, and not snoozed: a take or an order line that is overdue,
	// or due after its item runs out, or an item that has run out with customers waiting and has nothing left to order.
	Chase bool
	// Taken and Snoozed pick items with an open take, or a snooze in force, at Now. An order
	// outlasts its item, so Taken includes forgotten ones.
	Taken, Snoozed bool
	// Owed picks items that have run out with customers waiting.
	Urgent, Owed bool
	// Pressing picks the urgent items that need something done at Now: they are open, or customers are waiting.
	Pressing bool
	// Spare picks items that have more than they need, and Overstock those that have far more.
	Spare, Overstock bool
	// WithDropped includes forgotten items.
	WithDropped bool
	Now         time.Time
	// Offset and Limit page the list. A Limit of 0 means all.
	Offset, Limit int
}

// Row is an item with its takes and its snooze.
type Row struct {
	Standing
	// Takes are open at the filter's time. Closed were closed ahead of a due time that is still to
	// come. Both are oldest first.
	Takes, Closed []Take
	// Snooze is nil when there is none. It may have run out.
	Snooze *Mark
}

const (
	joinSnooze = ` LEFT JOIN marks s ON s.item = i.id AND s.kind = 'snooze' AND s.closed_at = 0`
	fromItems  = ` FROM items i` + joinSnooze
)

// tier returns the one tier that the filter can match, or -1.
func (f Filter) tier() int {
	switch {
	case f.Open:
		return 0
	case f.Reason != "":
		return slices.Index(tiers, f.Reason.Outcome())
	default:
		return slices.Index(tiers, f.Outcome)
	}
}

func (f Filter) where() (clause string, args []any) {
	conditions := []string{"TRUE"}
	when := func(applies bool, condition string, values ...any) {
		if applies {
			conditions, args = append(conditions, condition), append(args, values...)
		}
	}
	when(f.tier() >= 0, "i.tier = "+strconv.Itoa(f.tier()))
	when(f.tier() < 0 && !f.WithDropped && !f.Taken, "i.tier < 4")
	when(f.Outcome != "" && slices.Index(tiers, f.Outcome) != f.tier(), "FALSE")
	when(f.Source != "", "i.source = ?", storable(string(f.Source)))
	when(f.Reason != "", "i.reason = ?", storable(string(f.Reason)))
	when(f.SKU != "", "i.sku = ?", storable(string(f.SKU)))
	if f.Item != nil {
		when(true, "i.sku = ? AND i.location = ?", storable(string(f.Item.SKU)), storable(f.Item.Location))
	}
	among := func(column string, values []any) {
		if when(len(values) == 0, "FALSE"); len(values) > 0 {
			when(true, column+" IN "+tuples(1, len(values)), values...)
		}
	}
	if f.SKUs != nil {
		among("i.sku", arguments(f.SKUs, func(sku schemas.SKU) string { return storable(string(sku)) }))
	}
	if f.Only != nil {
		among("i.id", arguments(f.Only, func(id ItemID) int64 { return int64(id) }))
	}
	when(f.Spare, "i.surplus <> ''")
	when(f.Overstock, "i.surplus <> '' AND i.surplus LIKE ?", "%\t%")
	const like = `i.folded LIKE ? ESCAPE '\'`
	for _, pattern := range f.patterns() {
		when(true, like, pattern)
	}
	now := nanos(f.Now)
	for _, word := range f.searched() {
		if pattern := containing(word); f.Taken || f.Chase {
			when(true, `(`+like+` OR i.id IN (SELECT item FROM takes WHERE closes_at > ? AND ref_key LIKE ? ESCAPE '\'))`, pattern, now, pattern)
		} else {
			when(true, like, pattern)
		}
	}
	if f.Ref != nil {
		when(true, "i.id IN (SELECT item FROM takes WHERE closes_at > ? AND ref_key = ?)", now, string(policy.KeyOf(storable(*f.Ref))))
	}
	when(f.Pressing, "i.urgent AND (i.open_from <= ? OR i.owed <> '')", now)
	when(f.Open || f.Chase || f.Pressing, "(s.id IS NULL OR s.due <= ?)", now)
	when(f.Open, "i.open_from <= ?", now)
	when(f.Chase, `i.id IN (SELECT t.item FROM takes t CROSS JOIN items x WHERE t.closes_at > ? AND x.id = t.item AND (t.due <= ? OR x.runs_out > 0)
		UNION SELECT id FROM items WHERE owed <> '' AND open_from > ?
		UNION SELECT id FROM items WHERE chase_from > 0 AND chase_from <= ?)`, now, now, now, int64(schemas.DateOf(f.Now)))
	when(f.Taken, "i.id IN (SELECT item FROM takes WHERE closes_at > ?)", now)
	when(f.Snoozed, "s.due > ?", now)
	when(f.Urgent, "i.urgent")
	when(f.Owed, "i.owed <> ''")
	return " WHERE " + strings.Join(conditions, " AND "), args
}

func arguments[T, V any](values []T, convert func(T) V) []any {
	args := make([]any, len(values))
	for i, value := range values {
		args[i] = convert(value)
	}
	return args
}

// from leaves the snoozes out of a query that does not ask about them.
func (f Filter) from() string {
	if f.Open || f.Chase || f.Pressing || f.Snoozed {
		return fromItems
	}
	return ` FROM items i`
}

// storable keeps text that no item can contain from being an error in PostgreSQL.
func storable(text string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "\uFFFD")
}

// List yields the items that a filter picks: accepted, then held, then the rest, each with the
// most urgent first.
func (r reader) List(ctx context.Context, f Filter) iter.Seq2[Row, error] {
	where, args := f.where()
	limit := f.Limit
	if limit == 0 {
		limit = math.MaxInt32
	}
	return r.rows(ctx, f, `SELECT i.id`+f.from()+where+` ORDER BY `+f.order()+` LIMIT ? OFFSET ?`, append(args, limit, f.Offset))
}

// ListAmid is List for a caller that makes other queries between its rows. Only some may be under way at
// once, or each could hold a connection and wait for another.
func (l *Ledger) ListAmid(ctx context.Context, f Filter) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		if l.lingering != nil {
			select {
			case l.lingering <- struct{}{}:
				defer func() { <-l.lingering }()
			case <-ctx.Done(): // the query fails
			}
		}
		l.List(ctx, f)(yield)
	}
}

func (f Filter) order() string {
	if f.tier() < 0 {
		return "i.tier, i.urgency, i.sku, i.location, i.id"
	}
	return "i.urgency, i.sku, i.location, i.id"
}

// rows yields the items whose IDs a query finds. Sorting bare IDs first is much cheaper than sorting
// whole rows. An item comes from the database once for each of its takes.
func (r reader) rows(ctx context.Context, f Filter, page string, args []any) iter.Seq2[Row, error] {
	type joined struct {
		Standing
		take   Take
		snooze Mark
	}
	query := `SELECT ` + prefixed("i", standingColumns) + `, ` + prefixed("t", takeColumns) + `, ` + prefixed("s", markColumns) + `
		FROM (` + page + `) AS page JOIN items i ON i.id = page.id` + joinSnooze + `
		LEFT JOIN takes t ON t.item = i.id AND (t.closes_at > ? OR t.due > ?) ORDER BY ` + f.order() + `, t.id`
	args = append(args, nanos(f.Now), nanos(f.Now))
	return func(yield func(Row, error) bool) {
		var row Row
		var next joined
		targets := slices.Concat(next.targets(), next.take.targets(), next.snooze.targets())
		for _, err := range stream(ctx, r, func(found scanner) (struct{}, error) { return struct{}{}, found.Scan(targets...) }, query, args...) {
			if err != nil {
				yield(Row{}, err)
				return
			}
			if next.ID != row.ID {
				if row.ID != 0 && !yield(row, nil) {
					return
				}
				if row = (Row{Standing: next.Standing}); next.snooze.ID != 0 {
					row.Snooze = new(next.snooze)
				}
			}
			if next.take.Open(f.Now) && next.take.ID != 0 {
				row.Takes = append(row.Takes, next.take)
			} else if next.take.ID != 0 && !next.take.Undone() {
				row.Closed = append(row.Closed, next.take)
			}
		}
		if row.ID != 0 {
			yield(row, nil)
		}
	}
}

// Count counts the items that a filter picks, whatever its page.
func (r reader) Count(ctx context.Context, f Filter) (int, error) {
	where, args := f.where()
	return scanOne[int](r.row(ctx, `SELECT COUNT(*)`+fromItems+where, args...))
}

// Tally counts the items that a filter picks, by reason.
func (r reader) Tally(ctx context.Context, f Filter) (map[schemas.Reason]int, error) {
	where, args := f.where()
	causes, err := Collect(stream(ctx, r, scanHoldCount, `SELECT '', i.reason, COUNT(*), 0`+fromItems+where+` GROUP BY i.reason`, args...))
	tally := map[schemas.Reason]int{}
	for _, cause := range causes {
		tally[cause.Reason] = cause.Count
	}
	return tally, err
}
