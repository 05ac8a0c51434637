package ledger

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"slices"

	"github.com/replenish/replenish/schemas"
)

// recordsAtOnce is how many decisions are compressed together: enough to compress well, and few
// enough that reading one is quick. It is part of the stored format.
const recordsAtOnce = 128

var newline = []byte("\n")

func groupOf(id schemas.DecisionID) schemas.DecisionID { return id - id%recordsAtOnce }

// addRecords stores decisions whose IDs count up from place 0 of one pass.
func (tx *Tx) addRecords(ctx context.Context, decisions []schemas.Decision) error {
	var lines bytes.Buffer
	encoder := schemas.NewEncoder(&lines)
	for group := range slices.Chunk(decisions, recordsAtOnce) {
		lines.Reset()
		for i := range group {
			if err := encoder.Encode(&group[i]); err != nil {
				return err
			}
		}
		if err := tx.exec(ctx, `INSERT INTO records (id, body) VALUES (?, ?)`, int64(group[0].ID), compressor.EncodeAll(lines.Bytes(), nil)); err != nil {
			return err
		}
	}
	return nil
}

// group returns the lines stored together. A pruned decision leaves its line empty.
func (r reader) group(ctx context.Context, first schemas.DecisionID) ([][]byte, error) {
	body, err := scanOne[[]byte](r.row(ctx, `SELECT body FROM records WHERE id = ?`, int64(first)))
	if err == nil {
		body, err = decompress(body)
	}
	return bytes.Split(body, newline), err
}

// Records returns decisions as stored, each one line of DECISION-v1 JSON, in the order asked for.
func (r reader) Records(ctx context.Context, ids []schemas.DecisionID) ([][]byte, error) {
	wanted := map[schemas.DecisionID][]int{}
	for i, id := range ids {
		wanted[groupOf(id)] = append(wanted[groupOf(id)], i)
	}
	records := make([][]byte, len(ids))
	for first, places := range wanted {
		lines, err := r.group(ctx, first)
		for _, i := range places {
			line := int(ids[i] - first)
			if err == nil && (line >= len(lines) || len(lines[line]) == 0) {
				err = ErrNotFound
			}
			if err != nil {
				return nil, fmt.Errorf("decision %s: %w", ids[i], err)
			}
			records[i] = bytes.Clone(lines[line])
		}
	}
	return records, nil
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

// RunRecords yields the decisions of a run, one for each item. Where a listing gave an item twice
// with different values, the conflict stands for the item.
func (r reader) RunRecords(ctx context.Context, run schemas.RunID) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		passes, err := Collect(stream(ctx, r, scanOne[schemas.PassID], `SELECT id FROM passes WHERE run = ? AND decided > 0 ORDER BY id`, run))
		if err != nil {
			yield(nil, err)
			return
		}
		replaced, err := Collect(stream(ctx, r, scanOne[int64], `SELECT d.previous FROM passes p CROSS JOIN decisions d
			WHERE p.run = ? AND p.held > 0 AND d.id >= p.id * ? AND d.id < (p.id + 1) * ? AND d.reason = ? ORDER BY 1`,
			run, schemas.MaxPassSize, schemas.MaxPassSize, schemas.EvidenceConflict))
		if err != nil {
			yield(nil, err)
			return
		}
		for _, pass := range passes {
			for record, err := range r.PassRecords(ctx, pass) {
				if _, skip := slices.BinarySearch(replaced, int64(record.ID)); skip && err == nil {
					continue
				}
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
}

// PassRecords yields the stored decisions of one pass.
func (r reader) PassRecords(ctx context.Context, pass schemas.PassID) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		first, last := spanOf(pass)
		groups, err := Collect(stream(ctx, r, scanOne[int64], `SELECT id FROM records WHERE id BETWEEN ? AND ? ORDER BY id`, int64(first), int64(last)))
		for _, group := range groups {
			var lines [][]byte
			if lines, err = r.group(ctx, schemas.DecisionID(group)); err != nil {
				break
			}
			for i, line := range lines {
				if len(line) > 0 && !yield(Record{schemas.DecisionID(group + int64(i)), line}, nil) {
					return
				}
			}
		}
		if err != nil {
			yield(Record{}, err)
		}
	}
}
