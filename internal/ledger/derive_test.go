package ledger

import (
	"fmt"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/schemas"
)

func derivedAgain(f fixture) {
	low := func(sku string, units schemas.Number) schemas.Decision {
		return decision(sku, "", units, schemas.BelowReorderPoint)
	}
	stale := func(sku string) schemas.Decision {
		d := decision(sku, "", "9", schemas.EvidenceStale)
		d.Snapshot.AsOf = noon.Add(-time.Hour)
		return d
	}
	distrusted := decision("held", "", "0", schemas.SnapshotInvalid)
	distrusted.SourceFault = schemas.Faultf(schemas.SnapshotInvalid, "Not believed.")
	f.decide(noon, 0, low("held", "1"), stale("never"))
	usable := f.decide(noon, 0, decision("held", "", "2", schemas.ModelHold))[0]
	f.decide(noon, 0, distrusted)
	f.decide(noon, 0, stale("held"), stale("never"))
	var many []schemas.Decision
	for i := range derivedAtOnce + 10 {
		many = append(many, low(fmt.Sprint("many-", i), "3"))
	}
	f.decide(noon, 0, many...)
	damaged := f.decide(noon, 0, low("damaged", "4"))[0]

	want := must(Collect(f.AllStandings(f.ctx)))(f)
	require.Equal(f, Reading{Decision: usable.ID, AsOf: noon, OnHand: "2"}, want[0].Last)
	require.False(f, want[1].Last.Known())
	reopened := func() []*Standing { return must(Collect(f.place.open(f.T).AllStandings(f.ctx)))(f) }

	// A crash after the first batch leaves the rest to the next start, and a damaged record stops nothing.
	require.NoError(f, f.exec(f.ctx, `UPDATE items SET name = '', urgency = 0, last_decision = 0, last_on_hand = '' WHERE sku <> 'damaged'`))
	require.NoError(f, f.exec(f.ctx, `UPDATE records SET body = ? WHERE id = ?`, []byte("damage"), int64(damaged.ID)))
	require.NoError(f, f.write(f.ctx, func(tx *Tx) error {
		return tx.exec(f.ctx, `UPDATE ledger SET derive_after = ?`, must(tx.deriveBatch(f.ctx, 0))(f))
	}))
	assert.NotEqual(f, want, must(Collect(f.AllStandings(f.ctx)))(f))
	assert.Equal(f, want, reopened())

	// Pruning breaks the way back to a held item's last reading, and keeps the reading.
	assert.Equal(f, 3, must(f.Prune(f.ctx, noon.Add(time.Hour), noon, false))(f))
	require.NoError(f, f.exec(f.ctx, `UPDATE items SET last_on_hand = '' WHERE sku = 'held'`))
	require.NoError(f, f.exec(f.ctx, `UPDATE ledger SET derive_after = 0`))
	assert.Equal(f, want, reopened())
}
