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

// Decide reads the clock, applies the gate and writes the decisions in one transaction. Repeating
// it returns the first result. Whatever is held is parked with the given workflow.
//
// The work is done before the ledger is locked, so batches decide side by side. If another has
// written one of the items meanwhile, it is all done again under the lock, clock included.
func (p *Stages) Decide(ctx context.Context, pass schemas.Pass, workflow schemas.WorkflowID) (summary schemas.Decided, err error) {
	g, loadErr := p.gather(ctx, pass)
	var space *workspace
	if loadErr == nil {
		if space, err = newWorkspace(ctx, len(g.Observations)); err != nil {
			return summary, err
		}
		defer space.release()
	}
	if loadErr != nil && !errors.Is(loadErr, checkpoint.ErrPassLost) {
		return summary, loadErr
	}
	once := func(commit func(*ledger.Tx) (schemas.Decided, error)) func(*ledger.Tx) error {
		return func(tx *ledger.Tx) error {
			switch earlier, err := tx.LockPass(ctx, pass.ID); {
			case err != nil:
				return checkpoint.Lost(err)
			case earlier != "":
				return json.Unmarshal([]byte(earlier), &summary)
			case loadErr != nil:
				return loadErr
			}
			summary, err = commit(tx)
			return err
		}
	}
	start := recording{reader: p.Ledger, pass: pass, fetched: g, workflow: workflow}
	// Takes that move to other items need the whole source.
	r := start
	done := loadErr == nil && r.prepare(ctx, space, p.Now) == nil && len(r.orphaned) == 0 &&
		p.Ledger.UpdateItems(ctx, pass.Source, r.priors, once(func(tx *ledger.Tx) (schemas.Decided, error) { return r.commit(ctx, tx) })) == nil
	if err = nil; !done {
		summary = schemas.Decided{}
		err = p.Ledger.Update(ctx, pass.Source, once(func(tx *ledger.Tx) (schemas.Decided, error) {
			r = start
			r.reader = tx
			if err := r.prepare(ctx, space, p.Now); err != nil {
				return schemas.Decided{}, err
			}
			return r.commit(ctx, tx)
		}))
	}
	if err == nil {
		p.Checkpoints.Release(pass.ID)
	}
	return summary, err
}

// gathered is the four earlier stages' output.
type gathered struct {
	*fetched
	answers     []schemas.Answer
	validations []schemas.Validation
	resolutions []*schemas.Resolution

	reads    *reads
	decision schemas.Decision
	proposal schemas.Proposal
}

func (p *Stages) gather(ctx context.Context, pass schemas.Pass) (*gathered, error) {
	f, err := p.fetchedBy(ctx, pass)
	if err != nil {
		return nil, err
	}
	answers, generateErr := p.answers(ctx, pass, f)
	validations, validateErr := p.validations(ctx, pass, f)
	_, resolutions, resolveErr := p.resolutions(ctx, pass, f)
	return &gathered{fetched: f, answers: answers, validations: validations, resolutions: resolutions, reads: readsOf(f.Replies)},
		cmp.Or(generateErr, validateErr, resolveErr)
}

// draft puts an item's facts together in a decision that lasts until the next. Keeping them all would cost more.
func (g *gathered) draft(i int) *schemas.Decision {
	d := &g.decision
	if g.fill(&d.Facts, i, g.reads); g.answers[i].Author != "" {
		g.proposal = schemas.Proposal{Answer: g.answers[i], Validation: g.validations[i]}
		d.Recommendation = &g.proposal
	}
	d.Evidence = g.resolutions[i]
	return d
}
