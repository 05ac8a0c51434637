package verify_test

import (
	"context"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/ledger/upkeep"
	"github.com/replenish/replenish/internal/ledger/verify"
)

// The first release made this ledger from a live source with scope: total. Its locations differ in
// demand, lead time and levels, its rows have fields named onorder and locations, and its get.args
// splices the SKU into a query. None of these is read the same way now.
func TestRepliesAreReadAsTheyWereWhenStored(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS("testdata/live-totals")))
	l, err := ledger.Open(t.Context(), dir, "")
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, l.Close()) })

	checked, err := verify.Verify(t.Context(), l, func(d verify.Difference) { t.Error(d) })
	require.NoError(t, err)
	assert.Equal(t, 16, checked)
}

func TestUpkeepTakesNothingFromAReleasedLedger(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS("testdata/live-totals")))
	l, err := ledger.Open(t.Context(), dir, "")
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, l.Close()) })
	keeper := upkeep.Keeper{Ledger: l, Config: config.Empty(), Now: func() time.Time { return time.Now().AddDate(5, 0, 0) }}
	for _, step := range []func(context.Context) (int, error){keeper.DropUnknownSKUs, keeper.ThinRepeats, keeper.ApplyRetention} {
		deleted, err := step(t.Context())
		require.NoError(t, err)
		assert.Zero(t, deleted)
	}
	require.NoError(t, keeper.ReturnSpace(t.Context()))
	checked, err := verify.Verify(t.Context(), l, func(d verify.Difference) { t.Error(d) })
	require.NoError(t, err)
	assert.Equal(t, 16, checked)
}
