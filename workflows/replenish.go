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
			pass, err := evaluate(ctx, *batch, p.holding.Count)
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

// evaluate is one pass. The stages hand each other a reference to the ledger, never rows. A few items
// always get five whole activities, for a history that reads well.
func evaluate(ctx workflow.Context, batch schemas.Batch, parked int) (p pass, err error) {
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

	middle := staging{pass: p.fetched.Pass, priority: later, local: p.fetched.Offline && max(p.fetched.Items, parked) >= largeBatch}
	generate := middle
	if p.fetched.UsesModel {
		generate.queue = schemas.ModelQueueOf(workflow.GetInfo(ctx).TaskQueueName)
	}
	if p.generated, err = runStage(ctx, generate, act.GenerateRecommendation, generateSummary(p.fetched)); err != nil {
		return p, err
	}
	if p.validated, err = runStage(ctx, middle, act.ValidateRecommendation, validateSummary(p.generated)); err != nil {
		return p, err
	}
	if p.resolved, err = runStage(ctx, middle, act.ResolveEvidence, resolveSummary(p.validated)); err != nil {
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
