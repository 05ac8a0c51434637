package activities

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/stages/checkpoint"
	"github.com/replenish/replenish/schemas"
)

func TestASliceIsOnePassWhicheverWorkflowTakesIt(t *testing.T) {
	r := newRig(t, "A,,4", "B,,")
	at, batch := r.begin()
	pass := call(r, r.FetchSnapshot, batch).Pass
	assert.Equal(t, pass, call(r, r.FetchSnapshot, batch).Pass)

	want := schemas.Tally{schemas.BelowReorderPoint: 1, schemas.QuantityMissing: 1}
	assert.Equal(t, want, r.finish(pass).Decisions)
	assert.Equal(t, want, call(r, r.Decide, pass).Decisions, "a repeated Decide gives the first result")
	assert.Zero(t, call(r, r.FetchSnapshot, batch).Items, "nothing is left to decide")

	call(r, r.EndRun, schemas.End{At: at, State: schemas.Finished})
	assert.Equal(t, 1, r.reparked)
	assert.Zero(t, call(r, r.FetchSnapshot, batch).Items)
	decided, _, err := r.app.Ledger.Progress(t.Context(), at.Run)
	require.NoError(t, err)
	assert.Equal(t, 2, decided)
	evidence, err := checkpoint.Retained(t.Context(), r.app.Ledger, pass.ID, ledger.Evidence)
	require.NoError(t, err)
	assert.NotEmpty(t, evidence, "a late attempt at a closed run must not drop what was decided")
}
