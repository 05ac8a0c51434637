package ledger

import (
	"context"
	"errors"
	"time"

	"github.com/replenish/replenish/schemas"
)

// Condition is how one input of a source is doing. That of an input that was never read is zero.
type Condition struct {
	// GoodAt is when the last good read began, and SweptAt when a run last read all of the stock.
	GoodAt, SweptAt time.Time
	// Since, Cause and Problem are of the latest trouble, which lasts until OverAt.
	Since, OverAt time.Time
	Cause         TroubleKind
	Problem       string
	// Run is the last that the trouble spoiled, if any.
	Run schemas.RunID
}

// TroubleKind is the kind of an input's trouble.
type TroubleKind string

// The kinds. A file that cannot be opened is Unreachable, and an answer or a file that cannot be used is Faulty.
const (
	Unreachable TroubleKind = "unreachable"
	Faulty      TroubleKind = "faulty"
	Paused      TroubleKind = "paused"
	Deleted     TroubleKind = "deleted"
)

// Troubled reports whether the latest trouble still lasts.
func (c Condition) Troubled() bool { return !c.Since.IsZero() && c.OverAt.IsZero() }

// Conditions are those of one source's inputs.
type Conditions map[schemas.Input]Condition

// Spoiling returns the condition whose trouble, over or not, spoiled a run.
func (all Conditions) Spoiling(run schemas.RunID) (spoiling Condition, found bool) {
	for _, c := range all {
		if run != 0 && c.Run == run && (!found || c.Troubled()) {
			spoiling, found = c, true
		}
	}
	return spoiling, found
}

const conditionColumns = `good_at, swept_at, since, over_at, cause, problem, run`

func (c *Condition) targets() []any {
	return []any{(*moment)(&c.GoodAt), (*moment)(&c.SweptAt), (*moment)(&c.Since), (*moment)(&c.OverAt), (*text)(&c.Cause), (*text)(&c.Problem), (*whole)(&c.Run)}
}

// Conditions returns all that a source has.
func (r reader) Conditions(ctx context.Context, source schemas.SourceName) (Conditions, error) {
	all := Conditions{}
	_, err := Collect(stream(ctx, r, func(row scanner) (input schemas.Input, err error) {
		var c Condition
		err = row.Scan(append(c.targets(), (*text)(&input))...)
		all[input] = c
		return input, err
	}, `SELECT `+conditionColumns+`, input FROM conditions WHERE source = ?`, source))
	return all, err
}

// ChangeCondition applies a change, which may be called twice. One that changes nothing takes no lock
// and writes nothing.
func (l *Ledger) ChangeCondition(ctx context.Context, source schemas.SourceName, input schemas.Input, change func(*Condition)) (was, is Condition, err error) {
	apply := func(row scanner) error {
		if err := row.Scan(was.targets()...); err != nil && !errors.Is(err, ErrNotFound) {
			return err
		}
		is = was
		change(&is)
		return nil
	}
	if err := apply(l.row(ctx, `SELECT `+conditionColumns+` FROM conditions WHERE source = ? AND input = ?`, source, input)); err != nil || is == was {
		return was, is, err
	}
	err = l.write(ctx, func(tx *Tx) error {
		if err := apply(tx.row(ctx, `INSERT INTO conditions (source, input) VALUES (?, ?)
			ON CONFLICT (source, input) DO UPDATE SET run = conditions.run RETURNING `+conditionColumns, source, input)); err != nil {
			return err
		}
		return tx.exec(ctx, `UPDATE conditions SET (`+conditionColumns+`) = `+tuples(1, 7)+` WHERE source = ? AND input = ?`,
			nanos(is.GoodAt), nanos(is.SweptAt), nanos(is.Since), nanos(is.OverAt), is.Cause, is.Problem, is.Run, source, input)
	})
	return was, is, err
}

// HoldDetails returns those of some of the items that a source has held for a reason.
func (r reader) HoldDetails(ctx context.Context, source schemas.SourceName, reason schemas.Reason, limit int) ([]string, error) {
	return Collect(stream(ctx, r, scanOne[string], `SELECT detail FROM items WHERE tier = 1 AND source = ? AND reason = ? LIMIT ?`, source, reason, limit))
}
