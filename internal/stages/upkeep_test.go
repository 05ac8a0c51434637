package stages_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/ledger/upkeep"
	"github.com/replenish/replenish/internal/ledger/verify"
	"github.com/replenish/replenish/schemas"
)

// upkeep does what the Upkeep workflow does.
func (r *rig) upkeep() schemas.Upkept {
	r.t.Helper()
	keeper := upkeep.Keeper{Ledger: r.Ledger, Config: r.config, Now: r.Now}
	unknown, unknownErr := keeper.DropUnknownSKUs(r.ctx)
	repeats, repeatsErr := keeper.ThinRepeats(r.ctx)
	past, pastErr := keeper.ApplyRetention(r.ctx)
	require.NoError(r.t, errors.Join(unknownErr, repeatsErr, pastErr, keeper.ReturnSpace(r.ctx)))
	return schemas.Upkept{UnknownSKUs: unknown, Repeats: repeats, PastRetention: past}
}

// hours sweeps an export in which A has these stocks, an hour apart, and B never changes.
func (r *rig) hours(stocks ...int) {
	for _, stock := range stocks {
		r.wait(time.Hour)
		r.export(fmt.Sprintf("sku,stock_units\nA,%d\nB,50\n", stock), config.Flags{})
		r.sweep()
	}
}

func (r *rig) ledgerSize() int64 {
	info, err := os.Stat(filepath.Join(r.dir, ledger.FileName))
	require.NoError(r.t, err)
	return info.Size()
}

func TestUpkeepThinsOnlyOldRepeatsUntilARetentionIsSet(t *testing.T) {
	r := newRig(t)
	r.hours(30, 30, 30, 30, 20, 20, 20, 20)
	r.wait(89 * schemas.Day)
	assert.Zero(t, r.upkeep())
	r.wait(2 * schemas.Day)
	thinned := r.upkeep()
	assert.Zero(t, thinned.PastRetention)
	assert.Equal(t, 16-thinned.Repeats, r.verified())
	history, err := r.Ledger.History(r.ctx, r.decision("A").ID, 100)
	require.NoError(t, err)
	var positions []schemas.Number
	for _, step := range history {
		positions = append(positions, step.Position)
	}
	assert.Less(t, len(positions), 5)
	assert.Equal(t, []schemas.Number{"20", "30"}, slices.Compact(positions))

	r.config.Retention.Decisions = schemas.Duration(30 * schemas.Day)
	assert.Positive(t, r.upkeep().PastRetention)
	assert.Equal(t, 2, r.verified())
}

func TestACommandWithNoConfigurationKeepsRepeatsAsLongAsTheLastOneDid(t *testing.T) {
	r := newRig(t)
	r.hours(30, 30, 30, 30)
	r.wait(100 * schemas.Day)
	r.config.Path, r.config.Retention.Repeats = "replenish.yaml", schemas.Duration(400*schemas.Day)
	assert.Zero(t, r.upkeep())
	r.config = config.Empty()
	assert.Zero(t, r.upkeep())
	assert.Zero(t, r.upkeep())
	r.config.Path = "replenish.yaml"
	assert.Positive(t, r.upkeep().Repeats)
}

func TestUpkeepDropsOnlySKUsThatTheSourceNeverHad(t *testing.T) {
	r := newRig(t)
	r.export("sku,stock_units\nA,3\ngone,30\nB,40\nC,40\n", config.Flags{})
	r.sweep()
	r.wait(time.Minute)
	r.export("sku,stock_units\nA,3\nB,40\nC,40\n", config.Flags{})
	r.sweep()
	r.signal("A", "typo", "junk")
	r.signal("typo")
	assert.Zero(t, r.upkeep())
	r.wait(25 * time.Hour)
	r.signal("recent")
	before := r.verified()

	assert.Equal(t, schemas.Upkept{UnknownSKUs: 2}, r.upkeep())
	assert.Equal(t, before-3, r.verified())
	left, err := r.Ledger.Standings(r.ctx, erp, items("A", "gone", "recent", "typo", "junk"))
	require.NoError(t, err)
	assert.ElementsMatch(t, items("A", "gone", "recent"), slices.Collect(maps.Keys(left)))

	r.export("sku,stock_units\nA,3\nB,40\nC,40\ntypo,1\n", config.Flags{})
	r.sweep()
	assert.Equal(t, schemas.Accept, r.decision("typo").Outcome)
	r.verified()
}

func TestUpkeepGivesSpaceBackWhileTheLedgerIsOpen(t *testing.T) {
	r := newRig(t)
	for hour := range 12 {
		var text strings.Builder
		for item := range 1000 {
			fmt.Fprintf(&text, "%d,%d\n", item, 20+(item*31+hour*hour)%97)
		}
		r.wait(time.Hour)
		r.export("sku,stock_units\n"+text.String(), config.Flags{})
		r.sweep()
	}
	r.upkeep()
	full := r.ledgerSize()
	r.wait(2 * schemas.Day)
	r.config.Retention.Decisions = schemas.Duration(schemas.Day)
	r.upkeep()
	assert.Less(t, r.ledgerSize(), full/2)
}

func TestVerifyFindsNoDamageWhileOthersPruneAndSweep(t *testing.T) {
	r := newRig(t)
	var busy sync.WaitGroup
	ctx, done := context.WithCancel(r.ctx)
	busy.Go(func() {
		for ctx.Err() == nil {
			_, err := verify.Verify(r.ctx, r.Ledger, func(d verify.Difference) { t.Error(d) })
			assert.NoError(t, err)
		}
	})
	defer busy.Wait()
	defer done()
	for range 8 {
		r.hours(30, 30, 30, 5, 5, 40, 41, 41)
		pruned, err := r.Ledger.Prune(r.ctx, r.Now(), r.Now(), false)
		require.NoError(t, err)
		assert.Positive(t, pruned)
	}
}
