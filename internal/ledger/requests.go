package ledger

import (
	"context"
	"errors"

	"github.com/replenish/replenish/schemas"
)

// RequestKey is a caller's name for one request to take, however often it is sent.
type RequestKey string

// ErrKeyReused means that a key has already made a take, on other terms.
var ErrKeyReused = errors.New("the idempotency key was used for a different request")

// Requested returns the take that a key made, or ErrNotFound. The digest stands for what is asked.
func (r reader) Requested(ctx context.Context, key RequestKey, digest schemas.Digest) (take TakeID, err error) {
	var stored schemas.Digest
	if err = r.row(ctx, `SELECT digest, take FROM requests WHERE key = ?`, key).Scan(&stored, &take); err == nil && stored != digest {
		return 0, ErrKeyReused
	}
	return take, err
}

// SaveRequest ties a key to the take that this transaction makes.
func (tx *Tx) SaveRequest(ctx context.Context, key RequestKey, digest schemas.Digest, take TakeID) error {
	err := tx.row(ctx, `INSERT INTO requests (key, digest, take) VALUES (?, ?, ?) ON CONFLICT (key) DO NOTHING RETURNING take`, key, digest, take).Scan(&take)
	if errors.Is(err, ErrNotFound) {
		return ErrKeyReused // at this moment, for an item of another source
	}
	return err
}

// PlacedTake is a take with its item's name, and the recommendation that it ended, if any.
type PlacedTake struct {
	Take
	Source         schemas.SourceName
	Of             schemas.Item
	Recommendation schemas.RecommendationID
}

// TakesByID returns those of the takes that exist, in no order.
func (r reader) TakesByID(ctx context.Context, ids ...TakeID) ([]PlacedTake, error) {
	return forIDs(ctx, r, func(row scanner) (t PlacedTake, err error) {
		err = row.Scan(append(t.targets(), (*text)(&t.Source), (*text)(&t.Of.SKU), &t.Of.Location, (*text)(&t.Recommendation))...)
		return t, err
	}, `SELECT `+prefixed("t", takeColumns)+`, i.source, i.sku, i.location, t.recommendation FROM takes t JOIN items i ON i.id = t.item WHERE t.id IN %s`, ids)
}

// TakeOf returns the take that ended one of an item's recommendations.
func (r reader) TakeOf(ctx context.Context, item ItemID, id schemas.RecommendationID) (Take, error) {
	return scanTake(r.row(ctx, `SELECT `+takeColumns+` FROM takes WHERE item = ? AND recommendation = ?`, item, string(id)))
}
