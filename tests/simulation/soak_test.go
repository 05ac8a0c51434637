package simulation

import (
	"flag"
	"fmt"
	"runtime/debug"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/replenish/replenish/schemas"
)

var (
	decisions = flag.Int("decisions", 0, "go on to further seeds until this many decisions have been judged")
	onlySeed  = flag.Uint64("seed", 0, "play this seed alone")
	firstSeed = flag.Uint64("from", 1, "the seed to go on from")
	onlyLarge = flag.Bool("large", false, "go on only to worlds of thousands of items, which are quicker for each decision")
	goOn      = flag.Bool("go-on", false, "go on after a finding")
)

// alwaysPlayed has every kind of source, with models, totals and policy files among them, and then the
// seeds that have found a fault: 25 terminates a sweep's batches before they decide, and in 9 an order
// leaves a blank behind. The last two export their sales, by day and by week, and their purchase orders.
var alwaysPlayed = []uint64{1, 2, 4, 28, 3, 12, 15, 18, 25, 9, 30, 39}

// check puts a world that has been played to every part of the oracle.
func (r *review) check() {
	r.checkVerdicts()
	r.checkTakes()
	r.checkRuns()
	r.checkSignals()
	if !r.isLarge() || r.seed%4 == 0 { // it would take a quarter of the time
		r.checkAudit()
	}
	r.checkLiveness()
}

func TestSoak(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(400))
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(5 << 30)) // a large shop keeps over 1 GiB
	var mu sync.Mutex
	seen, met, worlds, withDemand, next := schemas.Tally{}, map[string]int{}, 0, 0, *firstSeed
	waiting := slices.Clone(alwaysPlayed)
	if *onlySeed != 0 {
		waiting = []uint64{*onlySeed}
	}
	seed := func() (seed uint64) {
		mu.Lock()
		defer mu.Unlock()
		for ; len(waiting) == 0 && total(seen) < *decisions && (!t.Failed() || *goOn); next++ {
			if !slices.Contains(alwaysPlayed, next) && (!*onlyLarge || scenarioOf(next).isLarge()) {
				waiting = append(waiting, next)
			}
		}
		if len(waiting) > 0 {
			seed, waiting, worlds = waiting[0], waiting[1:], worlds+1
		}
		return seed
	}
	soak := func(t *testing.T, seed uint64) {
		r := reviewOf(t, play(t, scenarioOf(seed)))
		defer r.report()
		r.check()
		t.Logf("%s: %d decisions; play it again with -args -seed %d", r.scenario, total(r.reasons), seed)
		mu.Lock()
		defer mu.Unlock()
		if seen.Add(r.reasons); r.sells {
			withDemand += total(r.reasons)
		}
		for what, n := range r.met {
			met[what] += n
		}
	}
	var players sync.WaitGroup
	for range flag.Lookup("test.parallel").Value.(flag.Getter).Get().(int) {
		players.Go(func() {
			for n := seed(); n != 0; n = seed() {
				t.Run(fmt.Sprint(n), func(t *testing.T) { soak(t, n) })
			}
		})
	}
	players.Wait()

	fmt.Printf("%d decisions judged in %d worlds, %d of them in shops that export sales and orders\n", total(seen), worlds, withDemand)
	t.Log(seen)
	t.Log(met)
	if *onlySeed != 0 {
		return
	}
	for _, outcome := range schemas.Outcomes {
		assert.Positive(t, seen.Of(outcome), outcome)
	}
	for _, reason := range []schemas.Reason{schemas.DemandStale, schemas.DemandInvalid, schemas.OrdersConflict, schemas.NoDemand} {
		assert.Positive(t, seen[reason], reason)
	}
	for _, what := range []string{
		"a bad day met by a sweep", "a bad day met by a signal", "a bad day met by a timer",
		"takes", "overdue takes", "unconfirmed takes", "offers with one right answer",
		"takes matched to a line", "takes awaiting a line", "overdue lines", "offers beside a take and lines",
	} {
		assert.Positive(t, met[what], what)
	}
}
