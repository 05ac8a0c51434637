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

// The kinds of mark. Those before Snooze are about a take. Undid may be, and Woke is only an edit's: it ends a mark.
const (
	Took      MarkKind = "take"
	Corrected MarkKind = "correct"
	Cancelled MarkKind = "cancel"
	SaidShown MarkKind = "shown"
	SaidNot   MarkKind = "not_shown"
	Snooze    MarkKind = "snooze"
	Forget    MarkKind = "forget"
	Levelled  MarkKind = "level"
	Undid     MarkKind = "undo"
	Woke      MarkKind = "wake"
)

// Mark is something a planner did about an item. Only a snooze and a change of levels stay open,
// and an item has at most one of each.
type Mark struct {
	ID       MarkID             `json:"-"`
	Item     ItemID             `json:"-"`
	Kind     MarkKind           `json:"kind"`
	Decision schemas.DecisionID `json:"decision"`
	// Take is the take that the mark is about. Quantity, Due and Ref are as the mark left them.
	Take     TakeID         `json:"-"`
	Quantity schemas.Number `json:"quantity,omitempty"`
	// Due is also when a snooze ends.
	Due       time.Time `json:"due,omitzero"`
	Ref       string    `json:"ref,omitempty"`
	Who       string    `json:"who"`
	Why       string    `json:"why,omitempty"`
	MadeAt    time.Time `json:"made_at"`
	ClosedAt  time.Time `json:"closed_at,omitzero"`
	ClosedWhy string    `json:"closed_why,omitempty"`
	// Levels are what a Levelled mark sets. With none, it goes back to the files'.
	Levels schemas.OwnLevels `json:"levels,omitzero"`
}

const markColumns = `id, item, kind, decision, take, quantity, due, ref, who, why, made_at, closed_at, closed_why, levels`

func (m *Mark) appendValues(args []any) []any {
	return append(args, int64(m.ID), int64(m.Item), string(m.Kind), int64(m.Decision), int64(m.Take), string(m.Quantity),
		nanos(m.Due), m.Ref, m.Who, m.Why, nanos(m.MadeAt), nanos(m.ClosedAt), m.ClosedWhy, storedLevels(m.Levels).text())
}

func (m *Mark) targets() []any {
	return []any{
		(*whole)(&m.ID), (*whole)(&m.Item), (*text)(&m.Kind), (*whole)(&m.Decision), (*whole)(&m.Take), (*text)(&m.Quantity),
		(*moment)(&m.Due), (*text)(&m.Ref), (*text)(&m.Who), (*text)(&m.Why), (*moment)(&m.MadeAt),
		(*moment)(&m.ClosedAt), (*text)(&m.ClosedWhy), (*storedLevels)(&m.Levels),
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
	if mark.Kind == Snooze {
		if err := tx.copySnooze(ctx, mark); err != nil {
			return err
		}
	}
	return insertAll(ctx, tx, upsert("marks", markColumns, 3), []Mark{*mark}, (*Mark).appendValues)
}

// AddMarks writes marks that have their IDs, and are no snoozes.
func (tx *Tx) AddMarks(ctx context.Context, marks []Mark) error {
	return insertAll(ctx, tx, `INSERT INTO marks (`+markColumns+`) VALUES %s`, marks, (*Mark).appendValues)
}

// Marks returns everything planners did about an item, newest first.
func (r reader) Marks(ctx context.Context, item ItemID) ([]Mark, error) {
	return Collect(stream(ctx, r, scanMark, `SELECT `+markColumns+` FROM marks WHERE item = ? ORDER BY id DESC`, item))
}
