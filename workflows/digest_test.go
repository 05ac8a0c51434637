package workflows

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/workflow"
)

func TestDigest(t *testing.T) {
	for name, c := range map[string]struct {
		failures        int
		askedMeanwhile  bool
		wantAnotherLook bool
	}{
		"retries until the webhook takes it":   {failures: 3},
		"hands a long outage to a new run":     {failures: 1000, wantAnotherLook: true},
		"looks again if it is asked meanwhile": {askedMeanwhile: true, wantAnotherLook: true},
	} {
		t.Run(name, func(t *testing.T) {
			r, attempts := newRig(t), 0
			r.RegisterActivityWithOptions(func() error {
				if c.askedMeanwhile {
					r.SignalWorkflowSkippingWorkflowTask(LookForNews, nil)
				}
				if attempts++; attempts <= c.failures {
					return assert.AnError
				}
				return nil
			}, activity.RegisterOptions{Name: "SendDigest"})
			r.ExecuteWorkflow(Digest)

			if c.wantAnotherLook {
				assert.True(t, workflow.IsContinueAsNewError(r.GetWorkflowError()))
			} else {
				assert.NoError(t, r.GetWorkflowError())
				assert.Equal(t, c.failures+1, attempts)
			}
		})
	}
}
