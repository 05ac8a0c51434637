//go:build all

package worklist_test

import (
	"testing"

	"github.com/replenish/replenish/internal/worklist/worklisttest"
	"github.com/replenish/replenish/tests/harness"
)

func TestConsumersMissNothingOnPostgreSQL(t *testing.T) {
	followSweeps(t, worklisttest.At(t, harness.StartPostgres(t).NewDatabase()))
}
