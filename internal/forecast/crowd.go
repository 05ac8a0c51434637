package forecast

import (
	"context"
	"math"
)

// A view is a catalogue with its seasons, and what each item's neighbours did at each step.
type view struct {
	*catalogue
	seasons []season
	// surprises says how far each of an item's steps was from its recent level, in its usual errors.
	surprises [][]float32
	// crowds has each item's catalogue, category and SKU, where it is not alone in them.
	crowds [][3]*crowd
}

// A crowd sums its members' surprises at each step from first.
type crowd struct {
	first      int
	sum, count []float32
}

func (c *catalogue) view(ctx context.Context, cut int) (*view, error) {
	seasons, err := c.seasons(ctx, cut)
	if err != nil {
		return nil, err
	}
	v := &view{c, seasons, make([][]float32, len(c.items)), make([][3]*crowd, len(c.items))}
	if err := each(ctx, len(c.items), v.surprise); err != nil {
		return nil, err
	}
	for level, key := range []func(*item) string{everything, byCategory, bySKU} {
		pools := groups(c.items, key)
		if err := each(ctx, len(pools), func(p int) { v.pool(level, pools[p]) }); err != nil {
			return nil, err
		}
	}
	return v, nil
}

func (v *view) surprise(i int) {
	it := v.items[i]
	v.surprises[i] = make([]float32, len(it.sold))
	var level, spread ratio
	for t, sold := range it.sold {
		if it.seen[t] == 0 {
			continue
		}
		weight := float64(it.seen[t]) * v.seasons[i].at(it, it.first+t)
		if miss := float64(sold) - weight*level.mean(); t > 0 {
			spread.add(0.9, miss*miss, 1)
			v.surprises[i][t] = float32(miss / math.Sqrt(spread.mean()+1e-30))
		}
		level.add(0.8, float64(sold), weight)
	}
}

func (v *view) pool(level int, members []int) {
	if len(members) < 2 {
		return
	}
	first, end := math.MaxInt, math.MinInt
	for _, i := range members {
		first, end = min(first, v.items[i].first), max(end, v.items[i].end())
	}
	first = max(first, end-2*maxSteps)
	c := &crowd{first, make([]float32, end-first), make([]float32, end-first)}
	for _, i := range members {
		it := v.items[i]
		if it.first < first {
			continue
		}
		for t, surprise := range v.surprises[i] {
			c.sum[it.first+t-first] += surprise
			c.count[it.first+t-first] += float32(flag(it.seen[t] > 0))
		}
		v.crowds[i][level] = c
	}
}

// others is the mean surprise of an item's neighbours at its step t, and over the steps up to it.
func (v *view) others(i, level, t int) (latest, lately float64) {
	c, it := v.crowds[i][level], v.items[i]
	if c == nil {
		return 0, 0
	}
	for u := max(0, t-7); u <= t; u++ {
		at := it.first + u - c.first
		latest = float64((c.sum[at] - v.surprises[i][u]) / (c.count[at] + 2))
		lately += 0.3 * (latest - lately)
	}
	return latest, lately
}
