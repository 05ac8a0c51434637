package quality

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/replenish/replenish/internal/policy"
	"github.com/replenish/replenish/schemas"
)

// knowsSupply tells the product the law that InventoryBench's erratic suppliers follow.
func knowsSupply(p *player, _ int, s *policy.Situation) {
	if p.lead == 2 {
		s.Supply = schemas.Supply{Delays: []int{-7, 0, 7}, Chances: []float64{0.33, 0.33, 0.33}, Lost: 0.25}
	}
}

// knowsLevel tells it each coming week's level: the mean of the three weeks on either side.
func knowsLevel(p *player, week int, s *policy.Situation) {
	levels, squares := make([]float64, len(p.Values)), 0.0
	for at := range levels {
		var near mean
		for other := max(0, at-3); other <= min(len(levels)-1, at+3); other++ {
			if other != at {
				near.add(p.demand(other))
			}
		}
		levels[at] = near.value()
		squares += (near.value() - p.demand(at)) * (near.value() - p.demand(at))
	}
	f := &s.Forecast
	f.Means, f.Noise, f.Doubt, f.Drift, f.Peak = levels[week:], squares/sum(levels), 0, 0, sum(levels)
}

func knowsDemand(p *player, week int, s *policy.Situation) {
	knowsLevel(p, week, s)
	for i := range s.Forecast.Means {
		s.Forecast.Means[i], s.Forecast.Noise = p.demand(week+i), 0
	}
}

func TestWhatForesightWouldScore(t *testing.T) {
	instances, last := records[instance](t, "inventorybench.jsonl.gz"), 0.0
	plans := map[int]planner{52: product(t), 55: product(t)}
	for _, told := range []struct {
		name string
		tell func(*player, int, *policy.Situation)
	}{{"nothing", nil}, {"the supplier's law", knowsSupply}, {"the coming level", knowsLevel}, {"the coming demand", knowsDemand}} {
		var score mean
		for _, length := range []int{52, 55} {
			players := benchPlayers(instances, length)
			for _, p := range players {
				p.tell = told.tell
			}
			play(players, plans[length], 5, length-5, length-5)
			for _, p := range players {
				score.add(benchScore(p))
			}
		}
		t.Logf("told %s: %.3f", told.name, score.value())
		assert.Greater(t, score.value(), last, told.name)
		last = score.value()
	}
}

// With costs and lost sales, the order scales holding by the root of the reviews that it looks ahead.
func TestScaledHoldingCostsLess(t *testing.T) {
	const first, weeks = 30, 60
	var ratios mean
	for name, f := range map[string]family{"steady": steady, "shifting": shifting, "fashion": fashion, "slow": slow} {
		h, plan := made(f, schemas.Weekly, 24, first+weeks, 2), product(t)
		cost := func(lead int, shortage, holding float64) (total float64) {
			var players []*player
			for _, s := range h.Series {
				p := &player{Series: s, lead: lead, holding: 1, shortage: shortage}
				p.stock = math.Ceil(float64(lead) * p.weekly(first))
				p.tell = func(_ *player, _ int, s *policy.Situation) { s.HoldingCost = number(holding * 365 / 7) }
				players = append(players, p)
			}
			play(players, plan, first, weeks, weeks)
			for _, p := range players {
				total += sum(p.costs[lead+4:]) / sum(p.Values)
			}
			return total
		}
		for _, lead := range []int{2, 8} {
			for _, shortage := range []float64{1.5, 6, 40} {
				ratio := cost(lead, shortage, 1) / cost(lead, shortage, 1/math.Sqrt(float64(1+lead)))
				t.Logf("%s, %d weeks away, shortage at %g: %.2f of the cost unscaled", name, lead, shortage, ratio)
				assert.Less(t, ratio, 1.2)
				ratios.add(ratio)
			}
		}
	}
	t.Logf("on average %.2f", ratios.value())
	assert.Less(t, ratios.value(), 0.92)
}
