package policy

import "math"

// An order from a forecast must be the same on every processor, or verify would fail on another
// machine. So it uses only operations that IEEE 754 defines exactly, and each product that is
// added to something is wrapped in float64(), which forbids fusing the two. math.Exp and math.Log
// differ between processors; these do not.

// exp is e to the x, within a part in ten million. It is for an x below 700.
func exp(x float64) float64 {
	if x < -700 {
		return 0
	}
	twos := int64(float64(x*math.Log2E)+1024.5) - 1024
	r := x - float64(float64(twos)*math.Ln2)
	square := float64(r * r)
	even := 120 + float64(12*square)
	odd := float64(r * (60 + square))
	return float64((even + odd) / (even - odd) * math.Float64frombits(uint64(twos+1023)<<52))
}

// log is the natural logarithm of a positive x, within a ten-millionth.
func log(x float64) float64 {
	fraction, twos := math.Frexp(x)
	if fraction < math.Sqrt2/2 {
		fraction, twos = fraction+fraction, twos-1
	}
	s := (fraction - 1) / (fraction + 1)
	square := float64(s * s)
	series := 2.0/5 + float64(square*(2.0/7))
	series = 2 + float64(square*(2.0/3+float64(square*series)))
	return float64(s*series) + float64(float64(twos)*math.Ln2)
}

// normal is the standard normal quantile, within 0.0005 (Abramowitz and Stegun, 26.2.23).
func normal(p float64) float64 {
	if p > 0.5 {
		return -normal(1 - p)
	}
	t := math.Sqrt(-2 * log(p))
	above := 2.515517 + float64(t*(0.802853+float64(t*0.010328)))
	below := 1 + float64(t*(1.432788+float64(t*(0.189269+float64(t*0.001308)))))
	return above/below - t
}
