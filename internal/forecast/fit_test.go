package forecast

import (
	"context"
	"encoding/json"
	"math"
	"runtime"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/schemas"
)

func series(sku string, n int, value func(t int) float64) Series {
	s := Series{Item: schemas.Item{SKU: schemas.SKU(sku)}, First: monday}
	for t := range n {
		s.Values = append(s.Values, float32(value(t)))
	}
	return s
}

func fitted(t *testing.T, period schemas.Period, all ...Series) []schemas.Forecast {
	t.Helper()
	forecasts, err := Fit(t.Context(), History{period, all}, nil)
	require.NoError(t, err)
	for _, f := range forecasts {
		require.NoError(t, f.Validate())
	}
	return forecasts
}

func about70(t int) float64 { return []float64{68, 72, 70, 69, 71}[t%5] }

func unknownIf(unknown bool, value float64) float64 {
	if unknown {
		return math.NaN()
	}
	return value
}

func TestOneItemsThirdPeriod(t *testing.T) {
	const day, week, month = schemas.Daily, schemas.Weekly, schemas.Monthly
	for name, c := range map[string]struct {
		period    schemas.Period
		n         int
		value     func(t int) float64
		low, high float64
	}{
		"one week":             {week, 1, about70, 55, 80},
		"one day":              {day, 1, about70, 55, 80},
		"steady":               {week, 30, about70, 68, 72},
		"ten years of days":    {day, 3650, about70, 68, 72},
		"fractions":            {week, 30, func(t int) float64 { return about70(t) / 1000 }, 0.068, 0.072},
		"billions":             {month, 30, func(t int) float64 { return about70(t) * 1e9 }, 68e9, 72e9},
		"out of stock lately":  {week, 30, func(t int) float64 { return unknownIf(t >= 24, about70(t)) }, 67, 73},
		"out every other day":  {day, 90, func(t int) float64 { return unknownIf(t%2 == 0, about70(t)) }, 67, 73},
		"launched lately":      {week, 60, func(t int) float64 { return flag(t >= 50) * about70(t) }, 65, 75},
		"rising":               {week, 60, func(t int) float64 { return float64(100 + 10*t) }, 700, 740},
		"a year's rise":        {month, 12, func(t int) float64 { return float64(10 + 10*t) }, 130, 160},
		"falling":              {week, 30, func(t int) float64 { return float64(500 - 10*t) }, 165, 195},
		"doubled":              {week, 40, func(t int) float64 { return about70(t) * (1 + flag(t >= 32)) }, 125, 150},
		"stopped":              {week, 60, func(t int) float64 { return about70(t) * flag(t < 30) }, 0, 1},
		"a freak":              {week, 40, func(t int) float64 { return about70(t) + 5000*flag(t == 30) }, 66, 76},
		"a freak last week":    {week, 40, func(t int) float64 { return about70(t) + 5000*flag(t == 39) }, 66, 90},
		"a freak at first":     {week, 40, func(t int) float64 { return about70(t) + 5000*flag(t == 1) }, 66, 80},
		"a freak a year ago":   {week, 110, func(t int) float64 { return about70(t) + 5000*flag(t == 60) }, 66, 80},
		"a peak in both years": {month, 24, func(t int) float64 { return about70(t) * (1 + 5*flag(t%12 == 2)) }, 380, 440},
		"three peak weeks":     {week, 104, func(t int) float64 { return about70(t) * (1 + 2*flag(t%52 >= 1 && t%52 < 4)) }, 190, 220},
		"every other week":     {week, 40, func(t int) float64 { return about70(t) * (1 + flag(t%2 == 0)) }, 115, 160},
		"slow":                 {week, 100, func(t int) float64 { return flag(t*t%11 == 3) }, 0.1, 0.3},
		"returns only":         {week, 9, func(int) float64 { return -3 }, 0, 0},
		"never seen":           {week, 9, func(int) float64 { return math.NaN() }, 0, 0},
		"no periods":           {week, 0, about70, 0, 0},
	} {
		f := fitted(t, c.period, series("A", c.n, c.value))[0]
		assert.Equal(t, c.period.Add(monday, c.n), f.Start, name)
		assert.InDelta(t, (c.low+c.high)/2, Bands(&f, c.period, 3)[2].Mean, (c.high-c.low)/2, name)
	}
}

func TestMonthsKeepTheirTrendAndSeasonIntoASecondYear(t *testing.T) {
	value := func(t int) float64 { return float64(1000+10*t) * (1 + flag(t%12 == 5)) }
	f := fitted(t, schemas.Monthly, series("A", 60, value))[0]
	months := Bands(&f, schemas.Monthly, 36)
	for _, ahead := range []int{5, 12, 17, 23} {
		assert.InEpsilon(t, value(60+ahead), months[ahead].Mean, 0.05, ahead)
	}
	assert.Equal(t, months[17].Mean, months[29].Mean, "the second year repeats")
}

func TestAPeakKeepsToItsDateAsTheWeeksSlip(t *testing.T) {
	// Sales double in the ten days to 10 May, of which the coming year has five in its third week and five in its fourth.
	start := schemas.NewDate(2020, 4, 20)
	s := series("A", 208, func(t int) (units float64) {
		for day := range schemas.Date(7) {
			date := (schemas.Weekly.Add(start, t) + day).Time()
			units += 100 * (1 + flag(date.Month() == 5 && date.Day() <= 10))
		}
		return units
	})
	s.First = start
	f := fitted(t, schemas.Weekly, s)[0]
	weeks := Bands(&f, schemas.Weekly, 6)
	assert.InEpsilon(t, 1200, weeks[2].Mean, 0.05)
	assert.InEpsilon(t, 1200, weeks[3].Mean, 0.13)
	assert.InEpsilon(t, 700, weeks[5].Mean, 0.03)
}

func TestANewItemTakesItsCategorysSeason(t *testing.T) {
	d := newDice(1)
	var all []Series
	for i := range 40 {
		s := series(strconv.Itoa(i), 110, func(t int) float64 {
			return d.sell(traits{whole: true, counted: true, lump: 1}, 20*(1+2*flag(i%2 == 0 && t%52 >= 8 && t%52 < 12)), true)
		})
		if s.Category = strconv.Itoa(i % 2); i < 2 {
			s.First, s.Values = schemas.Weekly.Add(monday, 100), s.Values[100:]
		}
		all = append(all, s)
	}
	forecasts := fitted(t, schemas.Weekly, all...)
	assert.InDelta(t, 60, Bands(&forecasts[0], schemas.Weekly, 4)[3].Mean, 15)
	assert.InDelta(t, 20, Bands(&forecasts[1], schemas.Weekly, 4)[3].Mean, 6)
}

func TestClosedDays(t *testing.T) {
	var all []Series
	for i := range 20 { // closed on Sundays, and for the last ten days
		all = append(all, series(strconv.Itoa(i), 140, func(t int) float64 { return about70(t+i) * flag(t%7 != 6 && t < 130) }))
	}
	f := fitted(t, schemas.Daily, all...)[0]
	days := Bands(&f, schemas.Daily, 7)
	assert.Equal(t, Band{Start: monday + 146}, days[6])
	assert.InDelta(t, 70, days[0].Mean, 8)
	assert.InDelta(t, 420, Bands(&f, schemas.Weekly, 1)[0].Mean, 20)
}

func TestTheResultDependsOnNeitherOrderNorCores(t *testing.T) {
	h := large(schemas.Weekly, maxTeachers+100, 60)
	want := fitted(t, h.Period, h.Series...)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(5))
	slices.Reverse(h.Series)
	got := fitted(t, h.Period, h.Series...)
	slices.Reverse(got)
	assert.Equal(t, want, got)
}

func TestAnyHistoryGivesASmallValidForecast(t *testing.T) {
	wild := []float32{0, 0, Unknown, -5, 1, 1e-30, 3e-9, 0.25, 1e9, math.MaxFloat32, float32(math.Inf(1))}
	for seed := range 150 {
		d, period := newDice(seed), []schemas.Period{schemas.Daily, schemas.Weekly, schemas.Monthly}[seed%3]
		h := d.simulate(period, 1+d.IntN(15), int(d.between(1, 600)))
		for i := range h.Series {
			s := &h.Series[i]
			if seed%2 == 0 {
				s.First, s.Values = period.Add(s.First, d.IntN(400)*d.IntN(2)), s.Values[:d.IntN(len(s.Values)+1)]
				for range d.IntN(1+len(s.Values)) * d.IntN(3) {
					s.Values[d.IntN(len(s.Values))] = wild[d.IntN(len(wild))]
				}
			}
		}
		for _, f := range fitted(t, period, h.Series...) {
			text, err := json.Marshal(f)
			require.NoError(t, err)
			require.True(t, seed%2 == 0 || len(text) < 800, "%s", text)
			var back schemas.Forecast
			require.NoError(t, json.Unmarshal(text, &back))
			require.Equal(t, f, back)
			require.Equal(t, f.Peak > 0, f.Noise > 0 || f.Doubt > 0, "%d: %s", seed, text)
			for _, b := range Bands(&f, schemas.Monthly, 2) {
				require.True(t, 0 <= b.Low && b.Low <= b.Mean && b.Mean <= b.High && b.High < math.Inf(1), "%+v from %s", b, text)
			}
		}
	}
}

func TestAReplayNeverLooksAhead(t *testing.T) {
	h := newDice(3).simulate(schemas.Weekly, 30, 120)
	cut := schemas.Weekly.Add(monday, 90)
	whole, known := NewReplay(h), NewReplay(h.Until(cut))
	for day := cut - 21; day <= cut; day += 7 {
		got, err := whole.At(t.Context(), day)
		require.NoError(t, err)
		want, err := known.At(t.Context(), day)
		require.NoError(t, err)
		assert.Equal(t, want, got)
		if day == cut-21 {
			assert.Equal(t, fitted(t, h.Period, h.Until(day).Series...), got)
		}
	}
}

func TestFitReportsProgressAndStops(t *testing.T) {
	h := History{schemas.Weekly, []Series{series("A", 30, about70)}}
	var told []float64
	_, err := Fit(t.Context(), h, func(done float64) { told = append(told, done) })
	require.NoError(t, err)
	assert.True(t, slices.IsSorted(told) && told[len(told)-1] == 1, told)

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err = Fit(ctx, h, func(float64) { cancel() })
	assert.ErrorIs(t, err, context.Canceled)
}

func TestABadHistoryIsNamed(t *testing.T) {
	a := series("A", 3, about70)
	for want, h := range map[string]History{
		"not day, week or month": {"year", nil},
		"two series for A":       {schemas.Weekly, []Series{a, a}},
		"first day of a month":   {schemas.Monthly, []Series{{First: monday + 1}}},
	} {
		_, err := Fit(t.Context(), h, nil)
		assert.ErrorContains(t, err, want)
	}
	assert.Empty(t, fitted(t, schemas.Weekly))
}

func TestTheDigestTellsZeroFromUnknown(t *testing.T) {
	zero, unknown := Series{First: monday, Values: []float32{1, 0}}, Series{First: monday, Values: []float32{1, Unknown}}
	later := Series{First: monday + 1, Values: zero.Values}
	assert.NotEqual(t, zero.Digest(), unknown.Digest())
	assert.NotEqual(t, zero.Digest(), later.Digest())
}

func TestThePriorFitsTheNetwork(t *testing.T) { assert.Len(t, priorBytes, 4*len(network{})) }
