package activities

import (
	"context"

	"github.com/replenish/replenish/internal/pipeline"
)

// FetchSnapshot reads a batch's stock over MCP, validates it and retains the bytes.
func (a *Activities) FetchSnapshot(ctx context.Context, batch pipeline.Batch) (pipeline.Fetched, error) {
	fetched, err := run(ctx, a, func() (pipeline.Fetched, error) { return a.Pipeline.FetchSnapshot(ctx, attemptKey(ctx), batch) })
	countFaults(ctx, "source_errors", batch.Source, fetched.Faults)
	return fetched, err
}
