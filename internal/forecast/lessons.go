package forecast

import (
	"cmp"
	"context"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mathext"
)

// aheads are the steps that a lesson forecasts. The first few are in a row, and are also judged as a
// sum, which tells the level's doubt from noise.
var aheads = [...]int{0, 1, 2, 3, 5, 8, 11, 17, 25}

const inRow = 4

// A lesson is a past origin, and what followed it.
type lesson struct {
	origin
	targets    [len(aheads)]target
	sold, seen [len(aheads)]float32
	weight     float64
}

// Bounds on what a fit learns from.
var (
	maxTeachers = 1500
	maxLessons  = int(float64(30000))
	rounds      = int(float64(4))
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
	for _, it := range c.items {
		available += max(0, min(it.end(), 0)-max(it.first+1, -halves*half))
	}
	share := float64(limit) / float64(available)
	var all []lesson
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
				if it.first+t+1 >= cut && lots.Float64() < share {
					found[i] = append(found[i], v.lesson(i, t, &k))
				}
			}
		})
		if err != nil {
			return nil, err
		}
		all = slices.Grow(all, min(limit, available)*21/20-len(all)*int(flag(len(all) < min(limit, available))))
		for _, lessons := range found {
			all = append(all, lessons...)
		}
	}
	return all, nil
}

func (v *view) lesson(i, t int, k *tracker) lesson {
	it := v.items[i]
	l := lesson{origin: v.origin(i, t, k), weight: math.Exp2(float64(it.first+t) / float64(v.year) * recency)}
	for j, ahead := range aheads {
		if at := t + 1 + ahead; at < len(it.sold) && ahead < v.year {
			l.targets[j], l.sold[j], l.seen[j] = v.target(i, t, &l.origin, ahead), it.sold[at], it.seen[at]
		}
	}
	return l
}

var recency, clipAt, farFade = float64(1), float64(5), float64(0.15)

// slopes returns the slope of the lesson's loss at each output. The mean answers to its errors over
// their variance, which leaves it unbiased, and the variances to a negative binomial likelihood.
func (l *lesson) slopes(out *[outputs]float64) (slopes [outputs]float64) {
	noise, doubt, drift := l.variances(out)
	// judge takes a mean, the variance that each of the three gives it, and what was sold.
	judge := func(mean float64, parts [3]float64, sold, weight float64) {
		extra := parts[0] + parts[1] + parts[2]
		size, m, y := mean*mean/extra, mean/l.grain, math.Round(sold/l.grain)
		score := (m-y)/(size+m) - math.Log1p(m/size)
		if y > 0 {
			score += mathext.Digamma(y+size) - mathext.Digamma(size)
		}
		score = weight * max(-clipAt*2, min(clipAt*2, size*score)) / extra
		for j, part := range parts {
			slopes[terms+j] += score * part
		}
	}
	var means [inRow]float64
	var total, sold float64
	for j, ahead := range aheads {
		if l.seen[j] == 0 {
			continue
		}
		mean, y := l.mean(&l.targets[j], out)*float64(l.seen[j]), float64(l.sold[j])
		parts := [3]float64{noise * mean, doubt * mean * mean, drift * (float64(ahead) + 0.5) * mean * mean}
		weight := 1 / (1 + farFade*float64(ahead))
		variance := l.grain*mean + parts[0] + parts[1] + parts[2]
		miss := max(mean-y, -clipAt*max(math.Sqrt(variance), variance/mean))
		slope := weight * miss * mean / variance
		for k, term := range l.targets[j].terms {
			slopes[k] += max(-20, min(20, slope*float64(term)))
		}
		if j%2 == 0 {
			judge(mean, parts, y, weight)
		}
		if j < inRow {
			means[j], total, sold = mean, total+mean, sold+y
		}
	}
	if total > means[0] {
		parts, later := [3]float64{noise * total, doubt * total * total}, total
		for j, mean := range means {
			later -= mean
			parts[2] += drift * (float64(j) + 0.5) * mean * (mean + 2*later)
		}
		judge(total, parts, sold, 1.5)
	}
	return slopes
}
