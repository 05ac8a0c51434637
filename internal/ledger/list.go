package ledger

import (
	"context"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/replenish/replenish/schemas"
)

// Filter picks items. Its zero value picks every item that has not been dropped.
type Filter struct {
	Source   schemas.SourceName
	Outcome  schemas.Outcome
	Reason   schemas.Reason
	SKU      schemas.SKU
	Location *string
	Supplier *string
	// Search matches part of a SKU, name, supplier or location, in any case.
	Search string
	// Open picks what is left to order at Now: accepted, not snoozed, and not covered by a take.
	Open bool
	// Taken and Snoozed pick items with such a mark in force at Now.
	Taken, Snoozed bool
	Urgent         bool
	// WithDropped includes forgotten items.
	WithDropped bool
	Now         time.Time
	// Offset and Limit page the list. A Limit of 0 means all.
	Offset, Limit int
}

// Row is an item with its open marks.
type Row struct {
	Standing
	// Take and Snooze are nil when there is none. The snooze may have run out.
	Take, Snooze *Mark
}

const (
	joinTake   = ` LEFT JOIN marks t ON t.item = i.id AND t.kind = 'take' AND t.closed_at = 0`
	joinSnooze = ` LEFT JOIN marks s ON s.item = i.id AND s.kind = 'snooze' AND s.closed_at = 0`
	fromItems  = ` FROM items i` + joinTake + joinSnooze
)

// tier returns the one tier that the filter can match, or -1.
func (f Filter) tier() int {
	switch {
	case f.Open || f.Urgent:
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
	when(f.tier() < 0 && !f.WithDropped, "i.tier < 4")
	when(f.Outcome != "" && slices.Index(tiers, f.Outcome) != f.tier(), "FALSE")
	when(f.Source != "", "i.source = ?", storable(string(f.Source)))
	when(f.Reason != "", "i.reason = ?", storable(string(f.Reason)))
	when(f.SKU != "", "i.sku = ?", storable(string(f.SKU)))
	if f.Location != nil {
		when(true, "i.location = ?", storable(*f.Location))
	}
	if f.Supplier != nil {
		when(true, "i.supplier = ?", storable(*f.Supplier))
	}
	pattern := "%" + strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`).Replace(storable(f.Search)) + "%"
	when(f.Search != "", `LOWER(i.sku || ' ' || i.name || ' ' || i.supplier || ' ' || i.location) LIKE LOWER(?) ESCAPE '\'`, pattern)
	now := nanos(f.Now)
	when(f.Open, "(s.id IS NULL OR s.due <= ?) AND (t.id IS NULL OR t.due <= ? OR t.remainder <> '')", now, now)
	when(f.Taken, "t.id IS NOT NULL")
	when(f.Snoozed, "s.due > ?", now)
	when(f.Urgent, "i.urgent")
	return " WHERE " + strings.Join(conditions, " AND "), args
}

// storable keeps text that no item can contain from being an error in PostgreSQL.
func storable(text string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "\uFFFD")
}

// List yields the items that a filter picks: accepted, then held, then the rest, each with the
// most urgent first.
func (r reader) List(ctx context.Context, f Filter) iter.Seq2[Row, error] {
	where, args := f.where()
	order := " ORDER BY i.urgency, i.sku, i.location, i.id"
	if f.tier() < 0 {
		order = " ORDER BY i.tier, i.urgency, i.sku, i.location, i.id"
	}
	limit := f.Limit
	if limit == 0 {
		limit = math.MaxInt32
	}
	// Sorting bare IDs first is much cheaper than sorting whole rows.
	return stream(ctx, r, scanRow, `SELECT `+prefixed("i", standingColumns)+`, `+prefixed("t", markColumns)+`, `+prefixed("s", markColumns)+`
		FROM (SELECT i.id`+fromItems+where+order+` LIMIT ? OFFSET ?) AS page
		JOIN items i ON i.id = page.id`+joinTake+joinSnooze+order, append(args, limit, f.Offset)...)
}

func scanRow(row scanner) (found Row, err error) {
	var take, snooze Mark
	err = row.Scan(slices.Concat(found.targets(), take.targets(), snooze.targets())...)
	if take.ID != 0 {
		found.Take = &take
	}
	if snooze.ID != 0 {
		found.Snooze = &snooze
	}
	return found, err
}

// Count counts the items that a filter picks, whatever its page.
func (r reader) Count(ctx context.Context, f Filter) (int, error) {
	where, args := f.where()
	return scanOne[int](r.row(ctx, `SELECT COUNT(*)`+fromItems+where, args...))
}

// Tally counts the items that a filter picks, by reason.
func (r reader) Tally(ctx context.Context, f Filter) (map[schemas.Reason]int, error) {
	where, args := f.where()
	causes, err := Collect(stream(ctx, r, scanCause, `SELECT '', i.reason, COUNT(*), 0`+fromItems+where+` GROUP BY i.reason`, args...))
	tally := map[schemas.Reason]int{}
	for _, cause := range causes {
		tally[cause.Reason] = cause.Count
	}
	return tally, err
}
