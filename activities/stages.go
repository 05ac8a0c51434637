package activities

import (
	"context"
	"fmt"

	"github.com/replenish/replenish/schemas"
)

// FetchSnapshot reads a batch's stock over MCP, validates it and retains the bytes.
func (a *Activities) FetchSnapshot(ctx context.Context, batch schemas.Batch) (_ schemas.Fetched, err error) {
	defer a.attend(ctx)(&err)
	fetched, err := a.Stages.FetchSnapshot(ctx, passKey(ctx, batch), batch)
	countFaults(ctx, "source_errors", batch.Source, fetched.Faults)
	return fetched, err
}

// passKey makes a sweep's slice one pass whichever workflow takes it, so that a batch started again
// after a termination carries on, and decides nothing twice.
func passKey(ctx context.Context, batch schemas.Batch) string {
	if s := batch.Slice; s != nil {
		return fmt.Sprintf("slice/%d/%s/%d/%d", s.Run, s.Of, s.Listing, s.Offset)
	}
	return attemptKey(ctx)
}

// GenerateRecommendation gets the rule's or the model's answer for each item, and retains it.
func (a *Activities) GenerateRecommendation(ctx context.Context, pass schemas.Pass) (_ schemas.Generated, err error) {
	defer a.attend(ctx)(&err)
	generated, err := a.Stages.GenerateRecommendation(ctx, pass)
	countFaults(ctx, "model_errors", pass.Source, generated.Faults)
	count(ctx, "model_tokens", pass.Source, generated.Model.Tokens.Input, map[string]string{"kind": "input"})
	count(ctx, "model_tokens", pass.Source, generated.Model.Tokens.Output, map[string]string{"kind": "output"})
	return generated, err
}

// ValidateRecommendation checks each answer against the full contract. It never repairs one.
func (a *Activities) ValidateRecommendation(ctx context.Context, pass schemas.Pass) (_ schemas.Validated, err error) {
	defer a.attend(ctx)(&err)
	return a.Stages.ValidateRecommendation(ctx, pass)
}

// ResolveEvidence looks up the record that each recommendation cites.
func (a *Activities) ResolveEvidence(ctx context.Context, pass schemas.Pass) (_ schemas.Resolved, err error) {
	defer a.attend(ctx)(&err)
	return a.Stages.ResolveEvidence(ctx, pass)
}

// Decide applies the gate at this moment's time, and writes each item's decision once.
func (a *Activities) Decide(ctx context.Context, pass schemas.Pass) (_ schemas.Decided, err error) {
	defer a.attend(ctx)(&err)
	decided, err := a.Stages.Decide(ctx, pass, workflowID(ctx))
	if err != nil {
		return schemas.Decided{}, err
	}
	for reason, n := range decided.Decisions {
		count(ctx, "decisions", pass.Source, int64(n), map[string]string{"outcome": string(reason.Outcome()), "reason": string(reason)})
	}
	return decided, nil
}
