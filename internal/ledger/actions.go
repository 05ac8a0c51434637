package ledger

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/goccy/go-json"

	"github.com/replenish/replenish/schemas"
)

// ActionID names an action.
type ActionID int64

func (id ActionID) String() string { return "a" + strconv.FormatInt(int64(id), 10) }

// MarshalText writes the ID as people see it, such as a42.
func (id ActionID) MarshalText() ([]byte, error) { return []byte(id.String()), nil }

// UnmarshalText reads an ID such as a42.
func (id *ActionID) UnmarshalText(text []byte) error {
	number, err := strconv.ParseUint(strings.TrimPrefix(strings.ToLower(string(text)), "a"), 10, 63)
	if err != nil || number == 0 {
		return fmt.Errorf("%q is not an action's ID such as a42", schemas.Clip(string(text), 40))
	}
	*id = ActionID(number)
	return nil
}

// Action is what a planner did at one go, to one item or to many.
type Action struct {
	ID ActionID `json:"id"`
	// What says it in a few words, such as "took 58 lines on PO-7".
	What     string    `json:"what"`
	Who      string    `json:"who"`
	MadeAt   time.Time `json:"made_at"`
	UndoneAt time.Time `json:"undone_at,omitzero"`
}

// Edit is one item's part in an action, with what undoing it takes. It is a stored format.
type Edit struct {
	Kind   MarkKind           `json:"kind"`
	Source schemas.SourceName `json:"source"`
	Item   ItemID             `json:"item"`
	// Decision, Reading, LastTake, TakenAt and Listed are the item's, as the edit found them.
	Decision schemas.DecisionID `json:"decision"`
	Reading  schemas.DecisionID `json:"reading"`
	LastTake TakeID             `json:"last_take"`
	TakenAt  time.Time          `json:"taken_at,omitzero"`
	Listed   bool               `json:"listed,omitempty"`

	Take   TakeID    `json:"take,omitzero"`
	Before TakeState `json:"before,omitzero"`
	After  TakeState `json:"after,omitzero"`
	// Snooze is the one that was made, and Ended the one that was ended.
	Snooze MarkID `json:"snooze,omitempty"`
	Ended  *Mark  `json:"ended,omitempty"`
}

// TakeState is all of a take that can change. Its times are Unix nanoseconds, so that states compare with ==.
type TakeState struct {
	Quantity    schemas.Number `json:"quantity"`
	Due         int64          `json:"due"`
	Ref         string         `json:"ref,omitempty"`
	Seen        schemas.Number `json:"seen"`
	Unconfirmed bool           `json:"unconfirmed,omitempty"`
	ClosesAt    int64          `json:"closes_at"`
	ClosedWhy   string         `json:"closed_why,omitempty"`
}

// State returns all of the take that can change.
func (t Take) State() TakeState {
	return TakeState{t.Quantity, nanos(t.Due), t.Ref, t.Seen, t.Unconfirmed, nanos(t.ClosesAt), t.ClosedWhy}
}

// Restore puts the take back in an earlier state.
func (t *Take) Restore(s TakeState) {
	t.Quantity, t.Ref, t.Seen, t.Unconfirmed, t.ClosedWhy = s.Quantity, s.Ref, s.Seen, s.Unconfirmed, s.ClosedWhy
	t.Due, t.ClosesAt = time.Unix(0, s.Due).UTC(), time.Unix(0, s.ClosesAt).UTC()
}

// Reserve takes the next n places in the order of events, and returns the first.
func (tx *Tx) Reserve(ctx context.Context, n int) (Sequence, error) {
	first, err := tx.Next(ctx)
	if err != nil || n == 1 {
		return first, err
	}
	return first, tx.exec(ctx, `UPDATE ledger SET sequence = sequence + ?`, n-1)
}

// SaveAction records an action and its edits.
func (tx *Tx) SaveAction(ctx context.Context, a Action, edits []Edit) error {
	encoded, err := json.Marshal(edits)
	if err != nil {
		return err
	}
	return tx.exec(ctx, `INSERT INTO actions (`+actionColumns+`, edits) VALUES (?, ?, ?, ?, 0, ?)`,
		int64(a.ID), a.What, a.Who, nanos(a.MadeAt), compressor.EncodeAll(encoded, nil))
}

// MarkUndone records that an action is undone. It fails with ErrNotFound if it was already.
func (tx *Tx) MarkUndone(ctx context.Context, id ActionID, now time.Time) error {
	return tx.row(ctx, `UPDATE actions SET undone_at = ? WHERE id = ? AND undone_at = 0 RETURNING id`, nanos(now), int64(id)).Scan(new(int64))
}

const actionColumns = `id, what, who, made_at, undone_at`

func (a *Action) targets() []any {
	return []any{(*whole)(&a.ID), (*text)(&a.What), (*text)(&a.Who), (*moment)(&a.MadeAt), (*moment)(&a.UndoneAt)}
}

func scanAction(row scanner) (a Action, err error) {
	err = row.Scan(a.targets()...)
	return a, err
}

// Action returns an action and its edits.
func (r reader) Action(ctx context.Context, id ActionID) (a Action, edits []Edit, err error) {
	var body []byte
	if err = r.row(ctx, `SELECT `+actionColumns+`, edits FROM actions WHERE id = ?`, int64(id)).Scan(append(a.targets(), &body)...); err != nil {
		return a, nil, err
	}
	if body, err = decompress(body); err == nil {
		err = json.Unmarshal(body, &edits)
	}
	return a, edits, err
}

// Actions returns the newest actions, newest first.
func (r reader) Actions(ctx context.Context, limit int) ([]Action, error) {
	return Collect(stream(ctx, r, scanAction, `SELECT `+actionColumns+` FROM actions ORDER BY id DESC LIMIT ?`, limit))
}

// LastAction returns someone's newest action that has not been undone.
func (r reader) LastAction(ctx context.Context, who string) (Action, error) {
	return scanAction(r.row(ctx, `SELECT `+actionColumns+` FROM actions WHERE who = ? AND undone_at = 0 ORDER BY id DESC LIMIT 1`, who))
}
