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
	Previous     schemas.DecisionID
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

const stepColumns = `id, previous, reason, quantity, position, reorder_point, evidence_id, decided_at`

func (s *Step) appendValues(args []any) []any {
	return append(args, int64(s.ID), int64(s.Previous), string(s.Reason), string(s.Quantity), string(s.Position),
		string(s.ReorderPoint), string(s.EvidenceID), nanos(s.DecidedAt))
}

func scanStep(row scanner) (s Step, err error) {
	err = row.Scan((*int64)(&s.ID), (*int64)(&s.Previous), (*text)(&s.Reason), (*text)(&s.Quantity), (*text)(&s.Position),
		(*text)(&s.ReorderPoint), (*text)(&s.EvidenceID), (*moment)(&s.DecidedAt))
	return s, err
}

// AddDecisions stores a pass's decisions, whose IDs count up from place 0, and their outlines.
func (tx *Tx) AddDecisions(ctx context.Context, decisions []schemas.Decision, steps []Step) error {
	if err := tx.addRecords(ctx, decisions); err != nil {
		return err
	}
	return insertAll(ctx, tx, `INSERT INTO decisions (`+stepColumns+`) VALUES %s`, steps, (*Step).appendValues)
}

// History returns up to limit steps, from the given decision back through those it replaced.
func (r reader) History(ctx context.Context, from schemas.DecisionID, limit int) ([]Step, error) {
	return Collect(stream(ctx, r, scanStep, `WITH RECURSIVE chain AS (
			SELECT `+stepColumns+`, 1 AS depth FROM decisions WHERE id = ?
			UNION ALL
			SELECT `+prefixed("d", stepColumns)+`, chain.depth + 1 FROM chain JOIN decisions d ON d.id = chain.previous WHERE chain.depth < ?
		) SELECT `+stepColumns+` FROM chain ORDER BY depth`, int64(from), limit))
}

// DecisionAt returns the decision that was current at a time, given the one that is current now.
func (r reader) DecisionAt(ctx context.Context, current schemas.DecisionID, at time.Time) (schemas.DecisionID, error) {
	for from := current; from != 0; {
		steps, err := r.History(ctx, from, 500)
		if err != nil {
			return 0, err
		}
		from = 0
		for _, step := range steps {
			if !step.DecidedAt.After(at) {
				return step.ID, nil
			}
			from = step.Previous
		}
	}
	return 0, ErrNotFound
}

// PassSteps yields the outlines of one pass's decisions.
func (r reader) PassSteps(ctx context.Context, pass schemas.PassID) iter.Seq2[Step, error] {
	first, last := spanOf(pass)
	return stream(ctx, r, scanStep, `SELECT `+stepColumns+` FROM decisions WHERE id BETWEEN ? AND ? ORDER BY id`, int64(first), int64(last))
}
