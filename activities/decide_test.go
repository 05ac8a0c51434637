package activities

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/schemas"
)

func TestAnOvertakenPassDoesNotReplaceTheLaterRead(t *testing.T) {
	item := schemas.Item{SKU: "A"}
	batch := schemas.Batch{Source: erp, Occasion: schemas.BySignal, Items: []schemas.Item{item}}
	r := newRig(t, "A,,40")
	earlier := call(r, r.FetchSnapshot, batch).Pass
	// The two are as of one time, so only the order of reading tells them apart.
	r.export(saved, "A,,4")
	r.finish(call(r, r.FetchSnapshot, batch).Pass)
	assert.Equal(t, schemas.Tally{schemas.StockSufficient: 1}, r.finish(earlier).Decisions)

	standings, err := r.app.Ledger.Standings(t.Context(), erp, batch.Items)
	require.NoError(t, err)
	assert.Equal(t, schemas.BelowReorderPoint, standings[item].Reason)
}
