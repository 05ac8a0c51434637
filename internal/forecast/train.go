package forecast

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"sort"
)

// A course says how a network is trained.
type course struct {
	batches, batch int
	// rate is the first step's size. It falls evenly to nothing.
	rate float64
	// pull draws the weights back to where they started, at each step and in proportion to its size.
	pull float64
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
			n.backward(&p, &slopes, &gradient)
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

// learn adapts the prior to a catalogue's own past. The less past there is, the less it moves.
func (c *catalogue) learn(ctx context.Context) (*network, error) {
	n := prior()
	lessons, err := c.teachers().lessons(ctx, rounds, maxLessons)
	if err != nil || len(lessons) == 0 {
		return &n, err
	}
	// Larger items cost more when they are wrong, so they teach more, within bounds.
	spreads := make([]float64, len(lessons))
	for i := range lessons {
		spreads[i] = lessons[i].spread
	}
	slices.Sort(spreads)
	power := float64(0.5)
	for i := range lessons {
		lessons[i].weight *= math.Pow(max(0.1, min(20, lessons[i].spread/spreads[len(spreads)/2])), power)
	}
	const batch = 64
	return &n, n.train(ctx, lessons, course{int(float64(2) * float64(len(lessons)) / batch), batch, float64(0.001), float64(1)})
}
