//go:build all && unix

package faults

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/schemas"
	"github.com/replenish/replenish/tests/harness"
)

func TestATerminatedHolderIsParkedAgain(t *testing.T) {
	t.Parallel()
	f, erp := harness.NewFolder(t), harness.NewERP(t, map[string]string{"signalled": harness.Blank, "forgotten": harness.Blank})
	f.Write("replenish.yaml", erp.Config()+"    max_age: 5s\n")
	s := f.Serve()
	w := harness.Dial(t, s.Temporal)
	for _, held := range f.Decisions("run") {
		require.NoError(t, w.TerminateWorkflow(t.Context(), string(held.WorkflowID), "", "by hand"))
	}
	erp.Set(harness.Low, "signalled", "forgotten")
	require.Equal(t, schemas.BelowReorderPoint, f.Decisions("notify", "signalled")[0].Reason)
	s.Await("forgotten", schemas.BelowReorderPoint)
	f.Ledger("", "erp").RequireIntact(2)
}

// Each signal is sent only once, just after its item's stock changed, so a lost one leaves a wrong
// decision for good. Holders close as their item is released, and Intake continues as new.
func TestSignalsRacingCloseAndContinueAsNew(t *testing.T) {
	t.Parallel()
	const items = 6
	stock := map[string]string{"stuck": harness.Blank}
	for n := range items {
		stock[fmt.Sprint("SKU-", n)] = harness.Blank
	}
	f, erp := harness.NewFolder(t), harness.NewERP(t, stock)
	f.Write("replenish.yaml", erp.Config())
	s := f.Serve()
	f.OK("run")
	w, stuck := harness.Dial(t, s.Temporal), s.Await("stuck", schemas.QuantityMissing).WorkflowID
	signal := func(id schemas.WorkflowID, sku string) {
		// A closing workflow turns a signal away, and a sender repeats that.
		s.Until("the signal was taken", func() bool {
			return w.SignalWorkflow(t.Context(), string(id), "", "fresh-snapshot", schemas.FreshSnapshot{Items: []schemas.Item{{SKU: schemas.SKU(sku)}}}) == nil
		})
	}
	continued := func(id schemas.WorkflowID) bool {
		return len(w.List(fmt.Sprintf(`WorkflowId = %q AND ExecutionStatus = "ContinuedAsNew"`, id))) > 0
	}

	for round := 0; round < 4 || !continued("stock/erp") || !continued(stuck); round++ {
		require.Less(t, round, 200, "the workflows never continued as new")
		last, want := harness.Plenty, schemas.StockSufficient
		if round%2 == 1 {
			last, want = harness.Blank, schemas.QuantityMissing
		}
		for _, quantity := range []string{harness.Blank, harness.Low, last} {
			for n := range items {
				erp.Set(quantity, fmt.Sprint("SKU-", n))
				signal("stock/erp", fmt.Sprint("SKU-", n))
				// These fill the two histories, and are merged.
				for range 8 {
					signal("stock/erp", "stuck")
					signal(stuck, "stuck")
				}
			}
		}
		for n := range items {
			s.Await(fmt.Sprint("SKU-", n), want)
		}
	}
	erp.Set(harness.Low, "stuck")
	signal(stuck, "stuck")
	s.Await("stuck", schemas.BelowReorderPoint)
	require.Empty(t, w.List(`ExecutionStatus = "Failed"`))
	f.Ledger("", "erp").RequireIntact(items + 1)
}
