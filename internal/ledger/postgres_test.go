//go:build all

package ledger_test

import (
	"testing"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/tests/harness"
)

func TestPostgreSQL(t *testing.T) {
	ledger.RunSuiteAt(t, harness.StartPostgres(t).NewDatabase)
}
