package ledger

import (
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

// Pack encodes a pass's decisions, whose IDs count up from place 0, each with its outline. One that
// repeats the decision it replaces is stored as that.
func (r reader) Pack(ctx context.Context, decisions []schemas.Decision, steps []Step) (p Packed, err error) {
	replaced := make([]schemas.DecisionID, len(steps))
	for i := range steps {
		replaced[i] = steps[i].Previous
	}
	earlier := r.shelf()
	if err := earlier.load(ctx, replaced); err != nil {
		return p, err
	}
	var (
		encoder        recordEncoder
		lines, scratch []byte
	)
	for chunk := range slices.Chunk(decisions, recordsAtOnce) {
		lines = lines[:0]
		for i := range chunk {
			d := &chunk[i]
			record, err := encoder.encode(d)
			if err != nil {
				return p, err
			}
			step := steps[d.ID.Place()]
			id, base := earlier.base(step.Previous)
			if len(base) > 0 {
				if again, ok := repeatOf(d.ID, record, base, &scratch); ok {
					again.base, again.previous = id, step.Previous
					lines = append(again.appendLine(lines, d.ID), '\n')
					p.repeats++
					continue
				}
			}
			if id != step.Previous {
				step.Base = id
			}
			lines, p.steps = append(append(lines, record...), '\n'), append(p.steps, step)
		}
		p.pass, p.groups = schemas.PassID(chunk[0].ID.Pass()), append(p.groups, group{chunk[0].ID, compressor.EncodeAll(lines, nil)})
	}
	return p, nil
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
