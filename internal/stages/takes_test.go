package stages_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/source/sourcetest"
	"github.com/replenish/replenish/internal/worklist"
)

func TestATakeFollowsItsSKUIntoALocation(t *testing.T) {
	r := newRig(t)
	r.live(config.Source{Items: items("A")}, nil)
	r.config.Sources[erp].Get.Rows = ".rows[]"
	r.save(config.Flags{})
	has := func(rows string) {
		r.answers("A", func() sourcetest.Answer { return sourcetest.Structured(`{"rows":[` + rows + `]}`) })
		r.sweep()
	}
	has(record("A", 4, noon, ""))
	w := &worklist.Worklist{Ledger: r.Ledger, Now: r.Now}
	whole, err := w.FindOne(r.ctx, worklist.Name{SKU: "A"})
	require.NoError(t, err)
	_, err = w.Take(r.ctx, whole, worklist.Taking{})
	require.NoError(t, err)

	has(record("A", 40, noon, `,"location":"north"`) + "," + record("A", 3, noon, `,"location":"south"`))
	taken, err := ledger.Collect(w.List(r.ctx, ledger.Filter{Taken: true}))
	require.NoError(t, err)
	require.Len(t, taken, 1)
	assert.Equal(t, "A at south", taken[0].String())
	assert.Equal(t, worklist.Unconfirmed, taken[0].State)
}
