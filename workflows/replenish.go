package workflows

import (
	"go.temporal.io/sdk/workflow"

	"github.com/replenish/replenish/activities"
	"github.com/replenish/replenish/schemas"
)

// Replenish takes a batch through the five stages, parks whatever was held, and takes those items
// through again on a signal or a timer. It ends when it holds nothing.
func Replenish(ctx workflow.Context, in schemas.ReplenishInput) (schemas.Report, error) {
	p := newParking(ctx, in)
	for batch := in.Batch; ; {
		if batch != nil {
			pass, err := evaluate(ctx, *batch)
			if activities.Is(err, activities.PassLost) {
				continue
			}
			if err != nil {
				return p.report, err
			}
			p.record(ctx, pass)
		}

		var err error
		if batch, err = p.park(ctx); batch == nil {
			return p.report, err
		}
	}
}

// evaluate is one pass. The stages hand each other a reference to the ledger, never rows.
func evaluate(ctx workflow.Context, batch schemas.Batch) (p pass, err error) {
	first, later := priorities(batch.Occasion)

	for p.fetched.Unfitted = true; p.fetched.Unfitted; {
		p.fetched = schemas.Fetched{}
		fetch := step(ctx, first, fetchSummary(batch))
		if err := workflow.ExecuteActivity(fetch, act.FetchSnapshot, batch).Get(ctx, &p.fetched); err != nil {
			return p, err
		}
		if p.fetched.Unfitted {
			// Sales that are refused leave the history as it was, and the gate judges its age.
			_, batch.Fitted, _ = fit(ctx, schemas.FitInput{Source: batch.Source})
		}
	}
	if p.fetched.Items == 0 {
		return p, nil
	}

	generate := step(ctx, later, generateSummary(p.fetched))
	if p.fetched.UsesModel {
		generate = workflow.WithTaskQueue(generate, schemas.ModelQueueOf(workflow.GetInfo(ctx).TaskQueueName))
	}
	if err := workflow.ExecuteActivity(generate, act.GenerateRecommendation, p.fetched.Pass).Get(ctx, &p.generated); err != nil {
		return p, err
	}

	validate := step(ctx, later, validateSummary(p.generated))
	if err := workflow.ExecuteActivity(validate, act.ValidateRecommendation, p.fetched.Pass).Get(ctx, &p.validated); err != nil {
		return p, err
	}

	resolve := step(ctx, later, resolveSummary(p.validated))
	if err := workflow.ExecuteActivity(resolve, act.ResolveEvidence, p.fetched.Pass).Get(ctx, &p.resolved); err != nil {
		return p, err
	}

	decide := step(ctx, later, decideSummary(p.fetched))
	err = workflow.ExecuteActivity(decide, act.Decide, p.fetched.Pass).Get(ctx, &p.decided)
	return p, err
}

// pass is each stage's summary.
type pass struct {
	fetched   schemas.Fetched
	generated schemas.Generated
	validated schemas.Validated
	resolved  schemas.Resolved
	decided   schemas.Decided
}
