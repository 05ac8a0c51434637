package workflows

import (
	"context"
	"encoding/json"
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/testsuite"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/replenish/replenish/schemas"
)

var noon = time.Date(2026, 10, 12, 12, 0, 0, 0, time.UTC)

// rig is Temporal's time-skipping environment, starting at noon.
type rig struct {
	*testsuite.TestWorkflowEnvironment
	t *testing.T
}

func newRig(t *testing.T) rig {
	var suite testsuite.WorkflowTestSuite
	suite.SetLogger(log.NewStructuredLogger(slog.New(slog.DiscardHandler)))
	env := suite.NewTestWorkflowEnvironment()
	env.SetStartTime(noon)
	env.SetTestTimeout(5 * time.Minute)
	env.SetWorkflowRunTimeout(24 * time.Hour)
	env.SetWorkerOptions(worker.Options{DeadlockDetectionTimeout: time.Minute})
	return rig{env, t}
}

func (r rig) elapsed() time.Duration { return r.Now().Sub(noon) }

func (r rig) at(elapsed time.Duration, do func()) { r.RegisterDelayedCallback(do, elapsed) }

// fake stands in for an activity.
func fake[In, Out any](r rig, name string, do func(In) (Out, error)) {
	r.RegisterActivityWithOptions(func(_ context.Context, in In) (Out, error) { return do(in) }, activity.RegisterOptions{Name: name})
}

func (r rig) fakeReplenish(do func(workflow.Context, schemas.ReplenishInput) (schemas.Report, error)) {
	r.RegisterWorkflowWithOptions(do, workflow.RegisterOptions{Name: "Replenish"})
}

// signal delivers payloads together, as Temporal does with those that arrive between two workflow tasks.
func (r rig) signal(payloads ...any) {
	last := len(payloads) - 1
	for _, payload := range payloads[:last] {
		r.race(payload)
	}
	r.SignalWorkflow(schemas.FreshSnapshotSignal, payloads[last])
}

// race delivers a signal in the same workflow task as whatever happens next.
func (r rig) race(payload any) {
	r.SignalWorkflowSkippingWorkflowTask(schemas.FreshSnapshotSignal, payload)
}

// continued returns the input that the workflow passed to its next run.
func continued[In any](r rig) (in In) {
	r.t.Helper()
	var next *workflow.ContinueAsNewError
	require.ErrorAs(r.t, r.GetWorkflowError(), &next)
	require.NoError(r.t, converter.GetDefaultDataConverter().FromPayloads(next.Input, &in))
	return in
}

func items(skus ...schemas.SKU) (named []schemas.Item) {
	for _, sku := range skus {
		named = append(named, schemas.Item{SKU: sku})
	}
	return named
}

func naming(skus ...schemas.SKU) schemas.FreshSnapshot {
	return schemas.FreshSnapshot{Items: items(skus...)}
}

// halfReadable fails to decode only after some of it has been.
var halfReadable = json.RawMessage(`{"items":[{"sku":"HALF","location":"North"},{"sku":7}]}`)

var malformed = []any{"again, please", 7, []byte{0xff}, json.RawMessage(`{"items":"A"}`), json.RawMessage(`{"items":["A"]}`), halfReadable}
