// Package starter drives replenish from a Go program: it runs a source, reports new stock, and
// keeps schedules. It needs only a Temporal client; a worker does the work. There is a
// whole program in examples/go/starter.
package starter

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"
	"google.golang.org/grpc/codes"

	"github.com/replenish/replenish/schemas"
)

// Client starts and signals replenish's workflows. It is safe for concurrent use.
type Client struct {
	temporal client.Client
	queue    string
	// known has the sources that need no more checking. A ledger never forgets one.
	known sync.Map
}

// New wraps a Temporal client for the namespace that the workers use.
func New(c client.Client) *Client { return &Client{temporal: c, queue: schemas.TaskQueue} }

// OnQueue returns a client for workers that serve another task queue than "replenish".
func (c *Client) OnQueue(taskQueue string) *Client {
	return &Client{temporal: c.temporal, queue: cmp.Or(taskQueue, schemas.TaskQueue)}
}

// Run sweeps a source and waits until every item has had its first decision. Holds stay parked.
func (c *Client) Run(ctx context.Context, source schemas.SourceName) (schemas.SweepResult, error) {
	id, err := c.Start(ctx, source)
	if err != nil {
		return schemas.SweepResult{}, err
	}
	return c.Wait(ctx, id)
}

// Start begins a sweep of a source and returns at once.
func (c *Client) Start(ctx context.Context, source schemas.SourceName) (schemas.WorkflowID, error) {
	return c.StartWith(ctx, source, schemas.Once{})
}

// StartWith is Start for a run that differs from the source's others.
func (c *Client) StartWith(ctx context.Context, source schemas.SourceName, once schemas.Once) (schemas.WorkflowID, error) {
	if err := source.Check(); err != nil {
		return "", err
	}
	label := time.Now().UTC().Format("2006-01-02T15:04:05Z") + "-" + strings.ToLower(rand.Text()[:4])
	options := c.startOptions(schemas.SweepID(source, label), source, "Run over every item")
	options.WorkflowIDReusePolicy = enums.WORKFLOW_ID_REUSE_POLICY_REJECT_DUPLICATE
	options.EnableEagerStart = true // a worker on this same client then begins at once
	return schemas.WorkflowID(options.ID), persist(ctx, func() error {
		_, err := c.temporal.ExecuteWorkflow(ctx, options, schemas.SweepWorkflow, schemas.SweepInput{Source: source, Once: once})
		return err
	})
}

// Wait returns a sweep's result. If a newer sweep of the source took over, it waits for that one.
func (c *Client) Wait(ctx context.Context, id schemas.WorkflowID) (result schemas.SweepResult, err error) {
	for ; id != "" && err == nil; id = result.Successor {
		err = persist(ctx, func() error {
			result = schemas.SweepResult{}
			return c.temporal.GetWorkflow(ctx, string(id), "").Get(ctx, &result)
		})
		result.Workflow = id
	}
	return result, err
}

// signalItems keeps the largest possible signal inside Temporal's payload limit.
const signalItems = 500

// Notify says that a source has new stock for these items or, with none, for every held item. An
// item with no location means every location of its SKU. It returns once Temporal has the signal,
// or with ErrUnknownSource. Only a worker knows the sources: if none says within 10 seconds, the
// signal is sent anyway, and waits for one.
func (c *Client) Notify(ctx context.Context, source schemas.SourceName, items ...schemas.Item) error {
	if i := slices.IndexFunc(items, func(item schemas.Item) bool { return !item.Valid() }); i >= 0 {
		return fmt.Errorf("%q is not an item: a SKU has 1 to %d characters", schemas.Clip(items[i].String(), 60), schemas.MaxKeyLength)
	}
	if err := c.checkSource(ctx, source); err != nil {
		return err
	}
	for first := 0; first == 0 || first < len(items); first += signalItems {
		signal := schemas.FreshSnapshot{Items: items[first:min(first+signalItems, len(items))]}
		options := c.intakeOptions(source)
		if err := persist(ctx, func() error {
			_, err := c.temporal.SignalWithStartWorkflow(ctx, options.ID, schemas.FreshSnapshotSignal, signal, options, schemas.IntakeWorkflow, schemas.IntakeInput{Source: source})
			return err
		}); err != nil {
			return err
		}
	}
	return nil
}

// Holding asks the workflow that a held decision names what it has parked.
func (c *Client) Holding(ctx context.Context, holder schemas.WorkflowID) (parked schemas.Parked, err error) {
	answer, err := c.temporal.QueryWorkflow(ctx, string(holder), "", schemas.HoldingQuery)
	if err == nil {
		err = answer.Get(&parked)
	}
	return parked, err
}

// OpenIntake starts a source's Intake if it is not running, so that a plain signal, from the
// temporal command or the UI, has a workflow to go to.
func (c *Client) OpenIntake(ctx context.Context, source schemas.SourceName) error {
	return persist(ctx, func() error {
		_, err := c.temporal.ExecuteWorkflow(ctx, c.intakeOptions(source), schemas.IntakeWorkflow, schemas.IntakeInput{Source: source})
		return err
	})
}

func (c *Client) intakeOptions(source schemas.SourceName) client.StartWorkflowOptions {
	options := c.startOptions(schemas.IntakeID(source), source, "Take new-stock signals")
	options.Priority = temporal.Priority{PriorityKey: schemas.SignalPriority}
	return options
}

func (c *Client) startOptions(id string, source schemas.SourceName, summary string) client.StartWorkflowOptions {
	return client.StartWorkflowOptions{
		ID: id, TaskQueue: c.queue, StaticSummary: summary,
		WorkflowIDConflictPolicy: enums.WORKFLOW_ID_CONFLICT_POLICY_USE_EXISTING,
		TypedSearchAttributes:    temporal.NewSearchAttributes(temporal.NewSearchAttributeKeyKeyword(schemas.SourceAttribute).ValueSet(string(source))),
	}
}

// outageLimit is how long a call goes on failing before its error is returned.
const outageLimit = 2 * time.Minute

// persist repeats a call while Temporal is restarting or a workflow is closing. Every call here
// may be repeated: starts have fixed IDs, and a duplicate signal only reads the stock twice.
func persist(ctx context.Context, call func() error) error {
	for failingSince := (time.Time{}); ; {
		began := time.Now()
		err := call()
		if ctx.Err() != nil || !passing(err) {
			return err
		}
		if failingSince.IsZero() || time.Since(began) > outageLimit {
			failingSince = time.Now()
		}
		if time.Since(failingSince) > outageLimit {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(100 * time.Millisecond):
		}
	}
}

func passing(err error) bool {
	if _, failed := errors.AsType[*temporal.WorkflowExecutionError](err); failed || err == nil {
		return false
	}
	switch serviceerror.ToStatus(err).Code() {
	case codes.Unavailable, codes.ResourceExhausted, codes.DeadlineExceeded, codes.Canceled, codes.Aborted:
		return true
	default:
		return false
	}
}
