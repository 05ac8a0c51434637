package stages

import (
	"cmp"
	"context"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/recommend"
	"github.com/replenish/replenish/schemas"
)

// outageAfter is how many failures in a row show that the model is down, and not one item bad.
const outageAfter = 10

// asking is one attempt at asking the model a batch's questions, in order.
type asking struct {
	*Stages
	pass     schemas.Pass
	fetched  *fetched
	model    *recommend.Model
	deadline time.Time

	mu         sync.Mutex
	failures   int
	retryAfter time.Duration
	// stopped says why nothing more is asked in this asking.
	stopped recommend.Result
}

func (r *asking) run(ctx context.Context, questions []*question) error {
	calls, ctx := errgroup.WithContext(ctx)
	admitting, stop := context.WithTimeout(ctx, r.deadline.Sub(r.Now()))
	defer stop()
	for _, q := range questions {
		release, err := r.admit(ctx, admitting)
		if err != nil {
			return cmp.Or(calls.Wait(), err)
		}
		if release == nil {
			r.mu.Lock()
			q.fail(r.stopped.Fault)
			q.retry = r.stopped.Transient
			r.mu.Unlock()
			continue
		}
		calls.Go(func() error { return r.ask(ctx, q, release, stop) })
	}
	return calls.Wait()
}

// admit waits for a turn and takes a call from the budget. It returns nil once the asking has stopped.
func (r *asking) admit(ctx, admitting context.Context) (release func(), err error) {
	if r.stop(recommend.Result{}) {
		return nil, nil
	}
	release, err = r.model.Wait(admitting)
	if err == nil && (!r.Now().Before(r.deadline) || admitting.Err() != nil) {
		release()
		err = context.DeadlineExceeded
	}
	if err != nil {
		r.stop(overBudget("The model had not reached this item when half of the stock's remaining freshness was used."))
		return nil, ctx.Err()
	}
	budget := r.fetched.Settings.Model.MaxCalls
	granted, err := r.Ledger.ReserveCall(ctx, r.pass.Source, budget, r.Now())
	if !granted {
		release()
		r.stop(overBudget("The budget of %s an hour is used up; model.max_calls sets it.", schemas.Count(budget, "model call")))
		return nil, err
	}
	return release, nil
}

// stop ends the asking for a reason, unless it has ended for another, and reports whether it has ended.
func (r *asking) stop(why recommend.Result) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.stopped = cmp.Or(r.stopped, why)
	return r.stopped.Fault.Found()
}

func (r *asking) ask(ctx context.Context, q *question, release, stopAsking func()) error {
	result, err := r.call(ctx, q)
	if err == nil && r.isOutage(result) {
		r.stop(result)
		stopAsking()
	}
	release()
	if err != nil {
		return err
	}
	if *q.answer, q.retry = result.Answer, result.Transient; !answered(result.Answer) {
		return nil
	}
	// The answer is paid for, so it is kept even while the worker shuts down.
	return r.Ledger.SaveAnswer(context.WithoutCancel(ctx), r.pass.Source,
		ledger.Asked{Item: q.facts.Item, Question: q.digest, Pass: r.pass.ID, AsOf: q.facts.Snapshot.AsOf, Answer: result.Answer})
}

// call asks one question. A call in flight at the deadline gets half of the freshness then left.
func (r *asking) call(ctx context.Context, q *question) (recommend.Result, error) {
	grace := max(0, q.facts.Snapshot.AsOf.Add(q.facts.Policy.MaxAge.Std()).Sub(r.deadline)/2)
	bounded, cancel := context.WithTimeout(ctx, r.deadline.Add(grace).Sub(r.Now()))
	defer cancel()
	result, err := r.model.Ask(bounded, q.facts)
	if err != nil && ctx.Err() == nil {
		return overBudget("The model did not answer while the stock was still fresh enough to decide on."), nil
	}
	return result, err
}

func overBudget(format string, args ...any) recommend.Result {
	return recommend.Result{Answer: schemas.Answer{Author: schemas.ByModel, Fault: schemas.Faultf(schemas.ModelBudget, format, args...)}}
}

// isOutage keeps count of failures, so that a model that is down does not use up the budget.
func (r *asking) isOutage(result recommend.Result) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.failures++; result.Fault.Reason != schemas.ModelUnavailable {
		r.failures = 0
	}
	r.retryAfter = max(r.retryAfter, result.RetryAfter)
	return r.failures >= outageAfter || (result.Transient && result.RetryAfter > 0)
}
