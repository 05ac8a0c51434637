package ledger

import (
	"context"
	"iter"
	"time"

	"github.com/replenish/replenish/internal/policy"
	"github.com/replenish/replenish/schemas"
)

// Step is a decision in outline: one point in an item's history.
type Step struct {
	ID schemas.DecisionID
	// Previous is the decision that this one replaced as current, or 0.
	Previous schemas.DecisionID
	// Base is the decision that Previous repeats, or 0. The history goes on there once Previous is thinned.
	Base         schemas.DecisionID
	Reason       schemas.Reason
	Quantity     schemas.Number
	Position     schemas.Number
	ReorderPoint schemas.Number
	// EvidenceID names the snapshot that was read, whatever the recommendation cited.
	EvidenceID schemas.EvidenceID
	DecidedAt  time.Time
}

// StepOf outlines a decision. Figures that were not believed give no position.
func StepOf(d *schemas.Decision, previous schemas.DecisionID) Step {
	step := Step{ID: d.ID, Previous: previous, Reason: d.Reason, Quantity: d.Quantity, ReorderPoint: d.Policy.ReorderPoint, DecidedAt: d.DecidedAt.UTC()}
	if s := d.Snapshot; s != nil {
		step.EvidenceID = s.EvidenceID
		if (s.StockUnits.Given() || s.Position.Given()) && !s.Problem.Found() && d.Reason != schemas.SourceSuspect {
			position, levels := policy.Reckon(&d.Facts)
			step.Position, step.ReorderPoint = schemas.NumberOf(position), levels.ReorderPoint
		}
	}
	if d.FromForecast() {
		step.ReorderPoint = "" // it is ordered from no such thing
	}
	return step
}

const stepColumns = `id, previous, base, reason, quantity, position, reorder_point, evidence_id, decided_at`

func (s *Step) appendValues(args []any) []any {
	return append(args, int64(s.ID), int64(s.Previous), int64(s.Base), string(s.Reason), string(s.Quantity), string(s.Position),
		string(s.ReorderPoint), string(s.EvidenceID), nanos(s.DecidedAt))
}

func scanStep(row scanner) (s Step, err error) {
	err = row.Scan((*int64)(&s.ID), (*int64)(&s.Previous), (*int64)(&s.Base), (*text)(&s.Reason), (*text)(&s.Quantity), (*text)(&s.Position),
		(*text)(&s.ReorderPoint), (*text)(&s.EvidenceID), (*moment)(&s.DecidedAt))
	return s, err
}

// steps outlines those of the decisions that can be read, in no order.
func (s *shelf) steps(ctx context.Context, ids []schemas.DecisionID) ([]Step, error) {
	steps, err := forIDs(ctx, s.reader, scanStep, `SELECT `+stepColumns+` FROM decisions WHERE id IN %s`, ids)
	if err != nil || len(steps) == len(ids) {
		return steps, err
	}
	err = s.load(ctx, ids)
	for _, id := range ids {
		if step, ok := s.repeatStep(id); ok {
			steps = append(steps, step)
		}
	}
	return steps, err
}

// repeatStep outlines a loaded decision, if it is a repeat that can be read.
func (s *shelf) repeatStep(id schemas.DecisionID) (Step, bool) {
	r, ok := readRepeat(id, s.lines[id])
	if !ok {
		return Step{}, false
	}
	d := s.decision(id)
	if d == nil {
		return Step{}, false
	}
	step := StepOf(d, r.previous)
	step.Base = r.base
	return step, true
}

// stepsAtOnce is how far one query follows a history.
const stepsAtOnce = 100

// Back yields an item's steps, from the given decision back through those it replaced.
func (r reader) Back(ctx context.Context, from schemas.DecisionID) iter.Seq2[Step, error] {
	return func(yield func(Step, error) bool) {
		stored := r.shelf()
		for next := (Step{Previous: from}); next.Previous != 0; {
			steps, err := Collect(stream(ctx, r, scanStep, `WITH RECURSIVE chain AS (
					SELECT `+stepColumns+`, 1 AS depth FROM decisions WHERE id = ?
					UNION ALL
					SELECT `+prefixed("d", stepColumns)+`, chain.depth + 1 FROM chain JOIN decisions d ON d.id = chain.previous WHERE chain.depth < ?
				) SELECT `+stepColumns+` FROM chain ORDER BY depth`, int64(next.Previous), stepsAtOnce))
			for id := next.Previous; err == nil && len(steps) < stepsAtOnce && (len(steps) == 0 || steps[len(steps)-1].Base != 0); {
				if len(steps) > 0 {
					id = steps[len(steps)-1].Previous
				}
				err = stored.load(ctx, []schemas.DecisionID{id})
				step, ok := stored.repeatStep(id)
				if !ok {
					break
				}
				steps = append(steps, step)
			}
			if err != nil {
				yield(Step{}, err)
				return
			}
			next = Step{Previous: next.Base}
			for _, next = range steps {
				if !yield(next, nil) {
					return
				}
			}
		}
	}
}

// History returns up to limit steps, from the given decision back through those it replaced.
func (r reader) History(ctx context.Context, from schemas.DecisionID, limit int) (steps []Step, err error) {
	for step, err := range r.Back(ctx, from) {
		if steps = append(steps, step); err != nil {
			return nil, err
		}
		if len(steps) >= limit {
			break
		}
	}
	return steps, nil
}

// DecisionAt returns the decision that was current at a time, given the one that is current now.
// Where that was a repeat which has been thinned, it is the decision that was repeated.
func (r reader) DecisionAt(ctx context.Context, current schemas.DecisionID, at time.Time) (schemas.DecisionID, error) {
	for step, err := range r.Back(ctx, current) {
		if err != nil || !step.DecidedAt.After(at) {
			return step.ID, err
		}
	}
	return 0, ErrNotFound
}

// PassSteps yields the outlines of one pass's decisions, but for repeats.
func (r reader) PassSteps(ctx context.Context, pass schemas.PassID) iter.Seq2[Step, error] {
	first, last := spanOf(pass)
	return stream(ctx, r, scanStep, `SELECT `+stepColumns+` FROM decisions WHERE id BETWEEN ? AND ? ORDER BY id`, int64(first), int64(last))
}
