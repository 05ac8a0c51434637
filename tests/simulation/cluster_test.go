package simulation

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/interceptor"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"
)

// cluster adds to Temporal's test environment what it lacks of a server: signal-with-start,
// termination, queues that are slow, and histories that grow long. Only workflow code touches it,
// and the environment runs one piece of that at a time.
type cluster struct {
	world *world
	// running are the workflows that have begun. starting are those about to, with their signals.
	running  map[string]bool
	starting map[string][]interceptor.HandleSignalInput
	// long is the director's own information, which is set to suggest continuing as new.
	long     workflow.Info
	failures []error
}

func (c *cluster) isOpen(id string) bool {
	_, starting := c.starting[id]
	return starting || c.running[id]
}

// start does nothing to a workflow that is open.
func (c *cluster) start(ctx workflow.Context, id string, definition, input any) {
	if !c.isOpen(id) {
		options := workflow.ChildWorkflowOptions{WorkflowID: id, ParentClosePolicy: enums.PARENT_CLOSE_POLICY_ABANDON}
		workflow.ExecuteChildWorkflow(workflow.WithChildOptions(ctx, options), definition, input)
	}
}

// terminate closes workflows at once. That is how the environment cancels another's child.
func (c *cluster) terminate(ctx workflow.Context, prefix string) {
	for _, id := range slices.Sorted(maps.Keys(c.running)) {
		if strings.HasPrefix(id, prefix) && id != directorID {
			delete(c.running, id)
			workflow.RequestCancelExternalWorkflow(ctx, id, "")
		}
	}
}

type inbound struct {
	interceptor.WorkflowInboundInterceptorBase
	*cluster
}

func (i *inbound) Init(next interceptor.WorkflowOutboundInterceptor) error {
	o := &outbound{cluster: i.cluster}
	o.Next = next
	return i.Next.Init(o)
}

func (i *inbound) ExecuteWorkflow(ctx workflow.Context, in *interceptor.ExecuteWorkflowInput) (any, error) {
	id := workflow.GetInfo(ctx).WorkflowExecution.ID
	for _, signal := range i.starting[id] {
		if err := i.Next.HandleSignal(ctx, &signal); err != nil {
			return nil, err
		}
	}
	delete(i.starting, id)
	i.running[id] = true

	result, err := i.Next.ExecuteWorkflow(ctx, in)

	delete(i.running, id)
	if workflow.IsContinueAsNewError(err) {
		i.starting[id] = nil
	} else if err != nil && !temporal.IsCanceledError(err) {
		i.failures = append(i.failures, errors.Join(errors.New(id), err))
	}
	return result, err
}

type outbound struct {
	interceptor.WorkflowOutboundInterceptorBase
	*cluster
	activities int
}

func (o *outbound) weather() weather { return o.world.weather[o.world.now()] }

func (o *outbound) ExecuteActivity(ctx workflow.Context, name string, args ...any) workflow.Future {
	if o.activities++; name == o.weather().slow {
		_ = workflow.Sleep(ctx, o.weather().slowBy) // If cancelled, so is the activity.
	}
	// The environment times heartbeats in real time, and does not retry when one is late.
	return o.Next.ExecuteActivity(workflow.WithHeartbeatTimeout(ctx, 0), name, args...)
}

// pauses are the timers that are part of a pass.
var pauses = []string{"Sleep", "Wait for the forecasts"}

// NewTimerWithOptions keeps a shop's worker to its opening hours. A timer that falls due outside them
// fires the next morning, as on a machine that is turned off.
func (o *outbound) NewTimerWithOptions(ctx workflow.Context, wait time.Duration, options workflow.TimerOptions) workflow.Future {
	if w := o.world; w.trades && strings.HasPrefix(workflow.GetInfo(ctx).WorkflowExecution.ID, "replenish/") && !slices.Contains(pauses, options.Summary) {
		const day, opens, closes = 24 * time.Hour, 30 * time.Second, 100 * time.Second
		if at := workflow.Now(ctx).Add(wait).Sub(epoch) % day; at < opens || at > closes {
			wait += (day + opens - at) % day
		}
		if w.noTimers {
			wait += 1000 * day
		}
	}
	return o.Next.NewTimerWithOptions(ctx, wait, options)
}

func (o *outbound) ExecuteChildWorkflow(ctx workflow.Context, name string, args ...any) workflow.ChildWorkflowFuture {
	if id := workflow.GetChildWorkflowOptions(ctx).WorkflowID; !o.isOpen(id) {
		o.starting[id] = nil
	}
	return o.Next.ExecuteChildWorkflow(ctx, name, args...)
}

func (o *outbound) SignalExternalWorkflow(ctx workflow.Context, id, run, name string, arg any) workflow.Future {
	if o.running[id] {
		return o.Next.SignalExternalWorkflow(ctx, id, run, name, arg)
	}
	payload, err := converter.GetDefaultDataConverter().ToPayloads(arg)
	if o.isOpen(id) {
		o.starting[id] = append(o.starting[id], interceptor.HandleSignalInput{SignalName: name, Arg: payload})
	} else {
		err = errors.New("the workflow has closed")
	}
	sent, settle := workflow.NewFuture(ctx)
	settle.Set(nil, err)
	return sent
}

func (o *outbound) GetInfo(ctx workflow.Context) *workflow.Info {
	info := o.Next.GetInfo(ctx)
	if !o.weather().longHistory || o.activities < 2 {
		return info
	}
	long := o.long
	long.WorkflowExecution, long.ParentWorkflowExecution, long.WorkflowType = info.WorkflowExecution, info.ParentWorkflowExecution, info.WorkflowType
	return &long
}
