package activities

import (
	"context"

	"github.com/replenish/replenish/internal/pipeline"
)

// Decide applies the gate at this moment's time, and writes each item's decision once.
func (a *Activities) Decide(ctx context.Context, pass pipeline.Pass) (pipeline.Decided, error) {
	decided, err := run(ctx, a, func() (pipeline.Decided, error) { return a.Pipeline.Decide(ctx, pass, workflowID(ctx)) })
	if err != nil {
		return pipeline.Decided{}, err
	}
	for reason, n := range decided.Decisions {
		count(ctx, "decisions", pass.Source, int64(n), map[string]string{"outcome": string(reason.Outcome()), "reason": string(reason)})
	}
	return decided, nil
}
