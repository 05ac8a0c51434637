package schemas

import (
	"errors"
	"fmt"
	"slices"
)

// MaxDemand bounds every figure of a forecast, so that no arithmetic on one overflows.
const MaxDemand = 1e18

// Forecast is one item's coming demand, as a distribution. Its figures are rounded to a few
// significant digits, so JSON carries them exactly.
//
// It moves in steps: months for a monthly history, and otherwise weeks. Demand over any days has
// the mean that ByDay gives, times a level that is uncertain (Doubt) and grows more so (Drift).
// Around that it varies by chance (Noise).
type Forecast struct {
	// Method is the version of the fit that made it.
	Method int `json:"method"`
	// History identifies the item's own history: the first 16 digits of its digest.
	History Digest `json:"history"`
	// Period is the history's.
	Period Period `json:"period"`
	// Start is the day after the history's last whole period.
	Start Date `json:"start"`
	// Means is the demand expected in each step from Start. If they fill whole years the last
	// year repeats, and otherwise the last one holds.
	Means []float64 `json:"means"`
	// Weekdays shares out a week, Monday first, in proportion. Only a daily history has them.
	Weekdays []float64 `json:"weekdays,omitempty"`
	// Noise is the variance of demand over its mean, were the level known: 1 for single sales at random.
	Noise float64 `json:"noise"`
	// Doubt is the variance of the level at Start, as a share of its square.
	Doubt float64 `json:"doubt"`
	// Drift is what each step adds to Doubt.
	Drift float64 `json:"drift"`
	// Whole is set when the item has only ever sold whole units.
	Whole bool `json:"whole"`
	// Peak is the most that it sold in one step. It is 0 for an item that has never sold.
	Peak float64 `json:"peak"`
	// Known counts the history's periods, less those that are unknown.
	Known int `json:"known"`
}

// MaxOverPeak is how many times an item's peak a forecast for one step may be.
const MaxOverPeak = 5

// Validate says why a forecast cannot be planned from.
func (f *Forecast) Validate() error {
	wrong := func(x float64) bool { return !(x >= 0 && x <= MaxDemand) }
	var highest float64
	wrongMean := false
	for _, mean := range f.Means {
		if wrongMean = wrongMean || wrong(mean); mean > highest {
			highest = mean
		}
	}
	switch {
	case !f.Period.Valid():
		return fmt.Errorf("the forecast's period is %q, not day, week or month", f.Period)
	case !f.Start.Given() || len(f.Means) == 0 || len(f.Means) > 2*f.Year():
		return errors.New("the forecast needs a start, and means for up to two years")
	case len(f.Weekdays) != 0 && (len(f.Weekdays) != 7 || f.Period != Daily || slices.Max(f.Weekdays) == 0):
		return errors.New("the forecast's weekdays are not seven shares of a daily history's week")
	case wrongMean || slices.ContainsFunc(f.Weekdays, wrong) ||
		wrong(f.Noise) || wrong(f.Doubt) || wrong(f.Drift) || wrong(f.Peak):
		return errors.New("the forecast has a figure that is negative or too large")
	case highest > MaxOverPeak*f.Peak:
		return fmt.Errorf("the forecast reaches %g a %s, and the most ever sold is %g", highest, f.Step(), f.Peak)
	}
	return nil
}

// Step is the period of each of the Means.
func (f *Forecast) Step() Period {
	if f.Period == Monthly {
		return Monthly
	}
	return Weekly
}

// Year is the number of steps in a year.
func (f *Forecast) Year() int {
	if f.Period == Monthly {
		return 12
	}
	return 52
}

// ByDay fills means with the demand expected on each day from a date. A day before Start is
// given the first step's rate.
func (f *Forecast) ByDay(from Date, means []float64) {
	var week float64
	for _, share := range f.Weekdays {
		week += share
	}
	for step, i := max(0, f.Step().Between(f.Start, from)), 0; i < len(means); step++ {
		mean := f.Means[min(step, len(f.Means)-1)]
		if year := f.Year(); step >= len(f.Means) && len(f.Means)%year == 0 {
			mean = f.Means[len(f.Means)-year+step%year]
		}
		begin, end := f.Step().Add(f.Start, step), f.Step().Add(f.Start, step+1)
		even, unit := mean/float64(end-begin), mean/week
		for stop := min(len(means), int(end-from)); i < stop; i++ {
			means[i] = even
			if week > 0 {
				means[i] = unit * f.Weekdays[(from+Date(i)).Weekday()]
			}
		}
	}
}

// maxDoubt stops the level's variance from growing without end.
const maxDoubt = 3

// DoubtAt is the variance of the level, as a share of its square, some days after Start.
func (f *Forecast) DoubtAt(days float64) float64 {
	steps := max(0, days) * float64(f.Year()) / 365
	return min(maxDoubt, f.Doubt+float64(f.Drift*steps))
}
