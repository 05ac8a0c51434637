package ledger

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/replenish/replenish/schemas"
)

// PartName names something that a stage wrote.
type PartName string

// Evidence is the part that a decided pass keeps: the replies, byte for byte.
const Evidence PartName = "evidence"

// The other parts that it keeps.
const (
	// Lookups are the evidence tool's replies.
	Lookups PartName = "lookups"
	// Levels are the defaults and the files that its items' policies came from.
	Levels PartName = "levels"
)

// Part is a stage's output.
type Part struct {
	Name PartName
	Body []byte
	// Pieces are the evidence that the body names by digest.
	Pieces []Piece
}

// With no dictionary and no stream these constructors cannot fail.
var (
	compressor, _   = zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithZeroFrames(true))
	decompressor, _ = zstd.NewReader(nil)
)

// ErrDamaged means that stored bytes fail their checksum.
var ErrDamaged = errors.New("stored bytes are damaged")

func decompress(stored []byte) ([]byte, error) {
	body, err := decompressor.DecodeAll(stored, nil)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return body, nil
}

// BeginPass opens a pass, once for each key. Run is 0 for a pass that is no sweep's.
func (l *Ledger) BeginPass(ctx context.Context, key string, source schemas.SourceName, run schemas.RunID, at time.Time) (id schemas.PassID, err error) {
	err = l.write(ctx, func(tx *Tx) error {
		next, err := tx.Next(ctx)
		if err != nil {
			return err
		}
		return tx.row(ctx, `INSERT INTO passes (id, key, source, run, started_at) VALUES (?, ?, ?, ?, ?)
			ON CONFLICT (key) DO UPDATE SET key = excluded.key RETURNING id`, next, key, source, run, nanos(at)).Scan(&id)
	})
	return id, err
}

// SaveParts stores a stage's output, and reports whether it did. The first attempt to finish a
// stage wins: once the part named final exists, or the pass is decided, nothing is written. An
// attempt that outlives its timeout therefore cannot change what later stages have already read.
func (l *Ledger) SaveParts(ctx context.Context, pass schemas.PassID, final PartName, parts ...Part) (saved bool, err error) {
	var pieces []packedPiece
	bodies := make([][]byte, len(parts))
	for i, part := range parts {
		bodies[i] = compressor.EncodeAll(part.Body, nil)
		for _, piece := range part.Pieces {
			packed, err := l.pack(ctx, piece)
			if err != nil {
				return false, err
			}
			pieces = append(pieces, packed)
		}
	}
	err = l.write(ctx, func(tx *Tx) error {
		decidedAt, err := scanOne[int64](tx.row(ctx, `UPDATE passes SET run = run WHERE id = ? RETURNING decided_at`, pass))
		if err != nil || decidedAt != 0 {
			return err
		}
		if err := tx.row(ctx, `SELECT 1 FROM parts WHERE pass = ? AND name = ?`, pass, final).Scan(new(int)); !errors.Is(err, ErrNotFound) {
			return err
		}
		for i, part := range parts {
			if err := tx.exec(ctx, `INSERT INTO parts (pass, name, body) VALUES (?, ?, ?)
				ON CONFLICT (pass, name) DO UPDATE SET body = excluded.body`, pass, part.Name, bodies[i]); err != nil {
				return err
			}
		}
		for _, piece := range pieces {
			if err := tx.cite(ctx, pass, piece); err != nil {
				return err
			}
		}
		saved = true
		return nil
	})
	return saved && err == nil, err
}

// Part returns what a stage stored.
func (r reader) Part(ctx context.Context, pass schemas.PassID, name PartName) ([]byte, error) {
	body, err := scanOne[[]byte](r.row(ctx, `SELECT body FROM parts WHERE pass = ? AND name = ?`, pass, name))
	if err != nil {
		return nil, err
	}
	return decompress(body)
}

// PassResult returns what Decide reported, or nothing for a pass that is not yet decided.
func (r reader) PassResult(ctx context.Context, pass schemas.PassID) (string, error) {
	return scanOne[string](r.row(ctx, `SELECT result FROM passes WHERE id = ?`, pass))
}

// LockPass is PassResult, and keeps other attempts from the pass until the transaction ends.
func (tx *Tx) LockPass(ctx context.Context, pass schemas.PassID) (string, error) {
	return scanOne[string](tx.row(ctx, `SELECT result FROM passes WHERE id = ? `+tx.dialect.lockRows, pass))
}

// ClosePass marks a pass as decided and drops its working notes.
func (tx *Tx) ClosePass(ctx context.Context, pass schemas.PassID, decided, held int, result string, at time.Time) error {
	if err := tx.exec(ctx, `UPDATE passes SET decided_at = ?, decided = ?, held = ?, result = ? WHERE id = ?`, nanos(at), decided, held, result, pass); err != nil {
		return err
	}
	return tx.exec(ctx, `DELETE FROM parts WHERE pass = ? AND name NOT IN (?, ?, ?)`, pass, Evidence, Lookups, Levels)
}

// DropPass removes a pass that has no decision resting on it.
func (tx *Tx) DropPass(ctx context.Context, pass schemas.PassID) error {
	if err := tx.dropEvidence(ctx, pass); err != nil {
		return err
	}
	return tx.exec(ctx, `DELETE FROM passes WHERE id = ?`, pass)
}

func (tx *Tx) dropEvidence(ctx context.Context, pass schemas.PassID) error {
	if err := tx.exec(ctx, `DELETE FROM parts WHERE pass = ?`, pass); err != nil {
		return err
	}
	// What it alone brought goes now: a timer that finds nothing new stores nothing.
	cited, err := Collect(stream(ctx, tx.reader, scanOne[string], `DELETE FROM citations WHERE pass = ? RETURNING digest`, pass))
	for i := 0; i < len(cited) && err == nil; i++ {
		err = tx.exec(ctx, dropPiece+` AND digest = ?`, cited[i])
	}
	return err
}

// DropPasses removes, and returns, the passes whose keys start with prefix of a source's runs that
// have ended. A run that was terminated never drops its own.
func (l *Ledger) DropPasses(ctx context.Context, source schemas.SourceName, prefix string) (ids []schemas.PassID, err error) {
	ids, err = Collect(stream(ctx, l.reader, scanOne[schemas.PassID], `SELECT p.id FROM passes p JOIN runs r ON r.id = p.run
		WHERE p.decided_at = 0 AND p.source = ? AND p.key LIKE ? AND r.state <> ?`, source, prefix+"%", schemas.Running))
	if err != nil || len(ids) == 0 {
		return nil, err
	}
	return ids, l.write(ctx, func(tx *Tx) (err error) {
		for _, id := range ids {
			err = errors.Join(err, tx.DropPass(ctx, id))
		}
		return err
	})
}

// PassOf returns the pass that has a key.
func (r reader) PassOf(ctx context.Context, key string) (schemas.PassID, error) {
	return scanOne[schemas.PassID](r.row(ctx, `SELECT id FROM passes WHERE key = ?`, key))
}

// DecidedPasses yields every pass that has decisions, oldest first.
func (r reader) DecidedPasses(ctx context.Context) iter.Seq2[schemas.PassID, error] {
	return r.DecidedSince(ctx, time.Time{})
}

// DecidedSince is DecidedPasses from a time on.
func (r reader) DecidedSince(ctx context.Context, since time.Time) iter.Seq2[schemas.PassID, error] {
	return stream(ctx, r, scanOne[schemas.PassID], `SELECT id FROM passes WHERE decided > 0 AND decided_at >= ? ORDER BY id`, nanos(since))
}

func spanOf(id schemas.PassID) (first, last schemas.DecisionID) {
	return schemas.NewDecisionID(int64(id), 0), schemas.NewDecisionID(int64(id), schemas.MaxPassSize-1)
}
