package work

import (
	"context"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/schemas"
	"github.com/replenish/replenish/workflows"
)

// others implements activities.Workflows on a Temporal client.
type others struct {
	client client.Client
	ledger *ledger.Ledger
	queue  string
}

// holderOptions start a holder again under its own ID, which is how it finds its holds in the ledger.
func (o *others) holderOptions(source schemas.SourceName, holder schemas.WorkflowID) client.StartWorkflowOptions {
	return client.StartWorkflowOptions{
		ID: string(holder), TaskQueue: o.queue, StaticSummary: "Holds parked again, after their workflow closed",
		WorkflowIDConflictPolicy: enums.WORKFLOW_ID_CONFLICT_POLICY_USE_EXISTING,
		TypedSearchAttributes:    temporal.NewSearchAttributes(workflows.SourceKey.ValueSet(string(source))),
	}
}

func (o *others) Wake(ctx context.Context, source schemas.SourceName, holder schemas.WorkflowID, items []schemas.Item) error {
	_, err := o.client.SignalWithStartWorkflow(ctx, string(holder), schemas.FreshSnapshotSignal, schemas.FreshSnapshot{Items: items},
		o.holderOptions(source, holder), workflows.Replenish, schemas.ReplenishInput{Source: source})
	return err
}

// Repark asks Temporal to start every holder. For one that is running, that does nothing.
func (o *others) Repark(ctx context.Context, source schemas.SourceName) error {
	holders, err := o.ledger.Holders(ctx, source)
	for _, holder := range holders {
		if _, err := o.client.ExecuteWorkflow(ctx, o.holderOptions(source, holder), workflows.Replenish, schemas.ReplenishInput{Source: source}); err != nil {
			return err
		}
	}
	return err
}

func (o *others) Digest(ctx context.Context) error {
	options := client.StartWorkflowOptions{TaskQueue: o.queue, StaticSummary: "Tell the planner what is new"}
	_, err := o.client.SignalWithStartWorkflow(ctx, workflows.DigestID, workflows.LookForNews, nil, options, workflows.Digest)
	return err
}
