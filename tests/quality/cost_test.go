package quality

import (
	"maps"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/replenish/replenish/schemas"
)

func TestInventoryBench(t *testing.T) {
	instances := records[instance](t, "inventorybench.jsonl.gz")
	scores := map[schemas.SKU]float64{}
	for _, length := range []int{52, 55} {
		players := benchPlayers(instances, length)
		play(players, product(t), 5, length-5, length-5)
		for _, p := range players {
			scores[p.Item.SKU] = benchScore(p)
		}
	}
	ours, published := map[string]mean{}, map[string]mean{}
	for _, row := range instances {
		half := "tuned on"
		if strings.Contains(row.Name, "/r2_") || (strings.HasPrefix(row.Name, "real/") && heldOut(path.Base(row.Name))) {
			half = "held out"
		}
		for _, group := range []string{"all", half, path.Join(strings.Split(row.Name, "/")[:2]...)} {
			ours[group] = mean{ours[group].sum + scores[schemas.SKU(row.Name)], ours[group].n + 1}
			published[group] = mean{published[group].sum + row.PublishedBest, ours[group].n}
		}
	}
	for _, group := range slices.Sorted(maps.Keys(ours)) {
		t.Logf("%-31s %3.0f instances: %.3f, best published %.3f", group, ours[group].n, ours[group].value(), published[group].value())
	}
	assert.Greater(t, ours["all"].value(), 0.61)
}

func TestVN2(t *testing.T) {
	h, plan := vn2(t), product(t)
	var ours, theirs [2]float64
	for window := range 7 { // the odd ones were held out
		_, cost := vn2Window(h, plan, 101+8*window, "")
		_, benchmark := vn2Window(h, seasonalAverage, 101+8*window, "")
		ours[window%2], theirs[window%2] = ours[window%2]+cost, theirs[window%2]+benchmark
		t.Logf("from week %d: %.3f of the benchmark's %.1f", 101+8*window, cost/benchmark, benchmark)
	}
	ratio := sum(ours[:]) / sum(theirs[:])
	t.Logf("all %.3f, tuned on %.3f, held out %.3f", ratio, ours[0]/theirs[0], ours[1]/theirs[1])
	assert.Less(t, ratio, 0.85)

	for _, level := range []schemas.Number{"0.8", "0.95", "0.99"} {
		var all, fast mean
		for window := range 7 {
			players, _ := vn2Window(h, plan, 101+8*window, level)
			for _, p := range players {
				for _, short := range p.short[2:] {
					if all.add(met(short)); p.weekly(101+8*window) >= 10 {
						fast.add(met(short))
					}
				}
			}
		}
		t.Logf("service level %s: met in %.3f of weeks, and %.3f for items that sold 10 a week", level, all.value(), fast.value())
		assert.InDelta(t, level.Decimal().InexactFloat64(), fast.value(), 0.05)
		assert.Greater(t, all.value(), level.Decimal().InexactFloat64()-0.01)
	}
}

func met(short bool) float64 {
	if short {
		return 0
	}
	return 1
}

func TestServiceOnShortHistories(t *testing.T) {
	instances := records[instance](t, "inventorybench.jsonl.gz")
	for name, length := range map[string]int{"real": 52, "synthetic": 55} {
		players, byLead := benchPlayers(instances, length), map[int]*mean{0: {}, 2: {}, 4: {}}
		for _, p := range players {
			p.service = "0.95"
		}
		play(players, product(t), 5, length-5, length-5)
		for _, p := range players {
			for _, short := range p.short[5:] {
				byLead[p.lead].add(met(short))
			}
		}
		t.Logf("%s, for 0.95: %.3f with no lead time, %.3f with four weeks, %.3f with an erratic supplier", name, byLead[0].value(), byLead[4].value(), byLead[2].value())
		assert.Greater(t, min(byLead[0].value(), byLead[2].value(), byLead[4].value()), 0.88, name)
	}
}
