package stages_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/schemas"
)

// repeated gives the SKUs whose current decision is stored as a repeat.
func (r *rig) repeated() (skus []string) {
	r.t.Helper()
	for row, err := range r.Ledger.List(r.ctx, ledger.Filter{}) {
		require.NoError(r.t, err)
		for record, err := range r.Ledger.PassRecords(r.ctx, schemas.PassID(row.Decision.Pass())) {
			require.NoError(r.t, err)
			if record.ID == row.Decision && record.Repeat {
				skus = append(skus, string(row.SKU))
			}
		}
	}
	return skus
}

func TestAFileThatIsExportedAgainRepeatsAllButWhatChanged(t *testing.T) {
	r := newRig(t)
	r.export("sku,stock_units\nlow,3\nfine,30\nblank,\nsold,9\n", config.Flags{})
	r.sweep()
	r.wait(time.Hour)
	r.export("sku,stock_units\nnew,1\nsold,8\nblank,\nfine,30\nlow,3\n", config.Flags{})
	r.sweep()
	assert.Subset(t, r.repeated(), []string{"low", "fine"})
	assert.NotContains(t, r.repeated(), "sold")
	assert.Equal(t, []any{6, r.Now()}, []any{r.decision("low").Snapshot.Line, r.decision("low").DecidedAt})

	for range 2 {
		r.wait(time.Hour)
		r.sweep()
	}
	assert.Len(t, r.repeated(), 5, "a hold repeats too, though it says how old the stock is")
	assert.Equal(t, 19, r.verified())

	thinned, err := r.Ledger.Thin(r.ctx, r.Now())
	require.NoError(t, err)
	assert.Positive(t, thinned)
	assert.Equal(t, 19-thinned, r.verified())
}

func TestALiveRecordThatIsReadAgainRepeats(t *testing.T) {
	r := newRig(t)
	r.live(config.Source{}, nil)
	for range 2 {
		r.wait(time.Minute)
		r.has("A", 3, time.Second)
		r.signal("A")
	}
	assert.Equal(t, []string{"A"}, r.repeated())
	assert.Equal(t, 2, r.verified())
}

func TestAPassThatIsOvertakenBeforeItsLockDecidesAgain(t *testing.T) {
	r := newRig(t)
	r.live(config.Source{}, nil)
	r.has("A", 30, 2*time.Minute)
	r.signal("A")
	r.has("A", 3, time.Minute)
	earlier := r.fetch(signalFor("A"))
	r.has("A", 40, 0)

	// Decide reads the clock once it has read the items.
	clock := r.Now
	r.Now = func() time.Time {
		r.Now = clock
		r.signal("A")
		return clock()
	}
	_, err := r.Decide(r.ctx, earlier.Pass, holder)
	require.NoError(t, err)
	assert.Equal(t, schemas.Number("40"), r.decision("A").Snapshot.StockUnits)
	assert.Equal(t, 3, r.verified())
}

func TestAHolderIsFoundByTheSKUsThatItHolds(t *testing.T) {
	r := newRig(t)
	r.export("sku,location,stock_units\nB,x,\nB,y,\nA,x,\nC,x,5\n", config.Flags{})
	r.sweep()
	holding, err := r.CountHolds(r.ctx, erp, holder)
	require.NoError(t, err)
	assert.Equal(t, []schemas.SKU{"A", "B"}, holding.SKUs)
}
