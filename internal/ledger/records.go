package ledger

import (
	"bytes"
	"context"
	"iter"
	"slices"

	"github.com/goccy/go-json"

	"github.com/replenish/replenish/schemas"
)

// Records returns decisions as stored, each one line of DECISION-v1 JSON, in the order asked for.
func (r reader) Records(ctx context.Context, ids []schemas.DecisionID) ([][]byte, error) {
	return Collect(r.EachRecord(ctx, ids))
}

// EachRecord is Records, for more than should all be kept.
func (r reader) EachRecord(ctx context.Context, ids []schemas.DecisionID) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		stored := r.shelf()
		if err := stored.load(ctx, ids); err != nil {
			yield(nil, err)
			return
		}
		for _, id := range ids {
			if record, err := stored.record(id); !yield(record, err) || err != nil {
				return
			}
		}
	}
}

// Decision returns one decision, whole.
func (r reader) Decision(ctx context.Context, id schemas.DecisionID) (*schemas.Decision, error) {
	records, err := r.Records(ctx, []schemas.DecisionID{id})
	if err != nil {
		return nil, err
	}
	var decision schemas.Decision
	return &decision, json.Unmarshal(records[0], &decision)
}

// RunRecords yields the decisions of a run, one for each item.
func (r reader) RunRecords(ctx context.Context, run schemas.RunID) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		passes, err := Collect(stream(ctx, r, scanOne[schemas.PassID], `SELECT id FROM passes WHERE run = ? AND decided > 0 ORDER BY id`, run))
		if err != nil {
			yield(nil, err)
			return
		}
		for _, pass := range passes {
			for record, err := range r.PassRecords(ctx, pass) {
				if !yield(record.JSON, err) || err != nil {
					return
				}
			}
		}
	}
}

// Record is a decision as stored.
type Record struct {
	ID   schemas.DecisionID
	JSON []byte
	// Repeat means that it is stored as a repeat of an earlier one, and so has no Step of its own.
	Repeat bool
}

// PassRecords yields the stored decisions of one pass. It goes on after ErrDamaged, if asked to.
func (r reader) PassRecords(ctx context.Context, pass schemas.PassID) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		first, last := spanOf(pass)
		firsts, err := Collect(stream(ctx, r, scanOne[int64], `SELECT id FROM records WHERE id BETWEEN ? AND ? ORDER BY id`, int64(first), int64(last)))
		if err != nil {
			yield(Record{}, err)
		}
		for chunk := range slices.Chunk(firsts, groupsAtOnce) {
			var ids []schemas.DecisionID
			for _, first := range chunk {
				for place := range int64(recordsAtOnce) {
					ids = append(ids, schemas.DecisionID(first+place))
				}
			}
			stored := r.shelf()
			if err := stored.load(ctx, ids); err != nil {
				yield(Record{}, err)
				return
			}
			for _, id := range ids {
				if line := stored.lines[id]; standing(line) || stored.damaged[id] != nil {
					if record, err := stored.record(id); !yield(Record{id, record, bytes.HasPrefix(line, []byte{repeatMark})}, err) {
						return
					}
				}
			}
		}
	}
}

// groupsAtOnce bounds the memory that reading a pass takes.
const groupsAtOnce = 16

// Repeats counts those of a pass's decisions that are stored as repeats.
func (r reader) Repeats(ctx context.Context, pass schemas.PassID) (int, error) {
	return scanOne[int](r.row(ctx, `SELECT COALESCE(MAX(repeats), 0) FROM passes WHERE id = ?`, pass))
}
