package workflows

import (
	"cmp"
	"errors"
	"fmt"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/replenish/replenish/schemas"
)

// Sweep is one run over a source. It keeps a few Replenish children going, and ends when each has
// made its first pass or closed. It never waits for a hold.
func Sweep(ctx workflow.Context, in schemas.SweepInput) (schemas.SweepResult, error) {
	s := &sweep{children: newWindow(ctx)}
	if in.Progress != nil {
		s.SweepResult = *in.Progress
	} else if err := s.begin(ctx, in); err != nil {
		return schemas.SweepResult{}, err
	}

	// Continuing as new would forget a cancellation.
	err := cmp.Or(s.run(ctx), ctx.Err())
	if err == nil && s.Bookmark.Reading != "" && !s.Obsolete {
		return schemas.SweepResult{}, workflow.NewContinueAsNewError(ctx, Sweep, schemas.SweepInput{Source: in.Source, Once: in.Once, Progress: &s.SweepResult})
	}
	if endErr := s.end(ctx, err); err != nil || endErr != nil {
		return s.SweepResult, cmp.Or(err, endErr)
	}
	if s.Obsolete && s.State == schemas.Stopped && ctx.Err() == nil {
		// The settings changed and no newer sweep has begun, so this one starts again on them.
		return schemas.SweepResult{}, workflow.NewContinueAsNewError(ctx, Sweep, schemas.SweepInput{Source: in.Source, Once: in.Once})
	}
	return s.SweepResult, nil
}

type sweep struct {
	schemas.SweepResult
	children *window
}

// begin waits even if the sweep is cancelled, or nothing would close the run that it records.
func (s *sweep) begin(ctx workflow.Context, in schemas.SweepInput) error {
	ctx, _ = workflow.NewDisconnectedContext(ctx)
	return workflow.ExecuteActivity(step(ctx, prioritySweep, "Check the source and record the run"), act.BeginRun, in.Source, in.Once).Get(ctx, &s.Bookmark)
}

// run starts batches until the source is done or the history is long. It returns only once every
// child has reported, because a new run could not watch this one's children.
func (s *sweep) run(ctx workflow.Context) error {
	for s.Bookmark.Reading != "" && !s.Obsolete && !historyIsLong(ctx) {
		// Each row is read as its batch starts. What is unread shows only once the rest is decided.
		room := s.children.size - 1
		if s.Bookmark.Reading == schemas.OfUnread {
			room = 0
		}
		if err := s.waitFor(ctx, room); err != nil {
			return err
		}

		var plan schemas.Plan
		if err := workflow.ExecuteActivity(step(ctx, prioritySweep, planSummary(s.Bookmark)), act.PlanBatches, s.Bookmark).Get(ctx, &plan); err != nil {
			return err
		}
		s.Bookmark, s.Obsolete = plan.Next, s.Obsolete || plan.Obsolete
		for ran := !plan.Unfitted; !ran; {
			var err error
			if s.Fit, ran, err = fit(ctx, schemas.FitInput{Source: s.Bookmark.Source, At: s.Bookmark}); err != nil {
				return err
			}
		}
		for _, slice := range plan.Slices {
			s.children.fit(slice.Count)
			if err := s.waitFor(ctx, s.children.size-1); err != nil || s.Obsolete {
				return err
			}
			s.start(ctx, slice)
		}
	}
	return s.waitFor(ctx, 0)
}

func (s *sweep) start(ctx workflow.Context, slice schemas.Slice) {
	s.Batches++
	source := s.Bookmark.Source
	id := replenishID(source, slice.Only, slice.Count, fmt.Sprintf("run-%d.%d", slice.Run, s.Batches))
	batch := &schemas.Batch{Source: source, Occasion: schemas.BySweep, Slice: &slice}
	s.children.add(ctx, schemas.WorkflowID(id), restarts, func() workflow.Future {
		return startReplenish(ctx, id, slice.Only, sliceSummary(slice), schemas.ReplenishInput{Source: source, Batch: batch})
	})
}

// waitFor takes in reports until at most n children have yet to make their first pass.
func (s *sweep) waitFor(ctx workflow.Context, n int) error {
	if s.Decisions == nil {
		s.Decisions = schemas.Tally{}
	}
	for len(s.children.open) > n {
		report, reported := s.children.next(ctx)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		s.Decisions.Add(report.Decisions)
		s.Model.Add(report.Model)
		s.Obsolete = s.Obsolete || report.Obsolete
		s.Bookmark.Gaps = s.Bookmark.Gaps || !reported
		workflow.SetCurrentDetails(ctx, sweepDetails(s.SweepResult))
	}
	return ctx.Err()
}

// end records how the run ended, even when the sweep has been cancelled.
func (s *sweep) end(ctx workflow.Context, cause error) error {
	end := schemas.End{At: s.Bookmark, State: schemas.Finished, Problem: s.Bookmark.Failure.Detail}
	switch {
	case temporal.IsCanceledError(cause):
		end.State, end.Problem = schemas.Stopped, "The sweep was cancelled."
	case outOfTime(cause):
		end.State, end.Problem = schemas.TimedOut, schemas.Overran(workflow.GetInfo(ctx).WorkflowExecutionTimeout)+" "+ownWords(cause)
	case cause != nil:
		end.State, end.Problem = schemas.Stopped, ownWords(cause)
	case s.Obsolete:
		end.State, end.Problem = schemas.Stopped, "The settings changed during the run."
	}
	ctx, _ = workflow.NewDisconnectedContext(ctx)
	return workflow.ExecuteActivity(step(ctx, prioritySweep, "Close the run"), act.EndRun, end).Get(ctx, &s.Ending)
}

// outOfTime reports whether Temporal gave an activity up because its next attempt would come after the sweep's timeout.
func outOfTime(err error) bool {
	failed, ok := errors.AsType[*temporal.ActivityError](err)
	return ok && failed.RetryState() == enums.RETRY_STATE_TIMEOUT
}

// ownWords are an activity's. A planner reads them, and needs nothing of what Temporal wraps around them.
func ownWords(err error) string {
	if failure, ok := errors.AsType[*temporal.ApplicationError](err); ok {
		return schemas.Printable(failure.Message())
	}
	return schemas.Printable(err.Error())
}
