package pipeline

import (
	"context"

	"github.com/replenish/replenish/internal/gate"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/schemas"
)

// Validated is ValidateRecommendation's summary.
type Validated struct {
	Schema  schemas.SchemaRef `json:"schema"`
	Valid   int               `json:"valid"`
	Invalid int               `json:"invalid"`
	First   []ValidatedItem   `json:"first,omitempty"`
}

// ValidatedItem is one item's recommendation, or what is wrong with its reply.
type ValidatedItem struct {
	Item           string                  `json:"item"`
	Recommendation *schemas.Recommendation `json:"recommendation,omitempty"`
	Invalid        string                  `json:"invalid,omitempty"`
}

// ValidateRecommendation checks each complete reply against the contract, the rule's own included.
func (p *Pipeline) ValidateRecommendation(ctx context.Context, pass Pass) (Validated, error) {
	f, err := fetchedPart.load(ctx, p, pass.ID)
	if err != nil {
		return Validated{}, err
	}
	validations, err := validationsPart.once(ctx, p, pass.ID, func() ([]schemas.Validation, []ledger.Part, error) {
		answers, err := answersPart.load(ctx, p, pass.ID)
		validations := make([]schemas.Validation, len(answers))
		for i, answer := range answers {
			if answer.Author != "" {
				validations[i] = gate.Read(answer, f.Observations[i].Snapshot)
			}
		}
		return validations, nil, err
	})
	summary := Validated{Schema: schemas.RecommendationV2.SchemaRef}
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
			summary.First = append(summary.First, ValidatedItem{f.Observations[i].Item.String(), v.Recommendation, v.Invalid})
		}
	}
	return summary, err
}
