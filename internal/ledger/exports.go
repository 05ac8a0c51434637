package ledger

import (
	"context"
	"errors"
	"time"

	"github.com/replenish/replenish/schemas"
)

// Export is what is remembered of a file's bytes once they have been believed.
type Export struct {
	// FirstSaved and LastSaved are the earliest and the latest time that the bytes were given.
	FirstSaved, LastSaved time.Time
	// Fingerprint is how they were last read and dated.
	Fingerprint string
	// Partial means that they were said to be only part of the stock.
	Partial bool
}

// Export returns the zero Export for bytes that the source has not had.
func (r reader) Export(ctx context.Context, source schemas.SourceName, digest schemas.Digest) (e Export, err error) {
	err = r.row(ctx, `SELECT first_saved, last_saved, fingerprint, partial FROM exports WHERE source = ? AND digest = ?`, source, digest).
		Scan((*moment)(&e.FirstSaved), (*moment)(&e.LastSaved), &e.Fingerprint, &e.Partial)
	if errors.Is(err, ErrNotFound) {
		return e, nil
	}
	return e, err
}

// ExportedBetween reports whether the source had a whole export dated after one time and before another.
func (r reader) ExportedBetween(ctx context.Context, source schemas.SourceName, after, before time.Time) (bool, error) {
	return scanOne[bool](r.row(ctx, `SELECT EXISTS (SELECT 1 FROM exports WHERE source = ? AND last_saved > ? AND last_saved < ? AND NOT partial)`,
		source, nanos(after), nanos(before)))
}

// SaveExport remembers that these bytes were believed. They keep their first time.
func (l *Ledger) SaveExport(ctx context.Context, source schemas.SourceName, digest schemas.Digest, e Export) error {
	return l.exec(ctx, `INSERT INTO exports (source, digest, first_saved, last_saved, fingerprint, partial) VALUES (?, ?, ?, ?, ?, ?)
		ON CONFLICT (source, digest) DO UPDATE SET fingerprint = excluded.fingerprint, partial = excluded.partial,
		last_saved = CASE WHEN excluded.last_saved > exports.last_saved THEN excluded.last_saved ELSE exports.last_saved END`,
		source, digest, nanos(e.FirstSaved), nanos(e.LastSaved), e.Fingerprint, e.Partial)
}
