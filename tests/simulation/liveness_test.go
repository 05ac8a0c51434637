package simulation

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/schemas"
)

func TestHoldsAreReleasedWithNoSignalOnceFaultsStop(t *testing.T) {
	released := 0
	for seed := uint64(1001); seed <= 1005; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			s := stormOf(seed, false)
			s.items, s.batchSize, s.storm, s.trouble = 24, 8, 3, 0.3
			r := reviewOf(t, play(t, s))
			released += r.checkLiveness()
			r.report()
		})
	}
	assert.Greater(t, released, 20, "the storms must leave holds to release")
}

// checkLiveness looks at what the calm left held, and at what one more sweep did. It returns how
// many holds the calm released.
func (r *review) checkLiveness() (released int) {
	for _, holder := range r.orphans {
		r.find(holdsReleased, "%s has holds and is not running", holder)
	}
	stillHeld := map[schemas.Item]bool{}
	for _, standing := range r.afterCalm {
		if stillHeld[standing.Item] = isHeld(standing); isHeld(standing) && !r.heldForItsData(standing) && !r.heldForItsAnswer(standing) {
			r.find(holdsReleased, "%s is still held after the calm", r.entryOf(standing))
		}
	}
	for _, standing := range r.afterStorm {
		if isHeld(standing) && !stillHeld[standing.Item] {
			released++
		}
	}

	// A sweep brings a newer snapshot, so even a model that answered badly is asked again.
	standings, err := r.ledger.Standings(r.t.Context(), sourceName, r.catalogue)
	require.NoError(r.t, err)
	for _, item := range r.catalogue {
		if standing := standings[item]; standing == nil || standing.Dropped {
			r.find(holdsReleased, "%s is in no list after the last sweep", item)
		} else if isHeld(standing) && !r.heldForItsData(standing) {
			r.find(holdsReleased, "%s is still held after the last sweep", r.entryOf(standing))
		}
	}
	return released
}

func (r *review) entryOf(standing *ledger.Standing) *entry {
	entries := r.entries[standing.Item]
	return entries[slices.IndexFunc(entries, func(e *entry) bool { return e.ID == standing.Decision })]
}

// lastValues are an item's values once the storm is over.
func (r *review) lastValues(item schemas.Item) (values, bool) {
	place, stocked := r.places[item]
	return r.withLevels(r.records[r.storm][place].values, ref{place, r.storm}), stocked
}

func (r *review) heldForItsData(standing *ledger.Standing) bool {
	v, stocked := r.lastValues(standing.Item)
	if standing.Reason == schemas.SourceSuspect {
		return r.lacksAFigure(r.storm)
	}
	if !stocked {
		return standing.Reason == schemas.SourceToolError // all that a get tool says of an unknown SKU
	}
	return r.dataReason(v) == standing.Reason
}

// heldForItsAnswer reports whether the model answered badly about the stock as it still is. No
// timer may ask it again.
func (r *review) heldForItsAnswer(standing *ledger.Standing) bool {
	d := r.entryOf(standing).Decision
	v, _ := r.lastValues(standing.Item)
	a, advised := r.adviceOf(d)
	return advised && a.stock == v.stock &&
		(answerReasons[a.fault] != "" || a.EvidenceID != d.Recommendation.Shown || planOf(v).objection(a) != "")
}
