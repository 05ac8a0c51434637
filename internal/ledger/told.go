package ledger

import (
	"context"
	"time"
)

// Topic identifies one thing that an alert can be about.
type Topic string

// Told returns the topics that a digest has covered.
func (r reader) Told(ctx context.Context) ([]Topic, error) {
	return Collect(stream(ctx, r, scanOne[Topic], `SELECT key FROM told`))
}

// Tell records topics as covered, and forgets those that are over, so that they can be news again.
// Nothing is then left undelivered.
func (l *Ledger) Tell(ctx context.Context, told, over []Topic) error {
	values := func(topic *Topic, args []any) []any { return append(args, string(*topic)) }
	return l.write(ctx, func(tx *Tx) error {
		if err := tx.exec(ctx, `UPDATE ledger SET undelivered = '', undelivered_since = 0 WHERE undelivered <> ''`); err != nil {
			return err
		}
		if err := insertAll(ctx, tx, `DELETE FROM told WHERE key IN (%s)`, over, values); err != nil {
			return err
		}
		return insertAll(ctx, tx, `INSERT INTO told (key) VALUES %s ON CONFLICT (key) DO NOTHING`, told, values)
	})
}

// Undelivered is a digest that its webhook has not taken.
type Undelivered struct {
	// Since is the time of the first attempt, and Problem what came of the last.
	Since   time.Time `json:"since"`
	Problem string    `json:"problem"`
}

// Undelivered returns the zero value unless a digest is waiting.
func (r reader) Undelivered(ctx context.Context) (u Undelivered, err error) {
	err = r.row(ctx, `SELECT undelivered_since, undelivered FROM ledger`).Scan((*moment)(&u.Since), &u.Problem)
	return u, err
}

// FailToTell records an attempt that failed.
func (l *Ledger) FailToTell(ctx context.Context, at time.Time, problem string) error {
	return l.exec(ctx, `UPDATE ledger SET undelivered = ?, undelivered_since = COALESCE(NULLIF(undelivered_since, 0), ?)`, problem, nanos(at))
}
