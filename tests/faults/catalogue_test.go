//go:build all && unix

package faults

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/schemas"
	"github.com/replenish/replenish/tests/harness"
)

// catalogue is a folder whose export, the source shop, has items to order, to leave and to hold.
type catalogue struct {
	*harness.Folder
	items int
	want  map[string]schemas.Reason
}

func newCatalogue(t *testing.T, items int) *catalogue {
	c := &catalogue{Folder: harness.NewFolder(t), items: items, want: map[string]schemas.Reason{}}
	export := strings.ReplaceAll(harness.Catalogue(items), ",99,", ",,")
	for _, row := range strings.Split(strings.TrimSpace(export), "\n")[1:] {
		cells := strings.Split(row, ",")
		reason := schemas.StockSufficient
		switch cells[2] {
		case "":
			reason = schemas.QuantityMissing
		case "3":
			reason = schemas.BelowReorderPoint
		}
		c.want[schemas.Item{SKU: schemas.SKU(cells[0]), Location: cells[1]}.String()] = reason
	}
	c.Write("stock.csv", export)
	c.Write(config.DefaultFile, "sources: {shop: {file: stock.csv, as_of: saved, max_age: 1d, batch_size: 200}}\n")
	return c
}

// requireDecided requires one decision for each item, and the right one.
func (c *catalogue) requireDecided(t *testing.T, decisions []schemas.Decision) {
	t.Helper()
	require.Equal(t, c.items, len(decisions))
	got := harness.Reasons(decisions)
	for item, reason := range c.want {
		require.Equal(t, reason, got[item], item)
	}
}

// requireRan waits for run --format json, and requires it to have decided every item.
func (c *catalogue) requireRan(t *testing.T, run *harness.Process) {
	t.Helper()
	result := run.Wait()
	require.Zero(t, result.Code)
	c.requireDecided(t, harness.ParseDecisions(t, result.Stdout))
}
