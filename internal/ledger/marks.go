package ledger

import (
	"context"
	"time"

	"github.com/replenish/replenish/schemas"
)

// MarkID names a mark.
type MarkID int64

// MarkKind is what a planner did.
type MarkKind string

// The kinds of mark.
const (
	Take   MarkKind = "take"
	Snooze MarkKind = "snooze"
	Forget MarkKind = "forget"
)

// Mark is something a planner did about an item. An item has at most one open mark of each kind.
type Mark struct {
	ID       MarkID             `json:"-"`
	Item     ItemID             `json:"-"`
	Kind     MarkKind           `json:"kind"`
	Decision schemas.DecisionID `json:"decision"`
	// Quantity is what was taken. Remainder is what is still to order on top of it, if anything.
	Quantity  schemas.Number `json:"quantity,omitempty"`
	Remainder schemas.Number `json:"remainder,omitempty"`
	// OnOrder is the lowest quantity on order since the take. A rise from it is the take arriving.
	OnOrder schemas.Number `json:"-"`
	// Due is when a take is overdue or a snooze ends.
	Due       time.Time `json:"due,omitzero"`
	Ref       string    `json:"ref,omitempty"`
	Who       string    `json:"who"`
	Why       string    `json:"why,omitempty"`
	MadeAt    time.Time `json:"made_at"`
	ClosedAt  time.Time `json:"closed_at,omitzero"`
	ClosedWhy string    `json:"closed_why,omitempty"`
}

const markColumns = `id, item, kind, decision, quantity, remainder, on_order, due, ref, who, why, made_at, closed_at, closed_why`

func (m *Mark) appendValues(args []any) []any {
	return append(args, int64(m.ID), int64(m.Item), string(m.Kind), int64(m.Decision), string(m.Quantity), string(m.Remainder),
		string(m.OnOrder), nanos(m.Due), m.Ref, m.Who, m.Why, nanos(m.MadeAt), nanos(m.ClosedAt), m.ClosedWhy)
}

func (m *Mark) targets() []any {
	return []any{
		(*whole)(&m.ID), (*whole)(&m.Item), (*text)(&m.Kind), (*whole)(&m.Decision), (*text)(&m.Quantity), (*text)(&m.Remainder),
		(*text)(&m.OnOrder), (*moment)(&m.Due), (*text)(&m.Ref), (*text)(&m.Who), (*text)(&m.Why), (*moment)(&m.MadeAt),
		(*moment)(&m.ClosedAt), (*text)(&m.ClosedWhy),
	}
}

func scanMark(row scanner) (m Mark, err error) {
	err = row.Scan(m.targets()...)
	return m, err
}

// SaveMark writes a mark, giving a new one its ID.
func (tx *Tx) SaveMark(ctx context.Context, mark *Mark) error {
	if mark.ID == 0 {
		next, err := tx.Next(ctx)
		if err != nil {
			return err
		}
		mark.ID = MarkID(next)
	}
	return insertAll(ctx, tx, upsert("marks", markColumns, 3), []Mark{*mark}, (*Mark).appendValues)
}

// Marks returns everything planners did about an item, newest first.
func (r reader) Marks(ctx context.Context, item ItemID) ([]Mark, error) {
	return Collect(stream(ctx, r, scanMark, `SELECT `+markColumns+` FROM marks WHERE item = ? ORDER BY id DESC`, item))
}

// OpenTakes returns the open takes of the items whose IDs lie between two, by item.
func (r reader) OpenTakes(ctx context.Context, first, last ItemID) (map[ItemID]Mark, error) {
	marks, err := Collect(stream(ctx, r, scanMark, `SELECT `+markColumns+` FROM marks
		WHERE closed_at = 0 AND kind = 'take' AND item BETWEEN ? AND ?`, first, last))
	takes := make(map[ItemID]Mark, len(marks))
	for _, mark := range marks {
		takes[mark.Item] = mark
	}
	return takes, err
}
