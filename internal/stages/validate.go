package stages

import (
	"context"

	"github.com/replenish/replenish/internal/gate"
	"github.com/replenish/replenish/schemas"
)

// ValidateRecommendation checks each complete reply against the contract, the rule's own included.
func (p *Stages) ValidateRecommendation(ctx context.Context, pass schemas.Pass) (schemas.Validated, error) {
	f, err := fetchedPart.Load(ctx, p.Checkpoints, pass.ID)
	if err != nil {
		return schemas.Validated{}, err
	}
	validations, done, err := validationsPart.Done(ctx, p.Checkpoints, pass.ID)
	if err == nil && !done {
		validations, err = p.validate(ctx, pass, f)
	}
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

func (p *Stages) validate(ctx context.Context, pass schemas.Pass, f *fetched) ([]schemas.Validation, error) {
	answers, err := answersPart.Load(ctx, p.Checkpoints, pass.ID)
	if err != nil {
		return nil, err
	}
	validations := make([]schemas.Validation, len(answers))
	for i, answer := range answers {
		if answer.Author != "" {
			validations[i] = gate.Read(answer, f.Observations[i].Snapshot)
		}
	}
	return validationsPart.Save(ctx, p.Checkpoints, pass.ID, validations)
}
