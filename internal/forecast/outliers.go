package forecast

import "slices"

// A step is a freak if it sold this many times more than the item's other good steps.
const freakOver = 3

// tame cuts down a freak sale before it can pass for a season or a level. A step is no freak if
// the one beside it, or the same time of another year, was of its order.
func (it *item) tame(year int) {
	var room [maxSteps]float32
	rates := room[:0]
	rate := func(t int) float32 {
		if t < 0 || t >= len(it.sold) || it.seen[t] == 0 {
			return 0
		}
		return it.sold[t] / it.seen[t]
	}
	for t, sold := range it.sold {
		if sold > 0 {
			rates = append(rates, rate(t))
		}
	}
	if len(rates) < minSales {
		return
	}
	slices.Sort(rates)
	limit := freakOver * rates[len(rates)-2-len(rates)/26]
	for t := range it.sold {
		if rate(t) <= limit {
			continue
		}
		alike := max(rate(t-1), rate(t+1))
		for u := t % year; u <= len(it.sold); u += year {
			if u != t {
				alike = max(alike, rate(u-1), rate(u), rate(u+1))
			}
		}
		it.sold[t] = min(rate(t), max(limit, freakOver*alike)) * it.seen[t]
	}
}

// minSales is how many steps must have sold before any is called an outlier.
const minSales = 5
