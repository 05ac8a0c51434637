package activities

import (
	"context"
	"fmt"

	"github.com/replenish/replenish/internal/pipeline"
)

// FetchSnapshot reads a batch's stock over MCP, validates it and retains the bytes.
func (a *Activities) FetchSnapshot(ctx context.Context, batch pipeline.Batch) (pipeline.Fetched, error) {
	fetched, err := run(ctx, a, func() (pipeline.Fetched, error) { return a.Pipeline.FetchSnapshot(ctx, passKey(ctx, batch), batch) })
	countFaults(ctx, "source_errors", batch.Source, fetched.Faults)
	return fetched, err
}

// passKey makes a sweep's slice one pass whichever workflow takes it, so that a batch started again
// after a termination carries on, and decides nothing twice.
func passKey(ctx context.Context, batch pipeline.Batch) string {
	if s := batch.Slice; s != nil {
		return fmt.Sprintf("slice/%d/%s/%d/%d", s.Run, s.Of, s.Listing, s.Offset)
	}
	return attemptKey(ctx)
}
