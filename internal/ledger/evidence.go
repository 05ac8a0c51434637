package ledger

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/klauspost/compress/zstd"

	"github.com/replenish/replenish/schemas"
)

// Piece is evidence that is stored once, by its digest, for every pass that cites it.
type Piece struct {
	Digest schemas.Digest
	// Bytes is called only if the ledger lacks the piece. It is nil to cite one that is stored already.
	Bytes func() []byte
	// Slot is the same for pieces that are likely to be alike, such as one page of a listing from run to run.
	Slot string
}

// packedPiece has no body if the ledger had the piece already.
type packedPiece struct {
	Piece
	base sql.NullString
	body []byte
}

// pack compresses a piece, against the last of its slot if that at least halves it.
func (r reader) pack(ctx context.Context, piece Piece) (packed packedPiece, err error) {
	packed.Piece = piece
	if stored, err := r.hasPiece(ctx, piece.Digest); err != nil || stored || piece.Bytes == nil {
		return packed, err
	}
	content := piece.Bytes()
	packed.body = compressor.EncodeAll(content, nil)
	var base string
	var body []byte
	err = r.row(ctx, `SELECT digest, body FROM evidence WHERE slot = ? AND base IS NULL ORDER BY pass DESC LIMIT 1`, piece.Slot).Scan(&base, &body)
	if err == nil {
		body, err = decompress(body)
	}
	if errors.Is(err, ErrNotFound) || errors.Is(err, ErrDamaged) {
		return packed, nil
	} else if err != nil {
		return packed, err
	}
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderDictRaw(1, body), zstd.WithEncoderConcurrency(1), zstd.WithLowerEncoderMem(true))
	if err != nil {
		return packed, err
	}
	if delta := encoder.EncodeAll(content, nil); len(delta)*2 < len(packed.body) {
		packed.base, packed.body = sql.NullString{String: base, Valid: true}, delta
	}
	return packed, nil
}

func (r reader) hasPiece(ctx context.Context, digest schemas.Digest) (bool, error) {
	return scanOne[bool](r.row(ctx, `SELECT EXISTS (SELECT 1 FROM evidence WHERE digest = ?)`, digest))
}

// cite stores a piece for a pass. It fails if what the piece rests on has been pruned since it was
// packed, and another attempt then packs it afresh.
func (tx *Tx) cite(ctx context.Context, pass schemas.PassID, piece packedPiece) error {
	needed := piece.Digest
	if piece.body != nil {
		if err := tx.exec(ctx, `INSERT INTO evidence (digest, slot, base, pass, body) VALUES (?, ?, ?, ?, ?) ON CONFLICT (digest) DO NOTHING`,
			piece.Digest, piece.Slot, piece.base, pass, piece.body); err != nil {
			return err
		}
	}
	if piece.base.Valid {
		needed = schemas.Digest(piece.base.String)
	}
	if stored, err := tx.hasPiece(ctx, needed); err != nil || !stored {
		return errors.Join(err, fmt.Errorf("evidence %s was pruned as it was being cited", needed))
	}
	return tx.exec(ctx, `INSERT INTO citations (pass, digest) VALUES (?, ?) ON CONFLICT (pass, digest) DO NOTHING`, pass, piece.Digest)
}

// Piece returns the bytes of a piece of evidence.
func (r reader) Piece(ctx context.Context, digest schemas.Digest) ([]byte, error) {
	var body, base []byte
	if err := r.row(ctx, `SELECT e.body, b.body FROM evidence e LEFT JOIN evidence b ON b.digest = e.base WHERE e.digest = ?`, digest).Scan(&body, &base); err != nil {
		return nil, fmt.Errorf("evidence %s: %w", digest, err)
	}
	if base == nil {
		return decompress(body)
	}
	base, err := decompress(base)
	if err != nil {
		return nil, err
	}
	decoder, err := zstd.NewReader(nil, zstd.WithDecoderDictRaw(1, base), zstd.WithDecoderConcurrency(1))
	if err != nil {
		return nil, err
	}
	defer decoder.Close()
	if body, err = decoder.DecodeAll(body, nil); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return body, nil
}

const dropPiece = `DELETE FROM evidence WHERE NOT EXISTS (SELECT 1 FROM citations c WHERE c.digest = evidence.digest)
	AND NOT EXISTS (SELECT 1 FROM evidence d WHERE d.base = evidence.digest)`

// dropUncited removes the pieces that no pass cites, and then the bases that they were compressed against.
func (tx *Tx) dropUncited(ctx context.Context) error {
	return errors.Join(
		tx.exec(ctx, `DELETE FROM citations WHERE NOT EXISTS (SELECT 1 FROM passes p WHERE p.id = citations.pass)`),
		tx.exec(ctx, dropPiece), tx.exec(ctx, dropPiece),
	)
}
