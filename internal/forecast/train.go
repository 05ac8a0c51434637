package forecast

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"
)

// A course says how a network is trained.
type course struct {
	batches, batch int
	// rate is the first step's size. It falls evenly to nothing.
	rate float64
	// pull draws the weights back to where they started, at each step and in proportion to its size.
	pull float64
	// deep trains the hidden layer too. On one catalogue, that would learn its luck by heart.
	deep bool
}

// train is Adam, on lessons drawn by their weight with a fixed seed.
func (n *network) train(ctx context.Context, lessons []lesson, c course) error {
	reach, total := make([]float64, len(lessons)), 0.0
	for i := range lessons {
		total += lessons[i].weight
		reach[i] = total
	}
	start, lots := *n, rand.New(rand.NewPCG(1, 2))
	var gradient, momentum, energy network
	var p pass
	for step := range c.batches {
		if err := ctx.Err(); err != nil {
			return err
		}
		for range c.batch {
			l := &lessons[sort.SearchFloat64s(reach, lots.Float64()*total)]
			n.forward(&l.origin, &p)
			slopes := l.slopes(&p.out)
			for j, slope := range slopes {
				floats.AddScaled(gradient.outputRow(j), slope, p.units[:])
			}
			if c.deep {
				n.backward(&p, &slopes, &gradient)
			}
		}
		rate, seen := c.rate*(1-float64(step)/float64(c.batches)), 1/(1-math.Pow(0.995, float64(step+1)))
		for i, g := range gradient {
			momentum[i] += 0.1 * (g - momentum[i])
			energy[i] += 0.005 * (g*g - energy[i])
			n[i] -= rate * (momentum[i]/(math.Sqrt(energy[i]*seen)+0.01*float64(c.batch)) + c.pull*(n[i]-start[i]))
			gradient[i] = 0
		}
	}
	return nil
}

// With this many steps of history, a fit goes half the way from the prior to what it learned.
const halfTrustSteps = 20

// learn adapts the prior to a catalogue's own past. The less past there is, the less it moves.
func (v *view) learn(ctx context.Context) (*network, error) {
	n, steps := prior(), 0
	for _, it := range v.items {
		steps = max(steps, len(it.sold))
	}
	// It learns from the later half of the history: two years at least, and four at most.
	lessons, err := v.teachers().lessons(ctx, max(4, min(8, steps/v.year)), maxLessons)
	if err != nil || len(lessons) == 0 {
		return &n, err
	}
	favourLarge(lessons)
	const batch = 64
	pass := float64(len(lessons)) / batch // two of them, or up to six of a small catalogue
	err = n.train(ctx, lessons, course{batches: int(max(2*pass, min(300, 6*pass))), batch: batch, rate: 0.004, pull: 0.5})

	var then, now ratio
	for i := range lessons {
		then.add(1, lessons[i].weight*lessons[i].depth, lessons[i].weight)
	}
	for i := range v.seasons {
		now.add(1, v.seasons[i].depth, 1)
	}
	// However many items there are, a few steps show only one state of the market. And lessons from
	// before a deep season was known took it for trends and shifts.
	trust := float64(steps) / float64(steps+halfTrustSteps) * min(1, (then.mean()+0.15)/(now.mean()+0.15))
	for i, start := range prior() {
		n[i] = start + trust*(n[i]-start)
	}
	return &n, err
}

// favourLarge lets larger items teach more, within bounds, because they cost more when they are wrong.
func favourLarge(lessons []lesson) {
	spreads := make([]float64, len(lessons))
	for i := range lessons {
		spreads[i] = lessons[i].spread
	}
	slices.Sort(spreads)
	for i := range lessons {
		lessons[i].weight *= math.Sqrt(max(0.1, min(20, lessons[i].spread/spreads[len(spreads)/2])))
	}
}
