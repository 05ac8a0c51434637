package simulation

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/replenish/replenish/internal/gate"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/schemas"
)

// wrongVerdicts plays one sweep of troubled items, a workflow each so that a panic for want of a
// check spoils only its own item. It returns the oracle's findings alone: a panic does not count.
func wrongVerdicts(t *testing.T, seed uint64) (findings []string) {
	s := stormOf(seed, false)
	s.totals, s.policyFile = false, false
	s.kind = []kind{byFile, byLookup}[seed%2]
	s.model, s.askAll, s.tightBudget, s.fairWeather = true, true, false, true
	s.items, s.batchSize, s.callSize, s.storm, s.calm, s.trouble = 30, 1, 0, 1, 0, 0.25
	t.Run(fmt.Sprint(seed), func(t *testing.T) {
		r := reviewOf(t, play(t, s))
		r.checkVerdicts()
		findings = r.findings[rightVerdict]
	})
	return findings
}

func TestTheOracleCatchesTheLossOfEachCheck(t *testing.T) {
	const seeds = 12
	whole := gate.Rules
	t.Cleanup(func() { gate.Rules = whole })
	caughtBy := map[uint64]bool{}
	for i, rule := range whole {
		if slices.Contains([]string{"predecessors_counted", "predecessors_fresh"}, string(rule.Name)) {
			continue // no world has an item that replaces another
		}
		t.Run(string(rule.Name), func(t *testing.T) {
			gate.Rules = slices.Delete(slices.Clone(whole), i, i+1)
			if slices.Contains([]string{"orders_agree", "demand_current", "forecast_usable"}, string(rule.Name)) {
				s := sellingShop()
				s.batchSize, s.items, s.storm, s.trouble, s.weekly, s.stall = 1, 14, 2, 0.1, true, 2
				// Without a forecast there is no verdict to get wrong, so that check's loss can only be a failure.
				r := reviewOf(t, play(t, s))
				r.checkVerdicts()
				assert.True(t, len(r.findings[rightVerdict]) > 0 || rule.Name == "forecast_usable" && len(r.findings[noFailure]) > 0)
				return
			}
			for seed := uint64(1); seed <= seeds; seed++ {
				if findings := wrongVerdicts(t, seed); len(findings) > 0 {
					caughtBy[seed] = true
					t.Log(findings[0])
					return
				}
			}
			t.Error("the simulation passes without this check")
		})
	}
	gate.Rules = whole
	for seed := range caughtBy {
		assert.Empty(t, wrongVerdicts(t, seed), "with every check in place")
	}
}

// sabotage is what a test does to the product, and the oracle is not told.
type sabotage struct {
	believeAll, noTimers, stalePolicy bool
	// meddle is applied to every open take, each day before the planner looks.
	meddle func(context.Context, *worklist.Worklist, worklist.Entry, ledger.Take) (worklist.Receipt, error)
}

func (s *simulation) meddleWithTakes(ctx context.Context) error {
	if s.meddle == nil {
		return nil
	}
	entries, err := ledger.Collect(s.app.Worklist.List(ctx, ledger.Filter{Taken: true}))
	for _, e := range entries {
		for _, take := range e.Takes {
			if _, err := s.meddle(ctx, s.app.Worklist, e, take); err != nil {
				return err
			}
		}
	}
	return err
}

// plainShop has one batch, and no faults but its one bad day.
func plainShop(bad badDay) scenario {
	s := shopOf(3, false)
	s.kind, s.onOrder, s.totals, s.policyFile, s.fairWeather = bySaved, withZeros, true, false, true
	s.items, s.batchSize, s.storm, s.calm, s.trouble, s.fastOneIn, s.onlyBadDay = 30, 100, 3, 0, 0, 8, bad
	return s
}

func findingsIn(t *testing.T, s scenario) map[promise][]string {
	r := reviewOf(t, play(t, s))
	r.checkVerdicts()
	r.checkTakes()
	return r.findings
}

func TestTheOracleCatchesTheLossOfEachSignOfABadDay(t *testing.T) {
	days := map[string]badDay{
		"most_items_gone": fewRows, "all_at_zero": zeros, "unit_smaller": inGrams, "unit_larger": inCases, "too_few_to_tell": zeros,
		"committed_gone": noCommitted, "on_order_gone": noOnOrder, "location_gone": noWarehouse,
	}
	whole := gate.Signs
	t.Cleanup(func() { gate.Signs = whole })
	for i, sign := range whole {
		t.Run(sign.Name, func(t *testing.T) {
			s := plainShop(days[sign.Name])
			if sign.Name == "too_few_to_tell" {
				s.kind, s.totals, s.breaksOff = byList, false, brokenOff
			}
			gate.Signs = whole
			assert.Empty(t, findingsIn(t, s), "with every sign in place")
			gate.Signs = slices.Delete(slices.Clone(whole), i, i+1)
			assert.NotEmpty(t, findingsIn(t, s)[badDayHeld])
		})
	}
}

func TestTheOracleCatchesABadDayThatIsBelieved(t *testing.T) {
	s := plainShop(oldCopy)
	s.believeAll = true
	assert.NotEmpty(t, findingsIn(t, s)[badDayHeld])
}

func TestTheOracleCatchesAnOrdinaryDayThatIsHeld(t *testing.T) {
	r := reviewOf(t, play(t, plainShop(oldCopy)))
	clear(r.badDays)
	r.checkVerdicts()
	assert.NotEmpty(t, r.findings[goodDayBelieved])
}

func TestTheOracleCatchesAHoldThatOutlastsItsBadDay(t *testing.T) {
	s := plainShop(zeros)
	s.calm, s.noTimers = 3, true
	r := reviewOf(t, play(t, s))
	r.checkLiveness()
	assert.NotEmpty(t, r.findings[holdsReleased])
}

func TestTheOracleCatchesAPartOfATotalAndAnOldPolicy(t *testing.T) {
	s := plainShop(noWarehouse)
	s.believeAll = true
	r := reviewOf(t, play(t, s))
	clear(r.badDays)
	r.checkVerdicts()
	assert.NotEmpty(t, r.findings[rightVerdict], "a total that lacks a warehouse")

	s = plainShop("")
	s.policyFile, s.stalePolicy, s.fastOneIn = true, true, 1
	assert.NotEmpty(t, findingsIn(t, s)[rightVerdict], "a policy file that is not read again")
}

func TestTheOracleCatchesTakesThatAreMishandled(t *testing.T) {
	type change = func(context.Context, *worklist.Worklist, worklist.Entry, ledger.Take) (worklist.Receipt, error)
	when := func(applies func(ledger.Take, time.Time) bool, do change) change {
		return func(ctx context.Context, w *worklist.Worklist, e worklist.Entry, take ledger.Take) (worklist.Receipt, error) {
			if !applies(take, e.At) {
				return worklist.Receipt{}, nil
			}
			return do(ctx, w, e, take)
		}
	}
	settle := func(shown bool) change {
		return func(ctx context.Context, w *worklist.Worklist, e worklist.Entry, take ledger.Take) (worklist.Receipt, error) {
			return w.Settle(ctx, e, worklist.Pick{ID: take.ID}, shown, planner)
		}
	}
	correct := func(terms func(ledger.Take) worklist.Terms) change {
		return func(ctx context.Context, w *worklist.Worklist, e worklist.Entry, take ledger.Take) (worklist.Receipt, error) {
			return w.Correct(ctx, e, worklist.Pick{ID: take.ID}, terms(take), planner)
		}
	}
	partlySeen := func(take ledger.Take, _ time.Time) bool { return take.Seen != "0" }
	for name, c := range map[string]struct {
		onOrder showing
		meddle  change
		breaks  promise
	}{
		"any rise closes a take":    {notAtAll, when(partlySeen, settle(true)), offeredOnce},
		"an overdue take is let go": {notAtAll, when(ledger.Take.Overdue, settle(true)), offeredOnce},
		"an overdue take is not chased": {notAtAll, when(ledger.Take.Overdue, correct(func(take ledger.Take) worklist.Terms {
			return worklist.Terms{Due: take.Due.AddDate(0, 1, 0)}
		})), neverHidden},
		"what was seen still counts": {notAtAll, when(partlySeen, correct(func(take ledger.Take) worklist.Terms {
			return worklist.Terms{Quantity: schemas.NumberOf(take.Quantity.Decimal().Add(take.Seen.Decimal()))}
		})), neverHidden},
		"a take in doubt counts": {withZeros, when(func(take ledger.Take, _ time.Time) bool { return take.Unconfirmed }, settle(false)), neverHidden},
	} {
		t.Run(name, func(t *testing.T) {
			s := plainShop("")
			s.items, s.storm, s.fastOneIn, s.totals, s.onOrder, s.meddle = 40, 9, 1, false, c.onOrder, c.meddle
			assert.NotEmpty(t, findingsIn(t, s)[c.breaks])
		})
	}
}

// sellingShop exports its sales and its purchase orders, and nothing is wrong with them.
func sellingShop() scenario {
	s := plainShop("")
	s.sells, s.totals, s.fastOneIn = true, false, 1
	return s
}

func TestTheOracleCatchesAPlanThatIsNotFromTheBooks(t *testing.T) {
	s := sellingShop()
	s.items = 16
	played := play(t, s)
	eachDecision := func(change func(*schemas.Decision)) func(*review) {
		return func(r *review) {
			for _, e := range r.entries[r.catalogue[6]] {
				change(e.Decision)
			}
		}
	}
	for _, c := range []struct {
		name   string
		change func(*review)
		breaks promise
	}{
		{"nothing", func(*review) {}, ""},
		{"a line counts twice", eachDecision(func(d *schemas.Decision) { d.Orders.Lines = append(d.Orders.Lines, schemas.Line{Quantity: "5"}) }), rightVerdict},
		{"the need is not the forecast's", eachDecision(func(d *schemas.Decision) { d.Demand.Forecast.Means = []float64{5000} }), rightVerdict},
		{"a sale is lost", func(r *review) { r.shop.past[6][3]++ }, rightVerdict},
		{"a wrong file is believed", func(r *review) { r.weather[2].sales = foreign }, wrongFileStops},
	} {
		r := reviewOf(t, played)
		c.change(r)
		if r.checkVerdicts(); c.breaks == "" {
			assert.Empty(t, r.findings)
		} else {
			assert.NotEmpty(t, r.findings[c.breaks], c.name)
		}
	}
}

func TestTheOracleCatchesTakesThatAreNotMatchedToTheirLines(t *testing.T) {
	s := sellingShop()
	s.storm = 4
	s.meddle = func(ctx context.Context, w *worklist.Worklist, e worklist.Entry, take ledger.Take) (worklist.Receipt, error) {
		return w.Settle(ctx, e, worklist.Pick{ID: take.ID}, true, planner)
	}
	assert.NotEmpty(t, findingsIn(t, s)[offeredOnce], "a take that closes before its line comes")

	s.meddle = nil
	r := reviewOf(t, play(t, s))
	for _, orders := range r.shop.orders {
		for _, o := range orders {
			o.entered = o.placed + 1
		}
	}
	r.checkTakes()
	assert.NotEmpty(t, r.findings[markedForCause], "a take that stays open beside its line")
}
