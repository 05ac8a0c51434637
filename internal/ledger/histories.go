package ledger

import (
	"context"
	"errors"

	"github.com/replenish/replenish/schemas"
)

// HistoryName tells a source's histories apart: a channel's sales, or the closed order lines.
type HistoryName string

// HistoryHead is what is known of a history without reading it.
type HistoryHead struct {
	// Digest is empty for a history that has nothing in it yet.
	Digest schemas.Digest
	// Merged is the version of the file that was last merged, and Refused that of one refused since.
	Merged, Refused schemas.Fingerprint
}

// ErrOvertaken means that another process has changed a history since it was read.
var ErrOvertaken = errors.New("the history has changed meanwhile")

// HistoryHeads returns the heads of a source's histories.
func (r reader) HistoryHeads(ctx context.Context, source schemas.SourceName) (map[HistoryName]HistoryHead, error) {
	heads := map[HistoryName]HistoryHead{}
	_, err := Collect(stream(ctx, r, func(row scanner) (name HistoryName, err error) {
		var head HistoryHead
		err = row.Scan(&name, &head.Digest, &head.Merged, &head.Refused)
		heads[name] = head
		return name, err
	}, `SELECT name, digest, merged, refused FROM histories WHERE source = ?`, source))
	return heads, err
}

// StoredHistory returns a history's digest and encoding, or nothing for one that is empty.
func (r reader) StoredHistory(ctx context.Context, source schemas.SourceName, name HistoryName) (digest schemas.Digest, body []byte, err error) {
	err = r.row(ctx, `SELECT digest, body FROM histories WHERE source = ? AND name = ?`, source, name).Scan(&digest, &body)
	if errors.Is(err, ErrNotFound) {
		err = nil
	}
	return digest, body, err
}

// SaveHistory replaces a history that still has the digest it was read with. If the digest stays
// the same, so does the body.
func (tx *Tx) SaveHistory(ctx context.Context, source schemas.SourceName, name HistoryName, was schemas.Digest, head HistoryHead, body []byte) error {
	if err := tx.exec(ctx, `INSERT INTO histories (source, name, digest, merged, refused, body) VALUES (?, ?, '', '', '', ?)
		ON CONFLICT (source, name) DO NOTHING`, source, name, []byte{}); err != nil {
		return err
	}
	err := tx.row(ctx, `UPDATE histories SET digest = ?, merged = ?, refused = ? WHERE source = ? AND name = ? AND digest = ? RETURNING 1`,
		head.Digest, head.Merged, head.Refused, source, name, was).Scan(new(int))
	if errors.Is(err, ErrNotFound) {
		return ErrOvertaken
	}
	if err != nil || head.Digest == was {
		return err
	}
	return tx.exec(ctx, `UPDATE histories SET body = ? WHERE source = ? AND name = ?`, body, source, name)
}

// DropHistory deletes a history, and what is known of the files that were merged into it.
func (tx *Tx) DropHistory(ctx context.Context, source schemas.SourceName, name HistoryName) error {
	return tx.exec(ctx, `DELETE FROM histories WHERE source = ? AND name = ?`, source, name)
}
