package forecast

import (
	"cmp"
	"context"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/replenish/replenish/schemas"
)

// aheads are the steps that a lesson forecasts. The first few are in a row, and are also judged as a
// sum, which tells the level's doubt from noise.
var aheads = [...]int{0, 1, 2, 3, 5, 8, 11, 16, 23}

const inRow = 4

// A lesson is a past origin, and what followed it.
type lesson struct {
	origin
	targets    [len(aheads)]target
	sold, seen [len(aheads)]float32
	weight     float64
	// depth is that of the season that was known then.
	depth float64
}

// Bounds on what a fit learns from.
const (
	maxTeachers = 1500
	maxLessons  = 30_000
)

// teachers is the catalogue, or a sample of a large one that keeps a SKU's locations together.
func (c *catalogue) teachers() *catalogue {
	if len(c.items) <= maxTeachers {
		return c
	}
	type pick struct {
		lot   uint64
		place int
	}
	var picks []pick
	for _, members := range groups(c.items, func(it *item) string { return "sku " + bySKU(it) }) {
		hash := fnv.New64a()
		_, _ = hash.Write([]byte(c.items[members[0]].Item.SKU))
		for n, place := range members {
			picks = append(picks, pick{rand.NewPCG(hash.Sum64(), uint64(n/16)).Uint64(), place})
		}
	}
	slices.SortFunc(picks, func(a, b pick) int { return cmp.Or(cmp.Compare(a.lot, b.lot), a.place-b.place) })
	sample := &catalogue{year: c.year}
	for _, p := range picks[:maxTeachers] {
		sample.items = append(sample.items, c.items[p.place])
	}
	return sample
}

// lessons draws up to about limit origins from the last half years. Each half year is forecast with
// seasons estimated before it, so no lesson has seen its own answer.
func (c *catalogue) lessons(ctx context.Context, halves, limit int) ([]lesson, error) {
	half, available := c.year/2, 0
	// Items with the same history, such as the parts of a kit, teach once between them.
	twins := map[schemas.Digest]float64{}
	for _, it := range c.items {
		if twins[it.forecast.History]++; twins[it.forecast.History] == 1 {
			available += max(0, min(it.end(), 0)-max(it.first+1, -halves*half))
		}
	}
	share := min(1, float64(limit)/float64(available))
	all := make([]lesson, 0, min(limit, available)*21/20)
	for cut := -half; cut >= -halves*half; cut -= half {
		if !slices.ContainsFunc(c.items, func(it *item) bool { return it.first+1 < cut+half }) {
			break
		}
		v, err := c.view(ctx, cut)
		if err != nil {
			return nil, err
		}
		found := make([][]lesson, len(c.items))
		err = each(ctx, len(c.items), func(i int) {
			it, lots := c.items[i], rand.New(rand.NewPCG(uint64(i), uint64(-cut)))
			var k tracker
			for t := 0; t+1 < min(len(it.sold), cut+half-it.first); t++ {
				k.observe(float64(it.sold[t]), float64(it.seen[t]), v.seasons[i].at(it, it.first+t))
				if it.first+t+1 >= cut && lots.Float64()*twins[it.forecast.History] < share {
					found[i] = append(found[i], v.lesson(i, t, &k))
				}
			}
		})
		if err != nil {
			return nil, err
		}
		for _, lessons := range found {
			all = append(all, lessons...)
		}
	}
	return all, nil
}

// unseasoned is the weight of a lesson from before there was a season, when it looked like a trend.
const unseasoned = 0.2

// lesson is item i's step t. Its weight halves with each year of its age.
func (v *view) lesson(i, t int, k *tracker) lesson {
	it := v.items[i]
	l := lesson{origin: v.origin(i, t, k), weight: math.Exp2(float64(it.first+t) / float64(v.year)), depth: v.seasons[i].depth}
	if v.seasons[i].year == nil {
		l.weight *= unseasoned
	}
	for j, ahead := range aheads {
		if at := t + 1 + ahead; at < len(it.sold) && ahead < v.horizon() {
			l.targets[j], l.sold[j], l.seen[j] = v.target(i, t, &l.origin, ahead), it.sold[at], it.seen[at]
			// What nothing in the past hinted at should not lift every other forecast.
			limit := 1.5 * max(k.top, l.level+l.spread+k.slope*float64(ahead)) * max(1, math.Exp(float64(l.targets[j].base)))
			l.sold[j] = min(l.sold[j], float32(max(limit, 2*l.grain)))
		}
	}
	return l
}
