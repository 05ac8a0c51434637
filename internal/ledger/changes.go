package ledger

import (
	"context"
	"errors"
	"iter"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/goccy/go-json"

	"github.com/replenish/replenish/schemas"
)

// changesAtOnce is how many changes share a row. A pass that holds all its items then writes two
// rows, and not two thousand, while it has the counter.
const changesAtOnce = 1000

// change is a change as it is stored.
type change struct {
	Type     schemas.ChangeType `json:"type"`
	Item     ItemID             `json:"item"`
	Token    int64              `json:"token,omitempty"`
	Decision int64              `json:"decision"`
	ToOrder  schemas.Number     `json:"to_order,omitempty"`
	Take     int64              `json:"take,omitempty"`
	Why      schemas.Closing    `json:"why,omitempty"`
}

// block is a row of changes, whose numbers end at last.
type block struct {
	last, stamp int64
	at          time.Time
	changes     []change
}

const blockColumns = `id, stamp, made_at, body`

func scanBlock(row scanner) (b block, err error) {
	var body []byte
	if err := row.Scan(&b.last, &b.stamp, (*moment)(&b.at), &body); err != nil || body == nil {
		return b, err
	}
	if body, err = decompress(body); err != nil {
		return b, err
	}
	return b, json.Unmarshal(body, &b.changes)
}

// publish numbers and stores the transaction's changes. It must be the last step before the commit.
func (tx *Tx) publish(ctx context.Context) error {
	var changes []change
	for _, item := range tx.newsOrder {
		n := tx.news[item]
		changes = append(append(changes, n.settled...), n.since...)
		for _, taken := range n.settled {
			if err := tx.exec(ctx, `UPDATE takes SET recommendation = ? WHERE id = ? AND recommendation = ''`, recommendationID(item, taken.Token), taken.Take); err != nil {
				return err
			}
		}
	}
	if len(changes) == 0 {
		return nil
	}
	var bodies [][]byte
	for chunk := range slices.Chunk(changes, changesAtOnce) {
		body, err := json.Marshal(chunk)
		if err != nil {
			return err
		}
		bodies = append(bodies, compressor.EncodeAll(body, nil))
	}
	newest, err := scanOne[int](tx.row(ctx, `UPDATE change_counter SET newest = newest + ? RETURNING newest`, len(changes)))
	for i := 0; i < len(bodies) && err == nil; i++ {
		last := min(newest, newest-len(changes)+(i+1)*changesAtOnce)
		err = tx.exec(ctx, `INSERT INTO changes (`+blockColumns+`) VALUES (?, ?, ?, ?)`, last, rand.Int64(), nanos(tx.announcedAt), bodies[i])
	}
	return err
}

// pruneChanges deletes the changes from before a time, and returns the number of the last of them.
// A cursor there has missed nothing, so it stays good.
func (l *Ledger) pruneChanges(ctx context.Context, before time.Time, dryRun bool) (through int64, err error) {
	through, err = scanOne[int64](l.row(ctx, `SELECT id FROM changes
		WHERE id < COALESCE((SELECT MIN(id) FROM changes WHERE made_at >= ? AND body IS NOT NULL), ?) ORDER BY id DESC LIMIT 1`, nanos(before), nanos(Never)))
	if err != nil || dryRun {
		return through, err
	}
	return through, l.write(ctx, func(tx *Tx) error {
		return errors.Join(tx.exec(ctx, `DELETE FROM changes WHERE id < ?`, through), tx.exec(ctx, `UPDATE changes SET body = NULL WHERE id = ?`, through))
	})
}

// changesAfter yields the stored changes after a number, in no order.
func (r reader) changesAfter(ctx context.Context, after int64) iter.Seq2[change, error] {
	return func(yield func(change, error) bool) {
		for b, err := range stream(ctx, r, scanBlock, `SELECT `+blockColumns+` FROM changes WHERE id > ?`, after) {
			if err != nil {
				yield(change{}, err)
			}
			if err != nil || slices.ContainsFunc(b.changes, func(c change) bool { return !yield(c, nil) }) {
				return
			}
		}
	}
}
