package policy

import (
	"math"

	"github.com/replenish/replenish/schemas"
)

// noise draws demand around a known mean: negative binomial, with a variance in proportion to the
// mean, so that days add up to the same distribution however they are cut.
type noise struct {
	ratio float64 // variance over mean
	skew  float64 // a sixth of the skewness, times the spread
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
	n.skew = max(n.ratio, float64(2*n.ratio)-n.pack) / 6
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
		sixth := n.skew / spread
		e := d.normal - sixth
		bend := float64(sixth * e)
		if units = mean + float64(spread*e*(1+bend+float64(bend*bend*(1.0/3)))); units < 0 {
			return 0
		}
	default:
		units = float64(n.pack * n.count(mean/n.pack, d.chance))
	}
	switch {
	case !n.whole:
		return units
	case n.ratio < 0.5:
		// So steady a demand would always round the same way, so it rounds up by its fraction's chance.
		spun := float64(d.chance * 97)
		return math.Floor(units + (spun - math.Floor(spun)))
	}
	return math.Floor(units + 0.5)
}

// count inverts the distribution of packs. It spreads each count over the half pack on either
// side, so that larger packs do not show in an order.
func (n *noise) count(mean, chance float64) float64 {
	exponent := float64(-n.perPack * mean)
	if chance <= 1+exponent {
		return 0
	}
	mass := exp(exponent)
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
