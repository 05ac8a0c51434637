package ledger

import (
	"context"
	"encoding/json"
	"time"

	"github.com/replenish/replenish/schemas"
)

// Asked is the model's latest answer about an item.
type Asked struct {
	schemas.Item
	// Question identifies the values, policy, note, model and prompt that it was given.
	Question schemas.Digest
	Pass     schemas.PassID
	AsOf     time.Time
	Answer   schemas.Answer
}

// SaveAnswer keeps an answer the moment it arrives, so that it is never paid for twice.
func (l *Ledger) SaveAnswer(ctx context.Context, source schemas.SourceName, a Asked) error {
	encoded, err := json.Marshal(a.Answer)
	if err != nil {
		return err
	}
	return l.exec(ctx, `INSERT INTO answers (source, sku, location, question, pass, as_of, answer) VALUES (?, ?, ?, ?, ?, ?, ?)
		ON CONFLICT (sku, location, source) DO UPDATE
		SET question = excluded.question, pass = excluded.pass, as_of = excluded.as_of, answer = excluded.answer
		WHERE answers.pass <= excluded.pass`, source, a.SKU, a.Location, a.Question, a.Pass, nanos(a.AsOf), string(encoded))
}

// Answers returns the latest answers about those of the items that have one.
func (r reader) Answers(ctx context.Context, source schemas.SourceName, items []schemas.Item) (map[schemas.Item]Asked, error) {
	found, err := forItems(ctx, r, func(row scanner) (a Asked, err error) {
		var encoded []byte
		if err := row.Scan(&a.SKU, &a.Location, &a.Question, &a.Pass, (*moment)(&a.AsOf), &encoded); err != nil {
			return a, err
		}
		err = json.Unmarshal(encoded, &a.Answer)
		return a, err
	}, `SELECT a.sku, a.location, a.question, a.pass, a.as_of, a.answer FROM %s AS v CROSS JOIN answers a
		WHERE a.sku = v.column1 AND a.location = v.column2 AND a.source = ?`, source, items)
	answers := make(map[schemas.Item]Asked, len(found))
	for _, a := range found {
		answers[a.Item] = a
	}
	return answers, err
}

// ReserveCall takes one call from a source's hourly budget, and reports whether there was one.
func (l *Ledger) ReserveCall(ctx context.Context, source schemas.SourceName, budget int, now time.Time) (granted bool, err error) {
	minute := now.Unix() / 60
	err = l.Update(ctx, source, func(tx *Tx) error {
		if err := tx.exec(ctx, `DELETE FROM model_calls WHERE source = ? AND minute < ?`, source, minute-60); err != nil {
			return err
		}
		used, err := scanOne[int](tx.row(ctx, `SELECT CAST(COALESCE(SUM(calls), 0) AS BIGINT) FROM model_calls WHERE source = ?`, source))
		if granted = used < budget; err != nil || !granted {
			return err
		}
		return tx.exec(ctx, `INSERT INTO model_calls (source, minute, calls) VALUES (?, ?, 1)
			ON CONFLICT (source, minute) DO UPDATE SET calls = model_calls.calls + 1`, source, minute)
	})
	return granted && err == nil, err
}
