package cluster

import (
	"context"
	"fmt"

	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/schemas"
	"github.com/replenish/replenish/workflows"
)

// CheckQueue refuses a task queue while our workflows run on another. Their IDs belong to the whole
// namespace, so signals would go on reaching them, and holds would never be released.
func CheckQueue(ctx context.Context, c client.Client, name, taskQueue string) error {
	strays := fmt.Sprintf(`ExecutionStatus = "Running" AND TaskQueue != %q AND (%s IS NOT NULL OR WorkflowId = %q AND WorkflowType = "Digest")`,
		taskQueue, schemas.SourceAttribute, workflows.DigestID)
	found, err := c.ListWorkflow(ctx, &workflowservice.ListWorkflowExecutionsRequest{Namespace: name, Query: strays, PageSize: 1})
	if err != nil {
		return fmt.Errorf("cannot list the workflows of namespace %s: %w", name, err)
	}
	if len(found.GetExecutions()) == 0 {
		return nil
	}
	return config.InputError{Err: fmt.Errorf("namespace %s has replenish's workflows on task queue %s, and this worker would serve %s. Give every process the same task_queue. "+
		"To change it, stop them all, and delete the embedded server's temporal.db or run: temporal workflow terminate --namespace %[1]s --query '%[4]s'. Holds are then parked again",
		name, found.GetExecutions()[0].GetTaskQueue(), taskQueue, strays)}
}
