package ledger

import (
	"context"
	"sync"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/schemas"
)

func conditions(f fixture) {
	down := Condition{GoodAt: noon, Since: noon.Add(time.Hour), Cause: Unreachable, Problem: "It is down."}
	_, _, err := f.ChangeCondition(f.ctx, erp, schemas.StockInput, func(c *Condition) { *c = down })
	require.NoError(f, err)
	var changes sync.WaitGroup
	for range 8 {
		changes.Go(func() {
			_, _, err := f.ChangeCondition(f.ctx, erp, schemas.OrdersInput, func(c *Condition) { c.Run++ })
			assert.NoError(f, err)
		})
	}
	changes.Wait()
	assert.Equal(f, Conditions{schemas.StockInput: down, schemas.OrdersInput: {Run: 8}}, must(f.Conditions(f.ctx, erp))(f))

	// What changes nothing does not wait for a writer.
	require.NoError(f, f.write(f.ctx, func(tx *Tx) error {
		require.NoError(f, tx.exec(f.ctx, `UPDATE conditions SET run = run`))
		ctx, cancel := context.WithTimeout(f.ctx, time.Minute)
		defer cancel()
		_, _, err := f.ChangeCondition(ctx, erp, schemas.StockInput, func(c *Condition) { *c = down })
		return err
	}))
}

// conditionsOfEarlierRuns applies the migration to a ledger that has runs.
func conditionsOfEarlierRuns(f fixture) {
	var last schemas.RunID
	for i, problem := range []string{"", "It is down."} {
		at := noon.Add(time.Duration(i) * time.Hour)
		last = must(f.BeginRun(f.ctx, at.String(), Run{Source: erp, State: schemas.Finished, StartedAt: at, EndedAt: at, Problem: problem}, true))(f)
	}
	for _, statement := range []string{`DROP TABLE conditions`, `DROP INDEX runs_unfinished`, string(must(migrationFiles.ReadFile("migrations/0009_conditions.sql"))(f))} {
		_, err := f.writes.ExecContext(f.ctx, statement)
		require.NoError(f, err)
	}
	assert.Equal(f, Condition{GoodAt: noon, SweptAt: noon, Since: noon.Add(time.Hour), Cause: Faulty, Problem: "It is down.", Run: last},
		must(f.Conditions(f.ctx, erp))(f)[schemas.StockInput])
}
