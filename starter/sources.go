package starter

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"github.com/replenish/replenish/schemas"
)

// ErrUnknownSource means that the workers have no source of that name.
var ErrUnknownSource = errors.New("no such source")

// checkPatience is how long a worker gets to say whether it knows a source.
const checkPatience = 10 * time.Second

// checkSource fails only on a worker's word. Any other trouble is for the caller's own call to meet.
func (c *Client) checkSource(ctx context.Context, source schemas.SourceName) error {
	if _, known := c.known.Load(source); known {
		return nil
	}
	if err := source.Check(); err != nil {
		return err
	}
	patience := checkPatience
	if deadline, ok := ctx.Deadline(); ok {
		patience = min(patience, time.Until(deadline)/2)
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()

	// An unknown source's Intake fails at its first signal.
	intake, _ := c.temporal.DescribeWorkflowExecution(ctx, schemas.IntakeID(source), "")
	if intake.GetWorkflowExecutionInfo().GetStatus() == enums.WORKFLOW_EXECUTION_STATUS_RUNNING {
		return nil
	}
	var known bool
	run, err := c.temporal.ExecuteWorkflow(ctx, client.StartWorkflowOptions{
		ID: "check/" + string(source) + "/" + strings.ToLower(rand.Text()[:8]), TaskQueue: c.queue, StaticSummary: "Is this a source?",
		WorkflowExecutionTimeout: checkPatience, Priority: temporal.Priority{PriorityKey: schemas.SignalPriority},
	}, schemas.CheckSourceWorkflow, source)
	switch answered := err == nil && run.Get(ctx, &known) == nil; {
	case known:
		c.known.Store(source, true)
	case answered:
		return fmt.Errorf("%w: %s", ErrUnknownSource, source)
	}
	return nil
}
