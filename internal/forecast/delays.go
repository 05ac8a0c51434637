package forecast

import (
	"cmp"
	"math"
	"slices"

	"github.com/replenish/replenish/schemas"
)

// delayBins are the last days of the ranges that delays are counted in.
var delayBins = [...]int{-60, -30, -18, -11, -6, -3, -1, 0, 1, 2, 4, 7, 10, 14, 21, 28, 42, 63, 91, 182, schemas.MaxDelayDays}

const bins = len(delayBins)

// A tally counts lines by their delay.
type tally struct {
	// came weighs the lines that came in each bin, days sums their delays, and passed weighs those
	// that are known to have come later or never.
	came, days, passed [bins]float64
	short              float64
	lines              int
	// lead is the median lead time, leads the weight behind it, and undated the part that had no due date.
	lead           int
	leads, undated float64
}

// newTally counts sorted records. Lines that were ordered on one day tend to share their fate, so
// together they count as one.
func newTally(records []record) *tally {
	t, weighed := &tally{}, make([]record, 0, len(records))
	for rest := records; len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n].placed == rest[0].placed {
			n++
		}
		for _, r := range rest[:n] {
			r.weight /= float64(n)
			weighed = append(weighed, r)
			if r.lead >= 0 {
				t.leads += r.weight
				t.undated += r.weight * flag(!r.dated)
			}
		}
		rest = rest[n:]
	}
	slices.SortStableFunc(weighed, func(a, b record) int { return cmp.Compare(a.lead, b.lead) })
	below := 0.0
	for _, r := range weighed {
		if r.lead >= 0 && below <= t.leads/2 {
			t.lead, below = r.lead, below+r.weight
		}
	}
	for _, r := range weighed {
		if !r.dated {
			r.delay = r.lead - t.lead
		}
		t.add(r)
	}
	return t
}

func (t *tally) add(r record) {
	delay := max(-schemas.MaxDelayDays, r.delay)
	bin, _ := slices.BinarySearch(delayBins[:], delay)
	if r.nothing {
		bin = bins
	}
	for earlier := range bin {
		t.passed[earlier] += r.weight
	}
	if !r.open && bin < bins {
		t.came[bin] += r.weight
		t.days[bin] += r.weight * float64(delay)
		t.short += r.weight * r.short
	}
	if !r.open || r.delay > 0 {
		t.lines++
	}
}

// A belief is the chance that a line comes in each bin, and on which day of it.
type belief struct {
	chance, day [bins]float64
	short       float64
}

// promise believes that a line comes on its day. Its trace of doubt matters only once a line is
// overdue: then most come within about the lead time, and some never.
func promise(leadDays int) belief {
	const doubt, never = 0.001, 0.2
	var b belief
	scale, waiting := float64(max(7, leadDays))/2, 1.0
	for bin, last := range delayBins {
		b.day[bin] = float64(last)
		if last == 0 {
			b.chance[bin] = 1 - doubt
		} else if last > 0 {
			still := math.Exp(-float64(last) / scale)
			b.chance[bin], waiting = doubt*(1-never)*(waiting-still), still
		}
	}
	return b
}

// update weighs a belief, as worth some orders, against a tally. It works on the chance of coming
// in each bin given not before, which is how an open line counts without its end being known.
func (b belief) update(t *tally, worth float64) belief {
	before, after, came := worth, 1.0, 0.0
	for bin := range bins {
		prior := worth * b.chance[bin]
		if t.came[bin] > 0 {
			b.day[bin] = (prior*b.day[bin] + t.days[bin]) / (prior + t.came[bin])
		}
		b.chance[bin] = after * (prior + t.came[bin]) / max(1e-12, before+t.came[bin]+t.passed[bin])
		before, after, came = before-prior, after-b.chance[bin], came+t.came[bin]
	}
	b.short = (worth*b.short + t.short) / (worth + came)
	return b
}

// supply rounds a belief to hundredths, which drops what is too unlikely to plan for.
func (b belief) supply() (s schemas.Supply) {
	hundredths := func(x float64) float64 { return math.Round(100*x) / 100 }
	comes := 0.0
	for _, chance := range b.chance {
		comes += chance
	}
	for bin, chance := range b.chance {
		if share := hundredths(chance / comes); share > 0 {
			s.Delays, s.Chances = append(s.Delays, int(math.Round(b.day[bin]))), append(s.Chances, share)
		}
	}
	if slices.Equal(s.Delays, []int{0}) {
		s.Delays, s.Chances = nil, nil
	}
	s.Lost, s.Short = hundredths(min(max(0, 1-comes), schemas.MaxLost)), hundredths(min(b.short, schemas.MaxLost))
	return s
}
