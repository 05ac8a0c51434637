package activities

import (
	"context"

	"github.com/replenish/replenish/internal/pipeline"
)

// ResolveEvidence looks up the record that each recommendation cites.
func (a *Activities) ResolveEvidence(ctx context.Context, pass pipeline.Pass) (pipeline.Resolved, error) {
	return run(ctx, a, func() (pipeline.Resolved, error) { return a.Pipeline.ResolveEvidence(ctx, pass) })
}
