package ledger

import (
	"context"
	"fmt"
	"time"

	"github.com/replenish/replenish/schemas"
)

// abandonedAfter is when an undecided pass is taken to have lost its workflow. If it has not, the
// workflow simply reads again.
const abandonedAfter = 7 * schemas.Day

// Tidy removes what no decision needs, of passes begun before a time, and gives SQLite's free pages back to the disk.
func (l *Ledger) Tidy(ctx context.Context, before, now time.Time) error {
	err := l.write(ctx, func(tx *Tx) error {
		const useless = `decided = 0 AND started_at < ? AND started_at < ?`
		limits := []any{nanos(before), nanos(now.Add(-abandonedAfter))}
		if err := tx.exec(ctx, `DELETE FROM parts WHERE pass IN (SELECT id FROM passes WHERE `+useless+`)`, limits...); err != nil {
			return err
		}
		if err := tx.exec(ctx, `DELETE FROM passes WHERE `+useless, limits...); err != nil {
			return err
		}
		return tx.dropUncited(ctx)
	})
	if err != nil || l.dialect != sqlite {
		return err
	}
	return l.shrink(ctx)
}

// pagesAtOnce is how much is given back before other writers get their turn.
const pagesAtOnce = 500

func (l *Ledger) shrink(ctx context.Context) error {
	rows := func(pragma string) (int, error) {
		all, err := Collect(stream(ctx, reader{l.writes, sqlite}, func(scanner) (struct{}, error) { return struct{}{}, nil }, pragma))
		return len(all), err
	}
	// The pragma frees a page for each row read from it.
	for freed := pagesAtOnce; freed == pagesAtOnce; {
		var err error
		if freed, err = rows(fmt.Sprintf(`PRAGMA incremental_vacuum(%d)`, pagesAtOnce)); err != nil {
			return err
		}
	}
	// The file is cut short only when the log is copied back, which a quiet ledger would put off.
	_, err := rows(`PRAGMA wal_checkpoint(PASSIVE)`)
	return err
}

// Upkept is what the ledger remembers of its upkeep.
type Upkept struct {
	// At is when it last finished, or else when the first source was added.
	At          time.Time
	KeepRepeats schemas.Duration
}

// Upkept returns what SaveUpkept stored.
func (r reader) Upkept(ctx context.Context) (u Upkept, err error) {
	err = r.row(ctx, `SELECT COALESCE(NULLIF(upkept_at, 0), (SELECT MIN(added_at) FROM sources)), keep_repeats FROM ledger`).
		Scan((*moment)(&u.At), (*whole)(&u.KeepRepeats))
	return u, err
}

// SaveUpkept records a round of upkeep.
func (l *Ledger) SaveUpkept(ctx context.Context, u Upkept) error {
	return l.exec(ctx, `UPDATE ledger SET upkept_at = ?, keep_repeats = ?`, nanos(u.At), int64(u.KeepRepeats))
}
