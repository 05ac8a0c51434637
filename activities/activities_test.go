package activities

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/testsuite"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/stages/checkpoint"
)

func newEnvironment() *testsuite.TestActivityEnvironment {
	var suite testsuite.WorkflowTestSuite
	suite.SetLogger(log.NewStructuredLogger(slog.New(slog.DiscardHandler)))
	return suite.NewTestActivityEnvironment()
}

func TestFailuresTellTemporalWhatToDo(t *testing.T) {
	for name, c := range map[string]struct {
		err           error
		errorType     string
		final, logged bool
		delay         time.Duration
	}{
		"a source's failure": {err: checkpoint.RetryError{After: 3 * time.Second, Detail: "busy"}, errorType: Transient, delay: 3 * time.Second},
		"a mistake":          {err: fmt.Errorf("file: %w", config.InputError{Err: errors.New("no header")}), errorType: BadInput, final: true},
		"a lost pass":        {err: checkpoint.ErrPassLost, errorType: PassLost, final: true},
		"the ledger's":       {err: errors.New("the disk is full"), logged: true},
	} {
		t.Run(name, func(t *testing.T) {
			var logs bytes.Buffer
			a, env := &Activities{Log: slog.New(slog.NewTextHandler(&logs, nil))}, newEnvironment()
			fail := func(ctx context.Context) (err error) {
				defer a.attend(ctx)(&err)
				return c.err
			}
			env.RegisterActivity(fail)
			_, err := env.ExecuteActivity(fail)

			var failure *temporal.ApplicationError
			require.ErrorAs(t, err, &failure)
			assert.True(t, Is(err, c.errorType))
			assert.Equal(t, c.final, failure.NonRetryable())
			assert.Equal(t, c.delay, failure.NextRetryDelay())
			assert.Equal(t, c.logged, logs.Len() > 0)
		})
	}
}
