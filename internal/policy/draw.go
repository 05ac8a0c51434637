package policy

import (
	"math"
	"sync"

	"github.com/replenish/replenish/schemas"
)

// A lattice stands in for random numbers. Each of its points is one future, and each of a point's
// coordinates settles one chance event. Across the points, every coordinate takes each of the
// evenly spaced values once, so a few hundred futures do the work of thousands of random ones.
type lattice struct {
	draws      []draw
	multiplier int
}

// A draw is a chance between 0 and 1, and its normal quantile.
type draw struct{ chance, normal float64 }

// newLattice is a Korobov lattice of a prime size.
func newLattice(size, multiplier int) func() *lattice {
	return sync.OnceValue(func() *lattice {
		l := &lattice{make([]draw, size), multiplier}
		for i := range l.draws {
			chance := (float64(i) + 0.5) / float64(size)
			l.draws[i] = draw{chance, normal(chance)}
		}
		return l
	})
}

var lattices = [...]func() *lattice{newLattice(251, 71), newLattice(1021, 306), newLattice(8191, 1716)}

// latticeFor is the smallest lattice with about ten futures in which stock runs out.
func latticeFor(risk float64) *lattice {
	switch {
	case risk >= 0.039:
		return lattices[0]()
	case risk >= 0.009:
		return lattices[1]()
	}
	return lattices[2]()
}

// A coordinate deals one chance event's draws, a future at a time.
type coordinate struct {
	draws      []draw
	at, stride int
}

// coordinates returns the lattice's first n. Each is shifted, so that no future is extreme in all.
func (l *lattice) coordinates(n int) []coordinate {
	all, size, stride := make([]coordinate, n), len(l.draws), 1
	for i := range all {
		all[i] = coordinate{l.draws, (i*i*97 + i*31) % size, stride}
		stride = stride * l.multiplier % size
	}
	return all
}

func (c *coordinate) draw() draw { return c.draws[c.at] }

func (c *coordinate) advance() {
	if c.at += c.stride; c.at >= len(c.draws) {
		c.at -= len(c.draws)
	}
}

// noise draws demand around a known mean: negative binomial, with a variance in proportion to the
// mean, so that days add up to the same distribution however they are cut.
type noise struct {
	ratio float64 // variance over mean
	whole bool
	// Small means are counted out in packs, whose own ratio is at most maxRatio.
	pack, packRatio float64
	perPack         float64 // the chance of no demand is exp(-perPack * packs)
}

const (
	maxRatio = 4
	// From this many times the ratio, a mean is large enough to draw from a smooth curve.
	smoothFrom = 2.5
)

func newNoise(f *schemas.Forecast) noise {
	n := noise{ratio: f.Noise, whole: f.Whole, pack: f.Noise / maxRatio, packRatio: maxRatio}
	if f.Whole && f.Noise <= maxRatio {
		n.pack, n.packRatio = 1, max(1.001, f.Noise)
	}
	n.perPack = log(n.packRatio) / (n.packRatio - 1)
	return n
}

func (n *noise) draw(mean float64, d draw) float64 {
	var units float64
	switch {
	case mean <= 0 || n.ratio == 0:
		return mean
	case mean >= smoothFrom*n.ratio:
		// Wilson and Hilferty's cube, with the negative binomial's skew.
		spread := math.Sqrt(mean * n.ratio)
		skew := max(n.ratio, float64(2*n.ratio)-n.pack) / spread
		sixth := float64(skew * (1.0 / 6))
		e := d.normal - sixth
		bend := float64(sixth * e)
		units = max(0, mean+float64(spread*e*(1+bend+float64(bend*bend*(1.0/3)))))
	default:
		units = float64(n.pack * n.count(mean/n.pack, d.chance))
	}
	if n.whole && n.ratio >= 0.5 {
		return math.Floor(units + 0.5)
	}
	return units
}

// count inverts the distribution of packs. It spreads each count over the half pack on either
// side, so that larger packs do not show in an order.
func (n *noise) count(mean, chance float64) float64 {
	mass := exp(-n.perPack * mean)
	if chance <= mass {
		return 0
	}
	first, more := mean/n.packRatio, 1-1/n.packRatio
	packs := 0.0
	for ; chance > mass && packs < 200; packs++ {
		chance -= mass
		mass = float64(mass * ((first + float64(packs*more)) / (packs + 1)))
	}
	return packs - 0.5 + min(1, chance/mass)
}
