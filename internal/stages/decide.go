package stages

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/stages/checkpoint"
	"github.com/replenish/replenish/schemas"
)

// Decide reads the clock, applies the gate and writes the decisions, all in one transaction.
// Repeating it returns the first result. Whatever is held is parked with the given workflow.
func (p *Stages) Decide(ctx context.Context, pass schemas.Pass, workflow schemas.WorkflowID) (summary schemas.Decided, err error) {
	f, facts, loadErr := p.gather(ctx, pass)
	if loadErr != nil && !errors.Is(loadErr, checkpoint.ErrPassLost) {
		return summary, loadErr
	}
	err = p.Ledger.Update(ctx, pass.Source, func(tx *ledger.Tx) error {
		switch earlier, err := tx.PassResult(ctx, pass.ID); {
		case err != nil:
			return checkpoint.Lost(err)
		case earlier != "":
			return json.Unmarshal([]byte(earlier), &summary)
		case loadErr != nil:
			return loadErr
		}
		r := recording{tx: tx, pass: pass, fetched: f, workflow: workflow, now: p.Now().UTC()}
		summary, err = r.decide(ctx, facts)
		return err
	})
	if err == nil {
		p.Checkpoints.Release(pass.ID)
	}
	return summary, err
}

// gather puts the four earlier stages' output together.
func (p *Stages) gather(ctx context.Context, pass schemas.Pass) (*fetched, []schemas.Facts, error) {
	f, err := fetchedPart.Load(ctx, p.Checkpoints, pass.ID)
	if err != nil {
		return nil, nil, err
	}
	answers, generateErr := p.answers(ctx, pass, f)
	validations, validateErr := p.validations(ctx, pass, f)
	_, resolutions, resolveErr := p.resolutions(ctx, pass, f)
	if err := cmp.Or(generateErr, validateErr, resolveErr); err != nil {
		return nil, nil, err
	}
	facts := f.facts()
	for i := range facts {
		if answers[i].Author != "" {
			facts[i].Recommendation = &schemas.Proposal{Answer: answers[i], Validation: validations[i]}
		}
		facts[i].Evidence = resolutions[i]
	}
	return f, facts, nil
}
