package ledger

import (
	"context"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/replenish/replenish/internal/policy"
	"github.com/replenish/replenish/schemas"
)

// TakeID names a take. It is a place in the ledger's sequence, so takes and passes can be told in order.
type TakeID int64

func (id TakeID) String() string { return "t" + strconv.FormatInt(int64(id), 10) }

// MarshalText writes the ID as people see it, such as t42.
func (id TakeID) MarshalText() ([]byte, error) { return []byte(id.String()), nil }

// UnmarshalText reads an ID such as t42.
func (id *TakeID) UnmarshalText(text []byte) error {
	number, err := strconv.ParseUint(strings.TrimPrefix(strings.ToLower(string(text)), "t"), 10, 63)
	if err != nil {
		return fmt.Errorf("%q is not a take's ID such as t42", schemas.Clip(string(text), 40))
	}
	*id = TakeID(number)
	return nil
}

// Origin names the request that made a take, such as a row of a list, so that a repeat is recognised.
type Origin string

// Never is later than any time that the ledger holds.
var Never = time.Unix(0, math.MaxInt64).UTC()

// Take is an order line: a planner's word that a quantity of an item has been ordered.
type Take struct {
	ID   TakeID `json:"id"`
	Item ItemID `json:"-"`
	// Decision is the one that was ordered from.
	Decision schemas.DecisionID `json:"decision"`
	Origin   Origin             `json:"-"`
	Quantity schemas.Number     `json:"quantity"`
	Due      time.Time          `json:"due"`
	Ref      string             `json:"ref,omitempty"`
	Who      string             `json:"who"`
	Why      string             `json:"why,omitempty"`
	MadeAt   time.Time          `json:"made_at"`
	// Choice marks a take that rests on no acceptance: the planner chose to order it.
	Choice bool `json:"planners_choice"`
	// Giver is the item that a transfer comes from, and From its location.
	Giver ItemID `json:"-"`
	From  string `json:"from,omitempty"`
	// Seen is how much of the quantity the stock has shown.
	Seen schemas.Number `json:"seen"`
	// Unconfirmed means that the stock may already include the rest, which therefore does not count.
	Unconfirmed bool `json:"unconfirmed"`
	// Revision counts the take's changes.
	Revision int64 `json:"-"`
	// ClosesAt is when the take closed, or will with no further reading, or Never. ClosedWhy says why.
	ClosesAt  time.Time `json:"-"`
	ClosedWhy string    `json:"-"`
}

// Unseen is the part of the quantity that the stock has not shown.
func (t Take) Unseen() decimal.Decimal { return t.Quantity.Decimal().Sub(t.Seen.Decimal()) }

// Line is the unseen part as an order line.
func (t Take) Line() schemas.Line {
	return schemas.Line{Quantity: schemas.NumberOf(t.Unseen()), Due: schemas.DateOf(t.Due.Local()), Ordered: schemas.DateOf(t.MadeAt.Local()), Ref: t.Ref}
}

// Open reports whether the take is still awaited.
func (t Take) Open(now time.Time) bool { return t.ClosesAt.After(now) }

// Overdue reports whether the take is open past its due time.
func (t Take) Overdue(now time.Time) bool { return t.Open(now) && !t.Due.After(now) }

// Transfer reports whether the take comes from another location, and not from a supplier.
func (t Take) Transfer() bool { return t.Giver != 0 }

// How a ClosedWhy begins when a planner has withdrawn the take. They are part of the stored format.
const (
	CancelledBy = "cancelled by "
	UndoneBy    = "undone by "
)

// Undone reports whether the take is as if it had never been made.
func (t Take) Undone() bool { return strings.HasPrefix(t.ClosedWhy, UndoneBy) }

// Withdrawn reports whether the take was cancelled or undone.
func (t Take) Withdrawn() bool { return t.Undone() || strings.HasPrefix(t.ClosedWhy, CancelledBy) }

const takeColumns = `id, decision, origin, who, why, made_at, choice, giver, giver_location, item, quantity, due, ref, seen, unconfirmed, revision, closes_at, closed_why`

func (t *Take) appendValues(args []any) []any {
	return append(args, int64(t.ID), int64(t.Decision), string(t.Origin), t.Who, t.Why, nanos(t.MadeAt), t.Choice, int64(t.Giver), t.From, int64(t.Item), string(t.Quantity),
		nanos(t.Due), t.Ref, string(t.Seen), t.Unconfirmed, t.Revision, nanos(t.ClosesAt), t.ClosedWhy)
}

func (t *Take) targets() []any {
	return []any{
		(*whole)(&t.ID), (*whole)(&t.Decision), (*text)(&t.Origin), (*text)(&t.Who), (*text)(&t.Why), (*moment)(&t.MadeAt),
		(*truth)(&t.Choice), (*whole)(&t.Giver), (*text)(&t.From), (*whole)(&t.Item),
		(*text)(&t.Quantity), (*moment)(&t.Due), (*text)(&t.Ref), (*text)(&t.Seen), (*truth)(&t.Unconfirmed), (*whole)(&t.Revision),
		(*moment)(&t.ClosesAt), (*text)(&t.ClosedWhy),
	}
}

func scanTake(row scanner) (t Take, err error) {
	err = row.Scan(t.targets()...)
	return t, err
}

// SaveTakes writes takes, each as its next revision. The caller also saves their items' outlooks.
func (tx *Tx) SaveTakes(ctx context.Context, takes ...Take) error {
	if err := insertAll(ctx, tx, `UPDATE items SET revision = revision + 1 WHERE id IN (%s)`, takes, func(t *Take, args []any) []any { return append(args, int64(t.Item)) }); err != nil {
		return err
	}
	return insertAll(ctx, tx, upsert("takes", takeColumns+", ref_key", 9), takes, func(t *Take, args []any) []any {
		next := *t
		next.Revision++
		return append(next.appendValues(args), string(policy.KeyOf(t.Ref)))
	})
}

// Takes returns every take that an item has had, oldest first.
func (r reader) Takes(ctx context.Context, item ItemID) ([]Take, error) {
	return Collect(stream(ctx, r, scanTake, `SELECT `+takeColumns+` FROM takes WHERE item = ? ORDER BY id`, item))
}

// TakesOf is Takes for many items.
func (r reader) TakesOf(ctx context.Context, items []ItemID) (map[ItemID][]Take, error) {
	return byItem(forIDs(ctx, r, scanTake, `SELECT `+takeColumns+` FROM takes WHERE item IN %s ORDER BY id`, items))
}

// OpenTakes returns the takes of these items that are open at a time, oldest first.
func (r reader) OpenTakes(ctx context.Context, items []*Standing, now time.Time) (map[ItemID][]Take, error) {
	var ids []ItemID
	for _, item := range items {
		if item.LastTake != 0 {
			ids = append(ids, item.ID)
		}
	}
	// The sum makes SQLite look the items up, and not go through every open take.
	return byItem(forIDs(ctx, r, scanTake, `SELECT `+takeColumns+` FROM takes WHERE item IN %s AND closes_at + 0 > ? ORDER BY id`, ids, nanos(now)))
}

func byItem(all []Take, err error) (map[ItemID][]Take, error) {
	takes := map[ItemID][]Take{}
	for _, take := range all {
		takes[take.Item] = append(takes[take.Item], take)
	}
	return takes, err
}
