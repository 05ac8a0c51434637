package stages_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/source/sourcetest"
	"github.com/replenish/replenish/schemas"
)

func TestBatchesShareAResultThatIsLargerThanThey(t *testing.T) {
	for batchSize, batches := range map[int]int{0: 1, 700: 4} {
		r := newRig(t)
		rows := make([]string, 2101)
		for n := range rows {
			rows[n] = record(fmt.Sprint("S", n), n, noon, "")
		}
		result := sourcetest.Structured(`{"items":[` + strings.Join(rows, ",") + `]}`)
		r.live(config.Source{List: &config.Tool{Tool: "list"}, BatchSize: batchSize}, map[string]sourcetest.Tool{"list": {Answer: sourcetest.Always(result)}})
		r.sweep()

		passes := map[int64]bool{}
		for _, d := range r.decisionsOf(r.sweep().Run) {
			assert.Equal(t, schemas.SKU("S"+d.Snapshot.StockUnits), d.SKU)
			passes[d.ID.Pass()] = true
		}
		assert.Len(t, passes, batches)
		assert.Len(t, r.current(), len(rows))
		// The reply outlives the run's listing, which alone had its bytes.
		assert.Equal(t, 2*len(rows), r.verified())
	}
}
