package ledger

import "context"

// Topic identifies one thing that an alert can be about.
type Topic string

// Told returns the topics that a digest has covered.
func (r reader) Told(ctx context.Context) ([]Topic, error) {
	return Collect(stream(ctx, r, scanOne[Topic], `SELECT key FROM told`))
}

// Tell records topics as covered, and forgets those that are over, so that they can be news again.
func (l *Ledger) Tell(ctx context.Context, told, over []Topic) error {
	values := func(topic *Topic, args []any) []any { return append(args, string(*topic)) }
	return l.write(ctx, func(tx *Tx) error {
		if err := insertAll(ctx, tx, `DELETE FROM told WHERE key IN (%s)`, over, values); err != nil {
			return err
		}
		return insertAll(ctx, tx, `INSERT INTO told (key) VALUES %s ON CONFLICT (key) DO NOTHING`, told, values)
	})
}
