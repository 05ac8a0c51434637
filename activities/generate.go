package activities

import (
	"context"

	"github.com/replenish/replenish/internal/pipeline"
)

// GenerateRecommendation gets the rule's or the model's answer for each item, and retains it.
func (a *Activities) GenerateRecommendation(ctx context.Context, pass pipeline.Pass) (pipeline.Generated, error) {
	generated, err := run(ctx, a, func() (pipeline.Generated, error) { return a.Pipeline.GenerateRecommendation(ctx, pass) })
	countFaults(ctx, "model_errors", pass.Source, generated.Faults)
	count(ctx, "model_tokens", pass.Source, generated.Model.Tokens.Input, map[string]string{"kind": "input"})
	count(ctx, "model_tokens", pass.Source, generated.Model.Tokens.Output, map[string]string{"kind": "output"})
	return generated, err
}
