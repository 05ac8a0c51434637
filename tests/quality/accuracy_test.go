package quality

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/forecast"
	"github.com/replenish/replenish/schemas"
)

// A trial forecasts a history some periods ahead, from some numbers of periods before its end.
type trial struct {
	name    string
	history forecast.History
	ahead   int
	back    []int
	// part, if set, fits the catalogue in parts of that many items.
	part int
	// ceiling is the most that its scaled squared error may be: a little over what was measured.
	ceiling float64
}

// trials draws its made-up families from a seed.
func trials(t *testing.T, seed uint64) []trial {
	weeks, days, clothes := vn2(t), retail(t), forecast.History{Period: schemas.Weekly}
	for _, p := range benchPlayers(records[instance](t, "inventorybench.jsonl.gz"), 52) {
		if !slices.ContainsFunc(clothes.Series, func(s forecast.Series) bool { return slices.Equal(s.Values, p.Values) }) {
			clothes.Series = append(clothes.Series, p.Series)
		}
	}
	few := forecast.History{Period: schemas.Weekly}
	for i := 0; i < len(weeks.Series); i += 3 {
		few.Series = append(few.Series, weeks.Series[i])
	}
	return []trial{
		{"VN2 weekly", weeks, 8, []int{8, 20, 32, 44, 56}, 0, 0.7},
		{"VN2 in fives", few, 8, []int{8, 20, 32, 44, 56}, 5, 0.72},
		{"VN2 monthly", summed(weeks, schemas.Monthly, schemas.NewDate(2021, 5, 1)), 6, []int{6, 10}, 0, 0.83},
		{"H&M weekly", clothes, 6, []int{6, 12, 18, 24, 30, 36}, 0, 1.36},
		{"Retail daily", days, 28, []int{28, 90, 150, 240}, 0, 0.82},
		{"Retail weekly", summed(days, schemas.Weekly, schemas.NewDate(2010, 12, 6)), 6, []int{6, 14, 22, 34}, 0, 1.02},
		{"Retail monthly", summed(days, schemas.Monthly, schemas.NewDate(2010, 12, 1)), 3, []int{3, 5}, 0, 1.71},
		{"short monthly", made(counts, schemas.Monthly, 300, 24, seed), 6, []int{6}, 0, 0.85},
		{"long monthly", made(counts, schemas.Monthly, 300, 84, seed+10), 12, []int{12}, 0, 0.8},
		{"spares monthly", made(spares, schemas.Monthly, 1000, 51, seed), 12, []int{12}, 0, 0.65},
		{"smooth monthly", made(smooth, schemas.Monthly, 300, 72, seed), 12, []int{12}, 0, 1.34},
		{"seasonal monthly", made(seasonal, schemas.Monthly, 300, 96, seed), 12, []int{12, 60}, 0, 0.61},
		{"seasonal alone", made(seasonal, schemas.Monthly, 200, 60, seed+10), 12, []int{12}, 1, 0.63},
		{"resort monthly", made(resort, schemas.Monthly, 200, 144, seed), 24, []int{24, 96}, 0, 0.75},
		{"staple monthly", made(staple, schemas.Monthly, 300, 120, seed), 18, []int{18}, 0, 2.65},
		{"trade monthly", made(trade, schemas.Monthly, 300, 80, seed), 18, []int{18}, 0, 1.12},
		{"rare monthly", made(rare, schemas.Monthly, 1000, 45, seed), 6, []int{6, 27}, 0, 0.6},
		{"summer, 2.5 years", made(summer, schemas.Weekly, 300, 140, seed), 13, []int{13}, 0, 0.67},
		{"summer, 1.3 years", made(summer, schemas.Weekly, 300, 83, seed), 13, []int{13}, 0, 0.79},
		{"shifting weekly", made(shifting, schemas.Weekly, 300, 50, seed), 6, []int{6, 24}, 0, 0.84},
		{"shop daily", made(shop, schemas.Daily, 300, 500, seed), 28, []int{28}, 0, 0.73},
	}
}

// each forecasts the trial, and visits every series that has sold and has six known periods behind it.
func (tr trial) each(t *testing.T, visit func(s forecast.Series, past, next []float32, f *schemas.Forecast)) {
	h := tr.history
	end := h.Period.Add(h.Series[0].First, len(h.Series[0].Values))
	size := len(h.Series)
	if tr.part > 0 {
		size = tr.part
	}
	for _, back := range tr.back {
		for part := range slices.Chunk(h.Series, size) {
			past := forecast.History{Period: h.Period, Series: part}.Until(h.Period.Add(end, -back))
			forecasts, err := forecast.Fit(t.Context(), past, nil)
			require.NoError(t, err)
			for i, s := range part {
				seen := past.Series[i].Values
				if next := s.Values[len(seen):]; forecasts[i].Known >= 6 && forecasts[i].Peak > 0 && !slices.ContainsFunc(next[:tr.ahead], forecast.IsUnknown) {
					visit(s, seen, next[:tr.ahead], &forecasts[i])
				}
			}
		}
	}
}

var quantiles = [...]float64{0.5, 0.8, 0.95}

// errors sums a trial's errors. Each is scaled by its series' mean change from period to period.
type errors struct {
	absolute, squared, pinball mean
	// missed and sold are in units, over each series' whole horizon.
	missed, expected, sold float64
	// above counts the periods over the last of the quantiles.
	above mean
}

func (e *errors) add(past, next []float32, f *schemas.Forecast) {
	var change, square mean
	known := slices.DeleteFunc(slices.Clone(past), forecast.IsUnknown)
	known = known[max(0, slices.IndexFunc(known, func(x float32) bool { return x > 0 })-1):]
	for i := 1; i < len(known); i++ {
		step := float64(known[i] - known[i-1])
		change.add(math.Abs(step))
		square.add(step * step)
	}
	if change.sum == 0 {
		return
	}
	var squared mean
	total := 0.0
	for i, units := range next {
		d := forecast.Over(f, f.Period.Add(f.Start, i), f.Period.Add(f.Start, i+1))
		miss := float64(units) - d.Mean
		e.absolute.add(math.Abs(miss) / change.value())
		squared.add(miss * miss / square.value())
		total += d.Mean
		for _, q := range quantiles {
			miss = float64(units) - d.Quantile(q)
			e.pinball.add(max(q*miss, (q-1)*miss) / change.value())
		}
		e.above.add(max(0, math.Copysign(1, miss-1e-9)))
	}
	e.squared.add(math.Sqrt(squared.value()))
	e.missed, e.expected, e.sold = e.missed+math.Abs(total-sum(next)), e.expected+total, e.sold+sum(next)
}

func TestAccuracy(t *testing.T) {
	for _, tr := range trials(t, 2) {
		var e errors
		tr.each(t, func(_ forecast.Series, past, next []float32, f *schemas.Forecast) { e.add(past, next, f) })
		t.Logf("%-18s MASE %.3f, RMSSE %.3f, pinball %.3f, total %.2f of what sold and off by %.3f, %.3f over the 95%% quantile",
			tr.name, e.absolute.value(), e.squared.value(), e.pinball.value(), e.expected/e.sold, e.missed/e.sold, e.above.value())
		assert.Less(t, e.squared.value(), tr.ceiling, tr.name)
	}
}
