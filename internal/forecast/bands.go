package forecast

import (
	"math"
	"sort"

	"gonum.org/v1/gonum/mathext"

	"github.com/replenish/replenish/schemas"
)

// Band is the demand expected in one period. One period in ten should fall below Low, and one above High.
type Band struct {
	Start schemas.Date `json:"start"`
	Mean  float64      `json:"mean"`
	Low   float64      `json:"low"`
	High  float64      `json:"high"`
}

// Bands returns n periods from a valid forecast's start. The period need not be the history's. If
// months start in the middle of one, the first band is the rest of that month.
func Bands(f *schemas.Forecast, period schemas.Period, n int) []Band {
	bands, start := make([]Band, max(0, n)), f.Start
	for i := range bands {
		end := period.Add(f.Start, i+1)
		d := Over(f, start, end)
		// A slow mover's mean may lie outside its quantiles, which would read as a mistake.
		mean := significant(d.Mean, 4)
		bands[i] = Band{start, mean, min(mean, d.Quantile(0.1)), max(mean, d.Quantile(0.9))}
		start = end
	}
	return bands
}

// Demand is the distribution of demand over some days: negative binomial for small whole
// quantities, and otherwise gamma.
type Demand struct {
	Mean, Variance float64
	Whole          bool
}

// Over returns the demand from one day until the day before another.
func Over(f *schemas.Forecast, from, until schemas.Date) Demand {
	days := make([]float64, max(0, until-from))
	f.ByDay(from, days)
	d := Demand{Whole: f.Whole}
	for i := len(days) - 1; i >= 0; i-- {
		// Two days share the level's doubt as far as the earlier one.
		d.Variance += days[i] * (f.Noise + (days[i]+2*d.Mean)*f.DoubtAt(float64(int(from-f.Start)+i)+0.5))
		d.Mean += days[i]
	}
	return d
}

// Quantile is the least demand that is not exceeded with a chance.
func (d Demand) Quantile(chance float64) float64 {
	if d.Mean == 0 {
		return 0
	}
	ratio := d.Variance / d.Mean
	if d.Whole && d.Mean < 30 && ratio > 0.5 {
		ratio = max(ratio, 1.001)
		limit := d.Mean + math.Sqrt(d.Mean*ratio/(1-chance))
		return float64(sort.Search(int(limit)+1, func(units int) bool {
			return mathext.RegIncBeta(d.Mean/(ratio-1), float64(units+1), 1/ratio) >= chance
		}))
	}
	units := d.Mean + math.Sqrt(d.Variance)*mathext.NormalQuantile(chance)
	if shape := d.Mean / ratio; shape < 1e4 {
		units = ratio * mathext.GammaIncRegInv(max(shape, 1e-3), chance)
	}
	if d.Whole {
		return math.Round(units)
	}
	return significant(units, 4)
}

// significant rounds to some significant digits, and what is vanishingly small to zero.
func significant(x float64, digits int) float64 {
	if !(x > 1e-12) {
		return 0
	}
	places := digits - 1 - int(math.Floor(math.Log10(x)))
	if places < 0 {
		return math.Round(x/math.Pow10(-places)) * math.Pow10(-places)
	}
	return math.Round(x*math.Pow10(places)) / math.Pow10(places)
}

func flag(set bool) float64 {
	if set {
		return 1
	}
	return 0
}
