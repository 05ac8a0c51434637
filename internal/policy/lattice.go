package policy

import "sync"

// A lattice stands in for random numbers. Each of its points is one future, and each of a point's
// coordinates settles one chance event. Across the points, every coordinate takes each of the
// evenly spaced draws once, so a few hundred futures do the work of a few thousand random ones.
type lattice struct {
	draws  []draw
	points [][coordinates]uint16
}

// A future needs two coordinates for its watch, one for each receipt, and two for each run of days.
const coordinates = 2 + maxReceipts + 2*maxRuns

// A draw is a chance between 0 and 1, and its normal quantile.
type draw struct{ chance, normal float64 }

// newLattice is a Korobov lattice of a prime size. Each coordinate is shifted, so that no future is
// extreme in all of them.
func newLattice(size, multiplier int) func() *lattice {
	return sync.OnceValue(func() *lattice {
		l := &lattice{make([]draw, size), make([][coordinates]uint16, size)}
		for i := range size {
			chance := (float64(i) + 0.5) / float64(size)
			l.draws[i] = draw{chance, normal(chance)}
			for j, at := 0, i; j < coordinates; j, at = j+1, at*multiplier%size {
				l.points[i][j] = uint16((at + j*j*97 + j*31) % size)
			}
		}
		return l
	})
}

// The multipliers were searched for. An order from one is within about a sixth of a review's
// standard deviation of that from a far larger lattice.
var lattices = [...]func() *lattice{newLattice(251, 196), newLattice(1021, 246), newLattice(8191, 1082)}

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

// A dealer hands out one future's draws in turn.
type dealer struct {
	draws []draw
	left  []uint16
}

func (d *dealer) deal() draw {
	next := d.draws[d.left[0]]
	d.left = d.left[1:]
	return next
}
