package stages

import (
	"context"

	"github.com/replenish/replenish/internal/gate"
	"github.com/replenish/replenish/schemas"
)

// ValidateRecommendation checks each complete reply against the contract, the rule's own included.
func (p *Stages) ValidateRecommendation(ctx context.Context, pass schemas.Pass) (schemas.Validated, error) {
	f, err := p.fetchedBy(ctx, pass)
	if err != nil {
		return schemas.Validated{}, err
	}
	validations, err := p.validations(ctx, pass, f)
	summary := schemas.Validated{Schema: schemas.RecommendationV2.SchemaRef}
	for i, v := range validations {
		switch {
		case v.Recommendation != nil:
			summary.Valid++
		case v.Invalid != "":
			summary.Invalid++
		default:
			continue
		}
		if len(summary.First) < shown {
			summary.First = append(summary.First, schemas.ValidatedItem{Item: f.Observations[i].Item.String(), Recommendation: v.Recommendation, Invalid: v.Invalid})
		}
	}
	return summary, err
}

func (p *Stages) validations(ctx context.Context, pass schemas.Pass, f *fetched) ([]schemas.Validation, error) {
	if validations, done, err := validationsPart.Done(ctx, p.Checkpoints, pass.ID); done || err != nil {
		return validations, err
	}
	answers, err := p.answers(ctx, pass, f)
	if err != nil {
		return nil, err
	}
	validations := make([]schemas.Validation, len(answers))
	for i, answer := range answers {
		if answer.Author != "" {
			validations[i] = gate.Read(answer, f.Observations[i].Snapshot)
		}
	}
	return validationsPart.Remember(p.Checkpoints, pass.ID, validations, len(validations)), nil
}
