package activities

import (
	"context"

	"github.com/replenish/replenish/internal/pipeline"
)

// ValidateRecommendation checks each answer against the full contract. It never repairs one.
func (a *Activities) ValidateRecommendation(ctx context.Context, pass pipeline.Pass) (pipeline.Validated, error) {
	return run(ctx, a, func() (pipeline.Validated, error) { return a.Pipeline.ValidateRecommendation(ctx, pass) })
}
