package forecast

import (
	"math"
	"math/cmplx"
)

// turns has, for each cycle that is listened for, how far it turns in a step: from one of 26 steps
// to one of 2. Between them lie fortnights, month ends and quarters.
var turns = func() (all [64]complex128) {
	const slowest = 2 * math.Pi / 26
	for i := range all {
		all[i] = cmplx.Rect(1, slowest+(math.Pi-slowest)*float64(i)/float64(len(all)-1))
	}
	return all
}()

// cycleKeep is the share of its memory that a cycle keeps from step to step.
const cycleKeep = 0.975

// cycles is a discounted Fourier transform of an item's departures from its slow line.
type cycles struct {
	sums [len(turns)]complex128
	// steps is the weight of what was heard, and energy what each sum's square would be by chance.
	steps, energy float64
}

func (c *cycles) add(departure, weight float64) {
	for i, turn := range &turns {
		next := (c.sums[i] + complex(departure, 0)) * turn
		c.sums[i] = complex(cycleKeep*real(next), cycleKeep*imag(next))
	}
	c.steps, c.energy = cycleKeep*(c.steps+weight), cycleKeep*cycleKeep*(c.energy+departure*departure)
}

// A cycle is a wave whose real part is its height at the next step.
type cycle struct {
	wave  complex128
	turn  int
	power float64 // over what chance would give
}

func (c *cycles) strongest() (best cycle) {
	for i, sum := range &c.sums {
		if power := (real(sum)*real(sum) + imag(sum)*imag(sum)) / (c.energy + 1e-30); power > best.power {
			best = cycle{sum, i, power}
		}
	}
	// Among this many, chance alone gives one a power of about four.
	square := best.power * best.power
	best.wave *= complex(2/(c.steps+1)*square/(square+16), 0)
	if best.turn == len(turns)-1 {
		best.wave /= 2 // a cycle of two steps is its own mirror image
	}
	return best
}

// at is the wave's height some steps after the next.
func (c cycle) at(ahead int) float64 {
	wave := c.wave
	for turn := turns[c.turn] * 0.97; ahead > 0; turn, ahead = turn*turn, ahead/2 {
		if ahead%2 == 1 {
			wave *= turn
		}
	}
	return real(wave)
}
