package ledger

import (
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/schemas"
)

func idsAfterARestore(f fixture) {
	assert.Equal(f, Sequence(1), must(f.Next(f.ctx))(f), "a new ledger counts from 1")
	require.NoError(f, f.exec(f.ctx, `UPDATE sources SET added_at = ?`, nanos(time.Now().Add(-time.Hour))))
	lost := must(f.place.open(f.T).Next(f.ctx))(f)
	assert.GreaterOrEqual(f, lost, Sequence(time.Hour.Milliseconds()))

	// The backup from before that comes back a minute later.
	require.NoError(f, f.exec(f.ctx, `UPDATE ledger SET sequence = 1`))
	require.NoError(f, f.exec(f.ctx, `UPDATE sources SET added_at = added_at - ?`, int64(time.Minute)))
	restored := must(f.place.open(f.T).Next(f.ctx))(f)
	assert.Greater(f, restored, lost)
	assert.Equal(f, restored+1, must(f.Next(f.ctx))(f), "a process with a lower floor follows on")
}

func changesOutlastPruning(f fixture) {
	day := func(n int) time.Time { return noon.AddDate(0, 0, n) }
	low := func(quantity schemas.Number) schemas.Decision {
		d := decision("A", "", "1", schemas.BelowReorderPoint)
		d.Quantity = quantity
		return d
	}
	read := func(after string) Feed { return must(f.Changes(f.ctx, after, 10, day(0)))(f) }
	start := read("").Next
	first := f.decide(day(-9), 0, low("5"))[0]
	opened := read(start).Next
	second := f.decide(day(-8), 0, low("6"))[0]
	changed := read(opened).Next
	f.mark(Mark{Item: ItemID(first.ID), Kind: Snooze, MadeAt: day(-1), Due: day(1)})
	f.decide(day(0), 0, low("6"))

	assert.Equal(f, 1, must(f.Prune(f.ctx, day(-5), day(0), true))(f))
	assert.Len(f, read(start).Changes, 3, "a dry run deletes none")
	assert.Equal(f, 1, must(f.Prune(f.ctx, day(-5), day(0), false))(f))
	for _, pruned := range []string{start, opened} {
		_, err := f.Changes(f.ctx, pruned, 10, day(0))
		require.ErrorIs(f, err, ErrLostPlace)
	}
	kept := read(changed)
	require.Len(f, kept.Changes, 1, "that cursor has missed nothing")
	assert.Contains(f, string(kept.Changes[0].Record), second.ID.String())

	// A restore loses the newest change, and gives its number to another.
	require.NoError(f, f.exec(f.ctx, `DELETE FROM changes WHERE id = 3`))
	require.NoError(f, f.exec(f.ctx, `UPDATE change_counter SET newest = 2`))
	for range 2 {
		_, err := f.Changes(f.ctx, kept.Next, 10, day(0))
		require.ErrorIs(f, err, ErrLostPlace)
		f.decide(day(2), 0, low("7"))
	}

	other := place{dir: f.TempDir()}.open(f.T)
	_, err := other.Changes(f.ctx, start, 10, day(0))
	require.ErrorIs(f, err, ErrLostPlace)
	_, err = other.Changes(f.ctx, "12", 10, day(0))
	require.ErrorIs(f, err, ErrBadCursor)
}
