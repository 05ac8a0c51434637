package simulation

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/interceptor"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/replenish/replenish/schemas"
)

// span is a stretch of simulated time.
type span struct{ from, to time.Time }

func (s *span) cover(other span) {
	if s.from.IsZero() {
		s.from = other.from
	}
	s.to = other.to
}

// trip is what was seen of a pass from outside.
type trip struct {
	batch         schemas.Batch
	fetch, decide span
}

// watcher intercepts the worker. It times the activities, and loses some of their results.
type watcher struct {
	interceptor.WorkerInterceptorBase
	sim *simulation
}

func (w *watcher) InterceptWorkflow(_ workflow.Context, next interceptor.WorkflowInboundInterceptor) interceptor.WorkflowInboundInterceptor {
	i := &inbound{cluster: &w.sim.cluster}
	i.Next = next
	return i
}

func (w *watcher) InterceptActivity(_ context.Context, next interceptor.ActivityInboundInterceptor) interceptor.ActivityInboundInterceptor {
	a := &attempt{sim: w.sim}
	a.Next = next
	return a
}

type attempt struct {
	interceptor.ActivityInboundInterceptorBase
	sim *simulation
}

// panicked is the type of error that an activity's panic becomes.
const panicked = "Panic"

func (a *attempt) ExecuteActivity(ctx context.Context, in *interceptor.ExecuteActivityInput) (result any, err error) {
	s, info := a.sim, activity.GetInfo(ctx)
	if info.WorkflowExecution.ID == directorID {
		return a.Next.ExecuteActivity(ctx, in)
	}
	s.turn.RLock()
	defer s.turn.RUnlock()
	defer func() {
		if cause := recover(); cause != nil {
			err = temporal.NewNonRetryableApplicationError(fmt.Sprint(cause), panicked, nil)
		}
	}()

	began := s.env.Now()
	result, err = a.Next.ExecuteActivity(ctx, in)
	took := span{began, s.env.Now()}

	s.mu.Lock()
	defer s.mu.Unlock()
	key := info.WorkflowExecution.RunID + "/" + info.ActivityID
	if earlier, retried := s.firstTried[key]; retried {
		took.from = earlier
	}
	s.firstTried[key] = took.from
	if err != nil {
		return nil, err
	}
	name := info.ActivityType.Name
	switch name {
	case "FetchSnapshot":
		t := s.trip(result.(schemas.Fetched).Pass.ID)
		t.batch = in.Args[0].(schemas.Batch)
		t.fetch.cover(took)
	case "Decide":
		s.trip(in.Args[0].(schemas.Pass).ID).decide.cover(took)
	}
	if once := fmt.Sprint(info.WorkflowExecution.ID, s.now()); name == s.weather[s.now()].repeated && !s.lost[once] {
		s.lost[once] = true
		return nil, errors.New("the worker died before it could report")
	}
	return result, nil
}

func (s *simulation) trip(pass schemas.PassID) *trip {
	if s.trips[pass] == nil {
		s.trips[pass] = &trip{}
	}
	return s.trips[pass]
}

// wakeRequest asks the director for a signal-with-start or, with no Signal, only a start.
type wakeRequest struct {
	Holder schemas.WorkflowID
	Signal *schemas.FreshSnapshot
}

const wakeRequests = "wake"

// Wake implements activities.Workflows.
func (s *simulation) Wake(_ context.Context, _ schemas.SourceName, holder schemas.WorkflowID, items []schemas.Item) error {
	s.env.SignalWorkflow(wakeRequests, wakeRequest{holder, &schemas.FreshSnapshot{Items: items}})
	return nil
}

// Repark implements activities.Workflows.
func (s *simulation) Repark(ctx context.Context, source schemas.SourceName) error {
	holders, err := s.ledger.Holders(ctx, source)
	for _, holder := range holders {
		s.env.SignalWorkflow(wakeRequests, wakeRequest{Holder: holder})
	}
	return err
}

// Digest implements activities.Workflows.
func (s *simulation) Digest(context.Context) error { return errors.New("no alerts are configured") }
