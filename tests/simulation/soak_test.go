package simulation

import (
	"flag"
	"fmt"
	"runtime/debug"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/replenish/replenish/schemas"
)

var (
	decisions = flag.Int("decisions", 0, "go on to further seeds until this many decisions have been judged")
	onlySeed  = flag.Uint64("seed", 0, "play this seed alone")
)

// alwaysPlayed has every kind of source, with and without a model, and then the seeds that have
// found a fault: 25 terminates a sweep's batches before they decide.
var alwaysPlayed = []uint64{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 25}

func TestSoak(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(300))
	seen, worlds := schemas.Tally{}, 0
	soak := func(seed uint64) {
		worlds++
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			r := reviewOf(t, play(t, scenarioOf(seed)))
			r.checkVerdicts()
			r.checkRuns()
			r.checkSignals()
			r.checkAudit()
			r.checkLiveness()
			r.report()
			seen.Add(r.reasons)
			t.Logf("%s: %d decisions; play it again with -args -seed %d", r.scenario, total(r.reasons), seed)
		})
	}
	if *onlySeed != 0 {
		soak(*onlySeed)
		return
	}
	for _, seed := range alwaysPlayed {
		soak(seed)
	}
	for seed := uint64(1); total(seen) < *decisions && !t.Failed(); seed++ {
		if !slices.Contains(alwaysPlayed, seed) {
			soak(seed)
		}
	}
	fmt.Printf("%d decisions judged in %d worlds\n", total(seen), worlds)
	t.Log(seen)
	for _, outcome := range schemas.Outcomes {
		assert.Positive(t, seen.Of(outcome), outcome)
	}
}
