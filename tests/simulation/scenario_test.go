package simulation

import (
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"time"
)

const maxAge = 30 * time.Minute

// kind is how a world's stock is read.
type kind string

const (
	byGet    kind = "get"
	byLookup kind = "get and evidence"
	byList   kind = "list"
	byLive   kind = "list with no times or IDs"
	byFile   kind = "file"
)

var kinds = []kind{byGet, byLookup, byList, byLive, byFile}

// scenario is what stays the same throughout a world.
type scenario struct {
	seed  uint64
	kind  kind
	model bool

	items, batchSize int
	// callSize is how many items a get or a lookup takes. Zero is one, unbatched.
	callSize int
	// storm and calm count steps. The last step of the calm has a sweep.
	storm, calm int
	// trouble is the chance of each sort of fault, for each item in each step of the storm.
	trouble float64

	skew                                           time.Duration
	backorders, defaultPoint, terminations         bool
	askAll, responsesAPI, tightBudget, fairWeather bool
}

// scenarioOf covers each kind of source, with and without a model, in any ten seeds in a row.
// Every third world with no model is a large one.
func scenarioOf(seed uint64) scenario {
	s := scenario{seed: seed, kind: kinds[seed%5], model: seed%2 == 0, storm: 8, calm: 11, trouble: 0.15}
	d := s.dice("scenario", 0, 0)
	s.items, s.batchSize, s.callSize = 8+d.IntN(20), oneOf(d, 0, 4, 9, 100), oneOf(d, 0, 0, 5)
	if s.batchSize == 0 {
		s.items = 4 + d.IntN(6) // a workflow each
	}
	if !s.model && seed%3 == 0 && seed > 10 {
		s.items, s.batchSize, s.callSize, s.trouble = 6000+d.IntN(4000), oneOf(d, 0, 700), 500, 0.04
	}
	s.skew = oneOf(d, 0, time.Minute)
	s.backorders, s.defaultPoint, s.terminations = chance(d, 0.3), chance(d, 0.5), chance(d, 0.4)
	s.askAll, s.responsesAPI, s.tightBudget = chance(d, 0.5), chance(d, 0.5), chance(d, 0.25)
	return s
}

func (s scenario) String() string {
	return fmt.Sprintf("seed %d (%s, %d items, model %t)", s.seed, s.kind, s.items, s.model)
}

func (s scenario) stormy(step int) bool { return step < s.storm }
func (s scenario) lastSweep() int       { return s.storm + s.calm - 1 }
func (s scenario) lists() bool          { return s.kind == byList || s.kind == byLive }

// single reports whether each call is about one item, so that it can fail for that item alone.
func (s scenario) single() bool { return (s.kind == byGet || s.kind == byLookup) && s.callSize == 0 }

// dice are the only source of chance. They depend on nothing but their arguments and the seed.
func (s scenario) dice(topic string, item, step int) *rand.Rand {
	sum := fnv.New64a()
	_, _ = sum.Write([]byte(topic)) // A hash never fails to write.
	const spread = 0x9e3779b97f4a7c15
	first := rand.NewPCG(sum.Sum64()^s.seed*spread, (uint64(item)<<20|uint64(step))*spread)
	first.Seed(first.Uint64(), first.Uint64())
	return rand.New(first)
}

func chance(d *rand.Rand, p float64) bool { return d.Float64() < p }

func oneOf[T any](d *rand.Rand, choices ...T) T { return choices[d.IntN(len(choices))] }

// sometimes is one of the choices, with chance p, and otherwise the zero value.
func sometimes[T any](d *rand.Rand, p float64, choices ...T) (none T) {
	if chance(d, p) {
		return oneOf(d, choices...)
	}
	return none
}

// weather is what befalls everything in one step.
type weather struct {
	length time.Duration
	// source, lookup and model are outages.
	source, lookup, model fault
	// slow names an activity that waits in its queue for slowBy, so that later passes overtake it.
	slow   string
	slowBy time.Duration
	// repeated names an activity whose first success is lost, so that it runs again.
	repeated string
	// restart empties the worker's memory, and terminate closes every Replenish workflow.
	restart, terminate, longHistory bool
	sweeps                          int
}

var stages = []string{"FetchSnapshot", "GenerateRecommendation", "ValidateRecommendation", "ResolveEvidence", "Decide"}

func (s scenario) weatherAt(step int) weather {
	switch {
	case s.fairWeather:
		return weather{length: 30 * time.Second, sweeps: 1}
	case step == s.lastSweep():
		return weather{length: 20 * time.Minute, sweeps: 1}
	case !s.stormy(step):
		return weather{length: 20 * time.Minute}
	}
	d := s.dice("weather", 0, step)
	w := weather{
		length:      oneOf(d, time.Second, 20*time.Second, 3*time.Minute, 3*time.Minute, 10*time.Minute, 35*time.Minute),
		source:      sometimes(d, 0.2, overloaded, throttled, forbidden, hungUp, rpcError, garbled, toolError, brokenOff),
		lookup:      sometimes(d, 0.15, overloaded, hungUp, toolError),
		model:       sometimes(d, 0.2, overloaded, throttled, forbidden, hungUp, garbled),
		slow:        sometimes(d, 0.4, append(stages, "Decide", "PlanBatches")...),
		slowBy:      oneOf(d, 30*time.Second, 4*time.Minute, 12*time.Minute, 31*time.Minute),
		repeated:    sometimes(d, 0.5, append(stages, "Decide", "Decide", "BeginRun", "PlanBatches", "EndRun", "WakeHolders")...),
		restart:     chance(d, 0.3),
		terminate:   s.terminations && chance(d, 0.3),
		longHistory: chance(d, 0.3),
		sweeps:      oneOf(d, 0, 1, 1, 1, 1, 2),
	}
	if step == 0 {
		w.sweeps = 1
	}
	if s.kind == byFile {
		w.source = sometimes(d, 0.15, missing, garbled)
	}
	return w
}
