package pipeline

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/schemas"
)

// Tally counts decisions by reason.
type Tally map[schemas.Reason]int

// Of counts the decisions with an outcome.
func (t Tally) Of(outcome schemas.Outcome) (count int) {
	for _, meaning := range schemas.Meanings {
		if meaning.Outcome == outcome {
			count += t[meaning.Reason]
		}
	}
	return count
}

// Add counts another tally's decisions.
func (t Tally) Add(other Tally) {
	for _, meaning := range schemas.Meanings {
		if count := other[meaning.Reason]; count > 0 {
			t[meaning.Reason] += count
		}
	}
}

// Decided is Decide's summary.
type Decided struct {
	Decisions Tally         `json:"decisions"`
	First     []DecidedItem `json:"first,omitempty"`
	// Holding is all that the deciding workflow now has parked.
	Holding Holding `json:"holding"`
	// Displaced are the other workflows that this pass took holds from.
	Displaced []schemas.WorkflowID `json:"displaced,omitempty"`
	// ReadAgain means that a signal for every held item came while this pass was in flight.
	ReadAgain bool `json:"read_again,omitempty"`
}

// DecidedItem is one item's verdict.
type DecidedItem struct {
	Item string             `json:"item"`
	ID   schemas.DecisionID `json:"id"`
	schemas.Verdict
}

// Decide reads the clock, applies the gate and writes the decisions, all in one transaction.
// Repeating it returns the first result. Whatever is held is parked with the given workflow.
func (p *Pipeline) Decide(ctx context.Context, pass Pass, workflow schemas.WorkflowID) (summary Decided, err error) {
	f, facts, loadErr := p.gather(ctx, pass)
	if loadErr != nil && !errors.Is(loadErr, ErrPassLost) {
		return summary, loadErr
	}
	err = p.Ledger.Update(ctx, pass.Source, func(tx *ledger.Tx) error {
		switch earlier, err := tx.PassResult(ctx, pass.ID); {
		case err != nil:
			return lost(err)
		case earlier != "":
			return json.Unmarshal([]byte(earlier), &summary)
		case loadErr != nil:
			return loadErr
		}
		r := ruling{tx: tx, pass: pass, fetched: f, workflow: workflow, now: p.Now().UTC()}
		summary, err = r.decide(ctx, facts)
		return err
	})
	if err == nil {
		p.cache.drop(pass.ID)
	}
	return summary, err
}

// gather puts the four earlier stages' output together.
func (p *Pipeline) gather(ctx context.Context, pass Pass) (*fetched, []schemas.Facts, error) {
	f, fetchErr := fetchedPart.load(ctx, p, pass.ID)
	answers, generateErr := answersPart.load(ctx, p, pass.ID)
	validations, validateErr := validationsPart.load(ctx, p, pass.ID)
	resolutions, resolveErr := resolutionsPart.load(ctx, p, pass.ID)
	if err := cmp.Or(fetchErr, generateErr, validateErr, resolveErr); err != nil {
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
