package ledger

import (
	"bytes"
	"context"
	"slices"

	"github.com/replenish/replenish/schemas"
)

// Packed is a pass's decisions as they will be stored. Making it needs no lock.
type Packed struct {
	pass    schemas.PassID
	groups  []group
	steps   []Step
	repeats int
}

// Pack encodes a pass's decisions, whose IDs count up from place 0, given each one's outline. It is done with
// a decision when it asks for the next. One that repeats the decision it replaces is stored as that.
func (r reader) Pack(ctx context.Context, steps []Step, decision func(place int) *schemas.Decision) (p Packed, err error) {
	k := packer{decision: decision, steps: steps, lines: make([][]byte, len(steps)), bases: make([]schemas.DecisionID, len(steps))}
	if err := k.compareAll(ctx, r); err != nil {
		return p, err
	}
	var lines []byte
	for chunk := range slices.Chunk(steps, recordsAtOnce) {
		lines = lines[:0]
		for _, step := range chunk {
			i := step.ID.Place()
			line := k.lines[i]
			if line == nil {
				if line, err = k.encoder.encode(decision(i)); err != nil {
					return p, err
				}
			}
			if lines = append(append(lines, line...), '\n'); line[0] == repeatMark {
				p.repeats++
			} else {
				step.Base = k.bases[i]
				p.steps = append(p.steps, step)
			}
		}
		p.pass, p.groups = schemas.PassID(chunk[0].ID.Pass()), append(p.groups, group{chunk[0].ID, compressor.EncodeAll(lines, nil)})
	}
	return p, nil
}

// packer sets decisions against those that they replace. Its slices go by a decision's place.
type packer struct {
	decision func(place int) *schemas.Decision
	steps    []Step
	// bases are what the replaced decisions repeat, or 0. lines are those that comparing has made.
	bases   []schemas.DecisionID
	lines   [][]byte
	encoder recordEncoder
	scratch []byte
}

// compareAll goes in the order in which the earlier records are stored, so that none need be kept.
func (k *packer) compareAll(ctx context.Context, r reader) error {
	replaced := make([]schemas.DecisionID, len(k.steps))
	for i := range k.steps {
		replaced[i] = k.steps[i].Previous
	}
	err := r.eachLine(ctx, replaced, func(i int, line []byte, _ error) error {
		if again, ok := readRepeat(replaced[i], line); ok {
			k.bases[i] = again.base
			return nil
		}
		return k.compare(i, replaced[i], line)
	})
	if err != nil {
		return err
	}
	return r.eachLine(ctx, k.bases, func(i int, line []byte, _ error) error { return k.compare(i, k.bases[i], line) })
}

func (k *packer) compare(i int, id schemas.DecisionID, base []byte) error {
	if base = bytes.TrimPrefix(base, []byte{spentMark}); len(base) == 0 {
		return nil
	}
	d := k.decision(i)
	record, err := k.encoder.encode(d)
	if err != nil {
		return err
	}
	if again, ok := repeatOf(d.ID, record, base, &k.scratch); ok {
		again.base, again.previous = id, k.steps[i].Previous
		k.scratch = again.appendLine(k.scratch[:0], d.ID)
		record = k.scratch
	}
	k.lines[i] = bytes.Clone(record)
	return nil
}

// AddDecisions stores a pass's decisions.
func (tx *Tx) AddDecisions(ctx context.Context, p Packed) error {
	err := insertAll(ctx, tx, `INSERT INTO records (id, body) VALUES %s`, p.groups, func(g *group, args []any) []any { return append(args, int64(g.first), g.body) })
	if err == nil && p.repeats > 0 {
		err = tx.exec(ctx, `UPDATE passes SET repeats = ? WHERE id = ?`, p.repeats, p.pass)
	}
	if err != nil {
		return err
	}
	return insertAll(ctx, tx, `INSERT INTO decisions (`+stepColumns+`) VALUES %s`, p.steps, (*Step).appendValues)
}
