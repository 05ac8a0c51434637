package simulation

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/replenish/replenish/internal/gate"
)

// wrongVerdicts plays one sweep of troubled items, a workflow each so that a panic for want of a
// check spoils only its own item. It returns the oracle's findings alone: a panic does not count.
func wrongVerdicts(t *testing.T, seed uint64) (findings []string) {
	s := scenarioOf(seed)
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
		if slices.Contains([]string{"orders_agree", "demand_current", "forecast_usable"}, string(rule.Name)) {
			continue // no world has sales or purchase orders
		}
		t.Run(string(rule.Name), func(t *testing.T) {
			gate.Rules = slices.Delete(slices.Clone(whole), i, i+1)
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
