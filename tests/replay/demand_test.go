package replay

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/client"

	"github.com/replenish/replenish/schemas"
	"github.com/replenish/replenish/tests/harness"
)

// TestRecordDemand has a sweep, a parked workflow and a signal each wait for a Fit, and one Fit fail.
// It runs only to record.
func TestRecordDemand(t *testing.T) {
	if *record == "" {
		t.Skip("give -record")
	}
	out := filepath.Join("testdata", *record, "histories")
	require.NoDirExists(t, out, "what a version stored is never recorded again")
	require.NoError(t, os.MkdirAll(out, 0o755))

	today := schemas.DateOf(time.Now())
	sales := func(until schemas.Date) string {
		text := "sku,date,quantity\n"
		for day := today - 70; day < until; day++ {
			text += fmt.Sprintf("SOLD,%s,%d\nTYPED,%s,1\n", day, 3+day%4, day)
		}
		return text
	}
	f := harness.NewFolder(t)
	f.Write("replenish.yaml", "policy: {lead_time_days: 7}\nsources:\n  shop: {file: stock.csv, as_of: saved, demand: sales.csv, orders: orders.csv}\n")
	f.Write("stock.csv", "sku,stock_units,reorder_point\nSOLD,5,\nTYPED,50,10\n")
	f.Write("orders.csv", fmt.Sprintf("sku,quantity,due\nSOLD,10,%s\n", today+3))
	f.Write("sales.csv", sales(today-30))
	served := f.Serve()
	require.Equal(t, schemas.DemandStale, harness.Reasons(f.Decisions("run"))["SOLD"])

	f.Write("sales.csv", sales(today-2))
	require.Equal(t, schemas.BelowReorderPoint, harness.Reasons(f.Decisions("notify", "SOLD"))["SOLD"])
	f.Write("sales.csv", sales(today))
	f.OK("notify", "TYPED")

	c := harness.Dial(t, served.Temporal)
	f.Write("sales.csv", strings.NewReplacer("SOLD", "THEIRS", "TYPED", "OTHERS").Replace(sales(today)))
	_, err := c.ExecuteWorkflow(t.Context(), client.StartWorkflowOptions{ID: "sweep/shop/refused", TaskQueue: schemas.TaskQueue}, "Sweep", schemas.SweepInput{Source: "shop"})
	require.NoError(t, err)
	served.Until("the sweep was refused", func() bool { return len(c.List(`WorkflowType = "Sweep" AND ExecutionStatus = "Failed"`)) > 0 })

	for i, info := range c.List("") {
		name := strings.ToLower(fmt.Sprintf("%s-%d-%s", info.GetType().GetName(), i, info.GetStatus()))
		writeZipped(t, filepath.Join(out, name), c.History(info.GetExecution().GetWorkflowId(), info.GetExecution().GetRunId()))
	}
	require.Zero(t, served.Interrupt().Code)
}
