package simulation

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"slices"
	"strings"
	"time"
)

// kind is how a world's stock is read.
type kind string

const (
	byGet    kind = "get"
	byLookup kind = "get and evidence"
	byList   kind = "list"
	byLive   kind = "list with no times or IDs"
	byBoth   kind = "list and get"
	byFile   kind = "file"
	bySaved  kind = "file with no times or IDs"
)

var (
	stormKinds = []kind{byGet, byLookup, byList, byLive, byFile}
	shopKinds  = []kind{bySaved, byGet, byList, byFile, byBoth, byLive}
)

// showing is how a shop's source gives what is on order.
type showing string

const (
	withZeros  showing = "on order"
	withBlanks showing = "on order, blank for none"
	notAtAll   showing = "no on order"
)

// scenario is what stays the same throughout a world.
type scenario struct {
	seed  uint64
	kind  kind
	model bool
	// trades means that the stock is a shop's, and a step is a day. Otherwise it is drawn by lot.
	trades  bool
	onOrder showing
	// fastOneIn says how few of a shop's items sell fast. A take costs as much as ten decisions.
	fastOneIn int
	// totals sums each item over warehouses, and policyFile lays a file of levels over the rows.
	totals, policyFile bool
	// sells means that a shop exports its sales, by day or weekly, and its purchase orders, which may have
	// references of their own. Its sales stop at stalledAt for its first stall days.
	sells, weekly, ownRefs bool
	stall                  int

	items, batchSize int
	// callSize is how many items a get or a lookup takes. Zero is one, unbatched.
	callSize int
	// storm and calm count steps. The last step of the calm has a sweep.
	storm, calm int
	// trouble is the chance of each sort of fault, for each item in each step of the storm.
	trouble float64

	maxAge, skew                                   time.Duration
	backorders, defaultPoint, terminations         bool
	askAll, responsesAPI, tightBudget, fairWeather bool
	// onlyBadDay, if set, is the third day's, and there is no other. Its listing may break off.
	onlyBadDay badDay
	breaksOff  fault
	sabotage
}

// scenarioOf makes every third world a shop. Past the seeds that are always played, one in five is large.
func scenarioOf(seed uint64) scenario {
	large := seed > 30 && (seed%30%11 == 0 || seed%10 == 6)
	if seed%3 == 0 || (large && seed%2 == 0) {
		return shopOf(seed, large)
	}
	return stormOf(seed, large)
}

// stormOf covers each kind of source, with and without a model, in any ten seeds in a row.
func stormOf(seed uint64, large bool) scenario {
	s := scenario{seed: seed, kind: stormKinds[seed%5], model: seed%2 == 0, maxAge: 30 * time.Minute, storm: 8, calm: 11, trouble: 0.15}
	d := s.dice("scenario", 0, 0)
	s.items, s.batchSize, s.callSize = 8+d.IntN(20), oneOf(d, 0, 4, 9, 100), oneOf(d, 0, 0, 5)
	if s.batchSize == 0 {
		s.items = 4 + d.IntN(6) // a workflow each
	}
	if large {
		s.kind, s.items, s.batchSize, s.callSize, s.trouble = oneOf(d, stormKinds...), 2500+d.IntN(2000), oneOf(d, 0, 700), 500, 0.04
	}
	s.skew = oneOf(d, 0, time.Minute)
	s.backorders, s.defaultPoint, s.terminations = chance(d, 0.3), chance(d, 0.5), chance(d, 0.4)
	s.askAll, s.responsesAPI, s.tightBudget = chance(d, 0.5), chance(d, 0.5), chance(d, 0.25)
	s.policyFile, s.totals = chance(d, 0.35), chance(d, 0.55) && s.kind != byLookup && !s.single()
	return s
}

// shopOf covers each kind of source in any six small shops in a row.
func shopOf(seed uint64, large bool) scenario {
	s := scenario{seed: seed, trades: true, fastOneIn: 2, kind: shopKinds[seed/3%6], maxAge: 26 * time.Hour, storm: 12, calm: 3, trouble: 0.01}
	d := s.dice("scenario", 0, 0)
	s.items, s.batchSize, s.callSize = 26+d.IntN(15), oneOf(d, 14, 100), 25
	if large {
		s.kind, s.items, s.batchSize, s.callSize = oneOf(d, shopKinds...), 2500+d.IntN(2000), oneOf(d, 0, 1200), 500
		s.storm, s.trouble, s.fastOneIn = 24, 0.003, 8
	}
	s.onOrder, s.policyFile, s.totals = oneOf(d, withZeros, withBlanks, notAtAll), chance(d, 0.5), chance(d, 0.4)
	if s.sells = seed > 20 && seed%7 != 0; s.sells {
		s.weekly, s.ownRefs, s.stall = chance(d, 0.4), chance(d, 0.4), sometimes(d, 0.4, 7, 8)
	}
	return s
}

func (s scenario) String() string {
	traits := []string{string(s.kind), fmt.Sprint(s.items, " items")}
	for trait, has := range map[string]bool{
		"a model": s.model, "totals": s.totals, "a policy file": s.policyFile, "a shop with " + string(s.onOrder): s.trades,
		"daily sales": s.sells && !s.weekly, "weekly sales": s.weekly, "orders with their own references": s.ownRefs,
	} {
		if has {
			traits = append(traits, trait)
		}
	}
	slices.Sort(traits[2:])
	return fmt.Sprintf("seed %d (%s)", s.seed, strings.Join(traits, "; "))
}

func (s scenario) stormy(step int) bool { return step < s.storm }
func (s scenario) lastSweep() int       { return s.storm + s.calm - 1 }
func (s scenario) lists() bool          { return s.kind == byList || s.kind == byLive || s.kind == byBoth }
func (s scenario) gets() bool           { return s.kind == byGet || s.kind == byLookup || s.kind == byBoth }
func (s scenario) isLarge() bool        { return s.items >= 1000 }
func (s scenario) isFile() bool         { return s.kind == byFile || s.kind == bySaved }

// bare reports whether rows have neither a time nor an evidence ID.
func (s scenario) bare() bool { return s.kind == byLive || s.kind == bySaved }

// byName reports whether a snapshot keeps nothing of its record's ID but a name that repeats it.
func (s scenario) byName() bool { return s.totals || s.kind == bySaved }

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
	// source, lookup, model and policy are outages.
	source, lookup, model, policy fault
	// sales and orders are what is wrong with those files as a whole.
	sales, orders fault
	// bad is a bad day that the source has, if the stock is such that it could be told.
	bad badDay
	// slow names an activity that waits in its queue for slowBy, so that later passes overtake it.
	slow   string
	slowBy time.Duration
	// repeated names an activity whose first success is lost, so that it runs again.
	repeated string
	// restart empties the worker's memory, and terminate closes every Replenish workflow.
	restart, terminate, longHistory bool
	sweeps                          int
	// sweepAfter lets signals and timers be the first to meet the step.
	sweepAfter time.Duration
}

var stages = []string{"FetchSnapshot", "GenerateRecommendation", "ValidateRecommendation", "ResolveEvidence", "Decide"}

func (s scenario) weatherAt(step int) weather {
	switch {
	case s.trades:
		return s.dayAt(step)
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
	if s.policyFile {
		w.policy = sometimes(d, 0.1, missing, garbled)
	}
	return w
}

// dayAt is a shop's weather. Its storm ends with a bad day, so that timers have holds to release.
func (s scenario) dayAt(day int) weather {
	w := weather{length: 24 * time.Hour, sweeps: 1}
	switch {
	case day == 2 && s.onlyBadDay != "":
		w.bad, w.source = s.onlyBadDay, s.breaksOff
		return w
	case day == 0, day == s.lastSweep(), s.fairWeather && s.stormy(day):
		return w
	case !s.stormy(day):
		return weather{length: w.length}
	}
	d := s.dice("weather", 0, day)
	w.bad, w.source = sometimes(d, 0.25, s.badDays()...), sometimes(d, 0.08, overloaded, toolError, brokenOff, brokenOff)
	w.slow, w.slowBy = sometimes(d, 0.2, append(stages, "PlanBatches")...), 31*time.Minute
	w.repeated = sometimes(d, 0.3, append(stages, "Decide", "BeginRun", "PlanBatches")...)
	w.restart, w.longHistory = chance(d, 0.3), chance(d, 0.2)
	w.sweeps, w.sweepAfter = oneOf(d, 0, 1, 1, 1, 1, 1, 1), oneOf(d, 0, 2*time.Minute)
	if day == s.storm-1 {
		w.bad, w.sweeps = oneOf(d, s.badDays()...), 1
	}
	if s.isFile() {
		w.source = sometimes(d, 0.04, missing, garbled)
	}
	if s.policyFile {
		w.policy = sometimes(d, 0.04, missing, garbled)
	}
	if s.sells {
		w.sales = sometimes(d, 0.15, missing, garbled, foreign, wrongFile, fewItems)
		if w.orders = cmp.Or(sometimes(d, 0.08, missing, garbled, foreign, wrongFile), sometimes(d, 0.15, unchanged)); w.orders == unchanged {
			w.orders = cmp.Or(s.dayAt(day-1).orders, unchanged)
		}
		w.repeated = cmp.Or(w.repeated, sometimes(d, 0.2, "ReadDemand", "FitForecasts"))
	}
	return w
}
