//go:build all

package ledger_test

import (
	"errors"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/tests/harness"
)

func TestBehindPgBouncer(t *testing.T) {
	newDatabase := harness.StartPostgres(t).Pooled()
	ledger.RunSuiteAt(t, newDatabase)

	// More processes start at once than the pool has connections.
	address := newDatabase()
	var starts sync.WaitGroup
	for range 12 {
		starts.Go(func() {
			if l, err := ledger.Open(t.Context(), "", address); assert.NoError(t, err) {
				_, err = l.Next(t.Context())
				assert.NoError(t, errors.Join(err, l.Close()))
			}
		})
	}
	starts.Wait()
}

func TestPostgreSQL(t *testing.T) {
	ledger.RunSuiteAt(t, harness.StartPostgres(t).NewDatabase)
}
